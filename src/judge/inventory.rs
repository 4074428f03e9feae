//! Every candidate file and every scope of a snapshot.

use std::collections::BTreeMap;

use crate::judge::policy::Policy;
use crate::load::chain::Chain;
use crate::load::harness::Harness;
use crate::load::settings::FileKind;
use crate::load::survey::Survey;
use crate::repo::snapshot::Unknown;
use crate::text::path::RepoPath;

pub struct Listed {
    pub path: RepoPath,
    pub kind: FileKind,
    /// `None` if it leads to no file that can be read.
    pub file_bytes: Option<u64>,
    pub is_selected: bool,
    pub shadowed_by: Option<RepoPath>,
}

pub struct Inventory {
    pub harness: &'static Harness,
    /// By directory, and there in the order in which they are tried.
    pub files: Vec<Listed>,
    /// Tightest first.
    pub chains: Vec<Chain>,
    pub gaps: Vec<Unknown>,
}

impl Inventory {
    pub fn new(survey: &Survey, policy: &Policy) -> Self {
        let sites = survey.all_sites().judged(survey, policy);
        let mut chains = sites.chains(survey);
        let mut by_dir: BTreeMap<RepoPath, Vec<Listed>> = BTreeMap::new();
        for chain in &chains {
            let own = survey.own_file(&chain.cwd).map(|(path, _)| path);
            let mut winner = None;
            for candidate in survey.candidates(&chain.cwd, &chain.settings.names).unwrap_or_default() {
                let is_selected = own.as_ref() == Some(&candidate.path);
                let file_bytes = survey.document(&candidate.path).map(|document| document.len);
                let listed = Listed {
                    path: candidate.path,
                    kind: candidate.kind,
                    file_bytes,
                    is_selected,
                    shadowed_by: winner.clone(),
                };
                winner = winner.or(own.clone().filter(|_| is_selected));
                by_dir.entry(chain.cwd.clone()).or_default().push(listed);
            }
        }
        // A nested config can make a fallback of a file above it, in a directory that is no scope.
        for file in chains.iter().flat_map(Chain::files).filter(|file| file.kind == FileKind::Fallback) {
            let listed = by_dir.entry(file.path.dir()).or_default();
            if listed.iter().all(|known| known.path != file.path) {
                let file_bytes = Some(file.file_bytes());
                listed.push(Listed {
                    path: file.path.clone(),
                    kind: file.kind,
                    file_bytes,
                    is_selected: true,
                    shadowed_by: None,
                });
            }
        }
        chains.sort_by_cached_key(Chain::tightness);
        Self { harness: survey.harness, files: by_dir.into_values().flatten().collect(), chains, gaps: sites.gaps }
    }
}
