//! Every candidate file and every scope of a snapshot.

mod lost;

use foldhash::HashSet;

pub use self::lost::LostText;
use crate::gate::pointers::Pointers;
use crate::gate::project::{JudgedScopes, Project};
use crate::gate::rules;
use crate::gate::verdict::Remarks;
use crate::gate::workspace::Workspace;
use crate::load::{Chain, FileKind, Harness, View};
use crate::repo::snapshot::{Id, Unknown};
use crate::text::{RepoPath, Result, sort};

pub struct Listed {
    pub path: RepoPath,
    pub kind: FileKind,
    /// `None` if it leads to no file that can be read.
    pub file_bytes: Option<u64>,
    pub is_selected: bool,
    pub shadowed_by: Option<RepoPath>,
    /// The size of the moved files that it leads to.
    pub moved_bytes: u64,
}

pub struct Inventory {
    pub harness: &'static Harness,
    /// By directory, and there in the order in which they are tried.
    pub files: Vec<Listed>,
    /// Tightest first.
    pub chains: Vec<Chain>,
    pub gaps: Vec<Unknown>,
}

/// What `scan` reports.
pub struct Scan {
    /// One for each harness.
    pub inventories: Vec<Inventory>,
    /// Those that the repository has files for, and that have no inventory.
    pub other_agents: Vec<&'static Harness>,
    pub remarks: Remarks,
    pub notes: Vec<String>,
}

pub fn scan(workspace: &Workspace, revision: Option<Id>) -> Result<Scan> {
    let project = Project::open(workspace, revision)?;
    let mut inventories: Vec<_> = project.judged_scopes().map(|(view, scopes)| Inventory::new(view, scopes)).collect();
    let pointers = Pointers { snapshot: &project.snapshot, fix_dir: &project.policy.fix_dir };
    // Without moved text, no file need be read to its end.
    if !pointers.moved_files().is_empty() {
        for file in inventories.iter_mut().flat_map(|inventory| &mut inventory.files) {
            if let Some(document) = project.snapshot.document(&file.path) {
                file.moved_bytes = pointers.moved_from(&document.path).values().sum();
            }
        }
    }
    let mut notes: Vec<_> = project.gaps_note(&inventories[0].gaps).into_iter().collect();
    if project.policy.patterns().next().is_some() {
        notes.extend(project.examine(rules::PATTERNS).findings.into_iter().map(|finding| finding.description.message));
    }
    let mut remarks = project.remarks(workspace, inventories.iter().flat_map(|inventory| &inventory.chains), [])?;
    let files = inventories.iter().flat_map(|inventory| &inventory.files);
    remarks.untracked = workspace.untracked(files.map(|file| file.path.clone()))?;
    Ok(Scan { inventories, other_agents: project.other_agents(), remarks, notes })
}

impl Scan {
    pub fn chains(&self) -> impl Iterator<Item = &Chain> {
        self.inventories.iter().flat_map(|inventory| &inventory.chains)
    }
}

impl Inventory {
    fn new(view: &View, scopes: &JudgedScopes) -> Self {
        let mut chains = scopes.chains.clone();
        let mut by_dir = Vec::new();
        for chain in &chains {
            let own = view.loader.own_files(&chain.cwd);
            let mut winner = None;
            for candidate in view.candidates(&chain.cwd) {
                let is_selected = own.iter().any(|pick| pick.path == candidate.path);
                let file_bytes = view.document(&candidate.path).map(|document| document.len);
                let listed = Listed {
                    path: candidate.path,
                    kind: candidate.kind,
                    file_bytes,
                    is_selected,
                    shadowed_by: if !is_selected && view.harness.takes_one_file { winner.clone() } else { None },
                    moved_bytes: 0,
                };
                if is_selected && winner.is_none() {
                    winner = Some(listed.path.clone());
                }
                by_dir.push((chain.cwd.clone(), listed));
            }
        }
        // A nested config can make a fallback of a file above it, in a directory that is no scope. And a harness
        // with no shared limit loads more than its candidates.
        let mut known: HashSet<_> = by_dir.iter().map(|(_, listed)| listed.path.clone()).collect();
        for chain in &chains {
            let others =
                chain.files().into_iter().filter(|file| file.kind == FileKind::Fallback || chain.max_bytes().is_none());
            for file in others.filter(|file| known.insert(file.path.clone())) {
                let (path, file_bytes) = (file.path.clone(), Some(file.file_bytes()));
                let listed =
                    Listed { path, kind: file.kind, file_bytes, is_selected: true, shadowed_by: None, moved_bytes: 0 };
                by_dir.push((file.path.dir(), listed));
            }
        }
        sort::by(&mut by_dir, |(a, _), (b, _)| a.cmp(b));
        let files = by_dir.into_iter().map(|(_, listed)| listed).collect();
        chains.sort_by_cached_key(Chain::tightness);
        Self { harness: view.harness, files, chains, gaps: scopes.gaps.clone() }
    }
}
