//! A snapshot held in memory, so that property tests can try thousands of repositories.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Bytes, Document, Entry, File, Id, Kind, Listing, Source, Why};
use crate::text::path::RepoPath;

#[derive(Clone, Debug, Default)]
pub struct Memory(pub BTreeMap<RepoPath, (Kind, String)>);

impl Memory {
    /// Adds a file or link, replacing whatever is in its way.
    pub fn put(&mut self, path: &RepoPath, kind: Kind, content: String) {
        self.0.retain(|other, _| !other.is_within(path) && !path.is_within(other));
        self.0.insert(path.clone(), (kind, content));
    }

    fn content(&self, file: &File) -> Bytes {
        Rc::new(self.0[&file.path].1.clone().into_bytes())
    }
}

impl Source for Memory {
    fn root_id(&self) -> Option<Id> {
        None
    }

    fn read_dir(&self, dir: &RepoPath, _: Option<Id>) -> Result<Rc<Listing>, Why> {
        let entries = self.0.iter().filter_map(|(path, (kind, content))| {
            let child = path.ancestors().find(|child| !child.is_root() && child.dir() == *dir)?;
            let id = gix::objs::compute_hash(gix::hash::Kind::Sha1, gix::objs::Kind::Blob, content.as_bytes()).ok();
            let entry = if child == *path { Entry { kind: *kind, id } } else { Entry { kind: Kind::Dir, id: None } };
            Some((child.name().to_vec(), entry))
        });
        Ok(Rc::new(entries.collect()))
    }

    fn read_link(&self, link: &File) -> Result<Bytes, Why> {
        Ok(self.content(link))
    }

    fn open(&self, file: &File, _: u64) -> Result<Document, Why> {
        let text = self.content(file);
        Ok(Document::loaded(file, text.clone(), move |_| Ok(text.clone())))
    }
}
