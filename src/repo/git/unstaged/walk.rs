//! Walks the whole worktree for what the index lacks, whether it is ignored or not.

use bstr::ByteSlice;

use super::worktree::{positions_at, positions_below};
use crate::repo::git::parallel;
use crate::repo::snapshot::disk::Disk;
use crate::repo::snapshot::{Kind, Unknown, Why};
use crate::text::RepoPath;

#[derive(Default)]
pub struct Untracked {
    /// A nested repository is one entry, as a submodule is.
    pub entries: Vec<(RepoPath, Kind)>,
    /// Directories that could not be listed.
    pub gaps: Vec<Unknown>,
}

pub fn untracked(disk: &Disk, index: &gix::index::State) -> Untracked {
    let (mut untracked, mut level) = (Untracked::default(), vec![RepoPath::root()]);
    while !level.is_empty() {
        let listed = parallel::map(&level, || (), |(), dir| list(disk, index, dir).map_err(|why| why.at(dir)));
        level.clear();
        for entries in listed {
            for (path, kind) in entries.map_err(|gap| untracked.gaps.push(gap)).unwrap_or_default() {
                match kind {
                    Kind::Dir => level.push(path),
                    _ => untracked.entries.push((path, kind)),
                }
            }
        }
    }
    untracked
}

/// The directories to enter in `dir`, and its other entries that are not tracked.
fn list(disk: &Disk, index: &gix::index::State, dir: &RepoPath) -> Result<Vec<(RepoPath, Kind)>, Why> {
    let (listing, tracked) = (disk.list(dir)?, &index.entries()[positions_below(index, dir)]);
    let is_submodule = index.entries()[positions_at(index, dir)].iter().any(|entry| entry.mode.is_submodule());
    if is_submodule {
        return Ok(Vec::new());
    }
    if !dir.is_root() && tracked.is_empty() && listing.get(b".git").is_some() {
        return Ok(vec![(dir.clone(), Kind::Submodule)]);
    }
    let is_tracked =
        |path: &RepoPath| tracked.binary_search_by(|entry| entry.path(index).as_bytes().cmp(path.bytes())).is_ok();
    let entries = listing.iter().filter(|(name, _)| *name != b".git").map(|(name, entry)| (dir.join(name), entry.kind));
    Ok(entries.filter(|(path, kind)| *kind == Kind::Dir || !is_tracked(path)).collect())
}
