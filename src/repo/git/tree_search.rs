//! Searches whole trees. Inflating them is most of the work, so large ones are shared between threads.

use foldhash::HashSet;

use super::parallel;
use super::store::{Store, stored};
use crate::repo::snapshot::{Found, Query, Subtree, walk};

/// A tree this wide is worth starting threads for, and divides evenly among them.
const PARALLEL_SUBTREES: usize = 64;

pub fn search(store: &Store, mut subtrees: Vec<Subtree>, query: Query<'_>) -> Found {
    let open = |store: &Store, buffer: &mut Vec<u8>, (dir, id): &Subtree, found: &mut Found| {
        Ok(found.add_matches(dir, store.tree_entries(stored(*id), buffer)?, query))
    };
    // Goes down one level at a time, until there are enough subtrees to share out.
    let (mut found, mut buffer) = (Found::default(), Vec::new());
    while (1..PARALLEL_SUBTREES).contains(&subtrees.len()) {
        for subtree in std::mem::take(&mut subtrees) {
            found.append(walk(subtree, &mut HashSet::default(), |subtree, found| {
                subtrees.extend(open(store, &mut buffer, subtree, found)?);
                Ok(Vec::new())
            }));
        }
    }
    let start = || (store.clone(), Vec::new(), HashSet::default());
    let results = parallel::map(&subtrees, start, |(store, buffer, barren), top| {
        walk(top.clone(), barren, |subtree, found| open(store, buffer, subtree, found))
    });
    results.into_iter().for_each(|more| found.append(more));
    found
}
