//! Inflates instruction files in bulk, on several threads and in the order of the pack.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};
use gix::objs::Kind;

use super::parallel;
use super::store::Store;
use crate::repo::snapshot::Id;

const FEWEST_BLOBS: usize = 16;
const BLOBS_PER_THREAD: usize = 32;
const MOST_BLOB_BYTES: usize = 256 << 10;
const MOST_BYTES: usize = 64 << 20;

/// Another thread begins on it, while this one lists directories. A blob that it lacks is read by whoever needs it.
pub struct Batch {
    store: Store,
    /// Emptied once nothing is left to read.
    wanted: HashSet<Id>,
    progress: Arc<Mutex<Progress>>,
}

#[derive(Default)]
struct Progress {
    unread: VecDeque<Id>,
    ready: HashMap<Id, Vec<u8>>,
    bytes: usize,
}

impl Batch {
    /// `None` if there are too few to gain anything.
    pub fn start(store: &Store, wanted: HashSet<Id>) -> Option<Self> {
        if wanted.len() < FEWEST_BLOBS {
            return None;
        }
        let mut ids: Vec<_> = wanted.iter().copied().collect();
        let store = prepare(store, &mut ids);
        let progress = Arc::new(Mutex::new(Progress { unread: ids.into(), ..Progress::default() }));
        if wanted.len() >= 2 * BLOBS_PER_THREAD {
            let (store, progress) = (store.clone(), progress.clone());
            parallel::offer(move || read(&store, std::iter::from_fn(|| lock(&progress).unread.pop_front()), &progress));
        }
        Some(Self { store, wanted, progress })
    }

    /// When the first of its blobs is needed, all threads share those that are left.
    pub fn take(&mut self, id: Id) -> Option<Vec<u8>> {
        if self.wanted.contains(&id) {
            self.wanted.clear();
            let progress = &*self.progress;
            let unread = Vec::from(std::mem::take(&mut lock(progress).unread));
            let shares = parallel::shares(&unread, BLOBS_PER_THREAD);
            parallel::map(&shares, || self.store.clone(), |store, share| read(store, share.iter().copied(), progress));
        }
        lock(&self.progress).ready.remove(&id)
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        lock(&self.progress).unread.clear();
    }
}

/// Those whose text fails `test`. No text is kept, which spares a commit that needs none of them the page faults.
pub fn failing(store: &Store, mut ids: Vec<Id>, test: fn(&[u8]) -> bool) -> Vec<Id> {
    if ids.is_empty() {
        return ids;
    }
    let store = prepare(store, &mut ids);
    let sift = |store: &mut Store, share: &&[Id]| {
        let mut buffer = Vec::new();
        let fails = |&id: &Id| store.read(id, Kind::Blob, &mut buffer).is_ok_and(|text| !test(text));
        share.iter().copied().filter(fails).collect::<Vec<_>>()
    };
    parallel::map(&parallel::shares(&ids, BLOBS_PER_THREAD), || store.clone(), sift).concat()
}

/// Sorts `ids`, of which there must be some, and gives the store to read them from.
fn prepare(store: &Store, ids: &mut [Id]) -> Store {
    store.sort_as_packed(ids);
    let store = store.for_skimming(MOST_BLOB_BYTES);
    // The first lookup loads the packs' indexes, and another thread would spin until that is done.
    let _ = store.header(ids[0]);
    store
}

fn read(store: &Store, ids: impl Iterator<Item = Id>, progress: &Mutex<Progress>) {
    let mut buffer = Vec::new();
    for id in ids {
        let Ok(blob) = store.read(id, Kind::Blob, &mut buffer).map(<[u8]>::to_vec) else { continue };
        let mut progress = lock(progress);
        progress.bytes += blob.len();
        if progress.bytes > MOST_BYTES {
            return;
        }
        progress.ready.insert(id, blob);
    }
}

fn lock(progress: &Mutex<Progress>) -> MutexGuard<'_, Progress> {
    progress.lock().unwrap_or_else(PoisonError::into_inner)
}
