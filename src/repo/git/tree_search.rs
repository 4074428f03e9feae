//! Searches whole trees. Inflating them is most of the work, so large ones are shared between threads.

use foldhash::HashSet;

use super::parallel;
use super::store::{Store, stored};
use crate::repo::snapshot::{Found, Id, Query, Subtree, walk};

/// A tree this wide is worth starting threads for, and divides evenly among them.
const PARALLEL_SUBTREES: usize = 64;
const BLOBS_PER_THREAD: usize = 32;
const MOST_SIFTED_BYTES: usize = 1 << 20;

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
    sift(store, found, query)
}

/// Leaves out the files that fail the query's test. One that cannot be read stays.
///
/// With imports on, this is most of an ordinary commit's cost: any instruction file may import the file that changed,
/// and only its text can tell.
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
    // The first lookup loads the packs' indexes, and another thread would spin until that is done.
    let _ = skimming.header(ids[0]);
    let failed: HashSet<_> = parallel::map(&shares, || skimming.clone(), fails).into_iter().flatten().collect();
    let dropped: HashSet<_> = found.blobs.extract_if(.., |(_, id)| failed.contains(id)).map(|(path, _)| path).collect();
    found.paths.retain(|path| !dropped.contains(path));
    found
}
