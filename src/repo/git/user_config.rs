//! The repository as the user's own git sees it. That config has a say in what is ignored and how line ends are stored.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use gix::worktree::stack::state::ignore;

use super::Repository;
use crate::text::{Context, Error, RepoPath, Result};

/// Reads the config when it is first needed.
pub struct WithUserConfig {
    top: PathBuf,
    opened: OnceCell<Result<gix::Repository>>,
}

impl WithUserConfig {
    pub fn new(top: &Path) -> Self {
        Self { top: top.to_owned(), opened: OnceCell::new() }
    }

    pub fn git(&self) -> Result<&gix::Repository> {
        let open = || {
            let found = Repository::discover_with_user_config(&self.top)?;
            Ok(found.ok_or_else(|| Error::new("its repository is gone"))?.inner)
        };
        self.opened.get_or_init(open).as_ref().map_err(Error::clone)
    }

    /// Tells whether `git add` would pass over an untracked file at a path.
    pub fn ignore_rules(&self) -> Result<impl FnMut(&RepoPath) -> bool> {
        let git = self.git()?;
        let no_index = gix::index::State::new(git.object_hash());
        let rules = git.excludes(&no_index, None, ignore::Source::WorktreeThenIdMappingIfNotSkipped);
        let mut rules = rules.context("cannot read the ignore rules")?;
        Ok(move |path: &RepoPath| rules.at_entry(path.bytes().as_bstr(), None).is_ok_and(|entry| entry.is_excluded()))
    }
}
