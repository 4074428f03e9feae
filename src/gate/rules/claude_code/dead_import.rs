use foldhash::{HashMap, HashSet};

use super::{finding_at, starts};
use crate::gate::rules::{Check, Finding, Rule, Severity, SnapshotInput};
use crate::load::claude_code::{Fate, MOST_HOPS, Mention};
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
    for (dir, start) in starts(input) {
        for mention in start.mentions() {
            let target = match &mention.fate {
                Fate::Missing(path) if path.bytes().ends_with(b".md") => path,
                Fate::WrongExtension(path) => path,
                Fate::TooDeep { real } if !start.has_read(real) => real,
                _ => continue,
            };
            let (importer, written) = (&mention.importer.memo.document.path, &mention.import.path);
            if !reported.insert((importer.clone(), written.clone())) {
                continue;
            }
            let earlier = by_file.entry(importer.clone()).or_default();
            match earlier.get(MOST_FINDINGS_PER_FILE - 1) {
                Some(&last) => findings[last].identity.push(written.clone()),
                None => {
                    earlier.push(findings.len());
                    findings.push(finding(mention, target, dir).identity(written));
                }
            }
        }
    }
    let with_rest = |finding: Finding| match finding.identity.len() - 1 {
        0 => finding,
        rest => finding.detail("also", format!("{} of this file", words::count(rest, "later import"))),
    };
    findings.into_iter().map(with_rest).collect()
}

fn finding(mention: &Mention, target: &RepoPath, dir: &RepoPath) -> Finding {
    let (fault, help) = match mention.fate {
        Fate::WrongExtension(_) => ("whose extension Claude Code skips".into(), "rename it to end in .md or .txt"),
        Fate::TooDeep { .. } => {
            (format!("but Claude Code follows only {MOST_HOPS} imports in a row"), "import it from a file higher up")
        }
        _ => ("which does not exist".into(), "correct the path, which is relative to this file, or commit the target"),
    };
    let message = format!("{} imports {}, {fault}", mention.importer.path, words::clip(&target.to_string(), 200));
    finding_at(mention, dir, message, "skipped in silence").help(help)
}
