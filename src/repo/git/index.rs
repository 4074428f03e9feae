//! The index as a snapshot. Its entries are sorted, so a directory is a range of them.

use std::cell::{OnceCell, RefCell};
use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::panic;
use std::path::Path;
use std::rc::Rc;
use std::time::SystemTime;

use bstr::ByteSlice;
use gix::index::entry::{Flags, Mode};
use gix::index::extension::Tree as CacheTree;

use super::objects::Objects;
use super::sift::sift;
use super::{describe, parallel, tree, tree_search};
use crate::repo::snapshot::{
    Bytes, Document, Entry, File, FlatEntries, Found, Id, Kind, Listing, Query, Source, Subtree, Why,
};
use crate::text::{Context, Error, RepoPath, Result};

/// Git checks no checksum when it reads an index, and on a large one that would double our time.
const MOST_CHECKSUMMED_BYTES: u64 = 512 << 10;

const BYTES_PER_THREAD: u64 = 2 << 20;
const ENTRIES_PER_THREAD: usize = 20_000;
/// Marks a link or a collapsed directory. No path ends in a NUL.
const ALWAYS_EXAMINED: u8 = 0;

type IndexEntry = gix::index::Entry;

/// Keeps the index until its file changes. It is most of our memory, and a blocked commit is judged more than once.
#[derive(Default)]
pub struct Reader(RefCell<Option<(Version, Rc<gix::index::File>)>>);

#[derive(PartialEq)]
struct Version {
    len: u64,
    modified: Option<SystemTime>,
    /// Tells two versions apart where the file system's clock is too coarse to.
    checksum: Vec<u8>,
}

impl Reader {
    pub fn read(&self, path: &Path, hash: gix::hash::Kind) -> Result<Rc<gix::index::File>> {
        let version = Version::of(path, hash).context(format_args!("cannot read the index {}", path.display()))?;
        let file = match self.0.take().filter(|(known, _)| *known == version) {
            Some((_, file)) => file,
            None => Rc::new(decode(path, hash, version.len)?),
        };
        self.0.replace(Some((version, file.clone())));
        Ok(file)
    }
}

impl Version {
    fn of(path: &Path, hash: gix::hash::Kind) -> io::Result<Self> {
        let (mut file, mut checksum) = (fs::File::open(path)?, Vec::new());
        let metadata = file.metadata()?;
        file.seek(SeekFrom::Start(metadata.len().saturating_sub(hash.len_in_bytes() as u64)))?;
        file.take(hash.len_in_bytes() as u64).read_to_end(&mut checksum)?;
        Ok(Self { len: metadata.len(), modified: metadata.modified().ok(), checksum })
    }
}

fn decode(path: &Path, hash: gix::hash::Kind, len: u64) -> Result<gix::index::File> {
    let skip_checksum = len > MOST_CHECKSUMMED_BYTES;
    let threads = parallel::threads_for((len / BYTES_PER_THREAD) as usize);
    if threads > 1 {
        parallel::start_helpers();
    }
    let options = gix::index::decode::Options { thread_limit: Some(threads), ..Default::default() };
    // gix panics on some damaged extensions.
    let cause = match panic::catch_unwind(|| gix::index::File::at(path, hash, skip_checksum, options)) {
        Ok(Ok(file)) => return Ok(file),
        Ok(Err(cause)) if cause.to_string().contains("checksum") => "it is truncated or damaged".to_owned(),
        Ok(Err(cause)) => describe(&cause),
        Err(_) => "it cannot be decoded".to_owned(),
    };
    Err(Error::new(format!("the index {} is corrupt: {cause}", path.display()))
        .help("move it aside and run `git reset` to rebuild it; the worktree stays as it is"))
}

pub struct Index {
    file: Rc<gix::index::File>,
    /// The last byte of each entry's path, or `ALWAYS_EXAMINED`. Every commit searches the whole index once for each
    /// harness, and that is bound by memory. These are a hundredth of the size, and rule out nearly every entry.
    last_bytes: OnceCell<Vec<u8>>,
    objects: Rc<Objects>,
}

