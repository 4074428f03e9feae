use std::collections::{BTreeMap, BTreeSet};

use super::violation_at;
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::load::flaws::{Outside, SkippedImport};
use crate::text::{RepoPath, words};

pub const RULE: Rule = Rule {
    name: "needs-approval",
    severity: Severity::Note,
    topic: Topic::Chain,
    is_opt_in: true,
    summary: "An import lies outside the working directory",
    harm: "Claude Code follows such an import only once the user has approved, even within the repository, and an \
           unattended run skips it without a word. So a root `CLAUDE.md` that holds `@AGENTS.md` gives a run in a \
           subdirectory those 10 characters and none of the rules. Only `claude-code` reports this.",
    remedy: "Make `CLAUDE.md` a link to the file, which needs no approval, or start unattended runs at the root. \
             `--imports unapproved` shows what they get.",
    check: Check::Snapshot(check),
};

/// More would say nothing new, and every finding lists each directory that it concerns.
const MOST_IMPORTS_PER_START: usize = 20;

/// One importing file's finding, with the imports as they are written and the directories that skip any.
type Gathered = (Violation, BTreeSet<String>, Vec<RepoPath>);

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let mut by_file: BTreeMap<RepoPath, Gathered> = BTreeMap::new();
    let skipped_in = |dir: &RepoPath| {
        let skipped = input.view.loader.imports_needing_approval(dir, MOST_IMPORTS_PER_START);
        // Nobody is likely to start in a directory that has no instructions of its own.
        let is_likely = || input.view.is_scope(dir) && !input.view.candidates(dir).is_empty();
        if !skipped.is_empty() && is_likely() { skipped } else { Vec::new() }
    };
    for (dir, skipped) in input.in_each_dir(skipped_in) {
        let first = || (violation(&skipped, dir), BTreeSet::new(), Vec::new());
        let (_, written, dirs) = by_file.entry(skipped.importer.clone()).or_insert_with(first);
        written.insert(skipped.import.path);
        if dirs.last() != Some(dir) {
            dirs.push(dir.clone());
        }
    }
    let violations = by_file.into_values().map(|(mut violation, written, dirs)| {
        if written.len() > 1 {
            violation =
                violation.remark("imports", words::list(written.iter().map(|path| words::quoted(path)), "and", 3));
        }
        violation.shared_by(dirs).identities(written)
    });
    violations.collect()
}

fn violation(skipped: &SkippedImport<Outside>, dir: &RepoPath) -> Violation {
    let (importer, target) = (&skipped.importer, words::clip(&skipped.import.path, 200));
    let message = format!("{importer} imports {target}, which an unattended run in {} skips", dir.spoken());
    let violation = violation_at(skipped, dir, message, "outside the working directory");
    match skipped.why {
        Outside::Repository => violation.help("commit the file to this repository, if every run needs it"),
        Outside::WorkingDirectory => violation
            .help("start unattended runs in a directory that holds the imported file")
            .help("if it only imports one file, make it a link to that"),
    }
}
