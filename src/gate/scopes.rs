//! Which scopes the policy asks to be judged.

use std::collections::VecDeque;

use crate::load::{View, WatchedDirs};
use crate::policy::Policy;
use crate::repo::snapshot::{Kind, Snapshot};
use crate::text::RepoPath;

/// Every judged directory that holds a watched name.
pub fn all(view: &View, policy: &Policy) -> WatchedDirs {
    let mut watched = view.all_watched_dirs();
    watched.dirs.retain(|dir| is_judged(view, dir, policy));
    watched.gaps.retain(|gap| !policy.exclude.cover(&gap.path));
    watched
}

/// Whether the policy asks for `dir`, or for a directory that has its chain.
pub fn is_judged(view: &View, dir: &RepoPath, policy: &Policy) -> bool {
    is_judged_among(view, dir, policy, |below| view.is_scope(below))
}

/// The same, where `is_scope` says which directories below `dir` stand for themselves.
pub fn is_judged_among(view: &View, dir: &RepoPath, policy: &Policy, is_scope: impl Fn(&RepoPath) -> bool) -> bool {
    let is_wanted = |dir: &RepoPath| {
        !policy.exclude.cover(dir) && policy.directories.as_ref().is_none_or(|wanted| wanted.cover(dir))
    };
    let is_excluded_whole = !dir.is_root()
        && policy.exclude.cover(dir)
        && !policy.exclude.iter().any(|pattern| pattern.text.starts_with('!'));
    dir.is_within(&view.project_root())
        && !is_excluded_whole
        && any_directory(&view.snapshot, dir, |below| !is_scope(below), is_wanted)
}

/// Whether `top`, or a directory reached from it through ones that `enter` accepts, passes `test`.
pub fn any_directory(
    snapshot: &Snapshot,
    top: &RepoPath,
    enter: impl Fn(&RepoPath) -> bool,
    mut test: impl FnMut(&RepoPath) -> bool,
) -> bool {
    let mut pending = VecDeque::from([top.clone()]);
    while let Some(dir) = pending.pop_front() {
        if test(&dir) {
            return true;
        }
        let listing = snapshot.list(&dir).ok().flatten().unwrap_or_default();
        let below = listing
            .iter()
            .filter(|(name, entry)| matches!(entry.kind, Kind::Dir | Kind::Submodule) && *name != b".git");
        pending.extend(below.map(|(name, _)| dir.join(name)).filter(&enter));
    }
    false
}
