//! Which paths can matter to any chain, so that a change to none of them is dismissed unread.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::chain::Chain;
use super::trail::Trail;
use super::view::View;
use crate::repo::git::ATTRIBUTES_FILE;
use crate::repo::snapshot::changes::ChangedPath;
use crate::repo::snapshot::{Kind, NameSet, Query, Unknown};
use crate::text::{RepoPath, sort};

type Dependents = HashMap<RepoPath, BTreeSet<RepoPath>>;

pub struct Watchlist {
    /// Every name that any directory looks for.
    pub names: NameSet,
    added_names: HashMap<RepoPath, Vec<String>>,
    /// The directories that depend on a path, and on a listing. One that no longer does is harmless.
    by_path: Dependents,
    by_listing: Dependents,
    watches_everything: bool,
    /// What is not there to be read, and so might matter to anything.
    pub gaps: Vec<Unknown>,
}

impl Watchlist {
    pub fn new(view: &View) -> Self {
        let built_in = view.harness.file_names.iter().map(|&name| name.to_owned());
        let built_in: Vec<_> = built_in.chain(view.loader.watched_names()).collect();
        let names = built_in.iter().collect();
        let leads = view.loader.leads(&view.snapshot, &names);
        let mut list = Self {
            names,
            added_names: HashMap::default(),
            by_path: Dependents::default(),
            by_listing: Dependents::default(),
            watches_everything: false,
            gaps: leads.gaps,
        };
        for dir in leads.paths.iter().filter_map(|path| view.loader.owner_of(path)) {
            match view.loader.names_added_in(&dir) {
                Ok(names) => drop(list.added_names.insert(dir, names)),
                Err(unknown) => list.note_gap(unknown),
            }
        }
        list.names = built_in.iter().chain(list.added_names.values().flatten()).collect();
        let dirs = leads.paths.iter().filter_map(|path| list.dir_of(view, path)).chain([view.project_root()]);
        dirs.collect::<BTreeSet<_>>().iter().for_each(|dir| list.trace(view, dir));
        list
    }

    /// Follows a change without searching again, where that can be done. `view` is the newer side.
    pub fn update(&mut self, view: &View, changes: &[ChangedPath]) {
        for dir in self.touched(view, changes) {
            let known = self.added_names.get(&dir).map_or(&[][..], Vec::as_slice);
            if view.loader.names_added_in(&dir).unwrap_or_default() != known {
                *self = Self::new(view);
                return;
            }
            self.trace(view, &dir);
        }
    }

    fn trace(&mut self, view: &View, dir: &RepoPath) {
        let mut trail = Trail::default();
        let listing = view.snapshot.listing(dir);
        for (link, _) in listing.iter().filter(|(name, entry)| entry.kind == Kind::Link && self.names.contains(name)) {
            trail.follow(&view.snapshot, dir, link);
        }
        view.loader.trace(dir, &mut trail);
        for (paths, dependents) in [(trail.paths, &mut self.by_path), (trail.listings, &mut self.by_listing)] {
            for path in paths {
                dependents.entry(path).or_default().insert(dir.clone());
            }
        }
        self.watches_everything |= trail.is_everything;
        trail.gaps.into_iter().for_each(|gap| self.note_gap(gap));
    }

    fn note_gap(&mut self, unknown: Unknown) {
        if unknown.why.is_absent_object() && !self.gaps.contains(&unknown) {
            self.gaps.push(unknown);
        }
    }

    /// Directories at or above every scope that `changes` affect, none of them below another.
    /// The list may be that of either side: what one side alone has is itself among the changes.
    pub fn reach(&self, view: &View, changes: &[ChangedPath]) -> Vec<RepoPath> {
        let tops = self.touched(view, changes);
        tops.iter().filter(|top| !top.ancestors().skip(1).any(|above| tops.contains(&above))).cloned().collect()
    }

    /// The directories that depend on one of `changes` themselves.
    pub fn touched(&self, view: &View, changes: &[ChangedPath]) -> BTreeSet<RepoPath> {
        let mut dirs = BTreeSet::new();
        for ChangedPath { path, after, .. } in changes {
            if *after == Some(Kind::Dir) && view.loader.sets_apart(&path.dir()) {
                dirs.insert(path.clone());
            }
            if self.watches_everything {
                dirs.insert(RepoPath::root());
            }
            dirs.extend(self.dir_of(view, path));
            dirs.extend(self.by_path.get(path).into_iter().flatten().cloned());
            if !self.by_listing.is_empty() {
                dirs.extend(self.by_listing.get(&path.dir()).into_iter().flatten().cloned());
            }
            if path.name() == ATTRIBUTES_FILE.as_bytes() {
                let top = path.dir();
                let governed = self.by_path.iter().chain(&self.by_listing).filter(|(path, _)| path.is_within(&top));
                dirs.extend(governed.flat_map(|(_, dependents)| dependents.iter().cloned()));
                dirs.insert(top);
            }
        }
        dirs
    }

    /// The paths that a chain reads or looks for, beyond the watched names.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.by_path.keys()
    }

    /// The directories in which any entry may matter.
    pub fn listings(&self) -> impl Iterator<Item = &RepoPath> {
        self.by_listing.keys()
    }

    pub fn watches_everything(&self) -> bool {
        self.watches_everything
    }

    /// The directory for which `path` is a candidate, a config or a marker.
    pub fn dir_of(&self, view: &View, path: &RepoPath) -> Option<RepoPath> {
        view.loader.owner_of(path).or_else(|| self.names.contains(path.name()).then(|| path.dir()))
    }
}

/// Directories that hold a watched name: every scope, and the near misses that some rules look at.
#[derive(Default)]
pub struct WatchedDirs {
    pub dirs: BTreeSet<RepoPath>,
    /// Folders such as `.claude` that are no scope, since what they hold is read for a directory above them.
    pub folders: Vec<RepoPath>,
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
                watched.dirs.insert(top.clone());
                for path in &found.paths {
                    if self.belongs_elsewhere(path) && !self.is_scope(&path.dir()) {
                        watched.folders.push(path.dir());
                    } else {
                        watched.dirs.insert(path.dir());
                    }
                }
                watched.gaps.extend(found.gaps);
                blobs.extend(found.blobs.into_iter().map(|(_, id)| id));
            }
        }
        self.snapshot.expect(blobs);
        let apart = self.scopes_set_apart(&watched.dirs);
        watched.dirs.extend(apart);
        sort::by(&mut watched.gaps, |a, b| a.path.cmp(&b.path));
        watched
    }
}