impl Index {
    pub fn new(file: Rc<gix::index::File>, objects: Rc<Objects>) -> Self {
        Self { file, last_bytes: OnceCell::new(), objects }
    }

    fn path(&self, entry: &IndexEntry) -> &[u8] {
        entry.path_in(self.file.path_backing())
    }

    /// The entries below `dir`, and the length of the prefix that they share.
    fn below(&self, dir: &RepoPath) -> (&[IndexEntry], usize) {
        let entries = self.file.entries();
        if dir.is_root() {
            return (entries, 0);
        }
        let prefix = [dir.bytes(), b"/"].concat();
        let start = entries.partition_point(|entry| self.path(entry) < prefix.as_slice());
        (self.leading(&entries[start..], &prefix, self.cache_tree(dir)), prefix.len())
    }

    /// The first entries that start with `prefix`. The directory's `cached` count is mostly right. Where it is not, this
    /// gallops, since most directories are small.
    fn leading<'a>(&self, entries: &'a [IndexEntry], prefix: &[u8], cached: Option<&CacheTree>) -> &'a [IndexEntry] {
        let within = |entry: &IndexEntry| self.path(entry).starts_with(prefix);
        if let Some((counted, rest)) = cached.and_then(|tree| entries.split_at_checked(tree.num_entries? as usize))
            && counted.last().is_some_and(within)
            && !rest.first().is_some_and(within)
        {
            return counted;
        }
        let mut bound = 8;
        while entries.get(bound).is_some_and(within) {
            bound *= 4;
        }
        &entries[..entries[..bound.min(entries.len())].partition_point(within)]
    }

    /// Whether `entries`, the contents of a directory, leave that to a tree, as in a sparse index.
    fn is_collapsed(&self, entries: &[IndexEntry], prefix_len: usize) -> bool {
        entries.first().is_none_or(|first| self.path(first).len() == prefix_len)
    }

    /// The links, the collapsed directories, and the entries whose paths end in one of `last`.
    fn ending_in(&self, mut last: Vec<u8>) -> impl Iterator<Item = &IndexEntry> {
        let (entries, paths) = (self.file.entries(), self.file.path_backing());
        let last_byte = |entry: &IndexEntry| match entry.mode {
            Mode::SYMLINK | Mode::DIR => ALWAYS_EXAMINED,
            _ => entry.path_in(paths).last().copied().unwrap_or(ALWAYS_EXAMINED),
        };
        let last_bytes = self.last_bytes.get_or_init(|| {
            let shares = parallel::shares(entries, ENTRIES_PER_THREAD);
            parallel::map(&shares, || (), |(), share| share.iter().map(last_byte).collect::<Vec<_>>()).concat()
        });
        last.push(ALWAYS_EXAMINED);
        let next_from = move |start: usize| Some(start + last_bytes[start..].find_byteset(&last)?);
        std::iter::successors(next_from(0), move |index| next_from(index + 1)).map(|index| &entries[index])
    }

    /// The directories of these names, outside collapsed ones. A cache tree that is still valid has every directory
    /// below it, so only those in which something was staged are listed.
    fn dirs_named(&self, names: &[&str]) -> Vec<RepoPath> {
        let is_named = |name: &[u8]| names.iter().any(|wanted| wanted.as_bytes() == name);
        let (mut found, mut pending) = (Vec::new(), vec![RepoPath::root()]);
        while let Some(dir) = pending.pop() {
            let Ok(listing) = self.read_dir(&dir, None) else { continue };
            let cached = self.cache_tree(&dir);
            for (name, entry) in listing.iter().filter(|(_, entry)| entry.kind == Kind::Dir) {
                found.extend(is_named(name).then(|| dir.join(name)));
                match (entry.id, cached.and_then(|tree| cached_child(tree, name))) {
                    (None, _) => pending.push(dir.join(name)),
                    (Some(_), Some(tree)) => cached_dirs(tree, dir.join(name), &is_named, &mut found),
                    (Some(_), None) => {}
                }
            }
        }
        found
    }

    fn cache_tree(&self, dir: &RepoPath) -> Option<&CacheTree> {
        let mut names = dir.bytes().split_str("/").filter(|name| !name.is_empty());
        names.try_fold(self.file.tree()?, cached_child)
    }
}

