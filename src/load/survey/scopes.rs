//! Finds the scopes, and decides which of them are judged.

use std::collections::BTreeSet;

use super::{Landmarks, Survey, Wiring};
use crate::judge::policy::Policy;
use crate::load::chain::Chain;
use crate::load::settings::CONFIG_DIR;
use crate::repo::snapshot::{Kind, Query, Unknown};
use crate::text::path::RepoPath;

/// Directories that hold a landmark: every scope, and the near misses that some rules look at.
#[derive(Default)]
pub struct Sites {
    pub dirs: BTreeSet<RepoPath>,
    pub gaps: Vec<Unknown>,
}

impl Sites {
    pub fn judged(mut self, survey: &Survey, policy: &Policy) -> Self {
        self.dirs.retain(|dir| survey.is_judged(dir, policy));
        self.gaps.retain(|gap| !policy.exclude.cover(&gap.path));
        self
    }

    /// The chain of each site that is a scope.
    pub fn chains(&self, survey: &Survey) -> Vec<Chain> {
        // Listing every directory first gives the files time to be read ahead.
        let scopes: Vec<_> = self.dirs.iter().filter(|dir| survey.is_scope(dir)).collect();
        scopes.into_iter().map(|dir| survey.chain(dir)).collect()
    }
}

impl Survey {
    pub fn all_sites(&self) -> Sites {
        let landmarks = Landmarks::new(self, &Wiring::of(&self.snapshot));
        self.sites(&landmarks, &[RepoPath::root()])
    }

    /// The sites at or below `tops`.
    pub fn sites(&self, landmarks: &Landmarks, tops: &[RepoPath]) -> Sites {
        let (mut sites, mut blobs) = (Sites::default(), Vec::new());
        let project = self.project_root();
        for top in tops {
            let top = if project.is_within(top) { &project } else { top };
            if top.is_within(&project) && self.snapshot.has_dir(top) {
                let found = self.snapshot.search(top, Query::Named(&landmarks.names));
                sites.dirs.extend(found.paths.iter().map(RepoPath::dir).chain([top.clone()]));
                sites.gaps.extend(found.gaps);
                blobs.extend(found.blobs);
            }
        }
        self.snapshot.expect(blobs);
        sites.gaps.sort_by(|a, b| a.path.cmp(&b.path));
        sites
    }

    pub fn project_root(&self) -> RepoPath {
        self.assumed.project_root.clone().unwrap_or_default()
    }

    /// Whether `dir` can have another chain than its parent.
    pub fn is_scope(&self, dir: &RepoPath) -> bool {
        let listing = match self.snapshot.list(dir) {
            Ok(Some(listing)) => listing,
            Ok(None) => return false,
            Err(_) => return true,
        };
        let names = &self.settings(dir).names;
        dir.is_root()
            || listing.iter().any(|(name, entry)| entry.kind != Kind::Dir && names.rank(name).is_some())
            || (self.harness.reads_codex_config && listing.get(CONFIG_DIR.as_bytes()).is_some())
            || self.has_marker(dir) != Ok(false)
    }

    /// Whether the policy asks for `dir`, or for a directory that has its chain.
    pub fn is_judged(&self, dir: &RepoPath, policy: &Policy) -> bool {
        if policy.exclude.cover(dir) || !dir.is_within(&self.project_root()) {
            return false;
        }
        let Some(wanted) = &policy.directories else {
            return true;
        };
        let is_wanted = |dir: &RepoPath| wanted.cover(dir) && !policy.exclude.cover(dir);
        self.any_directory(dir, |below| !self.is_scope(below), is_wanted)
    }

    /// Whether `top`, or a directory reached from it through ones that `enter` accepts, passes `test`.
    pub fn any_directory(
        &self,
        top: &RepoPath,
        enter: impl Fn(&RepoPath) -> bool,
        mut test: impl FnMut(&RepoPath) -> bool,
    ) -> bool {
        let mut pending = std::collections::VecDeque::from([top.clone()]);
        while let Some(dir) = pending.pop_front() {
            if test(&dir) {
                return true;
            }
            let listing = self.snapshot.list(&dir).ok().flatten().unwrap_or_default();
            let below = listing
                .iter()
                .filter(|(name, entry)| matches!(entry.kind, Kind::Dir | Kind::Submodule) && *name != b".git");
            pending.extend(below.map(|(name, _)| dir.join(name)).filter(&enter));
        }
        false
    }
}
