//! Folders of rules or skills, in which links to directories are followed.

use std::collections::VecDeque;

use foldhash::HashSet;

use crate::repo::snapshot::{Kind, Resolved, Snapshot};
use crate::text::RepoPath;

/// A directory by the path that a harness takes to it, and by where it really is.
pub struct Folder {
    pub path: RepoPath,
    pub real: RepoPath,
    /// How far it lies below the folder that the walk began in.
    pub depth: usize,
}

/// Those of `names` that exist in each directory from `dir` up to `root`, nearest first.
pub fn on_path(snapshot: &Snapshot, root: &RepoPath, dir: &RepoPath, names: &[&str]) -> Vec<Folder> {
    let dirs = dir.ancestors().take_while(|dir| dir.is_within(root));
    let find = |dir: &RepoPath, name: &str| match snapshot.resolve(dir, name.as_bytes()) {
        Ok(Resolved::Dir(real)) => Some(Folder { path: dir.join(name), real, depth: 0 }),
        _ => None,
    };
    dirs.flat_map(|dir| names.iter().filter_map(move |name| find(&dir, name))).collect()
}

impl Folder {
    /// This folder and those below it, nearest first. `enter` is asked about a folder and one that it holds.
    /// No directory is entered through a link twice, so loops end.
    pub fn walk(self, snapshot: &Snapshot, enter: &dyn Fn(&Self, &Self) -> bool) -> Vec<Self> {
        let mut linked = HashSet::from_iter([self.real.clone()]);
        let (mut pending, mut folders) = (VecDeque::from([self]), Vec::new());
        while let Some(folder) = pending.pop_front() {
            let listing = snapshot.listing(&folder.real);
            for (name, entry) in listing.iter().filter(|(name, entry)| entry.kind != Kind::File && *name != b".git") {
                let Ok(Resolved::Dir(real)) = snapshot.resolve(&folder.real, name) else { continue };
                let below = Self { path: folder.path.join(name), real, depth: folder.depth + 1 };
                if enter(&folder, &below) && (entry.kind != Kind::Link || linked.insert(below.real.clone())) {
                    pending.push_back(below);
                }
            }
            folders.push(folder);
        }
        folders
    }
}
