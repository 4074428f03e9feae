//! What one start of Claude Code leaves out, in the terms that the rules use.

use super::reading::{Fate, Loaded, Mention};
use super::start::Start;
use super::{CLAUDE_NAME, MOST_HOPS, text};
use crate::load::flaws::{DeadImport, HiddenFile, LongFile, Outside, SkippedImport};
use crate::text::RepoPath;

/// With a context of 200K tokens. Larger ones allow more.
const MOST_CHARS: u64 = 40_000;
/// An `AGENTS.md` that loads for its own name draws no warning, and is cut only past this, when it is loaded later.
pub const MOST_NESTED_AGENTS_CHARS: u64 = 100_000;
/// More would say nothing new, and every finding lists each directory that it concerns.
const MOST_IMPORTS_PER_START: usize = 20;

pub fn hidden_files(start: &Start) -> Vec<HiddenFile> {
    let Some(hider) = start.hider() else { return Vec::new() };
    let describe = |file: &Loaded| HiddenFile {
        path: file.path.clone(),
        real_path: file.memo.document.path.clone(),
        hidden_by: hider.clone(),
        importer: file.path.dir().join(CLAUDE_NAME),
    };
    start.hidden_agents().into_iter().map(describe).collect()
}

pub fn dead_imports(start: &Start) -> Vec<SkippedImport<DeadImport>> {
    let why = |mention: &Mention| match &mention.fate {
        // Any other `@name` is likely prose.
        Fate::Missing(path) if path.bytes().ends_with(b".md") => Some(DeadImport::Missing(path.clone())),
        Fate::EndsAtSpace(path) => Some(DeadImport::EndsAtSpace(path.clone())),
        Fate::WrongExtension(path) => Some(DeadImport::WrongExtension(path.clone())),
        Fate::TooDeep { real } if !start.has_read(real) => {
            Some(DeadImport::TooDeep { target: real.clone(), most_hops: MOST_HOPS })
        }
        _ => None,
    };
    start.mentions().filter_map(|mention| Some(skipped(mention, why(mention)?))).collect()
}

pub fn imports_needing_approval(start: &Start, dir: &RepoPath) -> Vec<SkippedImport<Outside>> {
    // A file that loads for its own name needs no import.
    let is_skipped =
        |path: &RepoPath, real: &RepoPath| !(path.is_within(dir) && real.is_within(dir) || start.is_seed(real));
    let is_reached = |file: &Loaded| file.imported_by.is_none() || !is_skipped(&file.path, &file.memo.document.path);
    let why = |mention: &Mention| match &mention.fate {
        Fate::Found { path, real } if is_skipped(path, real) => Some(Outside::WorkingDirectory),
        Fate::OutsideRepository if mention.import.path.ends_with(".md") => Some(Outside::Repository),
        _ => None,
    };
    let reached = start.mentions().filter(|mention| is_reached(&mention.importer));
    reached.filter_map(|mention| Some(skipped(mention, why(mention)?))).take(MOST_IMPORTS_PER_START).collect()
}

fn skipped<Why>(Mention { importer, import, .. }: &Mention, why: Why) -> SkippedImport<Why> {
    let document = importer.memo.document.clone();
    SkippedImport { importer: importer.path.clone(), document, import: import.clone(), why }
}

pub fn long_files(start: &Start, dir: &RepoPath) -> Vec<LongFile> {
    let describe = |file: &Loaded| LongFile {
        path: file.path.clone(),
        document: file.memo.document.clone(),
        // Claude Code's warnings go by UTF-16 units.
        count_chars: |bytes| text::untrimmed(bytes).encode_utf16().count() as u64,
        limit: limit(file, dir),
        is_skipped: file.memo.is_too_large(),
    };
    let files = start.own_files().into_iter().chain(start.own_scoped_rules());
    files.filter(|file| file.memo.document.len > MOST_CHARS).map(describe).collect()
}

fn limit(file: &Loaded, dir: &RepoPath) -> Option<(u64, &'static str)> {
    Some(match (file.is_for_agents, file.is_held_back) {
        (true, _) if dir.is_root() || file.imported_by.is_some() => return None,
        (true, _) => (MOST_NESTED_AGENTS_CHARS, "sends only a preview of it when it is started above it"),
        (_, true) => (MOST_CHARS, "cuts it there when it loads it"),
        _ if dir.is_root() => (MOST_CHARS, "warns of it at start"),
        _ => (MOST_CHARS, "warns of it at start, and cuts it there when it is started above it"),
    })
}
