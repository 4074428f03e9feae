//! One snapshot as one harness sees it.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::assumptions::Assumptions;
use super::chain::Chain;
use super::file::Pick;
use super::loader::{Harness, Loader, LoaderFactory};
use super::select::{self, Candidate};
use crate::repo::snapshot::{Bytes, Document, Kind, Snapshot};
use crate::text::{RepoPath, Result};

pub struct View {
    pub snapshot: Rc<Snapshot>,
    pub harness: &'static Harness,
    pub assumed: Rc<Assumptions>,
    pub loader: Box<dyn Loader>,
    factory: LoaderFactory,
}

impl View {
    pub fn new(snapshot: Rc<Snapshot>, harness: &'static Harness, assumed: Rc<Assumptions>) -> Result<Self> {
        let factory = (harness.prepare)(assumed.user_config.as_ref())?;
        Ok(Self { loader: factory(snapshot.clone(), &assumed), snapshot, harness, assumed, factory })
    }

    /// The same harness and assumptions on another snapshot.
    pub fn on(&self, snapshot: Rc<Snapshot>) -> Self {
        self.with(snapshot, self.assumed.clone())
    }

    /// The same harness on this snapshot and with these assumptions.
    pub fn with(&self, snapshot: Rc<Snapshot>, assumed: Rc<Assumptions>) -> Self {
        let loader = (self.factory)(snapshot.clone(), &assumed);
        Self { snapshot, harness: self.harness, assumed, loader, factory: self.factory.clone() }
    }

    pub fn project_root(&self) -> RepoPath {
        self.assumed.project_root.clone().unwrap_or_default()
    }

    pub fn chain(&self, dir: &RepoPath) -> Chain {
        Chain::new(dir.clone(), self.harness, self.loader.settings(dir), self.loader.last_node(dir))
    }

    pub fn candidates(&self, dir: &RepoPath) -> Vec<Candidate> {
        let mut own = select::candidates(&self.snapshot, dir, &self.loader.settings(dir).names).unwrap_or_default();
        own.extend(self.loader.more_candidates(dir));
        own
    }

    /// The first file that `dir` gives under its own settings.
    pub fn own_file(&self, dir: &RepoPath) -> Option<Pick> {
        self.loader.own_files(dir).into_iter().next()
    }

    pub fn document(&self, path: &RepoPath) -> Option<Rc<Document>> {
        self.snapshot.document(path)
    }

    pub fn text(&self, path: &RepoPath) -> Option<Bytes> {
        self.snapshot.text(path)
    }

    /// Whether `dir` can have another chain than its parent.
    pub fn is_scope(&self, dir: &RepoPath) -> bool {
        let listing = match self.snapshot.list(dir) {
            Ok(Some(listing)) => listing,
            Ok(None) => return false,
            Err(_) => return true,
        };
        let names = &self.loader.settings(dir).names;
        let named = listing.iter().find(|(name, entry)| entry.kind != Kind::Dir && names.rank(name).is_some());
        dir.is_root()
            || self.assumed.project_root.as_ref() == Some(dir)
            || named.is_some_and(|(name, _)| !self.belongs_elsewhere(&dir.join(name)))
            || self.loader.is_configured(dir)
            || ((named.is_some() || self.loader.sets_apart(&dir.dir()))
                && !self.chain(dir).same_as(&self.chain(&dir.dir())))
    }

    /// Whether `path` is read for a directory above its own, as `.claude/CLAUDE.md` is.
    pub(super) fn belongs_elsewhere(&self, path: &RepoPath) -> bool {
        self.loader.owner_of(path).is_some_and(|owner| owner != path.dir())
    }

    /// The scopes below `dirs` that hold no watched name, and are scopes for what lies above them.
    pub fn scopes_set_apart<'a>(&self, dirs: impl IntoIterator<Item = &'a RepoPath>) -> Vec<RepoPath> {
        let tops: BTreeSet<_> = dirs.into_iter().filter(|dir| self.loader.sets_apart(dir)).collect();
        // One whose parent is among them too is reached from there.
        let outermost = tops.iter().copied().filter(|top| top.is_root() || !tops.contains(&top.dir()));
        let below = |top| self.snapshot.directories(top, |dir| self.loader.sets_apart(&dir.dir())).skip(1);
        outermost.flat_map(below).filter(|dir| self.is_scope(dir)).collect()
    }
}
