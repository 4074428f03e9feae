//! An `@path` import in an instruction file.

use std::ops::Range;

use crate::text::RepoPath;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Import {
    /// Relative to the real directory of the file, unless it begins with `/` or `~/`. It may name nothing.
    pub path: String,
    /// The `@` and the path as written, without a fragment or the punctuation after it.
    pub range: Range<usize>,
    /// The path that was meant, if a bare space ends this one too soon: `a b.md` for `@a b.md`.
    pub with_spaces: Option<String>,
}

impl Import {
    /// The path that it names from the directory `dir`, before any link is followed. `None` outside the repository.
    pub fn target(&self, dir: &RepoPath) -> Option<RepoPath> {
        if self.path.starts_with('/') || self.path.starts_with("~/") {
            return None;
        }
        dir.join_normalized(self.path.as_bytes())
    }

    /// The same for the path with its spaces.
    pub fn target_with_spaces(&self, dir: &RepoPath) -> Option<RepoPath> {
        self.target(dir).and(dir.join_normalized(self.with_spaces.as_ref()?.as_bytes()))
    }
}
