//! The index as a snapshot.

mod dir;
mod reader;
mod search;

use std::rc::Rc;

use self::dir::{Dir, entry_of, is_staged};
pub use self::reader::Reader;
use self::search::{Matches, Searcher};
use super::objects::Objects;
use super::{tree, tree_search};
use crate::repo::snapshot::{Blobs, Bytes, Document, File, FlatEntries, Found, Id, Listing, Query, Source, Why};
use crate::text::{RepoPath, Result};

pub struct Index {
    file: Rc<gix::index::File>,
    searcher: Searcher,
    objects: Rc<Objects>,
}

impl Index {
    pub fn new(file: Rc<gix::index::File>, objects: Rc<Objects>) -> Self {
        Self { file, searcher: Searcher::default(), objects }
    }
}

impl Source for Index {
    fn root_id(&self) -> Option<Id> {
        Dir::at(&self.file, &RepoPath::root()).cached_id()
    }

    fn read_dir(&self, path: &RepoPath, id: Option<Id>) -> Result<Rc<Listing>, Why> {
        let dir = Dir::at(&self.file, path);
        if let Some(id) = id
            && dir.is_collapsed()
        {
            return self.objects.listing(id);
        }
        let listing: Rc<Listing> = Rc::new(dir.children()?.iter().map(|child| (child.name, child.entry)).collect());
        // The baseline mostly has this very tree.
        if let Some(id) = id
            && listing.iter().all(|(_, entry)| entry.id.is_some())
        {
            self.objects.remember(id, &listing);
        }
        Ok(listing)
    }

    fn read_link(&self, link: &File) -> Result<Bytes, Why> {
        tree::read_link(&self.objects, link)
    }

    fn open(&self, file: &File, max_bytes: u64) -> Result<Document, Why> {
        tree::open(&self.objects, file, max_bytes)
    }

    fn search(&self, under: &RepoPath, id: Option<Id>, query: Query<'_>) -> Found {
        let dir = Dir::at(&self.file, under);
        if id.is_some() && dir.is_collapsed() {
            return tree_search::search(&self.objects.store, vec![(under.clone(), id)], query);
        }
        let Matches { mut found, collapsed } = self.searcher.search(under, dir, query);
        found.append(tree_search::search(&self.objects.store, collapsed, query));
        found
    }

    fn flat_entries(&self, path: &RepoPath) -> Option<FlatEntries<'_>> {
        let (dir, paths) = (Dir::at(&self.file, path), self.file.path_backing());
        let staged = dir.entries().iter().filter(|entry| is_staged(entry));
        let flat = staged.map(|entry| (&**entry.path_in(paths), entry_of(entry)));
        if dir.is_collapsed() { None } else { Some(Box::new(flat)) }
    }

    fn blobs(&self) -> Option<&dyn Blobs> {
        Some(&*self.objects)
    }
}