fn cached_child<'a>(parent: &'a CacheTree, name: &[u8]) -> Option<&'a CacheTree> {
    let index = parent.children.binary_search_by(|child| child.name.as_slice().cmp(name)).ok()?;
    Some(&parent.children[index])
}

/// Adds the directories below `top`, whose cache tree is `tree`, that have a wanted name.
fn cached_dirs(tree: &CacheTree, top: RepoPath, is_named: &impl Fn(&[u8]) -> bool, found: &mut Vec<RepoPath>) {
    let (mut names, mut levels) = (Vec::new(), vec![tree.children.iter()]);
    while let Some(level) = levels.last_mut() {
        let Some(child) = level.next() else {
            levels.pop();
            names.pop();
            continue;
        };
        names.push(child.name.as_slice());
        levels.push(child.children.iter());
        if is_named(&child.name) {
            found.push(top.join(names.join(&b'/')));
        }
    }
}

/// The id that git would commit for a directory, if nothing in it was staged since it was noted.
fn cached_id(tree: Option<&CacheTree>, entries: usize) -> Option<Id> {
    tree.filter(|tree| tree.num_entries == Some(entries as u32)).map(|tree| tree.id)
}

/// `git add -N` leaves an entry that is not committed.
fn is_staged(entry: &IndexEntry) -> bool {
    !entry.flags.contains(Flags::INTENT_TO_ADD)
}

fn kind(entry: &IndexEntry) -> Kind {
    match entry.mode {
        _ if entry.stage_raw() != 0 => Kind::Unmerged,
        Mode::SYMLINK => Kind::Link,
        Mode::COMMIT => Kind::Submodule,
        Mode::DIR => Kind::Dir,
        _ => Kind::File,
    }
}

impl Source for Index {
    fn root_id(&self) -> Option<Id> {
        cached_id(self.file.tree(), self.file.entries().len())
    }

    fn read_dir(&self, dir: &RepoPath, id: Option<Id>) -> Result<Rc<Listing>, Why> {
        let (mut rest, prefix_len) = self.below(dir);
        if let Some(id) = id
            && self.is_collapsed(rest, prefix_len)
        {
            return self.objects.listing(id);
        }
        let damaged = || Why::Unreadable("the index is corrupt: its entries are out of order".into());
        let cache_tree = self.cache_tree(dir);
        let mut children = Vec::new();
        while let Some(first) = rest.first() {
            let path = self.path(first);
            let tail = path.get(prefix_len..).ok_or_else(damaged)?;
            let (name, entries, entry) = match tail.find_byte(b'/') {
                None => {
                    let kind = kind(first);
                    (tail, &rest[..1], Entry { kind, id: (kind != Kind::Unmerged).then_some(first.id) })
                }
                Some(slash) => {
                    let name = &tail[..slash];
                    let cached = cache_tree.and_then(|tree| cached_child(tree, name));
                    let entries = self.leading(rest, &path[..=prefix_len + slash], cached);
                    let id = match tail.len() == slash + 1 {
                        true => Some(first.id),
                        false => cached_id(cached, entries.len()),
                    };
                    (name, entries, Entry { kind: Kind::Dir, id })
                }
            };
            rest = &rest[entries.len()..];
            if name.is_empty() || entries.is_empty() || rest.first().is_some_and(|next| self.path(next) < path) {
                return Err(damaged());
            }
            if entries.iter().any(is_staged) {
                children.push((name, entry));
            }
        }
        let listing: Rc<Listing> = Rc::new(children.into_iter().collect());
        // The baseline mostly has this very tree.
        if let Some(id) = id
            && listing.iter().all(|(_, entry)| entry.id.is_some())
        {
            self.objects.remember(id, &listing);
        }
        Ok(listing)
    }

    fn read_link(&self, link: &File) -> Result<Bytes, Why> {
        tree::read_link(&self.objects, link)
    }

    fn open(&self, file: &File, max_bytes: u64) -> Result<Document, Why> {
        tree::open(&self.objects, file, max_bytes)
    }

