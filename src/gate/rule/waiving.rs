//! How much of an excess the waivers of a change cover.

use super::input::ChangeInput;
use crate::gate::violation::Excess;
use crate::gate::waivers::Waiver;
use crate::text::RepoPath;

impl ChangeInput<'_> {
    /// What each waiver that counts holds for `excess`. A scope that the baseline lacks had the chain of a directory
    /// above it, so it is covered as that is.
    pub fn waivers_for<'a>(&'a self, excess: &'a Excess) -> impl Iterator<Item = (Waiver, u64)> {
        let waivers = self.project.waivers.iter();
        waivers.filter(|_| self.project.policy.allows_waivers).filter_map(move |(waiver, file)| {
            let paths = file.of(excess.quantity)?;
            let head = self.parents?.head.as_ref();
            let is_new_scope = |dir: &RepoPath| {
                self.after.view.snapshot.has_dir(dir) && head.is_some_and(|head| !head.view.is_scope(dir))
            };
            let mut path = excess.path.clone();
            while !paths.contains_key(&path.to_string()) && is_new_scope(&path) {
                path = path.dir();
            }
            Some((waiver, *paths.get(&path.to_string())?))
        })
    }

    pub fn waived(&self, excess: &Excess) -> u64 {
        self.waivers_for(excess).fold(0, |sum, (_, amount)| sum.saturating_add(amount))
    }
}
