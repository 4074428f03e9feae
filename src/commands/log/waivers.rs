//! The waivers that each step of a history adds.

use foldhash::HashMap;

use crate::gate::waivers::{DIR, WaiverFile};
use crate::repo::snapshot::changes::Changes;
use crate::repo::snapshot::{File, Kind, MAX_DOCUMENT_BYTES, Snapshot};
use crate::text::RepoPath;

/// The waivers of the last tree. It reads only those that change, since a folder may gather thousands.
#[derive(Default)]
pub struct Folder {
    ids: HashMap<RepoPath, String>,
    copies: HashMap<String, usize>,
}

impl Folder {
    /// As for the gate, a waiver that was renamed, copied or edited is not new. One that is malformed is none.
    pub fn advance(&mut self, snapshot: &Snapshot, changes: &Changes) -> Vec<(RepoPath, WaiverFile)> {
        let is_waiver = |path: &RepoPath| path.bytes().ends_with(b".toml") && path.dir().bytes() == DIR.as_bytes();
        let (mut added, mut removed) = (Vec::new(), Vec::new());
        for change in changes.paths.iter().filter(|change| is_waiver(&change.path)) {
            removed.extend(self.ids.remove(&change.path));
            let Some(file) = read(snapshot, &change.path) else { continue };
            self.ids.insert(change.path.clone(), file.id.clone());
            let copies = self.copies.entry(file.id.clone()).or_default();
            *copies += 1;
            if *copies == 1 && change.before.is_none() {
                added.push((change.path.clone(), file));
            }
        }
        removed.into_iter().for_each(|id| _ = self.copies.entry(id).and_modify(|copies| *copies -= 1));
        added
    }
}

fn read(snapshot: &Snapshot, path: &RepoPath) -> Option<WaiverFile> {
    let entry = snapshot.entry(path).ok()?.filter(|entry| entry.kind == Kind::File)?;
    let document = snapshot.open_stored(&File { path: path.clone(), id: entry.id }, MAX_DOCUMENT_BYTES).ok()?;
    WaiverFile::parse(path, &document.text().ok()?).ok()
}
