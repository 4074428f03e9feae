//! The index, with the result of each search kept. A language server repeats the same few on every keystroke.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use crate::repo::git::index::Index;
use crate::repo::snapshot::{Bytes, Document, File, Found, Id, Listing, Query, Source, Why};
use crate::text::RepoPath;

/// Typing a name into a config asks for a new search with each letter.
const MOST_SEARCHES: usize = 32;

pub struct SearchedIndex {
    index: Index,
    searches: RefCell<HashMap<SearchKey, Found>>,
}

/// A query's key, and the name of its test of the files' text if it has one.
type SearchKey = (Vec<Vec<u8>>, Option<&'static str>);

impl SearchedIndex {
    pub fn new(index: Index) -> Self {
        Self { index, searches: RefCell::default() }
    }
}

impl Source for SearchedIndex {
    fn root_id(&self) -> Option<Id> {
        self.index.root_id()
    }

    fn read_dir(&self, dir: &RepoPath, id: Option<Id>) -> Result<Rc<Listing>, Why> {
        self.index.read_dir(dir, id)
    }

    fn read_link(&self, link: &File) -> Result<Bytes, Why> {
        self.index.read_link(link)
    }

    fn open(&self, file: &File, max_bytes: u64) -> Result<Document, Why> {
        self.index.open(file, max_bytes)
    }

    fn search(&self, under: &RepoPath, id: Option<Id>, query: Query<'_>) -> Found {
        if !under.is_root() {
            return self.index.search(under, id, query);
        }
        let mut searches = self.searches.borrow_mut();
        if searches.len() == MOST_SEARCHES {
            searches.clear();
        }
        let key = (query.key(), if let Query::NamedWith(_, test) = query { Some(test.name) } else { None });
        let Found { paths, blobs, gaps } = searches.entry(key).or_insert_with(|| self.index.search(under, id, query));
        Found { paths: paths.clone(), blobs: blobs.clone(), gaps: gaps.clone() }
    }

    fn expect(&self, blobs: Vec<Id>) {
        self.index.expect(blobs);
    }
}
