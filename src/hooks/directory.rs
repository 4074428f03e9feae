//! The hooks directory, and the stages in it that a command was asked about.

use std::fs::File;
use std::path::PathBuf;

use super::files::{self, HookFile};
use super::stage::Stage;
use crate::gate::workspace::no_repository;
use crate::repo::git::Repository;
use crate::repo::lock::lock;
use crate::text::{Context, Error, Result};

/// The one around the current directory, if git accepts it.
pub fn open_repository() -> Result<Repository> {
    let cwd = std::env::current_dir().context("cannot find the current directory")?;
    let repository = Repository::discover_with_user_config(&cwd)?.ok_or_else(no_repository)?;
    repository.require_gits_trust()?;
    Ok(repository)
}

pub struct Hooks {
    pub repository: Repository,
    pub dir: PathBuf,
    pub stages: Vec<Stage>,
}

impl Hooks {
    /// With no stages, takes those that `install` adds by default.
    pub fn open(stages: &[Stage]) -> Result<Self> {
        let repository = open_repository()?;
        let stages = match (stages, repository.workdir()) {
            ([], Some(_)) => vec![Stage::PreCommit, Stage::PreMergeCommit],
            ([], None) => vec![Stage::PreReceive],
            _ => Stage::ALL.into_iter().filter(|stage| stages.contains(stage)).collect(),
        };
        Ok(Self { dir: repository.hooks_dir()?, repository, stages })
    }

    pub fn files(&self) -> impl Iterator<Item = HookFile> {
        self.stages.iter().map(|&stage| HookFile::new(&self.dir, stage))
    }

    pub fn require_directory(&self) -> Result<()> {
        if self.dir.exists() && !self.dir.is_dir() {
            return Err(Error::new(format!("git looks for hooks in {}, which is not a directory", self.dir.display()))
                .help("set core.hooksPath to a directory, or unset it"));
        }
        Ok(())
    }

    /// Waits until no other run is changing the hooks, and clears up after killed ones.
    pub fn lock(&self) -> Result<File> {
        let lock = lock(&self.dir).context(format_args!("cannot lock {}", self.dir.display()))?;
        files::remove_leftovers(&self.dir);
        Ok(lock)
    }
}
