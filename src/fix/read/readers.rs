//! Who gets a file's text today, which is what a move costs.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde::{Serialize, Serializer};

use crate::gate::project::Project;
use crate::load::{Chain, HARNESSES, Harness, View};
use crate::repo::snapshot::{NameSet, Query};
use crate::text::{RepoPath, Result};

/// In how many scopes of one harness some text is loaded.
#[derive(Serialize)]
pub struct Audience {
    #[serde(serialize_with = "by_name")]
    pub harness: &'static Harness,
    #[serde(rename = "loaded")]
    pub whole: usize,
    #[serde(rename = "cut")]
    pub in_part: usize,
    /// The file is on the chain, but is cut before the text.
    pub lost: usize,
    /// How many of them all load it afterwards, in the file that it goes to.
    #[serde(skip)]
    pub keep: usize,
}

pub fn by_name<S: Serializer>(harness: &&Harness, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(harness.name)
}

/// How the chains read one real file.
#[derive(Default)]
pub struct Readers {
    /// The paths under which it is loaded.
    pub names: Vec<RepoPath>,
    /// For a harness's name and a number of bytes, how many chains read that much of it.
    reads: foldhash::HashMap<(&'static str, u64), usize>,
}

impl Readers {
    /// Those of each real file on `chains`.
    pub fn of(chains: &[Chain]) -> foldhash::HashMap<RepoPath, Self> {
        let mut all = foldhash::HashMap::<RepoPath, Self>::default();
        for chain in chains {
            for file in chain.files() {
                let readers = all.entry(file.document.path.clone()).or_default();
                if !readers.names.contains(&file.path) {
                    readers.names.push(file.path.clone());
                }
                *readers.reads.entry((chain.harness.name, file.read_bytes)).or_default() += 1;
            }
        }
        all
    }

    /// The offset at which the tightest chain cuts the file, or its length.
    pub fn fewest_bytes(&self) -> Option<u64> {
        self.reads.keys().map(|&(_, bytes)| bytes).min()
    }

    /// `range` is as checked out. `None` if no chain of the harness has the file.
    pub fn audience(&self, harness: &'static Harness, range: Range<u64>) -> Option<Audience> {
        let mut audience = Audience { harness, whole: 0, in_part: 0, lost: 0, keep: 0 };
        for (&(_, read), chains) in self.reads.iter().filter(|((name, _), _)| *name == harness.name) {
            if read >= range.end {
                audience.whole += chains;
            } else if read > range.start {
                audience.in_part += chains;
            } else {
                audience.lost += chains;
            }
        }
        (audience.whole + audience.in_part + audience.lost > 0).then_some(audience)
    }
}

/// An instruction file through which a harness with imports reads a real file whole: it is that file, imports it, or
/// is a symlink to it.
#[derive(Clone)]
pub struct Importer {
    pub path: RepoPath,
    pub harness: &'static Harness,
}

/// The harnesses that would follow an `@path` import, whether they are on or not.
fn importing_harnesses() -> impl Iterator<Item = &'static Harness> {
    HARNESSES.iter().copied().filter(|harness| !(harness.imports)(b"@example.md").is_empty())
}

/// The importers of each real file.
pub fn importers(project: &Project) -> HashMap<RepoPath, Vec<Importer>> {
    let (snapshot, mut importers) = (&project.snapshot, HashMap::<_, Vec<_>>::new());
    for harness in importing_harnesses() {
        let own_names = harness.file_names.iter().filter(|name| !HARNESSES[0].file_names.contains(name));
        let mut paths = snapshot.search(&RepoPath::root(), Query::Named(&NameSet::from_iter(own_names.copied()))).paths;
        paths.sort();
        for path in paths {
            let (Ok(Some(file)), Some(text)) = (snapshot.file_at(&path), snapshot.text_at(&path)) else { continue };
            let targets = (harness.imports)(&text).into_iter().filter_map(|import| import.target(&file.path.dir()));
            let mut read: HashSet<_> = targets.filter_map(|path| Some(snapshot.file_at(&path).ok()??.path)).collect();
            read.insert(file.path);
            // For a harness that is on, the plan already says what its own files cost it.
            if project.views.iter().any(|view| view.harness == harness) {
                read.remove(&path);
            }
            for real in read {
                importers.entry(real).or_default().push(Importer { path: path.clone(), harness });
            }
        }
    }
    importers
}

/// The real files that a harness with imports reads when it is started in one of `dirs`.
pub fn read_with_imports(project: &Project, dirs: &HashSet<RepoPath>) -> Result<HashSet<RepoPath>> {
    let mut read: HashSet<_> = importers(project).into_keys().collect();
    for harness in importing_harnesses() {
        let view = View::new(project.snapshot.clone(), harness, project.main_view().assumed.clone())?;
        for dir in dirs {
            read.extend(view.loader.own_files(dir).iter().map(|file| file.document.path.clone()));
        }
    }
    Ok(read)
}
