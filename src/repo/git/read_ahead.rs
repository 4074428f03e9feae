//! Inflates instruction files in bulk: many of them on another thread, while this one lists their directories.

use std::thread::{self, JoinHandle};

use foldhash::{HashMap, HashSet};
use gix::objs::Kind;

use super::store::Store;
use crate::repo::snapshot::Id;

const FEWEST_BLOBS: usize = 16;
const FEWEST_BLOBS_FOR_A_THREAD: usize = 128;
const MOST_BLOB_BYTES: usize = 256 << 10;
const MOST_BYTES: usize = 64 << 20;

type Blobs = HashMap<Id, Vec<u8>>;

/// The newest batch. A blob that it does not give is simply read by whoever needs it.
#[derive(Default)]
pub struct ReadAhead {
    wanted: HashSet<Id>,
    reader: Option<JoinHandle<Blobs>>,
    ready: Blobs,
}

impl ReadAhead {
    pub fn start(&mut self, store: &Store, blobs: Vec<Id>) {
        if blobs.len() >= FEWEST_BLOBS_FOR_A_THREAD {
            let (store, wanted) = (store.clone(), blobs.iter().copied().collect());
            let reader = thread::Builder::new().spawn(move || read(&store, blobs)).ok();
            *self = Self { wanted, reader, ready: Blobs::default() };
        } else if blobs.len() >= FEWEST_BLOBS {
            self.ready.extend(read(store, blobs));
        }
    }

    pub fn take(&mut self, id: Id) -> Option<Vec<u8>> {
        if let Some(reader) = self.reader.take_if(|_| self.wanted.contains(&id)) {
            self.ready = reader.join().unwrap_or_default();
        }
        self.ready.remove(&id)
    }
}

fn read(store: &Store, mut ids: Vec<Id>) -> Blobs {
    store.sort_as_packed(&mut ids);
    let store = store.for_skimming(MOST_BLOB_BYTES);
    let (mut blobs, mut total, mut buffer) = (Blobs::default(), 0, Vec::new());
    for id in ids {
        if total < MOST_BYTES
            && !blobs.contains_key(&id)
            && let Ok(blob) = store.read(id, Kind::Blob, &mut buffer)
        {
            total += blob.len();
            blobs.insert(id, blob.to_vec());
        }
    }
    blobs
}
