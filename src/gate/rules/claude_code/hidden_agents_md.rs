use std::collections::BTreeMap;

use super::in_each_dir;
use crate::gate::compare::Baseline;
use crate::gate::finding::Age;
use crate::gate::rules::{ChangeInput, Check, Finding, Rule, Severity, SnapshotInput};
use crate::load::flaws::HiddenFile;
use crate::text::RepoPath;

pub const RULE: Rule = Rule {
    name: "hidden-agents-md",
    severity: Severity::Warning,
    summary: "A `CLAUDE.md` keeps Claude Code from loading an `AGENTS.md`",
    harm: "Claude Code loads `AGENTS.md` files only if no `CLAUDE.md` or `CLAUDE.local.md` loads anywhere on the \
           path, so one new file can hide them all. A file that is imported, linked to or copied is not reported. \
           In the change that stops one from loading, this is an error. Only `claude-code` reports it.",
    remedy: "Put the line `@AGENTS.md` in a `CLAUDE.md` beside the hidden file, or make that a link to it.",
    check: Check::Change(check),
};

fn check(input: &ChangeInput<'_>) -> Vec<Finding> {
    let mut findings = input.aged(hidden);
    let Some(head) = input.parents.and_then(|parents| parents.head.as_ref()) else { return findings };
    for finding in findings.iter_mut().filter(|finding| finding.age == Age::New) {
        if let Some(dir) = finding.directories.iter().find(|dir| was_sent(head, dir, &finding.path)) {
            finding.details.push(("change", format!("before this change, its text loaded in {}", dir.spoken())));
            finding.default_severity = Some(Severity::Error);
        }
    }
    findings
}

fn was_sent(head: &Baseline, dir: &RepoPath, path: &RepoPath) -> bool {
    let (dir, path) = (head.dir_for(dir), head.former_path(path));
    head.view.loader.escapes_hiding(&dir, &path)
}

fn hidden(input: &SnapshotInput<'_>) -> Vec<Finding> {
    let mut by_file: BTreeMap<RepoPath, (Finding, Vec<RepoPath>)> = BTreeMap::new();
    for (dir, file) in in_each_dir(input, |dir| input.view.loader.hidden_files(dir)) {
        let first = || (finding(input.title(), &file, dir), Vec::new());
        by_file.entry(file.path.clone()).or_insert_with(first).1.push(dir.clone());
    }
    by_file.into_values().map(|(finding, dirs)| finding.shared_by(dirs)).collect()
}

fn finding(harness: &str, file: &HiddenFile, dir: &RepoPath) -> Finding {
    let HiddenFile { path, real_path, hidden_by, importer } = file;
    let message = format!("{harness} does not load {path}, because it loads {hidden_by}");
    Finding { real_path: Some(real_path.clone()), ..Finding::new(path, dir, message) }
        .help(format!("put the line @AGENTS.md in {importer}"))
        .help(format!("make {importer} a link to AGENTS.md"))
}
