//! The rules about what Claude Code loads.

mod dead_import;
mod hidden_agents_md;
pub mod long_file;
mod needs_approval;

use super::{Finding, Rule, SnapshotInput};
use crate::load::claude_code::{ClaudeCode, Mention, Start};
use crate::text::RepoPath;

pub const RULES: &[&Rule] = &[&hidden_agents_md::RULE, &dead_import::RULE, &needs_approval::RULE];

/// A start in each directory whose chain is known. An edit can matter to these rules and leave every chain as it was.
fn starts<'a>(input: &'a SnapshotInput<'_>) -> impl Iterator<Item = (&'a RepoPath, Start)> {
    let view = input.view;
    let dirs =
        view.loader_as::<ClaudeCode>().into_iter().flat_map(|claude| input.dirs.iter().map(move |dir| (claude, dir)));
    dirs.filter(|(_, dir)| view.chain(dir).is_complete()).map(|(claude, dir)| (dir, claude.start(dir)))
}

/// A finding at the place where an import is written.
fn finding_at(Mention { importer, import, .. }: &Mention, dir: &RepoPath, message: String, label: &str) -> Finding {
    let document = &importer.memo.document;
    let finding = Finding { real_path: Some(document.path.clone()), ..Finding::new(&importer.path, dir, message) };
    match document.text() {
        Ok(text) => finding.pointing_at(&text, import.range.start, label),
        Err(_) => finding,
    }
}
