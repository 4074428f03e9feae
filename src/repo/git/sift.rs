//! Leaves out of a search the files whose text fails its test.
//!
//! With imports on, any instruction file may import the file that changed, and only its text can tell.

use foldhash::HashSet;
use gix::objs::Kind;

use super::parallel;
use super::store::Store;
use crate::repo::snapshot::{Found, Id, Query};

const BLOBS_PER_THREAD: usize = 32;
const MOST_SIFTED_BYTES: usize = 1 << 20;

/// A file that cannot be read stays.
pub fn sift(store: &Store, mut found: Found, query: Query<'_>) -> Found {
    let Query::NamedWith(_, test) = query else { return found };
    let ids: HashSet<_> = found.blobs.iter().map(|&(_, id)| id).collect();
    let failed: HashSet<_> = failing(store, ids.into_iter().collect(), test).into_iter().collect();
    let dropped: HashSet<_> = found.blobs.extract_if(.., |(_, id)| failed.contains(id)).map(|(path, _)| path).collect();
    found.paths.retain(|path| !dropped.contains(path));
    found
}

fn failing(store: &Store, mut ids: Vec<Id>, passes: fn(&[u8]) -> bool) -> Vec<Id> {
    if ids.is_empty() {
        return ids;
    }
    store.sort_as_packed(&mut ids);
    let fails = |store: &mut Store, share: &&[Id]| {
        let mut buffer = Vec::new();
        let fails = |&id: &Id| store.read(id, Kind::Blob, &mut buffer).is_ok_and(|text| !passes(text));
        share.iter().copied().filter(fails).collect::<Vec<_>>()
    };
    let (shares, skimming) = (parallel::shares(&ids, BLOBS_PER_THREAD), store.for_skimming(MOST_SIFTED_BYTES));
    // The first lookup loads the packs' indexes, and another thread would spin until that is done.
    let _ = skimming.header(ids[0]);
    parallel::map(&shares, || skimming.clone(), fails).concat()
}
