//! A git tree as a snapshot.

use std::rc::Rc;

use gix::objs::tree::{EntryKind, EntryRef};

use super::objects::Objects;
use super::store::{Store, corrupt};
use super::{describe, tree_search};
use crate::repo::snapshot::{
    Bytes, Document, Entry, File, Found, Id, Kind, Listing, MAX_PATH_BYTES, Query, Source, Why,
};
use crate::text::RepoPath;

const LFS_POINTER_START: &[u8] = b"version https://git-lfs.github.com/spec/v1";
const LFS_POINTER_MAX_BYTES: usize = 1024;

pub struct Tree {
    pub id: Id,
    pub objects: Rc<Objects>,
}

impl Source for Tree {
    fn root_id(&self) -> Option<Id> {
        Some(self.id)
    }

    fn read_dir(&self, _: &RepoPath, id: Option<Id>) -> Result<Rc<Listing>, Why> {
        self.objects.listing(stored(id))
    }

    fn read_link(&self, link: &File) -> Result<Bytes, Why> {
        read_link(&self.objects, link)
    }

    fn open(&self, file: &File, max_bytes: u64) -> Result<Document, Why> {
        open(&self.objects, file, max_bytes)
    }

    fn search(&self, under: &RepoPath, id: Option<Id>, query: Query<'_>) -> Found {
        match self.objects.memo.get() {
            Some(memo) => memo.search(&self.objects, under, stored(id), query),
            None => tree_search::search(&self.objects.store, vec![(under.clone(), stored(id))], query),
        }
    }

    fn expect(&self, blobs: Vec<Id>) {
        self.objects.read_ahead(blobs);
    }
}

fn stored(id: Option<Id>) -> Id {
    id.expect("git gives every blob and tree an id")
}

pub fn read_link(objects: &Objects, link: &File) -> Result<Bytes, Why> {
    objects.blob(stored(link.id), MAX_PATH_BYTES as u64)
}

pub fn open(objects: &Rc<Objects>, file: &File, max_bytes: u64) -> Result<Document, Why> {
    let (objects, id) = (objects.clone(), stored(file.id));
    let text = objects.blob(id, max_bytes)?;
    if text.len() < LFS_POINTER_MAX_BYTES && text.starts_with(LFS_POINTER_START) {
        return Err(Why::LfsPointer(file.id));
    }
    Ok(Document::loaded(file, text, move |_| objects.blob(id, max_bytes)))
}

pub fn entries<'a>(store: &Store, id: Id, buffer: &'a mut Vec<u8>) -> Result<Vec<(&'a [u8], Entry)>, Why> {
    let data = store.read(id, gix::objs::Kind::Tree, buffer)?;
    let mut entries = Vec::with_capacity(data.len() / 32);
    for entry in gix::objs::TreeRefIter::from_bytes(data, store.hash) {
        let entry = entry.map_err(|cause| corrupt(id, &describe(&cause)))?;
        let name: &[u8] = entry.filename;
        if matches!(name, b"" | b"." | b"..") || name.contains(&b'/') {
            return Err(corrupt(id, "an entry has a name that git cannot check out"));
        }
        entries.push((name, convert(&entry)));
    }
    Ok(entries)
}

pub fn convert(entry: &EntryRef<'_>) -> Entry {
    let kind = match entry.mode.kind() {
        EntryKind::Tree => Kind::Dir,
        EntryKind::Blob | EntryKind::BlobExecutable => Kind::File,
        EntryKind::Link => Kind::Link,
        EntryKind::Commit => Kind::Submodule,
    };
    Entry { kind, id: Some(entry.oid.to_owned()) }
}
