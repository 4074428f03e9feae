//! Finding one file by its whole path, and stopping there.

use super::{Entry, Kind, Snapshot, Unknown, Why, read_dir};
use crate::text::RepoPath;

/// A tree can name the same subtree billions of times.
const MOST_DIRECTORIES: usize = 500_000;

impl Snapshot {
    /// Any entry below the real directory `under` that is no directory, and that is `wanted` for its path and kind.
    pub fn first_file(
        &self,
        under: &RepoPath,
        wanted: &dyn Fn(&[u8], Kind) -> bool,
    ) -> Result<Option<RepoPath>, Unknown> {
        let Some(Entry { kind: Kind::Dir, id }) = self.entry(under)? else { return Ok(None) };
        let mut pending = Vec::new();
        match self.source.flat_entries(under) {
            None => pending.push((under.clone(), id)),
            Some(entries) => {
                for (path, entry) in entries {
                    match path.strip_suffix(b"/") {
                        Some(dir) => pending.push((RepoPath::new(dir), entry.id)),
                        None if wanted(path, entry.kind) => return Ok(Some(RepoPath::new(path))),
                        None => {}
                    }
                }
            }
        }
        for _ in 0..MOST_DIRECTORIES {
            let Some((dir, id)) = pending.pop() else { return Ok(None) };
            for (name, entry) in read_dir(&*self.source, &dir, id)?.iter().filter(|(name, _)| *name != b".git") {
                let path = dir.join(name);
                if entry.kind == Kind::Dir {
                    pending.push((path, entry.id));
                } else if wanted(path.bytes(), entry.kind) {
                    return Ok(Some(path));
                }
            }
        }
        Err(Why::Unreadable("it holds too many directories".into()).at(under))
    }
}
