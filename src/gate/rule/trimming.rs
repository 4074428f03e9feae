//! The advice to shorten files, and whether there is room for a remedy that makes one longer.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::SnapshotInput;
use crate::gate::description::{Help, Need, Trim};
use crate::load::{Chain, ChainFile};
use crate::policy::Measure;
use crate::text::{RepoPath, sort, words};

impl SnapshotInput<'_> {
    /// `file` is a real file.
    pub fn shorten(&self, amount: u64, measure: Measure, file: &RepoPath) -> Help {
        Help::Shorten { measure, parts: vec![self.trim(file, amount)] }
    }

    /// Takes its amount from each chain: from the real file `preferred` if that has enough, and else from the files
    /// that the most chains share.
    pub fn shorten_chains(&self, needs: &[(&Chain, u64)], measure: Measure, preferred: Option<&RepoPath>) -> Help {
        let size = |file: &ChainFile| measure.of_file(&file.document).unwrap_or(0);
        let (mut sharers, mut trims) = (HashMap::<_, usize>::new(), HashMap::<_, u64>::new());
        for file in needs.iter().flat_map(|(chain, _)| chain.files()) {
            *sharers.entry(&file.document.path).or_default() += 1;
        }
        for &(chain, amount) in needs {
            let mut files = chain.files();
            let mut left = amount.saturating_sub(files.iter().filter_map(|file| trims.get(&file.document.path)).sum());
            if left == 0 {
                continue;
            }
            let first =
                preferred.filter(|&path| files.iter().any(|file| file.document.path == *path && size(file) > amount));
            sort::by_key(&mut files, |file| {
                Reverse((Some(&file.document.path) == first, sharers[&file.document.path], file.file_bytes()))
            });
            for file in files {
                let trim = trims.entry(&file.document.path).or_default();
                let more = left.min(size(file) - *trim);
                (*trim, left) = (*trim + more, left - more);
            }
        }
        let mut trims: Vec<_> = trims.into_iter().filter(|&(_, amount)| amount > 0).collect();
        sort::by_key(&mut trims, |&(path, _)| path);
        Help::Shorten { measure, parts: trims.into_iter().map(|(path, amount)| self.trim(path, amount)).collect() }
    }

    fn trim(&self, path: &RepoPath, amount: u64) -> Trim {
        Trim { path: path.clone(), bytes: amount, generated: self.generated(path) }
    }

    /// `help` adds `bytes` to the chains in and below `dir`. Where that would cut one, room must be made first.
    pub fn with_room(&self, dir: &RepoPath, bytes: u64, help: Help) -> Help {
        let (own, others) = (self.view.chain(dir), self.every_chain());
        let chains = others.iter().filter(|chain| chain.cwd.is_within(dir)).chain([&own]);
        match chains.filter_map(Chain::headroom_bytes).min() {
            Some(room) if room < bytes => {
                let trim = format!("trim {} from the chains through {}", words::bytes(bytes - room), dir.spoken());
                Help::by_hand(Need::Writing, trim).then(help)
            }
            _ => help,
        }
    }
}
