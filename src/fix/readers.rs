//! Who gets a file's text today, which is what a move costs.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::page::Page;
use crate::load::claude_code::{self, AGENTS_NAME, CLAUDE_NAME};
use crate::load::{Chain, Harness};
use crate::repo::snapshot::{MAX_DOCUMENT_BYTES, NameSet, Query, Resolved, Snapshot};
use crate::text::RepoPath;

/// In how many scopes of one harness some text is loaded.
pub struct Audience {
    pub harness: &'static Harness,
    pub whole: usize,
    pub in_part: usize,
    /// The file is on the chain, but is cut before the text.
    pub lost: usize,
}

/// A `CLAUDE.md` through which Claude Code reads a file whole.
pub struct Importer {
    pub path: RepoPath,
    pub tie: Tie,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    Import,
    Link,
    /// It has the same text, and will not follow the edit.
    Copy,
}

/// How much of each real file every chain reads.
pub struct Readers {
    pub loaded_as: BTreeMap<RepoPath, Vec<RepoPath>>,
    reads: HashMap<RepoPath, Vec<(&'static Harness, u64)>>,
}

impl Readers {
    pub fn new(chains: &[Chain]) -> Self {
        let mut readers = Self { loaded_as: BTreeMap::new(), reads: HashMap::new() };
        for (chain, file) in chains.iter().flat_map(|chain| chain.files().into_iter().map(move |file| (chain, file))) {
            let names = readers.loaded_as.entry(file.document.path.clone()).or_default();
            names.extend((!names.contains(&file.path)).then(|| file.path.clone()));
            readers.reads.entry(file.document.path.clone()).or_default().push((chain.harness, file.read_bytes));
        }
        readers
    }

    pub fn audience(&self, harness: &'static Harness, page: &Page, range: &Range<usize>) -> Audience {
        let start = page.size(0..range.start).bytes() as u64;
        let end = start + page.size(range.clone()).bytes() as u64;
        let mut audience = Audience { harness, whole: 0, in_part: 0, lost: 0 };
        for (_, read) in self.reads.get(&page.path).into_iter().flatten().filter(|(own, _)| *own == harness) {
            *match *read {
                read if read >= end => &mut audience.whole,
                read if read > start => &mut audience.in_part,
                _ => &mut audience.lost,
            } += 1;
        }
        audience
    }
}

/// For each real file, the `CLAUDE.md` files that import it, link to it or copy it.
pub fn importers(snapshot: &Snapshot) -> HashMap<RepoPath, Vec<Importer>> {
    let mut paths = snapshot.search(&RepoPath::root(), Query::Named(&NameSet::from_iter([CLAUDE_NAME]))).paths;
    paths.sort();
    let mut importers: HashMap<_, Vec<_>> = HashMap::new();
    for path in paths {
        let Ok(Resolved::File(file)) = snapshot.resolve(&path.dir(), path.name()) else { continue };
        let mut add = |real, tie| importers.entry(real).or_default().push(Importer { path: path.clone(), tie });
        if file.path != path {
            add(file.path.clone(), Tie::Link);
        }
        if let Ok(Resolved::File(beside)) = snapshot.resolve(&path.dir(), AGENTS_NAME.as_bytes())
            && beside.path != file.path
            && beside.id == file.id
        {
            add(beside.path, Tie::Copy);
        }
        let Ok(text) = snapshot.open(&file, MAX_DOCUMENT_BYTES).and_then(|document| document.text()) else { continue };
        for import in claude_code::imports(&text) {
            if let Ok(Resolved::File(imported)) = snapshot.resolve(&file.path.dir(), import.path.as_bytes()) {
                add(imported.path, Tie::Import);
            }
        }
    }
    importers.values_mut().for_each(|importers| importers.dedup_by(|a, b| a.path == b.path));
    importers
}

/// Where a file has `@path` imports, which stop working in a file that is only linked.
pub fn imports(snapshot: &Snapshot, page: &Page) -> Vec<Range<usize>> {
    let is_file = |written: &str| {
        written.starts_with(['.', '/', '~'])
            || written.ends_with(".md")
            || matches!(snapshot.resolve(&page.path.dir(), written.as_bytes()), Ok(Resolved::File(_)))
    };
    let imports = claude_code::imports(page.text.as_bytes()).into_iter().filter(|import| is_file(&import.path));
    imports.map(|import| import.range).collect()
}
