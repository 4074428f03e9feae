//! What `oversized-file` means for a harness that counts characters.

use foldhash::HashSet;

use super::in_each_dir;
use crate::gate::finding::Age;
use crate::gate::rules::{Finding, Severity, SnapshotInput, overflow};
use crate::load::flaws::LongFile;
use crate::text::{RepoPath, words};

pub fn check(input: &SnapshotInput<'_>) -> Vec<Finding> {
    let mut seen = HashSet::default();
    let files = in_each_dir(input, |dir| input.view.loader.long_files(dir));
    files
        .filter(|(_, file)| seen.insert(file.path.clone()))
        .filter_map(|(dir, file)| finding(input, dir, &file))
        .collect()
}

fn finding(input: &SnapshotInput<'_>, dir: &RepoPath, file: &LongFile) -> Option<Finding> {
    let (document, is_skipped, harness) = (&file.document, file.is_skipped, input.title());
    let (most, harm) = file.limit?;
    let chars = if is_skipped { document.len } else { (file.count_chars)(&document.text().ok()?) };
    let excess = chars.checked_sub(most).filter(|&excess| excess > 0)?;
    let (size, most) = (words::number(chars), words::number(most));
    let unit = if is_skipped { "bytes" } else { "characters" };
    let message = format!("{} holds {size} {unit}, more than the {most} that {harness} allows for one file", file.path);
    let mut finding = Finding::new(&file.path, dir, message).identity("characters").weight(excess);
    (finding.magnitude, finding.real_path) = (excess, Some(document.path.clone()));
    if is_skipped {
        // `overflow` speaks for such a file, but its size still counts in a baseline.
        if input.policy.severity(overflow::RULE.name, overflow::RULE.severity).is_some() {
            (finding.age, finding.severity) = (Age::Old, Severity::Note);
        }
        return Some(finding.detail("effect", format!("{harness} skips it whole")).help("split it"));
    }
    let finding = finding.detail("effect", format!("with a 200K context, {harness} {harm}"));
    Some(finding.help(format!("trim {} from it", words::count(excess as usize, "character"))))
}
