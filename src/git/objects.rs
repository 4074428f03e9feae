//! The object store, with the quarantine of a push and the ends of a shallow history.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use bstr::ByteSlice;
use foldhash::HashMap;
use gix::objs::{Data, Find, Kind};
use gix::odb::Header as _;
use gix::odb::find::Header;

use super::describe;
use super::read_ahead::ReadAhead;
use crate::error::{Context, Error, Result};
use crate::snapshot::{Bytes, Id, Listing, Why};

const DELTA_CACHE_BYTES: usize = 16 << 20;
const BLOB_CACHE_BYTES: usize = 96 << 20;
const LISTING_CACHE_ENTRIES: usize = 500_000;

/// The part that other threads can use, each through its own clone.
#[derive(Clone)]
pub struct Store {
    directories: Vec<gix::odb::Handle>,
    pub hash: gix::hash::Kind,
    shallow: Arc<BTreeSet<Id>>,
    missing: Arc<Mutex<BTreeSet<Id>>>,
}

impl Store {
    pub fn read<'a>(&self, id: Id, kind: Kind, buffer: &'a mut Vec<u8>) -> Result<&'a [u8], Why> {
        if id.is_empty_tree() && kind == Kind::Tree {
            return Ok(&[]);
        }
        match self.try_find(&id, buffer).map_err(|cause| corrupt(id, &describe(&cause)))? {
            Some(object) if object.kind == kind => Ok(object.data),
            Some(object) => Err(corrupt(id, &format!("a {} where a {kind} belongs", object.kind))),
            None => Err(self.note_missing(id)),
        }
    }

    pub fn header(&self, id: Id) -> Result<Header, Why> {
        if id.is_empty_tree() {
            return Ok(Header::Loose { kind: Kind::Tree, size: 0 });
        }
        for directory in &self.directories {
            if let Some(header) = directory.try_header(&id).map_err(|cause| corrupt(id, &describe(&cause)))? {
                return Ok(header);
            }
        }
        Err(self.note_missing(id))
    }

    /// Refuses a blob over `max_bytes` from its header, without inflating it.
    fn blob(&self, id: Id, max_bytes: u64) -> Result<Vec<u8>, Why> {
        Why::unless_within(self.header(id)?.size(), max_bytes, Some(id))?;
        let mut blob = Vec::new();
        self.read(id, Kind::Blob, &mut blob)?;
        blob.shrink_to_fit();
        Ok(blob)
    }

    /// A store for reading on a guess, whose misses are not reported as missing objects.
    pub fn without_records(&self) -> Self {
        Self { missing: Arc::default(), ..self.clone() }
    }

    pub fn is_shallow(&self) -> bool {
        !self.shallow.is_empty()
    }

    pub fn ends_history(&self, commit: Id) -> bool {
        self.shallow.contains(&commit)
    }

    fn note_missing(&self, id: Id) -> Why {
        self.missing.lock().unwrap_or_else(PoisonError::into_inner).insert(id);
        Why::Missing(id)
    }
}

impl Find for Store {
    /// As in git, the oldest commits of a shallow clone appear to have no parents.
    fn try_find<'a>(&self, id: &gix::oid, buffer: &'a mut Vec<u8>) -> gix::Result<Option<Data<'a>>> {
        for directory in &self.directories {
            let Some((kind, len)) = directory.try_find(id, buffer)?.map(|object| (object.kind, object.data.len()))
            else {
                continue;
            };
            buffer.truncate(len);
            if kind == Kind::Commit && self.ends_history(id.to_owned()) {
                let mut lines = buffer.lines_with_terminator();
                let tree = lines.next().unwrap_or_default().len();
                let parents: usize = lines.take_while(|line| line.starts_with(b"parent ")).map(<[u8]>::len).sum();
                buffer.drain(tree..tree + parents);
            }
            return Ok(Some(Data::new(buffer, kind, self.hash)));
        }
        Ok(None)
    }
}

pub fn corrupt(id: Id, cause: &str) -> Why {
    Why::Corrupt(format!("{id}: {cause}"))
}

/// The store, with what has been read from it in this run.
pub struct Objects {
    pub store: Store,
    ahead: RefCell<ReadAhead>,
    blobs: RefCell<Cache<Bytes>>,
    listings: RefCell<Cache<Rc<Listing>>>,
}

impl Objects {
    pub fn open(repository: &gix::Repository) -> Result<Self> {
        let hash = repository.object_hash();
        let mut directories = vec![(*repository.objects).clone()];
        // gix does not read these variables, which lead a pre-receive hook to the pushed objects.
        let mut more: Vec<PathBuf> = env::var_os("GIT_OBJECT_DIRECTORY").map(PathBuf::from).into_iter().collect();
        more.extend(env::var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES").iter().flat_map(env::split_paths));
        for path in more.into_iter().filter(|path| path.is_dir()) {
            directories.push(gix::odb::at(&path, hash).context(format_args!("cannot open {}", path.display()))?);
        }
        for directory in &mut directories {
            directory
                .set_pack_cache(|| Box::new(gix::odb::pack::cache::lru::MemoryCappedHashmap::new(DELTA_CACHE_BYTES)));
        }
        let shallow = repository.shallow_commits().context("cannot read the list of shallow commits")?;
        let shallow = shallow.iter().flat_map(|commits| commits.iter().copied()).collect();
        Ok(Self {
            store: Store { directories, hash, shallow: Arc::new(shallow), missing: Arc::default() },
            ahead: RefCell::default(),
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
                let blob =
                    Rc::new(self.ahead.borrow_mut().take(id).map_or_else(|| self.store.blob(id, max_bytes), Ok)?);
                blobs.insert(id, blob.clone(), blob.len());
                blob
            }
        };
        Why::unless_within(blob.len() as u64, max_bytes, Some(id)).map(|()| blob)
    }

    pub fn read_ahead(&self, mut blobs: Vec<Id>) {
        blobs.retain(|&id| self.blobs.borrow().get(id).is_none());
        self.ahead.borrow_mut().start(&self.store, blobs);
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
        let entries = super::tree::entries(&self.store, id, &mut buffer)?;
        let listing: Rc<Listing> = Rc::new(entries.into_iter().collect());
        self.remember(id, &listing);
        Ok(listing)
    }

    pub fn missing(&self) -> Vec<Id> {
        self.store.missing.lock().unwrap_or_else(PoisonError::into_inner).iter().copied().collect()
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

/// For an object without which nothing can be judged at all.
pub fn unusable(why: Why) -> Error {
    match why {
        Why::Missing(id) => Error::new(format!("the object {id} is missing")).help("fetch it, or run `git fsck`"),
        Why::Corrupt(cause) => Error::new(format!("corrupt object {cause}")).help("run `git fsck`"),
        other => other.at(&crate::path::RepoPath::root()).into(),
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
