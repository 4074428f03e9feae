//! The rules about what Claude Code loads.

mod dead_import;
mod hidden_agents_md;
pub mod long_file;
mod needs_approval;

use super::{Finding, Rule, SnapshotInput};
use crate::load::flaws::SkippedImport;
use crate::text::RepoPath;

pub const RULES: &[&Rule] = &[&hidden_agents_md::RULE, &dead_import::RULE, &needs_approval::RULE];

/// What the loader answers for each directory whose chain is known.
fn in_each_dir<'a, T>(
    input: &'a SnapshotInput<'_>,
    ask: impl Fn(&RepoPath) -> Vec<T>,
) -> impl Iterator<Item = (&'a RepoPath, T)> {
    let answers = input.dirs.iter().map(move |dir| (dir, ask(dir)));
    let answers = answers.filter(|(dir, found)| !found.is_empty() && input.view.chain(dir).is_complete());
    answers.flat_map(|(dir, found)| found.into_iter().map(move |one| (dir, one)))
}

/// A finding at the place where an import is written.
fn finding_at<Why>(skipped: &SkippedImport<Why>, dir: &RepoPath, message: String, label: &str) -> Finding {
    let SkippedImport { importer, document, import, .. } = skipped;
    let finding = Finding { real_path: Some(document.path.clone()), ..Finding::new(importer, dir, message) };
    match document.text() {
        Ok(text) => finding.pointing_at(&text, import.range.start, label),
        Err(_) => finding,
    }
}
