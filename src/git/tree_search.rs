//! Searches whole trees. Inflating them is most of the work, so large ones are shared between threads.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::objects::Store;
use super::tree;
use crate::path::RepoPath;
use crate::snapshot::{Found, Id, Kind, MAX_PATH_BYTES, Query, Why};

/// A tree this wide is worth starting threads for, and divides evenly among them.
const PARALLEL_SUBTREES: usize = 64;
const MOST_THREADS: usize = 8;

type Subtree = (RepoPath, Id);

pub fn search(store: &Store, mut subtrees: Vec<Subtree>, query: Query<'_>) -> Found {
    let mut searcher = Searcher::new(store.clone(), query);
    while (1..PARALLEL_SUBTREES).contains(&subtrees.len()) {
        subtrees = subtrees.iter().flat_map(|subtree| searcher.open(subtree)).collect();
    }
    if subtrees.is_empty() {
        return searcher.found;
    }
    let next = AtomicUsize::new(0);
    let work = |mut searcher: Searcher<'_>| {
        while let Some(subtree) = subtrees.get(next.fetch_add(1, Ordering::Relaxed)) {
            searcher.descend(subtree.clone());
        }
        searcher.found
    };
    let threads = thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS));
    thread::scope(|scope| {
        // If a thread cannot start, the others do its share.
        let helpers: Vec<_> = (1..threads)
            .map(|_| Searcher::new(store.clone(), query))
            .filter_map(|searcher| thread::Builder::new().spawn_scoped(scope, || work(searcher)).ok())
            .collect();
        let mut found = work(searcher);
        for helper in helpers {
            found.append(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        found
    })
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
        Self { store, query, buffer: Vec::new(), barren: HashSet::new(), found: Found::default() }
    }

    fn descend(&mut self, top: Subtree) {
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
                self.found.paths.push(dir.join(name));
            }
            if let (Kind::Dir, Some(id)) = (entry.kind, entry.id) {
                subtrees.push((dir.join(name), id));
            }
        }
        subtrees
    }
}
