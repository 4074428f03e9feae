//! The object store, with the blobs and trees that have been read from it in this run.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use gix::objs::Kind;

use super::read_ahead::{self, Batch};
use super::store::{Store, unusable};
use crate::repo::snapshot::{Blobs, Bytes, Id, Listing, Why};
use crate::text::{Context, Error, Result};

const BLOB_CACHE_BYTES: usize = 96 << 20;
const LISTING_CACHE_ENTRIES: usize = 500_000;

/// For each query's key, the trees that are known to hold nothing for it.
type BarrenTrees = HashMap<Vec<Vec<u8>>, HashSet<Id>>;

pub struct Objects {
    pub store: Store,
    /// Set when many snapshots that share most of their trees will be searched, as the refs of one push are.
    pub memo: OnceCell<RefCell<BarrenTrees>>,
    /// The newest that is read ahead.
    batch: RefCell<Option<Batch>>,
    /// For each test that `failing` was given, by its address, whether each blob passed.
    passed: RefCell<HashMap<usize, HashMap<Id, bool>>>,
    blobs: RefCell<Cache<Bytes>>,
    listings: RefCell<Cache<Rc<Listing>>>,
}

impl Objects {
    pub fn open(repository: &gix::Repository) -> Result<Self> {
        Ok(Self {
            store: Store::open(repository)?,
            memo: OnceCell::new(),
            batch: RefCell::default(),
            passed: RefCell::default(),
            blobs: RefCell::new(Cache::new(BLOB_CACHE_BYTES)),
            listings: RefCell::new(Cache::new(LISTING_CACHE_ENTRIES)),
        })
    }

    pub fn blob(&self, id: Id, max_bytes: u64) -> Result<Bytes, Why> {
        if id.is_empty_blob() {
            return Ok(Bytes::default());
        }
        let mut blobs = self.blobs.borrow_mut();
        let blob = match blobs.get(id) {
            Some(blob) => blob,
            None => {
                let ahead = self.batch.borrow_mut().as_mut().and_then(|batch| batch.take(id));
                let blob = Rc::new(ahead.map_or_else(|| self.store.blob(id, max_bytes), Ok)?);
                blobs.insert(id, blob.clone(), blob.len());
                blob
            }
        };
        Why::unless_within(blob.len() as u64, max_bytes, Some(id)).map(|()| blob)
    }

    /// Records a tree's entries that were learnt elsewhere, so that the tree need not be inflated.
    pub fn remember(&self, id: Id, listing: &Rc<Listing>) {
        self.listings.borrow_mut().insert(id, listing.clone(), listing.iter().len());
    }

    pub fn listing(&self, id: Id) -> Result<Rc<Listing>, Why> {
        if let Some(listing) = self.listings.borrow().get(id) {
            return Ok(listing);
        }
        let mut buffer = Vec::new();
        let entries = self.store.tree_entries(id, &mut buffer)?;
        let listing: Rc<Listing> = Rc::new(entries.into_iter().collect());
        self.remember(id, &listing);
        Ok(listing)
    }

    /// Follows tags to what they name.
    pub fn peel(&self, mut id: Id) -> Result<(Id, Kind)> {
        let mut buffer = Vec::new();
        loop {
            match self.store.header(id).map_err(unusable)?.kind() {
                Kind::Tag => {
                    let tag = self.store.read(id, Kind::Tag, &mut buffer).map_err(unusable)?;
                    let target = gix::objs::TagRefIter::from_bytes(tag, self.store.hash).target_id();
                    id = target.context(format_args!("the tag {id} is corrupt"))?;
                }
                kind => return Ok((id, kind)),
            }
        }
    }

    pub fn peel_to_tree(&self, id: Id) -> Result<Id> {
        match self.peel(id)? {
            (tree, Kind::Tree) => Ok(tree),
            (commit, Kind::Commit) => Ok(self.store.commit(commit)?.tree),
            (id, kind) => Err(Error::new(format!("{id} is a {kind}, not a commit or a tree"))),
        }
    }
}

impl Blobs for Objects {
    fn expect(&self, ids: Vec<Id>) {
        let unread = ids.into_iter().filter(|&id| self.blobs.borrow().get(id).is_none());
        if let Some(batch) = Batch::start(&self.store, unread.collect()) {
            self.batch.replace(Some(batch));
        }
    }

    fn failing(&self, ids: Vec<Id>, test: fn(&[u8]) -> bool) -> HashSet<Id> {
        let mut by_test = self.passed.borrow_mut();
        let (passed, mut unread) = (by_test.entry(test as usize).or_default(), Vec::new());
        for &id in &ids {
            passed.entry(id).or_insert_with(|| {
                let text = self.blobs.borrow().get(id);
                unread.extend(text.is_none().then_some(id));
                text.is_none_or(|text| test(&text))
            });
        }
        passed.extend(read_ahead::failing(&self.store, unread, test).into_iter().map(|id| (id, false)));
        ids.into_iter().filter(|id| !passed[id]).collect()
    }
}

/// Starts afresh when full, which only a long history or huge files bring about.
struct Cache<T> {
    items: HashMap<Id, T>,
    weight: usize,
    capacity: usize,
}

impl<T: Clone> Cache<T> {
    fn new(capacity: usize) -> Self {
        Self { items: HashMap::default(), weight: 0, capacity }
    }

    fn get(&self, id: Id) -> Option<T> {
        self.items.get(&id).cloned()
    }

    fn insert(&mut self, id: Id, item: T, weight: usize) {
        if self.weight + weight > self.capacity {
            *self = Self::new(self.capacity);
        }
        self.weight += weight;
        self.items.insert(id, item);
    }
}
