//! A read-only set of paths, whatever holds them: the index, a tree or the disk.

pub mod changes;
pub mod disk;
mod document;
mod files;
mod first_file;
mod listing;
mod overlay;
mod resolve;
mod search;
mod text_links;
mod unknown;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::Path;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

pub use self::document::{Bytes, Document};
pub use self::listing::{Entry, Id, Kind, Listing};
pub use self::overlay::{Edits, Overlay};
pub use self::resolve::{File, LookupError, MAX_NAME_BYTES, Resolved};
pub use self::search::{Found, NameSet, Query, Subtree, walk};
pub use self::unknown::{Unknown, Why};
use crate::text::RepoPath;

pub const MAX_DOCUMENT_BYTES: u64 = 64 << 20;
pub const MAX_CONFIG_BYTES: u64 = 1 << 20;
/// The longest path that Linux accepts. Nothing deeper can be checked out or started in.
pub const MAX_PATH_BYTES: usize = 4095;
/// Typing a name into a config asks for a new search with each letter.
const MOST_SEARCHES: usize = 32;

pub type FlatEntries<'a> = Box<dyn Iterator<Item = (&'a [u8], Entry)> + 'a>;

/// Where a snapshot's entries come from. No method follows a link.
pub trait Source {
    fn root_id(&self) -> Option<Id> {
        None
    }

    fn read_dir(&self, dir: &RepoPath, id: Option<Id>) -> Result<Rc<Listing>, Why>;

    fn read_link(&self, link: &File) -> Result<Bytes, Why>;

    fn open(&self, file: &File, max_bytes: u64) -> Result<Document, Why>;

    /// By default, this lists every directory outside nested repositories.
    fn search(&self, under: &RepoPath, id: Option<Id>, query: Query<'_>) -> Found {
        walk((under.clone(), id), &mut Default::default(), |(dir, id), found| {
            let listing = self.read_dir(dir, *id)?;
            if dir != under && listing.get(b".git").is_some() {
                return Ok(Vec::new());
            }
            Ok(found.add_matches(dir, listing.iter().filter(|(name, _)| *name != b".git"), query))
        })
    }

    /// What lies below `dir`, if the source stores whole paths. One that ends in a slash is a directory left to list.
    fn flat_entries(&self, _dir: &RepoPath) -> Option<FlatEntries<'_>> {
        None
    }

    /// Set if git's object store holds the files that have ids.
    fn blobs(&self) -> Option<&dyn Blobs> {
        None
    }

    /// The directory that the snapshot mirrors, if it is the disk. Only then do files lack ids.
    fn location(&self) -> Option<&Path> {
        None
    }

    /// Whether this file stands in for a link. Git converts no such file.
    fn is_link_as_text(&self, _path: &RepoPath) -> bool {
        false
    }
}

/// Reads many stored files at once, which is quicker than one by one.
pub trait Blobs {
    /// A hint that these are about to be opened.
    fn expect(&self, ids: Vec<Id>);

    /// Those whose text can be read and fails `test`. Answers are remembered.
    fn failing(&self, ids: Vec<Id>, test: fn(&[u8]) -> bool) -> HashSet<Id>;
}

/// Turns a stored file into the one that a checkout writes.
pub trait Checkout {
    fn convert(&self, stored: &Snapshot, document: Document) -> Result<Document, Unknown>;

    /// What kind of checkout that is, as a sentence.
    fn describe(&self) -> &'static str;
}

/// A source that remembers what it has read.
pub struct Snapshot {
    source: Box<dyn Source>,
    checkout: Option<Box<dyn Checkout>>,
    listings: RefCell<HashMap<RepoPath, Option<Rc<Listing>>>>,
    documents: RefCell<HashMap<RepoPath, Rc<Document>>>,
    /// Those of the whole snapshot, by their keys.
    searches: RefCell<HashMap<Vec<Vec<u8>>, Found>>,
}

impl Snapshot {
    pub fn new(source: impl Source + 'static) -> Self {
        let (checkout, listings, documents, searches) = Default::default();
        Self { source: Box::new(source), checkout, listings, documents, searches }
    }

    pub fn checked_out(self, checkout: impl Checkout + 'static) -> Self {
        Self { checkout: Some(Box::new(checkout)), documents: RefCell::default(), ..self }
    }

    pub fn is_disk(&self) -> bool {
        self.source.location().is_some()
    }

    /// Whether `path` is a link that this checkout writes as a text file.
    pub fn is_link_as_text(&self, path: &RepoPath) -> bool {
        self.source.is_link_as_text(path)
    }

