//! Tells which files on the disk git does not track, since no commit will ever carry them.

use std::collections::HashMap;

use bstr::ByteSlice;
use gix::worktree::stack::state::ignore::Source;

use super::Repository;
use crate::text::error::{Context, Result};
use crate::text::path::RepoPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Untracked,
    Ignored,
}

impl Mark {
    pub fn name(self) -> &'static str {
        match self {
            Self::Untracked => "untracked",
            Self::Ignored => "ignored",
        }
    }
}

impl Repository {
    pub fn marks(&self, paths: impl IntoIterator<Item = RepoPath>) -> Result<HashMap<RepoPath, Mark>> {
        let staged = self.index()?;
        let no_index = gix::index::State::new(self.inner.object_hash());
        let excludes = self.inner.excludes(&no_index, None, Source::WorktreeThenIdMappingIfNotSkipped);
        let mut excludes = excludes.context("cannot read the ignore rules")?;
        let mut marks = HashMap::new();
        for path in paths {
            if staged.as_ref().is_some_and(|staged| matches!(staged.entry(&path), Ok(Some(_)))) {
                continue;
            }
            let ignored = excludes.at_entry(path.bytes().as_bstr(), None).is_ok_and(|entry| entry.is_excluded());
            marks.insert(path, if ignored { Mark::Ignored } else { Mark::Untracked });
        }
        Ok(marks)
    }
}
