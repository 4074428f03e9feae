//! Inflates instruction files in bulk: many of them on another thread, while this one lists their directories.

use std::thread::{self, JoinHandle};

use foldhash::{HashMap, HashSet};
use gix::objs::Kind;

use super::store::Store;
use crate::repo::snapshot::Id;

const FEWEST_BLOBS_FOR_A_THREAD: usize = 128;
const MOST_BLOB_BYTES: u64 = 256 << 10;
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
        if blobs.len() < FEWEST_BLOBS_FOR_A_THREAD {
            self.ready.extend(read(&store.without_records(), blobs));
        } else {
            let (store, wanted) = (store.without_records(), blobs.iter().copied().collect());
            let reader = thread::Builder::new().spawn(move || read(&store, blobs)).ok();
            *self = Self { wanted, reader, ready: Blobs::default() };
        }
    }

    pub fn take(&mut self, id: Id) -> Option<Vec<u8>> {
        if let Some(reader) = self.reader.take_if(|_| self.wanted.contains(&id)) {
            self.ready = reader.join().unwrap_or_default();
        }
        self.ready.remove(&id)
    }
}

fn read(store: &Store, ids: Vec<Id>) -> Blobs {
    let headers = ids.into_iter().filter_map(|id| Some((store.header(id).ok()?, id)));
    let mut small: Vec<_> = headers.filter(|(header, _)| header.size() <= MOST_BLOB_BYTES).collect();
    // Similar files are packed as deltas of each other. With bases first, each is inflated only once.
    small.sort_by_key(|(header, _)| header.num_deltas());
    let (mut blobs, mut total, mut buffer) = (Blobs::default(), 0, Vec::new());
    for (_, id) in small {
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
