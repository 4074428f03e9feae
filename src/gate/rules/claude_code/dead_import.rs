use foldhash::{HashMap, HashSet};

use super::{finding_at, in_each_dir};
use crate::gate::rules::{Check, Finding, Rule, Severity, SnapshotInput};
use crate::load::flaws::{DeadImport, SkippedImport};
use crate::text::{RepoPath, words};

pub const RULE: Rule = Rule {
    name: "dead-import",
    severity: Severity::Warning,
    summary: "Claude Code skips an `@path` import",
    harm: "Claude Code says nothing when an imported file is missing, is more than four imports away, or has an \
           extension that is not on its list, such as `.mdx`. A missing file counts only if its name ends in `.md`, \
           since any other `@name` is likely prose. Only `claude-code` reports this.",
    remedy: "Correct the path, which is relative to the importing file, import the file from higher up, or rename it.",
    check: Check::Snapshot(check),
};

/// Past this many in one file, the last finding stands for the rest.
const MOST_FINDINGS_PER_FILE: usize = 20;

fn check(input: &SnapshotInput<'_>) -> Vec<Finding> {
    let (mut findings, mut reported) = (Vec::<Finding>::new(), HashSet::default());
    let mut by_file: HashMap<RepoPath, Vec<usize>> = HashMap::default();
    for (dir, dead) in in_each_dir(input, |dir| input.view.loader.dead_imports(dir)) {
        let (importer, written) = (&dead.document.path, &dead.import.path);
        if !reported.insert((importer.clone(), written.clone())) {
            continue;
        }
        let earlier = by_file.entry(importer.clone()).or_default();
        match earlier.get(MOST_FINDINGS_PER_FILE - 1) {
            Some(&last) => findings[last].identity.push(written.clone()),
            None => {
                earlier.push(findings.len());
                findings.push(finding(input.title(), &dead, dir).identity(written));
            }
        }
    }
    let with_rest = |finding: Finding| match finding.identity.len() - 1 {
        0 => finding,
        rest => finding.detail("also", format!("{} of this file", words::count(rest, "later import"))),
    };
    findings.into_iter().map(with_rest).collect()
}

fn finding(harness: &str, dead: &SkippedImport<DeadImport>, dir: &RepoPath) -> Finding {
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
    finding_at(dead, dir, message, "skipped in silence").help(help)
}
