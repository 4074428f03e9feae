//! The waivers that each step of a history adds.

use foldhash::HashMap;

use crate::gate::waivers::{self, DIR, WaiverFile};
use crate::repo::snapshot::Snapshot;
use crate::repo::snapshot::changes::Changes;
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
            let Ok(Some(entry)) = snapshot.entry(&change.path) else { continue };
            let Ok(file) = waivers::read(snapshot, &(change.path.clone(), entry)) else { continue };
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
