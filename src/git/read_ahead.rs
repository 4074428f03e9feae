//! Inflates instruction files on another thread while this one lists their directories.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use foldhash::HashMap;
use gix::objs::Kind;

use super::objects::Store;
use super::parallel;
use crate::snapshot::Id;

const BLOBS_PER_THREAD: usize = 16;
const MOST_BLOB_BYTES: u64 = 256 << 10;
const MOST_BYTES: usize = 64 << 20;

/// A slot exists once either thread has taken a blob on, and holds it if the helper has read it.
type Slots = HashMap<Id, Option<Vec<u8>>>;

/// Nobody ever waits: a blob that is not ready is read by whoever needs it.
#[derive(Default)]
pub struct ReadAhead(Arc<Mutex<Slots>>);

impl ReadAhead {
    pub fn start(&self, store: &Store, blobs: Vec<Id>) {
        if parallel::threads_for(blobs.len() / BLOBS_PER_THREAD) < 2 {
            return;
        }
        let (store, slots) = (store.without_records(), self.0.clone());
        let _ = thread::Builder::new().spawn(move || {
            let headers = blobs.into_iter().filter_map(|id| Some((store.header(id).ok()?, id)));
            let mut small: Vec<_> = headers.filter(|(header, _)| header.size() <= MOST_BLOB_BYTES).collect();
            // Similar files are packed as deltas of each other. Bases first, each is inflated only once.
            small.sort_by_key(|(header, _)| header.num_deltas());
            let mut total = 0;
            for (_, id) in small {
                let mut blob = Vec::new();
                if total < MOST_BYTES && claim(&slots, id) && store.read(id, Kind::Blob, &mut blob).is_ok() {
                    blob.shrink_to_fit();
                    total += blob.len();
                    lock(&slots).insert(id, Some(blob));
                }
            }
        });
    }

    pub fn take(&self, id: Id) -> Option<Vec<u8>> {
        lock(&self.0).entry(id).or_default().take()
    }
}

fn claim(slots: &Mutex<Slots>, id: Id) -> bool {
    let mut slots = lock(slots);
    !slots.contains_key(&id) && slots.insert(id, None).is_none()
}

fn lock(slots: &Mutex<Slots>) -> MutexGuard<'_, Slots> {
    slots.lock().unwrap_or_else(PoisonError::into_inner)
}
