//! One snapshot as one harness sees it.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::assumptions::Assumptions;
use super::chain::{Chain, Pick};
use super::loader::{Harness, Loader, LoaderFactory};
use super::select::{self, Candidate};
use super::watchlist::Watchlist;
use crate::repo::snapshot::{Document, Kind, MAX_DOCUMENT_BYTES, Query, Resolved, Snapshot, Unknown};
use crate::text::{RepoPath, Result};

pub struct View {
    pub snapshot: Rc<Snapshot>,
    pub harness: &'static Harness,
    pub assumed: Rc<Assumptions>,
    pub loader: Box<dyn Loader>,
    factory: LoaderFactory,
}

/// Directories that hold a watched name: every scope, and the near misses that some rules look at.
#[derive(Default)]
pub struct WatchedDirs {
    pub dirs: BTreeSet<RepoPath>,
    pub gaps: Vec<Unknown>,
}

impl WatchedDirs {
    /// The chain of each that is a scope.
    pub fn chains(&self, view: &View) -> Vec<Chain> {
        // Listing every directory first gives the files time to be read ahead.
        let scopes: Vec<_> = self.dirs.iter().filter(|dir| view.is_scope(dir)).collect();
        scopes.into_iter().map(|dir| view.chain(dir)).collect()
    }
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

    /// The file behind a path, if it leads to one that can be read.
    pub fn document(&self, path: &RepoPath) -> Option<Rc<Document>> {
        match self.snapshot.resolve(&path.dir(), path.name()) {
            Ok(Resolved::File(file)) => self.snapshot.open(&file, MAX_DOCUMENT_BYTES).ok(),
            _ => None,
        }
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
    fn belongs_elsewhere(&self, path: &RepoPath) -> bool {
        self.loader.owner_of(path).is_some_and(|owner| owner != path.dir())
    }

    /// The scopes below `dirs` that hold no watched name, and are scopes for what lies above them.
    pub fn scopes_set_apart<'a>(&self, dirs: impl IntoIterator<Item = &'a RepoPath>) -> Vec<RepoPath> {
        let mut pending: BTreeSet<_> = dirs.into_iter().filter(|dir| self.loader.sets_apart(dir)).cloned().collect();
        let mut scopes = Vec::new();
        while let Some(dir) = pending.pop_first() {
            let listing = self.snapshot.list(&dir).ok().flatten().unwrap_or_default();
            for (name, _) in listing.iter().filter(|(name, entry)| entry.kind == Kind::Dir && *name != b".git") {
                let below = dir.join(name);
                pending.extend(self.loader.sets_apart(&below).then(|| below.clone()));
                scopes.extend(self.is_scope(&below).then_some(below));
            }
        }
        scopes
    }

    pub fn all_watched_dirs(&self) -> WatchedDirs {
        self.watched_dirs(&Watchlist::new(self), &[RepoPath::root()])
    }

    /// Those at or below `tops`.
    pub fn watched_dirs(&self, watchlist: &Watchlist, tops: &[RepoPath]) -> WatchedDirs {
        let (mut watched, mut blobs) = (WatchedDirs::default(), Vec::new());
        let project = self.project_root();
        for top in tops {
            let top = if project.is_within(top) { &project } else { top };
            if top.is_within(&project) && self.snapshot.has_dir(top) {
                let found = self.snapshot.search(top, Query::Named(&watchlist.names));
                let own = found.paths.iter().filter(|path| !self.belongs_elsewhere(path) || self.is_scope(&path.dir()));
                watched.dirs.extend(own.map(RepoPath::dir).chain([top.clone()]));
                watched.gaps.extend(found.gaps);
                blobs.extend(found.blobs.into_iter().map(|(_, id)| id));
            }
        }
        self.snapshot.expect(blobs);
        let apart = self.scopes_set_apart(&watched.dirs);
        watched.dirs.extend(apart);
        watched.gaps.sort_by(|a, b| a.path.cmp(&b.path));
        watched
    }
}
