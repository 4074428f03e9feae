use crate::gate::copies;
use crate::gate::description::Detail;
use crate::gate::rule::group;
use crate::gate::rule::{Age, ChangeInput, Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::load::flaws::HiddenFile;
use crate::repo::snapshot::Document;
use crate::text::RepoPath;

pub const RULE: Rule = Rule {
    name: "hidden-agents-md",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "A `CLAUDE.md` keeps Claude Code from loading an `AGENTS.md`",
    harm: "Claude Code loads `AGENTS.md` files only if no `CLAUDE.md` or `CLAUDE.local.md` loads anywhere on the path. \
           So a new root `CLAUDE.md` of 100 bytes can hide 20,000 bytes of `AGENTS.md` files. A file that is imported, \
           linked to or copied is not reported. In the change that stops a file from loading, this is an error. Only \
           `claude-code` reports it.",
    remedy: "Put the line `@AGENTS.md` in a `CLAUDE.md` beside the hidden file, or make that a link to it.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let mut violations = input.aged(hidden);
    let Some(head) = input.head() else { return violations };
    for violation in violations.iter_mut().filter(|violation| violation.age == Age::New) {
        let Some(before) = head.view.document(&head.former_path(&violation.subject.path)) else { continue };
        let was_sent =
            |dir: &&RepoPath| head.chain_for(dir).files().iter().any(|file| has_text_of(&file.document, &before));
        if let Some(dir) = violation.subject.directories.iter().find(was_sent) {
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

fn hidden(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let by_file = group(input.flaws(|flaws| &flaws.hidden_files), |(_, file)| Some(file.path.clone()));
    by_file.values().map(|cases| violation(input.title(), cases)).collect()
}

fn violation(harness: &str, cases: &[(&RepoPath, &HiddenFile)]) -> Violation {
    let (dir, HiddenFile { path, real_path, hidden_by, importer }) = &cases[0];
    let message = format!("{harness} does not load {path}, because it loads {hidden_by}");
    Violation::new(path, dir, message)
        .real_path(real_path.clone())
        .shared_by(cases.iter().map(|&(dir, _)| dir.clone()))
        .help(format!("put the line @AGENTS.md in {importer}"))
        .help(format!("make {importer} a link to AGENTS.md"))
}
