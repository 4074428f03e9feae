use std::collections::BTreeMap;

use crate::gate::compare::Baseline;
use crate::gate::description::Detail;
use crate::gate::rule::{Age, ChangeInput, Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::load::flaws::HiddenFile;
use crate::text::RepoPath;

pub const RULE: Rule = Rule {
    name: "hidden-agents-md",
    severity: Severity::Warning,
    topic: Topic::Chain,
    is_opt_in: true,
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
        if let Some(dir) = violation.subject.directories.iter().find(|dir| was_sent(head, dir, &violation.subject.path))
        {
            let change = format!("before this change, its text loaded in {}", dir.spoken());
            violation.description.details.push(Detail::Remark("change", change));
            violation.default_severity = Some(Severity::Error);
        }
    }
    violations
}

fn was_sent(head: &Baseline, dir: &RepoPath, path: &RepoPath) -> bool {
    let (dir, path) = (head.dir_for(dir), head.former_path(path));
    head.view.loader.escapes_hiding(&dir, &path)
}

fn hidden(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let mut by_file: BTreeMap<RepoPath, (Violation, Vec<RepoPath>)> = BTreeMap::new();
    for (dir, file) in input.in_each_dir(|dir| input.view.loader.hidden_files(dir)) {
        let first = || (violation(input.title(), &file, dir), Vec::new());
        by_file.entry(file.path.clone()).or_insert_with(first).1.push(dir.clone());
    }
    by_file.into_values().map(|(violation, dirs)| violation.shared_by(dirs)).collect()
}

fn violation(harness: &str, file: &HiddenFile, dir: &RepoPath) -> Violation {
    let HiddenFile { path, real_path, hidden_by, importer } = file;
    let message = format!("{harness} does not load {path}, because it loads {hidden_by}");
    Violation::new(path, dir, message)
        .real_path(real_path.clone())
        .help(format!("put the line @AGENTS.md in {importer}"))
        .help(format!("make {importer} a link to AGENTS.md"))
}
