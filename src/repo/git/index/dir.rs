//! A directory of the index. The entries are sorted, so it is a range of them.

use std::ops::Range;

use bstr::ByteSlice;
use gix::index::entry::{Flags, Mode};
use gix::index::extension::Tree as CacheTree;
use gix::index::{Entry as IndexEntry, State};

use crate::repo::snapshot::{Entry, Id, Kind, Why};
use crate::text::RepoPath;

#[derive(Clone)]
pub struct Dir<'a> {
    pub index: &'a State,
    /// The positions of all the entries below it.
    pub range: Range<usize>,
    /// That of its path, with the slash.
    prefix_len: usize,
    pub cached: Option<&'a CacheTree>,
}

pub struct Child<'a> {
    pub name: &'a [u8],
    pub entry: Entry,
    /// Set for a directory.
    pub inside: Option<Dir<'a>>,
}

impl<'a> Dir<'a> {
    pub fn at(index: &'a State, path: &RepoPath) -> Self {
        let root = Self { index, range: 0..index.entries().len(), prefix_len: 0, cached: index.tree() };
        if path.is_root() {
            return root;
        }
        let prefix = [path.bytes(), b"/"].concat();
        let start = index.entries().partition_point(|entry| root.path(entry) < prefix.as_slice());
        let cached = root.cached.and_then(|top| path.bytes().split_str("/").try_fold(top, cached_child));
        root.below(start, &prefix, cached)
    }

    pub fn entries(&self) -> &'a [IndexEntry] {
        &self.index.entries()[self.range.clone()]
    }

    pub fn path(&self, entry: &IndexEntry) -> &'a [u8] {
        entry.path_in(self.index.path_backing())
    }

    /// The id that git would commit for it, if nothing in it was staged since that was noted.
    pub fn cached_id(&self) -> Option<Id> {
        self.cached.filter(|tree| tree.num_entries == Some(self.range.len() as u32)).map(|tree| tree.id)
    }

    /// Whether it leaves its contents to a tree, as in a sparse index.
    pub fn is_collapsed(&self) -> bool {
        self.entries().first().is_none_or(|first| self.path(first).len() == self.prefix_len)
    }

    pub fn children(&self) -> Result<Vec<Child<'a>>, Why> {
        let damaged = || Why::Unreadable("the index is corrupt: its entries are out of order".into());
        let (all, mut at, mut children) = (&self.index.entries()[..self.range.end], self.range.start, Vec::new());
        while let Some(first) = all.get(at) {
            let path = self.path(first);
            let tail = path.get(self.prefix_len..).ok_or_else(damaged)?;
            let child = match tail.find_byte(b'/') {
                None => Child { name: tail, entry: entry_of(first), inside: None },
                Some(slash) => {
                    let name = &tail[..slash];
                    let cached = self.cached.and_then(|tree| cached_child(tree, name));
                    let inside = self.below(at, &path[..=self.prefix_len + slash], cached);
                    let id = if tail.len() == slash + 1 { Some(first.id) } else { inside.cached_id() };
                    Child { name, entry: Entry { kind: Kind::Dir, id }, inside: Some(inside) }
                }
            };
            let end = child.inside.as_ref().map_or(at + 1, |inside| inside.range.end);
            if child.name.is_empty() || end == at || all.get(end).is_some_and(|next| self.path(next) < path) {
                return Err(damaged());
            }
            if all[at..end].iter().any(is_staged) {
                children.push(child);
            }
            at = end;
        }
        Ok(children)
    }

    /// The entries from `start` on that begin with `prefix`. The `cached` count is mostly right. Where it is not, this
    /// gallops, since most directories are small.
    fn below(&self, start: usize, prefix: &[u8], cached: Option<&'a CacheTree>) -> Self {
        let rest = &self.index.entries()[start..self.range.end];
        let within = |entry: &IndexEntry| self.path(entry).starts_with(prefix);
        let is_last = |count: &usize| {
            rest.get(..*count).and_then(<[_]>::last).is_some_and(within) && !rest.get(*count).is_some_and(within)
        };
        let count = cached.and_then(|tree| Some(tree.num_entries? as usize)).filter(is_last).unwrap_or_else(|| {
            let mut bound = 8;
            while rest.get(bound).is_some_and(within) {
                bound *= 4;
            }
            rest[..bound.min(rest.len())].partition_point(within)
        });
        Self { index: self.index, range: start..start + count, prefix_len: prefix.len(), cached }
    }
}

fn cached_child<'a>(parent: &'a CacheTree, name: &[u8]) -> Option<&'a CacheTree> {
    let index = parent.children.binary_search_by(|child| child.name[..].cmp(name)).ok()?;
    Some(&parent.children[index])
}

/// `git add -N` leaves an entry that is not committed.
#[inline]
pub fn is_staged(entry: &IndexEntry) -> bool {
    !entry.flags.contains(Flags::INTENT_TO_ADD)
}

#[inline]
pub fn entry_of(entry: &IndexEntry) -> Entry {
    let kind = match entry.mode {
        _ if entry.flags.intersects(Flags::STAGE_MASK) => Kind::Unmerged,
        Mode::SYMLINK => Kind::Link,
        Mode::COMMIT => Kind::Submodule,
        Mode::DIR => Kind::Dir,
        _ => Kind::File,
    };
    Entry { kind, id: (kind != Kind::Unmerged).then_some(entry.id) }
}
