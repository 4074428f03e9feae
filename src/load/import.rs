//! An `@path` import in an instruction file.

use std::ops::Range;

use crate::repo::snapshot::MAX_PATH_BYTES;
use crate::text::RepoPath;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Import {
    /// Relative to the real directory of the file, unless it begins with `/` or `~/`. It may name nothing.
    pub path: String,
    /// The `@` and the path as written, without a fragment or the punctuation after it.
    pub range: Range<usize>,
}

impl Import {
    /// The path that it names from the directory `dir`, before any link is followed. `None` outside the repository.
    pub fn target(&self, dir: &RepoPath) -> Option<RepoPath> {
        if self.path.starts_with('/') || self.path.starts_with("~/") {
            return None;
        }
        self.path.split('/').try_fold(dir.clone(), |here, name| match name {
            "" | "." => Some(here),
            ".." => (!here.is_root()).then(|| here.dir()),
            // Longer paths name nothing, and copying them at each step would take long.
            _ if here.bytes().len() > MAX_PATH_BYTES => Some(here),
            _ => Some(here.join(name)),
        })
    }
}
