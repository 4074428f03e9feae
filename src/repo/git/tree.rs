//! A git tree as a snapshot.

use std::rc::Rc;

use super::objects::Objects;
use super::store::stored;
use super::tree_search;
use crate::repo::snapshot::{
    Blobs, Bytes, Document, File, Found, Id, Listing, MAX_PATH_BYTES, Query, Source, Why, walk,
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
        let Some(memo) = self.objects.memo.get() else {
            return tree_search::search(&self.objects.store, vec![(under.clone(), id)], query);
        };
        walk((under.clone(), id), memo.borrow_mut().entry(query.key()).or_default(), |(dir, id), found| {
            Ok(found.add_matches(dir, self.objects.listing(stored(*id))?.iter(), query))
        })
    }

    fn blobs(&self) -> Option<&dyn Blobs> {
        Some(&*self.objects)
    }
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
