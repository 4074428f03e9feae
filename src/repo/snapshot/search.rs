//! Finding the few paths that matter among all the others.

use foldhash::HashSet;

use super::{Entry, Id, Kind, MAX_PATH_BYTES, Unknown, Why};
use crate::text::{RepoPath, sort};

#[derive(Clone, Copy)]
pub enum Query<'a> {
    Links,
    /// Every link, and every entry with one of these names.
    LinksAnd(&'a NameSet),
    /// Every link, and every file whose name has one of these endings, in any case.
    LinksAndEndings(&'a [&'a [u8]]),
    /// Every entry with one of these names, directories included.
    Named(&'a NameSet),
}

impl<'a> Query<'a> {
    pub fn names(self) -> Option<&'a NameSet> {
        match self {
            Self::LinksAnd(names) | Self::Named(names) => Some(names),
            Self::Links | Self::LinksAndEndings(_) => None,
        }
    }

    /// Equal for two queries that want the same entries.
    pub fn key(self) -> Vec<Vec<u8>> {
        let (kind, mut words) = match self {
            Self::Links => (0, Vec::new()),
            Self::LinksAnd(names) => (0, names.lowercase.iter().cloned().collect()),
            Self::LinksAndEndings(endings) => (1, endings.iter().map(|ending| ending.to_vec()).collect()),
            Self::Named(names) => (2, names.lowercase.iter().cloned().collect()),
        };
        sort::by(&mut words, Ord::cmp);
        words.push(vec![kind]);
        words
    }

    #[inline]
    pub fn wants(self, name: &[u8], kind: Kind) -> bool {
        match self {
            Self::Links => kind == Kind::Link,
            Self::LinksAnd(names) => kind == Kind::Link || names.contains(name),
            Self::LinksAndEndings(endings) => {
                let has = |end: &&[u8]| name[name.len().saturating_sub(end.len())..].eq_ignore_ascii_case(end);
                kind == Kind::Link || (kind != Kind::Dir && endings.iter().any(has))
            }
            Self::Named(names) => names.contains(name),
        }
    }
}

#[derive(Clone, Default)]
pub struct Found {
    pub paths: Vec<RepoPath>,
    /// Those that are regular files, with their ids.
    pub blobs: Vec<(RepoPath, Id)>,
    /// Directories that could not be searched.
    pub gaps: Vec<Unknown>,
}

impl Found {
    pub fn add(&mut self, path: RepoPath, entry: Entry) {
        if let Entry { kind: Kind::File, id: Some(id) } = entry {
            self.blobs.push((path.clone(), id));
        }
        self.paths.push(path);
    }

    /// Adds the entries of `dir` that `query` wants, and returns its subdirectories.
    pub fn add_matches<'a>(
        &mut self,
        dir: &RepoPath,
        entries: impl IntoIterator<Item = (&'a [u8], Entry)>,
        query: Query<'_>,
    ) -> Vec<Subtree> {
        let mut subtrees = Vec::new();
        for (name, entry) in entries {
            if query.wants(name, entry.kind) {
                self.add(dir.join(name), entry);
            }
            if entry.kind == Kind::Dir {
                subtrees.push((dir.join(name), entry.id));
            }
        }
        subtrees
    }

    pub fn append(&mut self, mut other: Self) {
        self.paths.append(&mut other.paths);
        self.blobs.append(&mut other.blobs);
        self.gaps.append(&mut other.gaps);
    }
}

/// File names, matched without regard to ASCII case so that near misses are found too.
#[derive(Clone, PartialEq, Eq)]
pub struct NameSet {
    lowercase: HashSet<Vec<u8>>,
    /// Per first byte and per last, a bit for each length. This turns away nearly every name without hashing it.
    lengths: [[u64; 256]; 2],
}

impl<N: AsRef<[u8]>> FromIterator<N> for NameSet {
    fn from_iter<I: IntoIterator<Item = N>>(names: I) -> Self {
        let mut set = Self { lowercase: HashSet::default(), lengths: [[0; 256]; 2] };
        for name in names {
            set.insert(name.as_ref());
        }
        set
    }
}

impl NameSet {
    fn insert(&mut self, name: &[u8]) {
        let name = name.to_ascii_lowercase();
        if let (Some(&first), Some(&last)) = (name.first(), name.last()) {
            self.lengths[0][usize::from(first)] |= 1 << (name.len() % 64);
            self.lengths[1][usize::from(last)] |= 1 << (name.len() % 64);
            self.lowercase.insert(name);
        }
    }

    /// In lower case.
    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.lowercase.iter().map(Vec::as_slice)
    }

    #[inline]
    pub fn contains(&self, name: &[u8]) -> bool {
        let lengths = |end: usize, byte: Option<&u8>| {
            byte.map_or(0, |byte| self.lengths[end][usize::from(byte.to_ascii_lowercase())])
        };
        lengths(0, name.first()) & lengths(1, name.last()) & (1 << (name.len() % 64)) != 0 && self.look_up(name)
    }

    #[cold]
    fn look_up(&self, name: &[u8]) -> bool {
        self.lowercase.contains(&name.to_ascii_lowercase())
    }
}

pub type Subtree = (RepoPath, Option<Id>);

/// Searches depth first. `open` adds one directory's matches and returns the subdirectories to enter.
/// `barren` collects the trees that hold no match, so that they are skipped wherever they appear again.
pub fn walk(
    top: Subtree,
    barren: &mut HashSet<Id>,
    mut open: impl FnMut(&Subtree, &mut Found) -> Result<Vec<Subtree>, Why>,
) -> Found {
    enum Visit {
        Enter(Subtree),
        Leave { id: Id, results_before: usize },
    }
    let (mut found, mut steps) = (Found::default(), vec![Visit::Enter(top)]);
    while let Some(step) = steps.pop() {
        let results = found.paths.len() + found.gaps.len();
        match step {
            Visit::Leave { id, results_before } if results == results_before => _ = barren.insert(id),
            Visit::Leave { .. } => {}
            Visit::Enter((_, Some(id))) if barren.contains(&id) => {}
            Visit::Enter((dir, _)) if dir.bytes().len() > MAX_PATH_BYTES => found.gaps.push(Why::TooDeep.at(&dir)),
            Visit::Enter(subtree) => {
                steps.extend(subtree.1.map(|id| Visit::Leave { id, results_before: results }));
                match open(&subtree, &mut found) {
                    Ok(below) => steps.extend(below.into_iter().rev().map(Visit::Enter)),
                    Err(why) => found.gaps.push(why.at(&subtree.0)),
                }
            }
        }
    }
    found
}
