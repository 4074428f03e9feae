use std::collections::{BTreeMap, BTreeSet};

use super::{finding_at, starts};
use crate::gate::rules::{Check, Finding, Rule, Severity, SnapshotInput};
use crate::load::claude_code::{Fate, Loaded, Mention};
use crate::text::{RepoPath, words};

pub const RULE: Rule = Rule {
    name: "needs-approval",
    severity: Severity::Note,
    summary: "An import lies outside the working directory",
    harm: "Claude Code follows such an import only once the user has approved, even within the repository, and an \
           unattended run skips it in silence. So a root `CLAUDE.md` that holds `@AGENTS.md` delivers only that line \
           to a run in a subdirectory. Only `claude-code` reports this.",
    remedy: "Make `CLAUDE.md` a link to the file, which needs no approval, or start unattended runs at the root. \
             `--imports unapproved` shows what they get.",
    check: Check::Snapshot(check),
};

/// More would say nothing new, and every finding lists each directory that it concerns.
const MOST_IMPORTS_PER_START: usize = 20;

/// One importing file's finding, with the imports as they are written and the directories that skip any.
type Gathered = (Finding, BTreeSet<String>, Vec<RepoPath>);

fn check(input: &SnapshotInput<'_>) -> Vec<Finding> {
    let mut by_file: BTreeMap<RepoPath, Gathered> = BTreeMap::new();
    // A directory with nothing of its own for Claude Code is no likely place to start it.
    let is_likely = |dir: &RepoPath| input.view.is_scope(dir) && !input.view.candidates(dir).is_empty();
    for (dir, start) in starts(input).filter(|(dir, _)| is_likely(dir)) {
        // A file that loads for its own name needs no import.
        let is_skipped =
            |path: &RepoPath, real: &RepoPath| !(path.is_within(dir) && real.is_within(dir) || start.is_seed(real));
        let is_reached =
            |file: &Loaded| file.imported_by.is_none() || !is_skipped(&file.path, &file.memo.document.path);
        let is_outside = |mention: &&Mention| match &mention.fate {
            _ if !is_reached(&mention.importer) => false,
            Fate::Found { path, real } => is_skipped(path, real),
            Fate::OutsideRepository => mention.import.path.ends_with(".md"),
            _ => false,
        };
        for mention in start.mentions().filter(is_outside).take(MOST_IMPORTS_PER_START) {
            let (_, written, dirs) = by_file
                .entry(mention.importer.path.clone())
                .or_insert_with(|| (finding(mention, dir), BTreeSet::new(), Vec::new()));
            if !written.contains(&mention.import.path) {
                written.insert(mention.import.path.clone());
            }
            dirs.extend((dirs.last() != Some(dir)).then(|| dir.clone()));
        }
    }
    let findings = by_file.into_values().map(|(mut finding, written, dirs)| {
        if written.len() > 1 {
            finding = finding.detail("imports", words::list(written.iter().map(|path| words::quoted(path)), "and", 3));
        }
        Finding { identity: written.into_iter().collect(), ..finding.shared_by(dirs) }
    });
    findings.collect()
}

fn finding(mention: &Mention, dir: &RepoPath) -> Finding {
    let (importer, target) = (&mention.importer.path, words::clip(&mention.import.path, 200));
    let message = format!("{importer} imports {target}, which an unattended run in {} skips", dir.spoken());
    let finding = finding_at(mention, dir, message, "outside the working directory");
    match mention.fate {
        Fate::OutsideRepository => finding.help("commit the file to this repository, if every run needs it"),
        _ => finding
            .help("start unattended runs in a directory that holds the imported file")
            .help("if it only imports one file, make it a link to that"),
    }
}
