use crate::gate::compare::Baseline;
use crate::gate::copies;
use crate::gate::description::{Detail, Help};
use crate::gate::rule::{Age, ChangeInput, Check, Rule, Severity, SnapshotInput, Topic, Violation, group};
use crate::load::View;
use crate::load::claude_code::{AGENTS_NAME, CLAUDE_NAME};
use crate::load::flaws::HiddenFile;
use crate::repo::snapshot::{Document, Kind};
use crate::text::RepoPath;

pub const RULE: Rule = Rule {
    name: "hidden-agents-md",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "A `CLAUDE.md` keeps Claude Code from loading an `AGENTS.md`",
    harm: "Claude Code loads `AGENTS.md` only if no `CLAUDE.md` or `CLAUDE.local.md` loads on the path, so 100 bytes \
           can hide 20,000. A file that is imported, linked to or copied is not reported. It is an error in the \
           change that adds a `CLAUDE.md` in or above its directory, or removes its import or link. If `claude-code` \
           is named, any change that hides it is one.",
    remedy: "Put `@AGENTS.md` in a `CLAUDE.md` beside it, as `fix --stubs` does. For files that are kept apart on \
             purpose, turn the rule off.",
    check: Check::Change(check),
};

const IMPORT: &str = "@AGENTS.md";

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let (mut violations, is_detected) = (input.aged(hidden), input.after.policy.is_for_detected);
    for violation in violations.iter_mut().filter(|violation| violation.description.plural.is_some()) {
        let (worktree, help) =
            (if input.project.is_unstaged { " --worktree" } else { "" }, &mut violation.description.help);
        let stubs = Help::run(&format!("git codex-budget fix --stubs{worktree}{} --write", input.project.flags));
        help.insert(
            help.len() - 1,
            stubs.aside(&format!("it puts a {CLAUDE_NAME} that imports it beside each hidden file")),
        );
    }
    let Some(head) = input.head() else { return violations };
    // `diverged-copy` reports those.
    violations.retain(|violation| !(is_detected && has_copy(&head.view, &head.former_path(&violation.subject.path))));
    for violation in violations.iter_mut().filter(|violation| violation.age == Age::New) {
        let path = &violation.subject.path;
        let Some(before) = head.view.document(&head.former_path(path)) else { continue };
        let is_hidden_now = |dir: &&RepoPath| {
            let chain = head.chain_for(dir);
            let mut senders = chain.files().into_iter().filter(|file| has_text_of(&file.document, &before));
            senders.any(|sender| {
                let was_led_to = sender.imported_by.is_some() || sender.path.name() != AGENTS_NAME.as_bytes();
                !is_detected || (was_led_to && **dir == path.dir()) || gains_hider(head, input.after.view, path)
            })
        };
        if let Some(dir) = violation.subject.directories.iter().find(is_hidden_now) {
            let change = format!("before this change, its text loaded in {}", dir.spoken());
            violation.description.details.push(Detail::Remark("change", change));
            violation.default_severity = Some(Severity::Error);
        }
    }
    violations
}

fn has_text_of(one: &Document, other: &Document) -> bool {
    one.same_text(other) || matches!((one.text(), other.text()), (Ok(one), Ok(other)) if copies::is_copy(&one, &other))
}

/// Whether the `CLAUDE.md` beside `path` is another file with the same text, titles aside.
fn has_copy(view: &View, path: &RepoPath) -> bool {
    let files = view.document(path).zip(view.document(&path.dir().join(CLAUDE_NAME)));
    files.is_some_and(|(original, copy)| original.path != copy.path && has_text_of(&original, &copy))
}

/// Whether the change adds a `CLAUDE.md` in or above the directory of `path`.
fn gains_hider(head: &Baseline, after: &View, path: &RepoPath) -> bool {
    let has_text = |view: &View, path: &RepoPath| view.document(path).is_some_and(|file| !file.is_blank());
    let dir = path.dir();
    let mut hiders = dir.ancestors().flat_map(|dir| [dir.join(CLAUDE_NAME), dir.join(".claude").join(CLAUDE_NAME)]);
    hiders.any(|hider| has_text(after, &hider) && !has_text(&head.view, &head.former_path(&hider)))
}

fn hidden(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let by_file = group(input.flaws(|flaws| &flaws.hidden_files), |(_, file)| Some(file.path.clone()));
    let is_copied = |(_, file): (_, &HiddenFile)| input.policy.is_for_detected && has_copy(input.view, &file.path);
    by_file.iter().filter(|cases| !is_copied(cases[0])).map(|cases| violation(input, cases)).collect()
}

fn violation(input: &SnapshotInput<'_>, cases: &[(&RepoPath, &HiddenFile)]) -> Violation {
    let (dir, HiddenFile { path, real_path, hidden_by, importer }) = &cases[0];
    let message = format!("{} does not load {path}, because it loads {hidden_by}", input.title());
    let snapshot = &input.view.snapshot;
    let is_link = snapshot.kind(importer) == Some(Kind::Link) || snapshot.is_link_as_text(importer);
    let import = if is_link { Help::replace_link(importer, IMPORT) } else { Help::add_line(importer, IMPORT) };
    let mut violation = Violation::new(path, dir, message).real_path(real_path.clone());
    violation = violation.shared_by(cases.iter().map(|&(dir, _)| dir.clone()));
    let is_missing = snapshot.kind(importer).is_none();
    // Where the file still loads in its own directory, a new importer there would hide every file below it.
    if !is_missing || cases.iter().any(|(dir, _)| path.is_within(dir)) {
        violation = violation.help(import);
    }
    if is_missing {
        let files = format!("{AGENTS_NAME} files, because it loads a {CLAUDE_NAME} on their paths");
        violation = violation.one_of_many(format!("{} does not load", input.title()), files);
    }
    violation.help(Help::turn_off(RULE.name).aside("if the files are kept apart on purpose"))
}
