//! Tells which files on the disk git does not track, since no commit will ever carry them.

use std::collections::HashMap;

use bstr::ByteSlice;
use gix::worktree::stack::state::ignore::Source;

use super::Repository;
use crate::text::{Context, RepoPath, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Untracked {
    #[strum(to_string = "untracked")]
    NotAdded,
    Ignored,
}

impl Repository {
    pub fn untracked(&self, paths: impl IntoIterator<Item = RepoPath>) -> Result<HashMap<RepoPath, Untracked>> {
        let mut paths = paths.into_iter().peekable();
        if paths.peek().is_none() {
            return Ok(HashMap::new());
        }
        let staged = self.index()?;
        let no_index = gix::index::State::new(self.inner.object_hash());
        let excludes = self.inner.excludes(&no_index, None, Source::WorktreeThenIdMappingIfNotSkipped);
        let mut excludes = excludes.context("cannot read the ignore rules")?;
        let mut untracked = HashMap::new();
        for path in paths {
            if staged.as_ref().is_some_and(|staged| staged.kind(&path).is_some()) {
                continue;
            }
            let ignored = excludes.at_entry(path.bytes().as_bstr(), None).is_ok_and(|entry| entry.is_excluded());
            untracked.insert(path, if ignored { Untracked::Ignored } else { Untracked::NotAdded });
        }
        Ok(untracked)
    }
}
