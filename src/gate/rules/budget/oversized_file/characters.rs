//! What `oversized-file` means for a harness that counts characters.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use crate::gate::description::{Help, Need, Shrink};
use crate::gate::rule::{Age, Severity, SnapshotInput, Violation, group};
use crate::gate::rules::budget::overflow;
use crate::load::flaws::LongFile;
use crate::load::{HARNESSES, View};
use crate::policy::Measure;
use crate::text::{Place, RepoPath, lines, words};

pub fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let by_path = group(input.flaws(|flaws| &flaws.long_files), |(_, file)| Some(file.path.clone()));
    by_path.iter().filter_map(|cases| violation(input, cases)).collect()
}

/// `cases` are the directories that load one file.
fn violation(input: &SnapshotInput<'_>, cases: &[(&RepoPath, &LongFile)]) -> Option<Violation> {
    let (dir, file) = cases[0];
    let (document, is_skipped, harness) = (&file.document, file.is_skipped, input.title());
    let (most, harm) = file.limit?;
    let chars = if is_skipped { document.len } else { (file.count_chars)(&document.text().ok()?) };
    let excess = chars.checked_sub(most).filter(|&excess| excess > 0)?;
    let (size, most) = (words::number(chars), words::number(most));
    let unit = if is_skipped { "bytes" } else { "characters" };
    let message = format!("{} holds {size} {unit}, more than the {most} that {harness} allows for one file", file.path);
    let violation = Violation::new(&file.path, dir, message).real_path(document.path.clone());
    // Of an agent that nobody named, a commit is told when the file passes the limit, and not at each edit after that.
    let magnitude = if input.policy.is_for_detected { 1 } else { excess };
    let mut violation = violation.identity("characters").magnitude(magnitude).weight(excess).shrink(Shrink::LongFile);
    if is_skipped {
        // `overflow` speaks for such a file, but its size still counts in a baseline.
        if overflow::RULE.severity_under(input.policy).is_some() {
            (violation.age, violation.max_severity) = (Age::Old, Severity::Note);
        }
        return Some(
            violation.remark("effect", format!("{harness} skips it whole")).by_hand(Need::Writing, "split it"),
        );
    }
    violation = violation.remark("effect", format!("with a 200K context, {harness} {harm}"));
    let imports = imports_of(input.view, cases);
    if !imports.is_empty() {
        violation = violation.remark("imported at", words::list(imports.iter().map(|(place, _)| place), "and", 3));
    }
    // An instruction file is imported so that it loads, and a link would hide it.
    let mut names = HARNESSES.iter().flat_map(|harness| harness.file_names);
    if !names.any(|name| name.as_bytes() == file.path.name())
        && let Some(links) = imports.iter().map(|(place, written)| link_instead(place, written)).reduce(Help::then)
    {
        violation =
            violation.help(links.aside(&format!("{harness} then reads {} only when it follows the link", file.path)));
    }
    Some(violation.help(input.shorten(excess, Measure::Chars, &document.path)))
}

fn link_instead(place: &Place, import: &str) -> Help {
    let path = import.trim_start_matches('@');
    Help::replace(place, import, &format!("[{path}]({})", path.replace("\\ ", "%20")))
}

/// Where the file of `cases` is imported, with the import as it is written.
fn imports_of(view: &View, cases: &[(&RepoPath, &LongFile)]) -> Vec<(Place, String)> {
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    for (dir, long) in cases {
        for importer in view.chain(dir).files().into_iter().map(|file| &file.document) {
            let Some(text) = seen.insert(importer.path.clone()).then(|| importer.text().ok()).flatten() else {
                continue;
            };
            for import in (view.harness.imports)(&text) {
                let target = import.target(&importer.path.dir()).and_then(|path| view.document(&path));
                if target.is_some_and(|target| target.path == long.document.path) {
                    let line = Some(lines::line_at(&text, import.range.start));
                    found.push((
                        Place { path: importer.path.clone(), line },
                        text[import.range].to_str_lossy().into_owned(),
                    ));
                }
            }
        }
    }
    found
}
