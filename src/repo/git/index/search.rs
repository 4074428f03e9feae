//! Searches the index without reading most of its paths.
//!
//! Every commit searches it several times, and that is bound by memory. So each name is reduced to a tag of 12 bits,
//! which rules out nearly every file, and directories are taken from the cache tree.

use std::cell::OnceCell;

use bstr::ByteSlice;
use gix::index::entry::Mode;
use gix::index::extension::Tree as CacheTree;
use gix::index::{Entry as IndexEntry, State};

use super::dir::{Dir, entry_of, is_staged};
use crate::repo::git::parallel;
use crate::repo::snapshot::{Found, NameSet, Query, Subtree};
use crate::text::RepoPath;

const ENTRIES_PER_THREAD: usize = 20_000;
/// The tag of a link or a collapsed directory.
const ALWAYS_EXAMINED: Tag = 0;
const TAG_BITS: u32 = 12;

type Tag = u16;

/// What searches of one index have in common.
#[derive(Default)]
pub struct Searcher {
    /// One for each entry.
    tags: OnceCell<Vec<Tag>>,
    /// The directories with a dot in their names. Few have one, and every built-in name that is looked for has.
    dotted_dirs: OnceCell<Found>,
}

#[derive(Default)]
pub struct Matches {
    pub found: Found,
    /// The directories that are left to search in their trees.
    pub collapsed: Vec<Subtree>,
}

impl Searcher {
    /// `dir` is the directory at `path`.
    pub fn search(&self, path: &RepoPath, dir: Dir<'_>, query: Query<'_>) -> Matches {
        // Directories come first, while the cache tree that was just decoded is still in the processor's cache.
        let found = query.names().map(|names| self.dirs_named(path, dir.clone(), names)).unwrap_or_default();
        let mut matches = Matches { found, collapsed: Vec::new() };

        let mut is_wanted = [matches!(query, Query::LinksAndEndings(_)); 1 << TAG_BITS];
        for tag in query.names().into_iter().flat_map(NameSet::iter).map(tag).chain([ALWAYS_EXAMINED]) {
            is_wanted[usize::from(tag)] = true;
        }
        let tagged = dir.entries().iter().zip(&self.tags.get_or_init(|| tags(dir.index))[dir.range.clone()]);
        for (entry, _) in tagged.filter(|&(entry, &tag)| is_wanted[usize::from(tag)] && is_staged(entry)) {
            let path = dir.path(entry);
            let name = &path[path.rfind_byte(b'/').map_or(0, |slash| slash + 1)..];
            if entry.mode == Mode::DIR {
                matches.collapsed.push((RepoPath::new(path.strip_suffix(b"/").unwrap_or(path)), Some(entry.id)));
            } else if query.wants(name, entry_of(entry).kind) {
                matches.found.add(RepoPath::new(path), entry_of(entry));
            }
        }
        matches.found.paths.sort();
        matches
    }

    fn dirs_named(&self, path: &RepoPath, dir: Dir<'_>, names: &NameSet) -> Found {
        let has_dot = |name: &[u8]| name.contains(&b'.');
        if !path.is_root() || !names.iter().all(has_dot) {
            return find_dirs(path, dir, |name| names.contains(name));
        }
        let mut found = self.dotted_dirs.get_or_init(|| find_dirs(path, dir, has_dot)).clone();
        found.paths.retain(|dir| names.contains(dir.name()));
        found
    }
}

fn tags(index: &State) -> Vec<Tag> {
    let paths = index.path_backing();
    let tag_of = |entry: &IndexEntry| match entry.mode {
        Mode::SYMLINK | Mode::DIR => ALWAYS_EXAMINED,
        _ => tag(entry.path_in(paths)),
    };
    let shares = parallel::shares(index.entries(), ENTRIES_PER_THREAD);
    parallel::map(&shares, || (), |(), share| share.iter().map(tag_of).collect::<Vec<_>>()).concat()
}

/// Made from the last eight bytes of the last name in `path`, in any case. They are worked on together, as one number.
#[inline]
fn tag(path: &[u8]) -> Tag {
    let each = |byte| u64::from_be_bytes([byte; 8]);
    let end = match path.last_chunk() {
        Some(&end) => u64::from_be_bytes(end),
        None => path.iter().fold(u64::from(b'/'), |end, &byte| end << 8 | u64::from(byte)),
    };
    let lowercase = end | each(0x20);
    // A byte that is a slash becomes zero, and then gets its top bit. The lowest such bit is that of the last slash.
    let zeroed = lowercase ^ each(b'/');
    let slashes = zeroed.wrapping_sub(each(1)) & !zeroed & each(0x80);
    let name = lowercase & (slashes ^ slashes.wrapping_sub(1));
    (name.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - TAG_BITS)) as Tag
}

/// The directories with wanted names, outside collapsed ones. A cache tree that is still valid has every directory
/// below it, so only those in which something was staged are listed.
fn find_dirs(path: &RepoPath, top: Dir<'_>, is_wanted: impl Fn(&[u8]) -> bool) -> Found {
    let (mut found, mut pending) = (Found::default(), vec![(path.clone(), top)]);
    while let Some((path, dir)) = pending.pop() {
        if let Some(tree) = dir.cached_id().and(dir.cached) {
            add_cached_dirs(&path, tree, &is_wanted, &mut found.paths);
            continue;
        }
        for child in dir.children().map_err(|why| found.gaps.push(why.at(&path))).unwrap_or_default() {
            let Some(inside) = child.inside else { continue };
            found.paths.extend(is_wanted(child.name).then(|| path.join(child.name)));
            pending.extend((!inside.is_collapsed()).then(|| (path.join(child.name), inside)));
        }
    }
    found
}

fn add_cached_dirs(top: &RepoPath, tree: &CacheTree, is_wanted: impl Fn(&[u8]) -> bool, found: &mut Vec<RepoPath>) {
    let (mut way, mut levels) = (Vec::new(), vec![tree.children.iter()]);
    while let Some(level) = levels.last_mut() {
        let Some(child) = level.next() else {
            levels.pop();
            way.pop();
            continue;
        };
        way.push(&child.name[..]);
        levels.push(child.children.iter());
        if is_wanted(&child.name) {
            found.push(top.join(way.join(&b'/')));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::tag;

    #[test]
    fn a_name_has_one_tag_in_any_case_and_in_any_directory() {
        let rng = &mut fastrand::Rng::with_seed(0);
        let mut word =
            || (0..rng.usize(1..12)).map(|_| *rng.choice(b"aZ.0-\x0f\x0e\xaf\xff").unwrap()).collect::<Vec<_>>();
        for _ in 0..10_000 {
            let (dir, name) = (word(), word());
            let path = [dir, name.to_ascii_uppercase()].join(&b'/');
            assert_eq!(tag(&path), tag(&name), "{path:?}");
        }
        assert_ne!(tag(b"a/README.md"), tag(b"AGENTS.md"));
    }
}
