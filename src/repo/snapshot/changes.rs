//! The paths that differ between two snapshots. Directories with equal ids are never opened.

use std::cmp::Ordering;
use std::rc::Rc;

use super::{Entry, Kind, Listing, Snapshot, Unknown, read_dir};
use crate::text::RepoPath;

/// A file that differs, or a directory that only one side has.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChangedPath {
    pub path: RepoPath,
    pub before: Option<Kind>,
    pub after: Option<Kind>,
}

#[derive(Default)]
pub struct Changes {
    pub paths: Vec<ChangedPath>,
    /// Directories that could not be compared.
    pub gaps: Vec<Unknown>,
}

/// Files on the disk have no ids, so each of them counts as changed.
pub fn between(before: &Snapshot, after: &Snapshot) -> Changes {
    let mut changes = Changes::default();
    let mut pending = vec![(RepoPath::root(), Some(before.root()), Some(after.root()))];
    while let Some((dir, old, new)) = pending.pop() {
        let open = |snapshot: &Snapshot, entry: Option<Entry>| match entry {
            Some(Entry { kind: Kind::Dir, id }) => read_dir(&*snapshot.source, &dir, id),
            _ => Ok(Rc::default()),
        };
        let (old, new) = match (open(before, old), open(after, new)) {
            (Ok(old), Ok(new)) => (old, new),
            (Err(gap), _) | (_, Err(gap)) => {
                changes.gaps.push(gap);
                continue;
            }
        };
        side_by_side(&old, &new, |name, old, new| {
            if old == new && old.is_some_and(|entry| entry.id.is_some()) {
                return;
            }
            let path = dir.join(name);
            let kinds = [old, new].map(|entry| entry.map(|entry| entry.kind));
            if kinds.contains(&Some(Kind::Dir)) {
                pending.push((path.clone(), old, new));
            }
            if kinds != [Some(Kind::Dir); 2] {
                changes.paths.push(ChangedPath { path, before: kinds[0], after: kinds[1] });
            }
        });
    }
    changes
}

fn side_by_side(old: &Listing, new: &Listing, mut visit: impl FnMut(&[u8], Option<Entry>, Option<Entry>)) {
    let (mut old, mut new) = (old.iter().peekable(), new.iter().peekable());
    loop {
        let (name, order) = match (old.peek(), new.peek()) {
            (Some(&(left, _)), Some(&(right, _))) => match left.cmp(right) {
                Ordering::Greater => (right, Ordering::Greater),
                order => (left, order),
            },
            (Some(&(left, _)), None) => (left, Ordering::Less),
            (None, Some(&(right, _))) => (right, Ordering::Greater),
            (None, None) => return,
        };
        let left = old.next_if(|_| order.is_le()).map(|(_, entry)| entry);
        let right = new.next_if(|_| order.is_ge()).map(|(_, entry)| entry);
        visit(name, left, right);
    }
}