    pub fn describe_checkout(&self) -> Option<&'static str> {
        self.checkout.as_ref().map(|checkout| checkout.describe())
    }

    /// The entries of `dir`, or `None` unless it is a real directory with no link on the way.
    pub fn list(&self, dir: &RepoPath) -> Result<Option<Rc<Listing>>, Unknown> {
        let mut listings = self.listings.borrow_mut();
        let mut unread = Vec::new();
        let mut listing = None;
        for ancestor in dir.ancestors() {
            if let Some(known) = listings.get(&ancestor) {
                listing = known.clone();
                break;
            }
            unread.push(ancestor);
        }
        for dir in unread.into_iter().rev() {
            let entry = match &listing {
                _ if dir.is_root() => Some(self.root()),
                Some(parent) => parent.get(dir.name()),
                None => None,
            };
            listing = match entry {
                Some(Entry { kind: Kind::Dir, id }) => Some(read_dir(&*self.source, &dir, id)?),
                _ => None,
            };
            listings.insert(dir, listing.clone());
        }
        Ok(listing)
    }

    /// The entries of what `resolve` found to be a directory. Those of a submodule are unknown.
    pub fn contents(&self, dir: &RepoPath) -> Result<Rc<Listing>, Unknown> {
        if let Some(listing) = self.list(dir)? {
            return Ok(listing);
        }
        Err(Why::InSubmodule { submodule: dir.clone(), commit: self.entry(dir)?.and_then(|entry| entry.id) }.at(dir))
    }

    /// A directory that cannot be read counts as present, so that its chain is reported as unknown.
    pub fn has_dir(&self, dir: &RepoPath) -> bool {
        !matches!(self.list(dir), Ok(None))
    }

    /// Whether `dir` has an entry of this name. One that cannot be listed counts as having it.
    pub fn may_hold(&self, dir: &RepoPath, name: &str) -> bool {
        self.list(dir).map_or(true, |listing| listing.is_some_and(|listing| listing.get(name.as_bytes()).is_some()))
    }

    pub fn is_nested_repository(&self, dir: &RepoPath) -> bool {
        self.is_disk() && !dir.is_root() && self.kind(&dir.join(".git")).is_some()
    }

    /// `top`, then each directory or submodule below it that `enter` accepts, nearest first.
    pub fn directories(&self, top: &RepoPath, enter: impl Fn(&RepoPath) -> bool) -> impl Iterator<Item = RepoPath> {
        let (mut pending, mut last) = (VecDeque::from([top.clone()]), None);
        std::iter::from_fn(move || {
            // A directory is listed only when the next is asked for, since most callers stop at the first.
            if let Some(dir) = &last {
                pending.extend(self.subdirectories(dir).into_iter().filter(&enter));
            }
            last = pending.pop_front();
            last.clone()
        })
    }

    fn subdirectories(&self, dir: &RepoPath) -> Vec<RepoPath> {
        let listing = self.listing(dir);
        let below = listing.iter().filter(|(_, entry)| matches!(entry.kind, Kind::Dir | Kind::Submodule));
        below.filter(|(name, _)| *name != b".git").map(|(name, _)| dir.join(name)).collect()
    }

    pub fn entry(&self, path: &RepoPath) -> Result<Option<Entry>, Unknown> {
        if path.is_root() {
            return Ok(Some(self.root()));
        }
        Ok(self.list(&path.dir())?.and_then(|listing| listing.get(path.name())))
    }

    /// The file as git stores it.
    pub fn open_stored(&self, file: &File, max_bytes: u64) -> Result<Document, Unknown> {
        self.source.open(file, max_bytes).map_err(|why| why.at(&file.path))
    }

    /// What is stored at `path`: a small file's text, or a link's target.
    pub fn content(&self, path: &RepoPath) -> Option<(Kind, Bytes)> {
        let Entry { kind, id } = self.entry(path).ok()??;
        let file = File { path: path.clone(), id };
        match kind {
            Kind::Link => Some((kind, self.source.read_link(&file).ok()?)),
            Kind::File => Some((kind, self.open_stored(&file, MAX_CONFIG_BYTES).ok()?.text().ok()?)),
            _ => None,
        }
    }

    /// The file as it is checked out. One path always gives the same `Rc`.
    pub fn open(&self, file: &File, max_bytes: u64) -> Result<Rc<Document>, Unknown> {
        let known = self.documents.borrow().get(&file.path).cloned();
        let document = match known {
            Some(document) => document,
            None => {
                let stored = self.open_stored(file, max_bytes)?;
                let document = Rc::new(match &self.checkout {
                    Some(checkout) if !self.is_link_as_text(&file.path) => checkout.convert(self, stored)?,
                    _ => stored,
                });
                self.documents.borrow_mut().insert(file.path.clone(), document.clone());
                document
            }
        };
        Why::unless_within(document.len, max_bytes, file.id).map_err(|why| why.at(&file.path))?;
        Ok(document)
    }

    /// The file behind a path, if it leads to one that can be read.
    pub fn document(&self, path: &RepoPath) -> Option<Rc<Document>> {
        self.open(&self.file_in(&path.dir(), path.name()).ok()??, MAX_DOCUMENT_BYTES).ok()
    }

    pub fn text(&self, path: &RepoPath) -> Option<Bytes> {
        self.document(path)?.text().ok()
    }

    /// Every path below the directory `under` that `query` wants, outside nested repositories.
    pub fn search(&self, under: &RepoPath, query: Query<'_>) -> Found {
        let search = || match self.entry(under) {
            Ok(Some(Entry { kind: Kind::Dir, id })) => self.source.search(under, id, query),
            Ok(_) => Found::default(),
            Err(gap) => Found { gaps: vec![gap], ..Found::default() },
        };
        if !under.is_root() {
            return search();
        }
        let mut searches = self.searches.borrow_mut();
        if searches.len() == MOST_SEARCHES {
            searches.clear();
        }
        searches.entry(query.key()).or_insert_with(search).clone()
    }

    pub fn blobs(&self) -> Option<&dyn Blobs> {
        self.source.blobs()
    }

    pub fn expect(&self, ids: Vec<Id>) {
        if let Some(blobs) = self.blobs() {
            blobs.expect(ids);
        }
    }

    fn root(&self) -> Entry {
        Entry { kind: Kind::Dir, id: self.source.root_id() }
    }
}

fn read_dir(source: &dyn Source, dir: &RepoPath, id: Option<Id>) -> Result<Rc<Listing>, Unknown> {
    if dir.bytes().len() > MAX_PATH_BYTES {
        return Err(Why::TooDeep.at(dir));
    }
    source.read_dir(dir, id).map_err(|why| why.at(dir))
}
