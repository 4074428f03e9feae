//! Every scope's chain, kept in order so that no commit has to look at all of them.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::load::Chain;
use crate::text::RepoPath;

#[derive(Default)]
pub struct Ranking {
    chains: HashMap<RepoPath, Chain>,
    /// Those that are known.
    ranked: BTreeSet<Ranked>,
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
            self.ranked.remove(&Ranked(old));
        }
        if let Some(chain) = chain {
            self.problems += usize::from(chain.problem.is_some());
            self.ranked.extend(chain.is_complete().then(|| Ranked(chain.clone())));
            self.chains.insert(dir.clone(), chain);
        }
    }

    pub fn tightest(&self) -> Option<&Chain> {
        self.ranked.first().map(|ranked| &ranked.0)
    }

    pub fn has_problems(&self) -> bool {
        self.problems > 0
    }
}

/// Sorts the tightest first, and a broken chain last.
struct Ranked(Chain);

impl Ord for Ranked {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |Self(chain): &Self| (chain.problem.is_some(), chain.tightness());
        rank(self).cmp(&rank(other))
    }
}

impl PartialOrd for Ranked {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ranked {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ranked {}
