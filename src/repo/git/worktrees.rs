//! How a linked worktree is related to the checkout that owns its objects.

use std::path::{Path, PathBuf};

use super::Repository;

impl Repository {
    /// The directory that holds the shared git directory and whose own `.git` leads there, as in `proj/.bare`.
    /// A checkout whose git directory is merely somewhere else, such as a submodule, has none.
    pub fn main_workdir(&self) -> Option<PathBuf> {
        let common = dunce::canonicalize(self.inner.common_dir()).ok()?;
        match self.workdir() {
            Some(workdir) if workdir.join(".git").is_dir() => Some(workdir.to_owned()),
            Some(_) if dunce::canonicalize(self.inner.git_dir()).ok()? == common => None,
            _ => common.parent().filter(|holder| git_dir_of(holder).as_ref() == Some(&common)).map(Path::to_owned),
        }
    }
}

fn git_dir_of(dir: &Path) -> Option<PathBuf> {
    let dot_git = dir.join(".git");
    let git_dir = if dot_git.is_dir() { dot_git } else { gix::discover::path::from_gitdir_file(&dot_git).ok()? };
    dunce::canonicalize(git_dir).ok()
}
