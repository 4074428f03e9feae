//! The files by which a repository shows that it uses an agent other than Codex.

use super::loader::Harness;
use super::{claude_code, cursor};
use crate::repo::snapshot::{Found, Kind, Query, Resolved, Snapshot};
use crate::text::RepoPath;

pub const CODEX_CONFIG_NAME: &str = "config.toml";

/// The signs, and what can make an ordinary file matter to Codex. One search serves both, so detection adds none.
pub fn landmarks(snapshot: &Snapshot) -> Found {
    let names = [CODEX_CONFIG_NAME, claude_code::CLAUDE_NAME, claude_code::FOLDER, cursor::FOLDER];
    snapshot.search(&RepoPath::root(), Query::LinksAnd(&names.iter().collect()))
}

/// The harnesses that have a sign in a directory at or below `root` that `counts`.
pub fn detected(snapshot: &Snapshot, root: &RepoPath, counts: impl Fn(&RepoPath) -> bool) -> Vec<&'static Harness> {
    let landmarks = landmarks(snapshot).paths;
    let counts = &counts;
    let named = |name: &'static str| {
        landmarks
            .iter()
            .filter(move |path| path.name() == name.as_bytes() && path.is_within(root) && counts(&path.dir()))
    };
    let rules_in = |folder: &RepoPath| snapshot.resolve(&folder.dir(), &[folder.name(), b"/rules"].concat());

    let uses_claude_code = named(claude_code::CLAUDE_NAME).any(|path| snapshot.kind(path) != Some(Kind::Dir))
        || named(claude_code::FOLDER).any(|folder| matches!(rules_in(folder), Ok(Resolved::Dir(_))));
    let uses_cursor = (snapshot.kind(&root.join(cursor::LEGACY_NAME)).is_some() && counts(root))
        || named(cursor::FOLDER).any(|folder| matches!(rules_in(folder), Ok(Resolved::Dir(_) | Resolved::File(_))));
    let used = [uses_claude_code.then_some(&claude_code::HARNESS), uses_cursor.then_some(&cursor::HARNESS)];
    used.into_iter().flatten().collect()
}
