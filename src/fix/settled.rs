//! The moves that need no search: those that the maintainer decided on, and those of text that has come back.

use std::collections::HashMap;

use super::choose::decided::{self, Entry};
use super::choose::moves::Terms;
use super::choose::returned;
use super::demand::limits::{self, Demand};
use super::divide::folder;
use super::divide::giver::Giver;
use super::divide::givers::{self, Givers, KeptLines};
use super::prove::loading::{self, Unloaded};
use super::read::corpus::Corpus;
use super::request::{Action, Decision, Located};
use super::rewrite::placing::FileMoves;
use crate::gate::project::Project;
use crate::gate::workspace::Workspace;
use crate::repo::git::Untracked;
use crate::repo::snapshot::Kind;
use crate::text::{Error, RepoPath, Result};

/// The files that such moves may come from, each with the decisions on it.
pub type Subjects<'a> = HashMap<RepoPath, Vec<&'a Decision>>;

pub fn subjects<'a>(corpus: &Corpus, decisions: &'a [Decision], demands: &[Demand]) -> Result<Subjects<'a>> {
    let (project, mut subjects) = (&corpus.project, Subjects::new());
    for decision in decisions {
        let (place, file) = (if corpus.is_worktree() { "worktree" } else { "index" }, &decision.file);
        let missing = || Error::new(format!("{} is not a file in the {place}", file.value)).at(&file.origin);
        let document = project.snapshot.document(&file.value).ok_or_else(missing)?;
        subjects.entry(corpus.original(&document.path)).or_default().push(decision);
    }
    for path in &limits::files_of(demands) {
        let folder = folder::choose(&project.snapshot, path, &project.policy.fix_dir);
        if folder.is_ok_and(|folder| !returned::orphans(corpus, path, &folder).is_empty()) {
            subjects.entry(path.clone()).or_default();
        }
    }
    Ok(subjects)
}

/// The moves, and the lines that are to stay. `givers` are for the subjects.
pub fn moves(givers: &Givers, subjects: &Subjects<'_>) -> Result<(Vec<FileMoves>, KeptLines)> {
    let (mut files, mut kept) = (Vec::new(), KeptLines::new());
    for path in &givers.paths {
        let decisions = &subjects[path];
        let giver = match (givers.open(path)?, decisions.iter().find(|decision| decision.action == Action::Move)) {
            (Ok(giver), _) => giver,
            (Err(_), None) => continue,
            (Err(why), Some(decision)) => {
                return Err(Error::new(format!("{path} is left alone, since it {why}")).at(&decision.file.origin));
            }
        };
        let mut moves = returned::moves(givers, &giver);
        if !decisions.is_empty() {
            let mut decided = decided::follow(&giver, &entries(&givers.corpus, &giver, decisions)?)?;
            for moved in &mut decided.moves {
                moved.has_returned =
                    moves.iter().any(|back| back.terms.to == moved.terms.to && back.passages == moved.passages);
            }
            kept.insert(path.clone(), decided.kept_lines);
            moves = decided.moves;
        }
        if !moves.is_empty() {
            files.push(FileMoves { giver, moves });
        }
    }
    Ok((files, kept))
}

fn entries<'a>(corpus: &Corpus, giver: &Giver, decisions: &[&'a Decision]) -> Result<Vec<Entry<'a>>> {
    let (mut real_files, mut entries) = (HashMap::new(), Vec::new());
    for &decision in decisions {
        let to = destination_of(decision);
        if let Some(to) = to.filter(|to| !real_files.contains_key(&to.value)) {
            real_files.insert(&to.value, real_file(corpus, giver, &to.value)?.map_err(|why| refusal(to, &why))?);
        }
        let wording = decision.when.as_ref().map(|when| when.value.clone()).unwrap_or_default();
        let terms = Terms { to: to.map(|to| real_files[&to.value].clone()), title: decision.title.clone(), wording };
        entries.push(Entry { decision, terms });
    }
    Ok(entries)
}

/// The `to` of a decision to move.
pub fn destination_of(decision: &Decision) -> Option<&Located<RepoPath>> {
    decision.to.as_ref().filter(|_| decision.action == Action::Move)
}

/// `why` follows "it".
fn refusal(to: &Located<RepoPath>, why: &str) -> Error {
    Error::new(format!("text cannot go to {}, since it {why}", to.value)).at(&to.origin)
}

/// The real file that `to` stands for, or why text cannot go there.
fn real_file(corpus: &Corpus, giver: &Giver, to: &RepoPath) -> Result<Result<RepoPath, String>> {
    let snapshot = &corpus.project.snapshot;
    for step in to.ancestors().filter(|step| !step.is_root()) {
        let listing = snapshot.list(&step.dir())?.unwrap_or_default();
        if let Some(entry) = listing.get(step.name()) {
            if step != *to && entry.kind != Kind::Dir {
                return Ok(Err(format!("would be below {step}, which is not a plain directory")));
            }
        } else if let Some((name, _)) = listing.iter().find(|(name, _)| name.eq_ignore_ascii_case(step.name())) {
            return Ok(Err(format!("would differ from {} only in case", step.dir().join(name))));
        }
    }
    if snapshot.entry(to)?.is_none() {
        return Ok(Ok(to.clone()));
    }
    let Some(document) = snapshot.document(to) else { return Ok(Err("is not a file".to_owned())) };
    let real = corpus.original(&document.path);
    if real == giver.page.path {
        return Ok(Err("is the file that the text is in".to_owned()));
    }
    Ok(givers::why_closed(&*corpus.page(&real)?, &giver.page).map_or(Ok(real), Err))
}

/// Text in a file that git ignores would be in no commit.
pub fn refuse_ignored(workspace: &Workspace, decisions: &[Decision]) -> Result<()> {
    let named: Vec<_> = decisions.iter().filter_map(destination_of).collect();
    let Some(repository) = workspace.repository().ok().filter(|_| !named.is_empty()) else { return Ok(()) };
    let untracked = repository.untracked(named.iter().map(|to| to.value.clone()))?;
    match named.iter().find(|to| untracked.get(&to.value) == Some(&Untracked::Ignored)) {
        Some(to) => {
            Err(refusal(to, "is ignored by git").help("name another file; `git check-ignore -v` shows the pattern"))
        }
        None => Ok(()),
    }
}

/// `after` has the decided moves, and a view for each agent that is judged.
pub fn refuse_unloading(before: &Project, after: &Project, decisions: &[Decision]) -> Result<()> {
    let named = || decisions.iter().filter_map(destination_of);
    let Some(first) = named().next() else { return Ok(()) };
    let Some(Unloaded { harness, path, chain }) = loading::first_unloaded(&before.snapshot, after) else {
        return Ok(());
    };
    let is_in_its_place = |to: &&Located<RepoPath>| {
        before.snapshot.kind(&to.value).is_none() && chain.files().iter().any(|file| file.path == to.value)
    };
    let why = format!("would keep {} from loading {path}", harness.title);
    Err(refusal(named().find(is_in_its_place).unwrap_or(first), &why)
        .help("name a file that no agent loads in place of another"))
}
