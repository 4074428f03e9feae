//! A snapshot plus edits, so that a proposal or the worktree can be judged before it is staged.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use foldhash::HashMap;

use super::{Blobs, Bytes, Document, Entry, File, Found, Id, Kind, Listing, MAX_PATH_BYTES, Query, Snapshot, Source};
use super::{Unknown, Why};
use crate::text::RepoPath;

/// What to store at each path: a file's text or a link's target, or with `None` nothing.
pub type Edits = BTreeMap<RepoPath, Option<(Kind, Bytes)>>;

/// Gives the text or the target that is stored at an edited path, unless it has more than so many bytes.
type ReadEdit = Rc<dyn Fn(&RepoPath, u64) -> Result<Bytes, Why>>;

pub struct Overlay {
    base: Option<Rc<Snapshot>>,
    /// For each directory above an edit, the entries that differ from the base's.
    entries: HashMap<RepoPath, HashMap<Vec<u8>, Option<Entry>>>,
    read: ReadEdit,
    /// Directories whose entries are not known.
    gaps: Vec<Unknown>,
}

impl Overlay {
    /// The files as stored: `git::check_out` applies their attributes. A directory goes with its last file.
    pub fn snapshot(base: Option<Rc<Snapshot>>, edits: Edits) -> Snapshot {
        let top = base.as_ref().and_then(|base| base.list(&RepoPath::root()).ok()?).unwrap_or_default();
        let hash = top.iter().find_map(|(_, entry)| entry.id).map_or(gix::hash::Kind::Sha1, |id| id.kind());
        let entry = |(kind, bytes): &(Kind, Bytes)| Entry {
            kind: *kind,
            id: gix::objs::compute_hash(hash, gix::objs::Kind::Blob, bytes).ok(),
        };
        let entries: Vec<_> = edits.iter().map(|(path, content)| (path.clone(), content.as_ref().map(entry))).collect();
        let read =
            move |path: &RepoPath, _| Ok(edits[path].as_ref().expect("a deleted path is in no listing").1.clone());
        Self::reading(base, entries, Vec::new(), Rc::new(read))
    }

    /// The same for edits whose contents are read only when they are needed.
    pub fn reading(
        base: Option<Rc<Snapshot>>,
        edits: Vec<(RepoPath, Option<Entry>)>,
        gaps: Vec<Unknown>,
        read: ReadEdit,
    ) -> Snapshot {
        let mut overlay = Self { base, entries: HashMap::default(), read, gaps };
        for (path, entry) in edits {
            overlay.entries.entry(path.dir()).or_default().insert(path.name().to_vec(), entry);
        }
        let mut dirs = BTreeSet::new();
        for dir in overlay.entries.keys().chain(overlay.gaps.iter().map(|gap| &gap.path)) {
            for ancestor in dir.ancestors() {
                if ancestor.is_root() || !dirs.insert(ancestor) {
                    break;
                }
            }
        }
        // In reverse, a directory comes before its parent.
        for dir in dirs.iter().rev() {
            if !matches!(overlay.edited(dir), Some(Some(_))) {
                let entry = overlay.has_entries(dir).then_some(Entry { kind: Kind::Dir, id: None });
                overlay.entries.entry(dir.dir()).or_default().insert(dir.name().to_vec(), entry);
            }
        }
        Snapshot::new(overlay)
    }

    fn edited(&self, path: &RepoPath) -> Option<Option<Entry>> {
        self.entries.get(&path.dir())?.get(path.name()).copied()
    }

    fn has_entries(&self, dir: &RepoPath) -> bool {
        self.entries.get(dir).is_some_and(|entries| entries.values().any(Option::is_some))
            || !self.read_dir(dir, None).is_ok_and(|listing| listing.iter().len() == 0)
    }

    fn base_source(&self) -> &dyn Source {
        &*self.base.as_ref().expect("a file that was not edited is the base's").source
    }
}

impl Source for Overlay {
    fn read_dir(&self, dir: &RepoPath, _: Option<Id>) -> Result<Rc<Listing>, Why> {
        if let Some(gap) = self.gaps.iter().find(|gap| gap.path == *dir) {
            return Err(gap.why.clone());
        }
        let listing = self.base.as_ref().map(|base| base.list(dir)).transpose().map_err(|unknown| unknown.why)?;
        let listing = listing.flatten().unwrap_or_default();
        let Some(edited) = self.entries.get(dir) else { return Ok(listing) };
        let kept = listing.iter().filter(|(name, _)| !edited.contains_key(*name));
        Ok(Rc::new(kept.chain(edited.iter().filter_map(|(name, entry)| Some((&name[..], (*entry)?)))).collect()))
    }

    fn read_link(&self, link: &File) -> Result<Bytes, Why> {
        match self.edited(&link.path) {
            Some(_) => (self.read)(&link.path, MAX_PATH_BYTES as u64),
            None => self.base_source().read_link(link),
        }
    }

    fn open(&self, file: &File, max_bytes: u64) -> Result<Document, Why> {
        if self.edited(&file.path).is_none() {
            return self.base_source().open(file, max_bytes);
        }
        let (read, path) = (self.read.clone(), file.path.clone());
        let text = read(&path, max_bytes)?;
        Why::unless_within(text.len() as u64, max_bytes, file.id)?;
        Ok(Document::loaded(file, text, move |_| read(&path, max_bytes)))
    }

    fn search(&self, under: &RepoPath, _: Option<Id>, query: Query<'_>) -> Found {
        let mut found = self.base.as_ref().map(|base| base.search(under, query)).unwrap_or_default();
        found.paths.retain(|path| self.edited(path).is_none());
        found.blobs.retain(|(path, _)| self.edited(path).is_none());
        let mut added = Vec::new();
        for (dir, entries) in self.entries.iter().filter(|(dir, _)| dir.is_within(under)) {
            let wanted =
                entries.iter().filter(|(name, entry)| entry.is_some_and(|entry| query.wants(name, entry.kind)));
            added.extend(wanted.map(|(name, _)| dir.join(name)));
        }
        added.sort();
        found.paths.extend(added);
        found.gaps.extend(self.gaps.iter().filter(|gap| gap.path.is_within(under)).cloned());
        found
    }

    fn blobs(&self) -> Option<&dyn Blobs> {
        self.base.as_ref()?.blobs()
    }
}
