use foldhash::{HashMap, HashSet};

use super::violation_at;
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::load::flaws::{DeadImport, SkippedImport};
use crate::text::{RepoPath, words};

pub const RULE: Rule = Rule {
    name: "dead-import",
    severity: Severity::Warning,
    topic: Topic::Chain,
    summary: "Claude Code skips an `@path` import",
    harm: "Claude Code says nothing when an imported file is missing, is more than four imports away, or has an \
           extension that is not on its list, such as `.mdx`. A missing file counts only if its name ends in `.md`, \
           since any other `@name` is likely prose. Only `claude-code` reports this.",
    remedy: "Correct the path, which is relative to the importing file, import the file from higher up, or rename it.",
    check: Check::Snapshot(check),
};

/// Past this many in one file, the last finding stands for the rest.
const MOST_FINDINGS_PER_FILE: usize = 20;

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let (mut violations, mut reported) = (Vec::<Violation>::new(), HashSet::default());
    let mut by_file: HashMap<RepoPath, Vec<usize>> = HashMap::default();
    for (dir, dead) in input.flaws(|flaws| &flaws.dead_imports) {
        let (importer, written) = (&dead.document.path, &dead.import.path);
        if !reported.insert((importer.clone(), written.clone())) {
            continue;
        }
        let earlier = by_file.entry(importer.clone()).or_default();
        match earlier.get(MOST_FINDINGS_PER_FILE - 1) {
            Some(&last) => violations[last].subject.identities.push(written.clone()),
            None => {
                earlier.push(violations.len());
                violations.push(violation(input.title(), &dead, dir).identity(written));
            }
        }
    }
    let with_rest = |violation: Violation| match violation.subject.identities.len() - 1 {
        0 => violation,
        rest => violation.remark("also", format!("{} of this file", words::count(rest, "later import"))),
    };
    violations.into_iter().map(with_rest).collect()
}

fn violation(harness: &str, dead: &SkippedImport<DeadImport>, dir: &RepoPath) -> Violation {
    let (target, fault, help) = match &dead.why {
        DeadImport::Missing(target) => (
            target,
            "which does not exist".into(),
            "correct the path, which is relative to this file, or commit the target",
        ),
        DeadImport::WrongExtension(target) => {
            (target, format!("whose extension {harness} skips"), "rename it to end in .md or .txt")
        }
        DeadImport::TooDeep { target, most_hops } => (
            target,
            format!("but {harness} follows only {most_hops} imports in a row"),
            "import it from a file higher up",
        ),
    };
    let message = format!("{} imports {}, {fault}", dead.importer, words::clip(&target.to_string(), 200));
    violation_at(dead, dir, message, "skipped in silence").help(help)
}
