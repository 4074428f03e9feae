//! The files by which a repository shows that it uses an agent other than Codex.

use crate::repo::snapshot::{Query, Resolved, Snapshot};
use crate::text::RepoPath;

const CLAUDE_FILE: &str = "CLAUDE.md";
const CLAUDE_FOLDER: &str = ".claude";
const CURSOR_FOLDER: &str = ".cursor";

/// What can make an ordinary file matter to Codex, and the signs. One search serves both, so detection adds none.
pub const LANDMARKS: Query<'static> =
    Query::LinksAnd { files: &["config.toml", CLAUDE_FILE], dirs: &[CLAUDE_FOLDER, CURSOR_FOLDER] };

/// The names of the harnesses that have a sign in a directory at or below `root` that `counts`.
pub fn detected(snapshot: &Snapshot, root: &RepoPath, counts: impl Fn(&RepoPath) -> bool) -> Vec<&'static str> {
    let landmarks = snapshot.search(&RepoPath::root(), LANDMARKS).paths;
    let counts = &counts;
    let named = |name: &'static str| {
        landmarks
            .iter()
            .filter(move |path| path.name() == name.as_bytes() && path.is_within(root) && counts(&path.dir()))
    };
    let rules_in = |folder: &RepoPath| snapshot.resolve(&folder.dir(), &[folder.name(), b"/rules"].concat());

    let uses_claude_code = named(CLAUDE_FILE).next().is_some()
        || named(CLAUDE_FOLDER).any(|folder| matches!(rules_in(folder), Ok(Resolved::Dir(_))));
    let uses_cursor = (snapshot.kind(&root.join(".cursorrules")).is_some() && counts(root))
        || named(CURSOR_FOLDER).any(|folder| matches!(rules_in(folder), Ok(Resolved::Dir(_) | Resolved::File(_))));
    [uses_claude_code.then_some("claude-code"), uses_cursor.then_some("cursor")].into_iter().flatten().collect()
}
