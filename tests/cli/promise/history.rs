//! A graph of commits, and which change a merge or a push makes in it. Nothing here looks at a date.

use std::collections::BTreeSet;
use std::iter::successors;

use super::gate::{Change, Expected};
use super::tree::Tree;

pub struct Commit {
    pub parents: Vec<usize>,
    pub tree: Tree,
    pub date: u64,
}

/// Parents come before their children.
#[derive(Default)]
pub struct History {
    pub commits: Vec<Commit>,
}

pub struct Push {
    pub default_branch: &'static str,
    /// The remote's branches beforehand.
    pub remote: Vec<(&'static str, usize)>,
    /// The branches that are to point at `tip`.
    pub targets: Vec<&'static str>,
    pub tip: usize,
}

impl Push {
    pub fn old_tip(&self, branch: &str) -> Option<usize> {
        self.remote.iter().find(|(name, _)| *name == branch).map(|&(_, commit)| commit)
    }
}

/// The contract does not say which of several merge bases or baselines is taken.
pub struct Unspecified;

impl History {
    pub fn tree(&self, commit: usize) -> &Tree {
        &self.commits[commit].tree
    }

    pub fn reachable(&self, tips: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        let mut found: BTreeSet<_> = tips.into_iter().collect();
        for (index, commit) in self.commits.iter().enumerate().rev() {
            if found.contains(&index) {
                found.extend(&commit.parents);
            }
        }
        found
    }

    /// Those that are no ancestor of another.
    fn newest(&self, commits: &BTreeSet<usize>) -> Vec<usize> {
        let older = self.reachable(commits.iter().flat_map(|&commit| self.commits[commit].parents.clone()));
        commits.difference(&older).copied().collect()
    }

    pub fn merge_bases(&self, ours: usize, theirs: usize) -> Vec<usize> {
        self.newest(&(&self.reachable([ours]) & &self.reachable([theirs])))
    }

    pub fn change(&self, before: usize, merged: &[usize], after: usize) -> Result<Change<'_>, Unspecified> {
        let with_base = |&parent: &usize| match self.merge_bases(before, parent)[..] {
            [] => Ok((self.tree(parent), None)),
            [base] => Ok((self.tree(parent), Some(self.tree(base)))),
            _ => Err(Unspecified),
        };
        let merged = merged.iter().map(with_base).collect::<Result<_, _>>()?;
        Ok(Change { before: self.tree(before), after: self.tree(after), merged })
    }

    pub fn judge_push(&self, push: &Push, branch: &str, expected: &mut Expected) -> Result<(), Unspecified> {
        let stored = self.reachable(push.remote.iter().map(|&(_, commit)| commit));
        let shared = self.newest(&(&stored & &self.reachable([push.tip])));
        let is_default = branch == push.default_branch;
        match push.old_tip(branch) {
            Some(old) if is_default || shared.is_empty() => {
                let is_blocked = expected.judge(&self.change(old, &[], push.tip)?);
                expected.note("a stored commit is blocked", is_blocked && stored.contains(&push.tip));
                expected.note("unrelated history is blocked", is_blocked && shared.is_empty());
            }
            None if shared.is_empty() => expected.without_baseline(self.tree(push.tip)),
            _ if is_default => return Err(Unspecified),
            _ if stored.contains(&push.tip) => expected.note("nothing new passes", true),
            old => {
                let mut first_parents = successors(Some(push.tip), |&at| self.commits[at].parents.first().copied());
                let baseline = first_parents.find(|commit| shared.contains(commit));
                let baseline = baseline.or((shared.len() == 1).then_some(shared[0])).ok_or(Unspecified)?;
                let mut merged: Vec<_> = shared.into_iter().filter(|&commit| commit != baseline).collect();
                let is_blocked_alone = Expected::default().judge(&self.change(baseline, &merged, push.tip)?);
                merged.extend(old);
                let is_blocked = expected.judge(&self.change(baseline, &merged, push.tip)?);
                expected.note("a replaced tip excuses", is_blocked_alone && !is_blocked);
                expected.note("a topic is blocked", is_blocked);
            }
        }
        Ok(())
    }
}