    fn search(&self, under: &RepoPath, id: Option<Id>, query: Query<'_>) -> Found {
        let (entries, prefix_len) = self.below(under);
        if id.is_some() && self.is_collapsed(entries, prefix_len) {
            return tree_search::search(&self.objects.store, vec![(under.clone(), id)], query);
        }
        let last = match query {
            Query::Links => Some(Vec::new()),
            Query::LinksAnd { files, .. } => Some(files.iter().filter_map(|name| name.bytes().last()).collect()),
            Query::NamedWith(..) => Some(vec![b'd']),
            Query::LinksAndEndings(_) | Query::Named(_) => None,
        };
        let paths = self.file.path_backing();
        let results = match last {
            Some(last) if under.is_root() => {
                // Many paths share a last byte with a wanted name, and `scan` would take each of them apart.
                let may_match = |entry: &&IndexEntry| match query {
                    Query::LinksAnd { files, .. } if !matches!(entry.mode, Mode::SYMLINK | Mode::DIR) => {
                        files.iter().any(|name| entry.path_in(paths).ends_with(name.as_bytes()))
                    }
                    _ => true,
                };
                vec![scan(self.ending_in(last).filter(may_match), paths, prefix_len, query)]
            }
            _ => {
                let shares = parallel::shares(entries, ENTRIES_PER_THREAD);
                parallel::map(&shares, || (), |(), share| scan(share.iter(), paths, prefix_len, query))
            }
        };
        let (mut found, mut collapsed) = (Found::default(), Vec::new());
        for (matches, trees) in results {
            found.append(matches);
            collapsed.extend(trees);
        }
        if let (Query::LinksAnd { dirs, .. }, true) = (query, under.is_root()) {
            // Most directories hold none of the entries that were looked at.
            found.paths.extend(self.dirs_named(dirs));
            found.paths.sort_unstable();
            found.paths.dedup();
        }
        let mut found = sift(&self.objects.store, found, query);
        found.append(tree_search::search(&self.objects.store, collapsed, query));
        found
    }

    fn flat_entries(&self, dir: &RepoPath) -> Option<FlatEntries<'_>> {
        let (entries, prefix_len) = self.below(dir);
        let staged = entries.iter().filter(|entry| is_staged(entry));
        let flat = staged.map(|entry| (self.path(entry), Entry { kind: kind(entry), id: Some(entry.id) }));
        if self.is_collapsed(entries, prefix_len) { None } else { Some(Box::new(flat)) }
    }

    fn expect(&self, blobs: Vec<Id>) {
        self.objects.read_ahead(blobs);
    }
}

/// The matches among `entries`, and the collapsed directories, which are left to search.
fn scan<'a>(
    entries: impl Iterator<Item = &'a IndexEntry>,
    paths: &[u8],
    prefix_len: usize,
    query: Query<'_>,
) -> (Found, Vec<Subtree>) {
    let (mut found, mut collapsed) = (Found::default(), Vec::new());
    let mut last_dir: &[u8] = &[];
    for entry in entries.filter(|entry| is_staged(entry)) {
        let path: &[u8] = entry.path_in(paths);
        if entry.mode == Mode::DIR {
            collapsed.push((RepoPath::new(path.strip_suffix(b"/").unwrap_or(path)), Some(entry.id)));
        }
        let (dir, name) = path.split_at(path.rfind_byte(b'/').map_or(0, |slash| slash + 1));
        if dir != last_dir {
            // Only the directories that the last entry was not in are new.
            let (mut rest, known) = (dir, found.paths.len());
            while rest.len() > prefix_len && !last_dir.starts_with(rest) {
                let inner = &rest[..rest.len() - 1];
                rest = &inner[..inner.rfind_byte(b'/').map_or(0, |slash| slash + 1)];
                if query.wants(&inner[rest.len()..], Kind::Dir) {
                    found.add(RepoPath::new(inner), Entry { kind: Kind::Dir, id: None });
                }
            }
            found.paths[known..].reverse();
            last_dir = dir;
        }
        if query.wants(name, kind(entry)) {
            found.add(RepoPath::new(path), Entry { kind: kind(entry), id: Some(entry.id) });
        }
    }
    (found, collapsed)
}
