//! Searches whole trees. Inflating them is most of the work, so large ones are shared between threads.

use foldhash::HashSet;

use super::store::Store;
use super::{parallel, tree};
use crate::repo::snapshot::{Found, Id, Kind, MAX_PATH_BYTES, Query, Why};
use crate::text::RepoPath;

/// A tree this wide is worth starting threads for, and divides evenly among them.
const PARALLEL_SUBTREES: usize = 64;
const BLOBS_PER_THREAD: usize = 32;
const MOST_SIFTED_BYTES: usize = 1 << 20;

type Subtree = (RepoPath, Id);

pub fn search(store: &Store, mut subtrees: Vec<Subtree>, query: Query<'_>) -> Found {
    let mut searcher = Searcher::new(store.clone(), query);
    while (1..PARALLEL_SUBTREES).contains(&subtrees.len()) {
        subtrees = subtrees.iter().flat_map(|subtree| searcher.open(subtree)).collect();
    }
    let start = || Searcher::new(store.clone(), query);
    for found in parallel::map(&subtrees, start, |searcher, subtree| searcher.descend(subtree.clone())) {
        searcher.found.append(found);
    }
    sift(store, searcher.found, query)
}

/// Leaves out the files that fail the query's test. One that cannot be read stays.
pub fn sift(store: &Store, mut found: Found, query: Query<'_>) -> Found {
    let (Query::NamedWith(_, test), false) = (query, found.blobs.is_empty()) else { return found };
    let mut ids: Vec<_> = found.blobs.iter().map(|&(_, id)| id).collect::<HashSet<_>>().into_iter().collect();
    store.sort_as_packed(&mut ids);
    let fails = |store: &mut Store, share: &&[Id]| {
        let mut buffer = Vec::new();
        let fails = |&id: &Id| store.read(id, gix::objs::Kind::Blob, &mut buffer).is_ok_and(|text| !test(text));
        share.iter().copied().filter(fails).collect::<Vec<_>>()
    };
    let (shares, skimming) = (parallel::shares(&ids, BLOBS_PER_THREAD), store.for_skimming(MOST_SIFTED_BYTES));
    let failed: HashSet<_> = parallel::map(&shares, || skimming.clone(), fails).into_iter().flatten().collect();
    let dropped: HashSet<_> = found.blobs.extract_if(.., |(_, id)| failed.contains(id)).map(|(path, _)| path).collect();
    found.paths.retain(|path| !dropped.contains(path));
    found
}

struct Searcher<'a> {
    store: Store,
    query: Query<'a>,
    buffer: Vec<u8>,
    /// Trees known to hold nothing, at whatever path they appear again.
    barren: HashSet<Id>,
    found: Found,
}

enum Task {
    Enter(Subtree),
    Leave { id: Id, results_before: usize },
}

impl<'a> Searcher<'a> {
    fn new(store: Store, query: Query<'a>) -> Self {
        Self { store, query, buffer: Vec::new(), barren: HashSet::default(), found: Found::default() }
    }

    fn descend(&mut self, top: Subtree) -> Found {
        let mut tasks = vec![Task::Enter(top)];
        while let Some(task) = tasks.pop() {
            let results = self.found.paths.len() + self.found.gaps.len();
            match task {
                Task::Enter(subtree) if !self.barren.contains(&subtree.1) => {
                    tasks.push(Task::Leave { id: subtree.1, results_before: results });
                    tasks.extend(self.open(&subtree).into_iter().rev().map(Task::Enter));
                }
                Task::Leave { id, results_before } if results == results_before => {
                    self.barren.insert(id);
                }
                _ => {}
            }
        }
        std::mem::take(&mut self.found)
    }

    /// Records the matches in one tree and returns its subtrees.
    fn open(&mut self, (dir, id): &Subtree) -> Vec<Subtree> {
        let entries = match dir.bytes().len() {
            0..=MAX_PATH_BYTES => tree::entries(&self.store, *id, &mut self.buffer),
            _ => Err(Why::TooDeep),
        };
        let mut subtrees = Vec::new();
        for (name, entry) in entries.map_err(|why| self.found.gaps.push(why.at(dir))).unwrap_or_default() {
            if self.query.wants(name, entry.kind) {
                self.found.add(dir.join(name), entry);
            }
            if let (Kind::Dir, Some(id)) = (entry.kind, entry.id) {
                subtrees.push((dir.join(name), id));
            }
        }
        subtrees
    }
}
