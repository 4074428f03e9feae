//! The part of the repository that a request's paths stand for.

use crate::gate::project::Project;
use crate::load::View;
use crate::repo::snapshot::Kind;
use crate::text::{Error, RepoPath, Result};

pub struct Asked {
    pub tops: Vec<RepoPath>,
    /// The scopes above them whose chains they have.
    enclosing: Vec<RepoPath>,
}

impl Asked {
    pub const EVERYTHING: Self = Self { tops: Vec::new(), enclosing: Vec::new() };

    /// A file stands for its directory.
    pub fn new(paths: &[RepoPath], project: &Project) -> Result<Self> {
        let directory = |path: &RepoPath| match project.snapshot.entry(path) {
            Ok(None) => Err(Error::new(format!("{path} is not in the index"))
                .help("`fix` reads what is staged, unless it is given --worktree")),
            Ok(Some(entry)) if entry.kind == Kind::Dir => Ok(path.clone()),
            _ => Ok(path.dir()),
        };
        let tops: Vec<_> = paths.iter().map(directory).collect::<Result<_>>()?;
        let nearest = |top: &RepoPath, view: &View| top.ancestors().find(|dir| view.is_scope(dir));
        let enclosing = tops.iter().flat_map(|top| project.views.iter().filter_map(|view| nearest(top, view)));
        Ok(Self { enclosing: enclosing.collect(), tops })
    }

    pub fn covers(&self, path: &RepoPath) -> bool {
        self.tops.is_empty() || self.tops.iter().any(|top| path.is_within(top)) || self.enclosing.contains(path)
    }
}
