//! Every scope's chain, kept in order so that no commit has to look at all of them.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::load::{Chain, Tightness};
use crate::text::RepoPath;

#[derive(Default)]
pub struct Ranking {
    chains: HashMap<RepoPath, Chain>,
    /// Those that are known.
    ranked: BTreeMap<(bool, Tightness), Chain>,
    problems: usize,
}

impl Ranking {
    pub fn get(&self, dir: &RepoPath) -> Option<&Chain> {
        self.chains.get(dir)
    }

    /// `None` says that `dir` is no scope now.
    pub fn set(&mut self, dir: &RepoPath, chain: Option<Chain>) {
        if let Some(old) = self.chains.remove(dir) {
            self.problems -= usize::from(old.problem.is_some());
            self.ranked.remove(&rank(&old));
        }
        if let Some(chain) = chain {
            self.problems += usize::from(chain.problem.is_some());
            if chain.is_complete() {
                self.ranked.insert(rank(&chain), chain.clone());
            }
            self.chains.insert(dir.clone(), chain);
        }
    }

    pub fn tightest(&self) -> Option<&Chain> {
        self.ranked.values().next()
    }

    pub fn has_problems(&self) -> bool {
        self.problems > 0
    }
}

/// Sorts the tightest first, and a broken chain last.
fn rank(chain: &Chain) -> (bool, Tightness) {
    (chain.problem.is_some(), chain.tightness())
}
