//! The paths that a loader read or looked for on behalf of one directory.

use crate::repo::snapshot::{Snapshot, Unknown};
use crate::text::RepoPath;

/// What one directory's part of a chain depends on, beyond the watched names in it.
#[derive(Default)]
pub struct Trail {
    /// Paths that were read or looked for.
    pub paths: Vec<RepoPath>,
    /// Directories in which any entry may matter.
    pub listings: Vec<RepoPath>,
    /// Set if no list of paths can say, so that every change counts.
    pub is_everything: bool,
    pub gaps: Vec<Unknown>,
}

impl Trail {
    /// Notes each step that resolving `path` from `dir` takes.
    pub fn follow(&mut self, snapshot: &Snapshot, dir: &RepoPath, path: &[u8]) {
        self.gaps.extend(snapshot.trace(dir, path, &mut |step| self.paths.push(step.clone())).err());
    }
}
