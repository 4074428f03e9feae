//! A snapshot plus edits, so that a proposal can be judged before it is written.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::{Bytes, Document, Entry, File, Found, Id, Kind, Listing, Query, Snapshot, Source, Why};
use crate::text::RepoPath;

/// What to store at each path: a file's text or a link's target, or with `None` nothing.
pub type Edits = BTreeMap<RepoPath, Option<(Kind, Bytes)>>;

pub struct Overlay {
    base: Option<Rc<Snapshot>>,
    edits: Edits,
    /// For each directory above an edit, the entries that differ from the base's.
    entries: HashMap<RepoPath, BTreeMap<Vec<u8>, Option<Entry>>>,
}

impl Overlay {
    /// The files as stored: `git::check_out` applies their attributes. A directory goes with its last file.
    pub fn snapshot(base: Option<Rc<Snapshot>>, edits: Edits) -> Snapshot {
        let mut overlay = Self { base, edits: Edits::new(), entries: HashMap::default() };
        let top = overlay.base_listing(&RepoPath::root()).unwrap_or_default();
        let hash = top.iter().find_map(|(_, entry)| entry.id).map_or(gix::hash::Kind::Sha1, |id| id.kind());
        let mut dirs = std::collections::BTreeSet::new();
        for (path, content) in &edits {
            let entry = content.as_ref().map(|(kind, bytes)| Entry {
                kind: *kind,
                id: gix::objs::compute_hash(hash, gix::objs::Kind::Blob, bytes).ok(),
            });
            overlay.entries.entry(path.dir()).or_default().insert(path.name().to_vec(), entry);
            dirs.extend(path.ancestors().skip(1).filter(|dir| !dir.is_root()));
        }
        // In reverse, a directory comes before its parent.
        for dir in dirs.iter().rev().filter(|dir| !matches!(edits.get(dir), Some(Some(_)))) {
            let is_empty = overlay.read_dir(dir, None).is_ok_and(|listing| listing.iter().len() == 0);
            let entry = (!is_empty).then_some(Entry { kind: Kind::Dir, id: None });
            overlay.entries.entry(dir.dir()).or_default().insert(dir.name().to_vec(), entry);
        }
        Snapshot::new(Self { edits, ..overlay })
    }

    fn base_listing(&self, dir: &RepoPath) -> Result<Rc<Listing>, Why> {
        let listing = self.base.as_ref().map(|base| base.list(dir)).transpose().map_err(|unknown| unknown.why)?;
        Ok(listing.flatten().unwrap_or_default())
    }

    fn content(&self, file: &File) -> Result<Bytes, &dyn Source> {
        let edited = self.edits.get(&file.path).and_then(|content| Some(content.as_ref()?.1.clone()));
        edited.ok_or_else(|| &*self.base.as_ref().expect("a file that was not edited is the base's").source)
    }

    fn is_replaced(&self, path: &RepoPath) -> bool {
        self.entries.get(&path.dir()).is_some_and(|entries| entries.contains_key(path.name()))
    }
}

impl Source for Overlay {
    fn root_id(&self) -> Option<Id> {
        None
    }

    fn read_dir(&self, dir: &RepoPath, _: Option<Id>) -> Result<Rc<Listing>, Why> {
        let listing = self.base_listing(dir)?;
        let Some(edited) = self.entries.get(dir) else { return Ok(listing) };
        let kept = listing.iter().filter(|(name, _)| !edited.contains_key(*name));
        Ok(Rc::new(kept.chain(edited.iter().filter_map(|(name, entry)| Some((&name[..], (*entry)?)))).collect()))
    }

    fn read_link(&self, link: &File) -> Result<Bytes, Why> {
        self.content(link).or_else(|base| base.read_link(link))
    }

    fn open(&self, file: &File, max_bytes: u64) -> Result<Document, Why> {
        match self.content(file) {
            Ok(text) => Why::unless_within(text.len() as u64, max_bytes, file.id)
                .map(|()| Document::loaded(file, text.clone(), move |_| Ok(text.clone()))),
            Err(base) => base.open(file, max_bytes),
        }
    }

    fn search(&self, under: &RepoPath, _: Option<Id>, query: Query<'_>) -> Found {
        let mut found = self.base.as_ref().map(|base| base.search(under, query)).unwrap_or_default();
        found.paths.retain(|path| !self.is_replaced(path));
        for (dir, entries) in self.entries.iter().filter(|(dir, _)| dir.is_within(under)) {
            let wanted =
                entries.iter().filter(|(name, entry)| entry.is_some_and(|entry| query.wants(name, entry.kind)));
            found.paths.extend(wanted.map(|(name, _)| dir.join(name)));
        }
        found
    }
}
