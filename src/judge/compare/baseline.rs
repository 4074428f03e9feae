//! An older snapshot, and what each directory of the newer one is compared with in it.

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};
use std::rc::Rc;

use bstr::ByteSlice;

use crate::load::codex::CONFIG_DIR;
use crate::load::{Chain, View};
use crate::repo::snapshot::changes::{self, Changes};
use crate::repo::snapshot::{Id, Kind, Snapshot};
use crate::text::RepoPath;

pub struct Baseline {
    pub view: View,
    after: Rc<View>,
    moves: RefCell<HashMap<RepoPath, Option<RepoPath>>>,
    changes: OnceCell<Changes>,
    vanished: OnceCell<Vec<RepoPath>>,
    by_blob: OnceCell<Holders<Id>>,
    by_line: OnceCell<Holders<u64>>,
    line_hasher: RandomState,
}

/// For each thing, the vanished directories that held it and how much of it each had.
type Holders<K> = HashMap<K, Vec<(usize, u64)>>;

impl Baseline {
    pub fn new(before: Rc<Snapshot>, after: &Rc<View>) -> Rc<Self> {
        Rc::new(Self {
            view: after.on(before),
            after: after.clone(),
            moves: RefCell::default(),
            changes: OnceCell::new(),
            vanished: OnceCell::new(),
            by_blob: OnceCell::new(),
            by_line: OnceCell::new(),
            line_hasher: RandomState::new(),
        })
    }

    /// The paths that differ in the newer snapshot. On the disk, that is every file.
    pub fn changes(&self) -> &Changes {
        self.changes.get_or_init(|| changes::between(&self.view.snapshot, &self.after.snapshot))
    }

    pub fn chain_for(&self, dir: &RepoPath) -> Chain {
        self.view.chain(&self.dir_for(dir))
    }

    /// The directory itself, else where it moved from, else the same for its nearest ancestor.
    pub fn dir_for(&self, dir: &RepoPath) -> RepoPath {
        let older = |dir: RepoPath| if self.view.snapshot.has_dir(&dir) { Some(dir) } else { self.moved_from(&dir) };
        dir.ancestors().find_map(older).unwrap_or_default()
    }

    pub fn former_path(&self, path: &RepoPath) -> RepoPath {
        let (dir, name) = match path.dir() {
            dir if dir.name() == CONFIG_DIR.as_bytes() => (dir.dir(), RepoPath::new(CONFIG_DIR).join(path.name())),
            dir => (dir, RepoPath::new(path.name())),
        };
        self.moved_from(&dir).map_or_else(|| path.clone(), |dir| dir.join(name.bytes()))
    }

    pub fn moved_from(&self, dir: &RepoPath) -> Option<RepoPath> {
        if self.view.snapshot.has_dir(dir) || self.vanished().is_empty() {
            return None;
        }
        self.moves.borrow_mut().entry(dir.clone()).or_insert_with(|| self.find_source(dir)).clone()
    }

    fn find_source(&self, dir: &RepoPath) -> Option<RepoPath> {
        let by_blob = self.by_blob.get_or_init(|| self.holders(|dir| blobs(&self.view, dir)));
        let (index, _) = best_match(by_blob, &blobs(&self.after, dir)).or_else(|| {
            let lines = self.lines(&self.after, dir);
            let by_line = self.by_line.get_or_init(|| self.holders(|dir| self.lines(&self.view, dir)));
            best_match(by_line, &lines).filter(|(_, shared)| shared * 2 >= lines.values().sum())
        })?;
        Some(self.vanished()[index].clone())
    }

    /// Sorted, so that ties go by path.
    fn vanished(&self) -> &[RepoPath] {
        self.vanished.get_or_init(|| {
            let gone = self.changes().paths.iter().filter(|change| change.before == Some(Kind::Dir));
            let mut dirs: Vec<_> = gone.map(|change| change.path.clone()).collect();
            dirs.retain(|dir| dir.name() != CONFIG_DIR.as_bytes());
            dirs.sort();
            dirs
        })
    }

    fn holders<K: Eq + Hash>(&self, contents: impl Fn(&RepoPath) -> HashMap<K, u64>) -> Holders<K> {
        let mut holders = Holders::new();
        for (index, dir) in self.vanished().iter().enumerate() {
            for (key, amount) in contents(dir) {
                holders.entry(key).or_default().push((index, amount));
            }
        }
        holders
    }

    /// The bytes of a directory's own instruction text, by line.
    fn lines(&self, view: &View, dir: &RepoPath) -> HashMap<u64, u64> {
        let text = view.own_file(dir).and_then(|pick| pick.document.text().ok()).unwrap_or_default();
        let mut lines = HashMap::new();
        for line in text.lines().filter(|line| !line.trim_ascii().is_empty()) {
            *lines.entry(self.line_hasher.hash_one(line)).or_default() += line.len() as u64;
        }
        lines
    }
}

/// A directory's own files and config. Empty files are left out: unrelated directories share those.
fn blobs(view: &View, dir: &RepoPath) -> HashMap<Id, u64> {
    let mut blobs = HashMap::new();
    for listing in [dir.clone(), dir.join(CONFIG_DIR)].iter().filter_map(|dir| view.snapshot.list(dir).ok()?) {
        let ids = listing.iter().filter(|(_, entry)| matches!(entry.kind, Kind::File | Kind::Link));
        blobs.extend(ids.filter_map(|(_, entry)| entry.id).filter(|id| !id.is_empty_blob()).map(|id| (id, 1)));
    }
    blobs
}

/// The vanished directory that shares the most with `contents`, and how much that is.
fn best_match<K: Eq + Hash>(holders: &Holders<K>, contents: &HashMap<K, u64>) -> Option<(usize, u64)> {
    let mut shared: HashMap<usize, u64> = HashMap::new();
    for (key, amount) in contents {
        for &(index, held) in holders.get(key).into_iter().flatten() {
            *shared.entry(index).or_default() += held.min(*amount);
        }
    }
    shared.into_iter().max_by_key(|&(index, amount)| (amount, Reverse(index)))
}
