//! A snapshot in which each link is a text file that holds its target, as git writes it with `core.symlinks = false`.

use std::path::Path;
use std::rc::Rc;

use super::{Blobs, Bytes, Document, Entry, File, Found, Id, Kind, Listing, Query, Snapshot, Source, Why};
use crate::text::RepoPath;

struct TextLinks {
    stored: Snapshot,
}

impl Snapshot {
    pub fn with_links_as_text(self) -> Self {
        Self::new(TextLinks { stored: self })
    }
}

impl Source for TextLinks {
    fn root_id(&self) -> Option<Id> {
        self.stored.source.root_id()
    }

    fn read_dir(&self, dir: &RepoPath, id: Option<Id>) -> Result<Rc<Listing>, Why> {
        let listing = self.stored.source.read_dir(dir, id)?;
        if listing.iter().all(|(_, entry)| entry.kind != Kind::Link) {
            return Ok(listing);
        }
        let as_text = |entry: Entry| if entry.kind == Kind::Link { Entry { kind: Kind::File, ..entry } } else { entry };
        Ok(Rc::new(listing.iter().map(|(name, entry)| (name, as_text(entry))).collect()))
    }

    fn read_link(&self, link: &File) -> Result<Bytes, Why> {
        self.stored.source.read_link(link)
    }

    fn open(&self, file: &File, max_bytes: u64) -> Result<Document, Why> {
        if !self.is_link_as_text(&file.path) {
            return self.stored.source.open(file, max_bytes);
        }
        let target = self.read_link(file)?;
        Ok(Document::loaded(file, target.clone(), move |_| Ok(target.clone())))
    }

    fn search(&self, under: &RepoPath, id: Option<Id>, query: Query<'_>) -> Found {
        let mut found = self.stored.source.search(under, id, query);
        found.paths.retain(|path| query.wants(path.name(), Kind::File) || !self.is_link_as_text(path));
        found
    }

    fn blobs(&self) -> Option<&dyn Blobs> {
        self.stored.blobs()
    }

    fn location(&self) -> Option<&Path> {
        self.stored.source.location()
    }

    fn is_link_as_text(&self, path: &RepoPath) -> bool {
        matches!(self.stored.entry(path), Ok(Some(Entry { kind: Kind::Link, .. })))
    }
}
