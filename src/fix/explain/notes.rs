//! What a user should know beside the plan.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use crate::fix::choose::allot::Allotment;
use crate::fix::divide::topics::LARGEST_MOVED_FILE_BYTES;
use crate::fix::plan::{Plan, PlannedFile};
use crate::fix::read::corpus::Corpus;
use crate::fix::request::{Mode, Request};
use crate::gate::finding::Finding;
use crate::gate::verdict::Report;
use crate::gate::workspace::Workspace;
use crate::policy::Severity;
use crate::repo::git::Untracked;
use crate::repo::snapshot::Document;
use crate::text::{RepoPath, Result, words};

const MOST_WARNINGS: usize = 5;

/// The demands that get less than they ask for, what the headroom costs, and the files that were asked and left alone.
pub fn on_allotment(allotment: &Allotment<'_>) -> Vec<String> {
    let lacking = allotment.demands.iter().enumerate().filter(|&(index, _)| allotment.shortfall(index).of_headroom > 0);
    let (chains, caps): (Vec<_>, Vec<_>) =
        lacking.map(|(_, demand)| demand).partition(|demand| demand.cut_at.is_some());
    let mut notes = Vec::new();
    if !chains.is_empty() {
        let paths = words::list(chains.iter().map(|demand| demand.path.spoken()), "and", 3);
        notes.push(format!("too little can move for {paths} to have the headroom"));
    }
    let (asked, without_headroom) = allotment.asked_bytes();
    if chains.is_empty() && asked > 2 * without_headroom {
        let (needed, extra) = (words::bytes(without_headroom as u64), words::number((asked - without_headroom) as u64));
        notes.push(format!(
            "the files must shrink by {needed} to fit, and by {extra} more to leave room for later edits. With \
             `--headroom 0`, they leave no such room"
        ));
    }
    notes.extend(caps.iter().map(|cap| format!("too little can move for {} to meet {}", cap.path.spoken(), cap.limit)));
    for path in allotment.shares.iter().map(|share| &share.document.path) {
        if let Some(Err(why)) = allotment.givers.opened(path) {
            notes.push(format!("{path} is left alone, since it {why}"));
        }
    }
    notes
}

/// The files that a plan file has made too long to be read at once. One that an agent loads has its own limit.
pub fn on_long_files(after: &Corpus, files: &[PlannedFile]) -> Vec<String> {
    let receivers: BTreeSet<_> = files.iter().flat_map(|file| &file.moves).map(|moved| &moved.to).collect();
    let long = receivers.into_iter().filter(|to| !after.readers().contains_key(to)).filter_map(|to| {
        let bytes = after.project.snapshot.document(to)?.len;
        let (size, most) = (words::bytes(bytes), words::number(LARGEST_MOVED_FILE_BYTES as u64));
        let note = format!("{to} will have {size}. Agents read a file of over {most} only in part");
        (bytes > LARGEST_MOVED_FILE_BYTES as u64).then_some(note)
    });
    long.collect()
}

/// What `check` will warn of, since text goes where the maintainer sent it.
pub fn on_warnings(report: &Report) -> Vec<String> {
    let warnings = report.findings.iter().filter(|finding| finding.severity == Severity::Warning);
    let note = |finding: &Finding| {
        format!("afterwards `check` warns, by {}: {}", finding.rule.name, finding.description.message)
    };
    warnings.take(MOST_WARNINGS).map(note).collect()
}

pub fn on_skipped_files(corpus: &Corpus) -> Option<String> {
    let skipped = corpus.skipped.borrow();
    let paths = words::list(skipped.iter(), "and", 3);
    (!skipped.is_empty())
        .then(|| format!("Git LFS holds {paths}, so links from there to moved headings are not retargeted"))
}

/// Adds the notes that any outcome can have.
pub fn add(
    plan: &mut Plan,
    workspace: &Workspace,
    request: &Request,
    today: &Corpus,
    is_empty_change: bool,
) -> Result<()> {
    let notes = &mut plan.diff.notes;
    for pattern in request.spare.iter().filter(|pattern| !pattern.starts_with('!') && today.spares_nothing(pattern)) {
        notes.push(format!("--spare {pattern} matches no Markdown file; a pattern is read from the root"));
    }

    if let Ok(repository) = workspace.repository() {
        let new = plan.edits.iter().filter(|edit| edit.old.is_none()).map(|edit| edit.path.clone());
        let ignored = repository.untracked(new)?.into_iter().filter(|(_, state)| *state == Untracked::Ignored);
        plan.ignored = ignored.map(|(path, _)| path).collect();
        plan.ignored.sort();
    }
    if let Some(first) = plan.ignored.first() {
        let folder = RepoPath::new(first.dir().name());
        notes.push(format!(
            "git ignores {}, so `git add` and search tools pass over the moved text. Add the line `!{folder}/` to \
             .gitignore, or name another folder with `fix-dir`",
            words::list(&plan.ignored, "and", 1)
        ));
    }

    let unstaged = if workspace.worktree { Vec::new() } else { unstaged(workspace, today) };
    if !unstaged.is_empty() {
        let paths = words::list(unstaged, "and", 3);
        notes.push(format!("the unstaged changes in {paths} are not counted; `git add` them first, or use --worktree"));
    } else if is_empty_change {
        notes.push("no change is staged".to_owned());
    }
    let cut = today.chains().iter().filter(|chain| chain.lost_bytes() > 0).count();
    if request.mode == Mode::Change && cut > 0 && plan.edits.is_empty() && plan.obstacles.is_empty() {
        notes.push(format!("`git codex-budget fix` mends the older loss in {}", words::count(cut, "scope")));
    }
    Ok(())
}

/// The loaded files that the worktree has with other text, as after a blocked `git commit -a`. Line ends are git's doing.
fn unstaged<'a>(workspace: &Workspace, today: &'a Corpus) -> Vec<&'a RepoPath> {
    let (Some(disk), index) = (workspace.disk(), today.project.main_view()) else { return Vec::new() };
    let disk = index.on(today.project.check_out(disk));
    let with_lf = |document: &Document| document.text().ok().map(|text| text.replace("\r\n", "\n"));
    let differs = |path: &&RepoPath| match (disk.document(path), index.document(path)) {
        (Some(real), Some(staged)) => !staged.same_text(&real) && with_lf(&staged) != with_lf(&real),
        _ => false,
    };
    let mut paths: Vec<_> = today.readers().keys().filter(differs).collect();
    paths.sort();
    paths
}
