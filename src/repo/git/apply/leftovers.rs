//! The folders in which a write prepares its files. Their names are fixed, so the next run finds what a killed one left.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use bstr::ByteSlice;
use tempfile::TempDir;

use crate::repo::git::Repository;
use crate::text::{Context, RepoPath, Result};

/// In a directory of the worktree.
pub const DRAFTS: &str = ".codex-budget-drafts";
/// In the git directory.
pub const STAGING: &str = "codex-budget-staging";

/// The caller holds the lock, so no other run is using a folder of this name.
pub fn fresh_folder(parent: &Path, name: &str) -> Result<TempDir> {
    let _ = fs::remove_dir_all(parent.join(name));
    let folder = tempfile::Builder::new().prefix(name).rand_bytes(0).tempdir_in(parent);
    folder.map_err(|cause| cause.kind()).context(format_args!("cannot write in {}", parent.display()))
}

/// Nothing in these folders is needed, since a killed run leaves all text in the files themselves. One that cannot be
/// deleted does no harm.
pub fn clear(repository: &Repository, top: &Path) {
    let _ = fs::remove_dir_all(repository.inner.git_dir().join(STAGING));
    let mut dirs = HashSet::from([RepoPath::root()]);
    if let Ok(Some(index)) = repository.read_index() {
        for entry in index.entries() {
            let mut dir = RepoPath::new(entry.path(&index)).dir();
            while dirs.insert(dir.clone()) {
                dir = dir.dir();
            }
        }
    }
    for drafts in dirs.iter().map(|dir| dir.join(DRAFTS)).filter(|drafts| !dirs.contains(drafts)) {
        let _ = fs::remove_dir_all(top.join(drafts.bytes().to_path_lossy()));
    }
}
