//! The folder that a file's text goes to.

use crate::gate::generators;
use crate::repo::snapshot::{Kind, Snapshot};
use crate::text::RepoPath;

/// Agents load every file below a folder of such a name in a hidden directory, as in `.claude/rules`.
const LOADED_NAMES: [&str; 7] = ["rules", "commands", "agents", "instructions", "prompts", "steering", "guidelines"];

/// The folder beside the real file `path`, or above it if an agent or a generator would load a file there.
/// `Err` says why there is none, to follow "it".
pub fn choose(snapshot: &Snapshot, path: &RepoPath, fix_dir: &str) -> Result<RepoPath, String> {
    let mut folder = path.dir().join(fix_dir);
    while let Some(hidden) = loaded_by_place(&folder) {
        if hidden == folder {
            return Err(format!("would give its text to {folder}, where it loads anyway (`fix-dir` names another)"));
        }
        folder = hidden.dir().join(fix_dir);
    }
    // The folder must be a plain directory on every file system.
    let listing = snapshot.listing(&folder.dir());
    let mut alike = listing.iter().filter(|(name, _)| name.eq_ignore_ascii_case(folder.name()));
    match alike.find(|(name, entry)| *name != folder.name() || entry.kind != Kind::Dir) {
        Some((name, _)) => {
            Err(format!("has {} where its folder would be (`fix-dir` names another)", folder.dir().join(name)))
        }
        None => Ok(folder),
    }
}

/// The hidden directory because of which the files in `folder` would be loaded.
fn loaded_by_place(folder: &RepoPath) -> Option<RepoPath> {
    let is_hidden = |dir: &RepoPath| dir.name().starts_with(b".");
    folder.ancestors().find_map(|dir| {
        if generators::is_own_folder(dir.name()) || (is_hidden(&dir) && dir.name().ends_with(b"rules")) {
            Some(dir)
        } else if LOADED_NAMES.iter().any(|name| name.as_bytes() == dir.name()) && is_hidden(&dir.dir()) {
            Some(dir.dir())
        } else {
            None
        }
    })
}
