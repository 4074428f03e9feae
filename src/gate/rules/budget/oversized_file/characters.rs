//! What `oversized-file` means for a harness that counts characters.

use foldhash::HashSet;

use crate::gate::rule::{Age, Severity, SnapshotInput, Violation};
use crate::gate::rules::budget::overflow;
use crate::load::flaws::LongFile;
use crate::policy::Measure;
use crate::text::{RepoPath, words};

pub fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let mut seen = HashSet::default();
    let files = input.flaws(|flaws| &flaws.long_files);
    let files = files.filter(|(_, file)| seen.insert(file.path.clone()));
    files.filter_map(|(dir, file)| violation(input, dir, file)).collect()
}

fn violation(input: &SnapshotInput<'_>, dir: &RepoPath, file: &LongFile) -> Option<Violation> {
    let (document, is_skipped, harness) = (&file.document, file.is_skipped, input.title());
    let (most, harm) = file.limit?;
    let chars = if is_skipped { document.len } else { (file.count_chars)(&document.text().ok()?) };
    let excess = chars.checked_sub(most).filter(|&excess| excess > 0)?;
    let (size, most) = (words::number(chars), words::number(most));
    let unit = if is_skipped { "bytes" } else { "characters" };
    let message = format!("{} holds {size} {unit}, more than the {most} that {harness} allows for one file", file.path);
    let violation = Violation::new(&file.path, dir, message).real_path(document.path.clone());
    let mut violation = violation.identity("characters").magnitude(excess);
    if is_skipped {
        // `overflow` speaks for such a file, but its size still counts in a baseline.
        if overflow::RULE.severity_under(input.policy).is_some() {
            (violation.age, violation.max_severity) = (Age::Old, Severity::Note);
        }
        return Some(violation.remark("effect", format!("{harness} skips it whole")).help("split it"));
    }
    let violation = violation.remark("effect", format!("with a 200K context, {harness} {harm}"));
    Some(violation.help(input.shorten(excess, Measure::Chars, Some(&document.path))))
}
