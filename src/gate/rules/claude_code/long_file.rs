//! What `oversized-file` means for Claude Code, which counts UTF-16 units.

use foldhash::HashSet;

use super::starts;
use crate::gate::finding::Age;
use crate::gate::rules::{Finding, Severity, SnapshotInput, overflow};
use crate::load::claude_code::{Loaded, counted_chars};
use crate::text::{RepoPath, words};

/// With a context of 200K tokens. Larger ones allow more.
const MOST_CHARS: u64 = 40_000;
/// An `AGENTS.md` that loads for its own name draws no warning, and is cut only past this, when it is loaded later.
const MOST_NESTED_AGENTS_CHARS: u64 = 100_000;

pub fn check(input: &SnapshotInput<'_>) -> Vec<Finding> {
    let (mut findings, mut seen) = (Vec::new(), HashSet::default());
    for (dir, start) in starts(input) {
        for file in start.own_files().into_iter().chain(start.own_scoped_rules()) {
            if file.memo.document.len > MOST_CHARS && seen.insert(file.path.clone()) {
                findings.extend(finding(input, dir, file));
            }
        }
    }
    findings
}

fn finding(input: &SnapshotInput<'_>, dir: &RepoPath, file: &Loaded) -> Option<Finding> {
    let document = &file.memo.document;
    let (most, harm) = match (file.is_for_agents, file.is_held_back) {
        (true, _) if dir.is_root() || file.imported_by.is_some() => return None,
        (true, _) => (MOST_NESTED_AGENTS_CHARS, "sends only a preview of it when it is started above it"),
        (_, true) => (MOST_CHARS, "cuts it there when it loads it"),
        _ if dir.is_root() => (MOST_CHARS, "warns of it at start"),
        _ => (MOST_CHARS, "warns of it at start, and cuts it there when it is started above it"),
    };
    let is_skipped = file.memo.is_too_large();
    let chars = if is_skipped { document.len } else { counted_chars(&document.text().ok()?) };
    let excess = chars.checked_sub(most).filter(|&excess| excess > 0)?;
    let (size, most) = (words::number(chars), words::number(most));
    let unit = if is_skipped { "bytes" } else { "characters" };
    let message =
        format!("{} holds {size} {unit}, more than the {most} that Claude Code allows for one file", file.path);
    let mut finding = Finding::new(&file.path, dir, message).identity("characters").weight(excess);
    (finding.magnitude, finding.real_path) = (excess, Some(document.path.clone()));
    if is_skipped {
        // `overflow` speaks for such a file, but its size still counts in a baseline.
        if input.policy.severity(overflow::RULE.name, overflow::RULE.severity).is_some() {
            (finding.age, finding.severity) = (Age::Old, Severity::Note);
        }
        return Some(finding.detail("effect", "Claude Code skips it whole").help("split it"));
    }
    let finding = finding.detail("effect", format!("with a 200K context, Claude Code {harm}"));
    Some(finding.help(format!("trim {} from it", words::count(excess as usize, "character"))))
}
