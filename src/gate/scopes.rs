//! Which scopes the policy asks to be judged.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::generators;
use crate::load::{Harness, View, WatchedDirs, Watchlist, signs};
use crate::policy::{MatchAs, Policy};
use crate::repo::snapshot::{Snapshot, Unknown, Why};
use crate::text::RepoPath;

/// The file that makes a folder below `skills` a skill's.
pub const SKILL_FILE: &[u8] = b"SKILL.md";

/// Each chain lists the files of all the directories above it, so the work grows with the square of the depth.
const MOST_LEVELS: usize = 300;

/// Every judged directory that holds a watched name.
pub fn all(view: &View, policy: &Policy) -> WatchedDirs {
    below(view, policy, &RepoPath::root())
}

/// Those of `all` that are in or below `top`. No other file is read.
pub fn below(view: &View, policy: &Policy, top: &RepoPath) -> WatchedDirs {
    let mut watched = view.watched_dirs(&Watchlist::new(view), std::slice::from_ref(top));
    watched.dirs.retain(|dir| is_judged(view, dir, policy));
    watched.gaps.extend(too_deep(view, &watched.dirs));
    watched.dirs.retain(|dir| !is_too_deep(dir));
    watched.gaps.retain(|gap| !policy.exclude.cover(&gap.path));
    watched
}

pub fn is_too_deep(dir: &RepoPath) -> bool {
    dir.bytes().find_iter("/").nth(MOST_LEVELS - 1).is_some()
}

/// One gap for each subtree in which scopes among `dirs` are refused for their depth.
pub fn too_deep<'a>(view: &View, dirs: impl IntoIterator<Item = &'a RepoPath>) -> Vec<Unknown> {
    let refused = dirs.into_iter().filter(|dir| is_too_deep(dir) && view.is_scope(dir));
    let top = |dir: &RepoPath| {
        let end = dir.bytes().find_iter("/").nth(MOST_LEVELS).unwrap_or(dir.bytes().len());
        RepoPath::new(&dir.bytes()[..end])
    };
    let tops: BTreeSet<_> = refused.map(top).collect();
    tops.iter().map(|top| Why::TooManyLevels { most: MOST_LEVELS }.at(top)).collect()
}

/// The deepest directory that all of `dirs` are in or below.
pub fn common_ancestor<'a>(dirs: impl IntoIterator<Item = &'a RepoPath>) -> RepoPath {
    let widen = |top: RepoPath, dir: RepoPath| top.ancestors().find(|top| dir.is_within(top)).unwrap_or_default();
    dirs.into_iter().cloned().reduce(widen).unwrap_or_default()
}

/// Whether the policy asks for `dir`, or for a directory that has its chain.
pub fn is_judged(view: &View, dir: &RepoPath, policy: &Policy) -> bool {
    is_judged_among(view, dir, policy, |below| view.is_scope(below))
}

/// The same, where `is_scope` says which directories below `dir` stand for themselves.
pub fn is_judged_among(view: &View, dir: &RepoPath, policy: &Policy, is_scope: impl Fn(&RepoPath) -> bool) -> bool {
    let is_wanted = |dir: &RepoPath| match &policy.directories {
        _ if policy.exclude.cover(dir) => false,
        Some(wanted) => wanted.cover(dir),
        None => is_started_in(&view.snapshot, &view.project_root(), dir, policy),
    };
    let is_excluded_whole = !dir.is_root()
        && policy.exclude.cover(dir)
        && !policy.exclude.iter().any(|pattern| pattern.text.starts_with('!'));
    dir.is_within(&view.project_root())
        && !is_excluded_whole
        && view.snapshot.directories(dir, |below| !is_scope(below)).any(|dir| is_wanted(&dir))
}

/// The agents other than Codex that the project at `root` has files for.
pub fn detected_agents(snapshot: &Snapshot, root: &RepoPath, policy: &Policy) -> Vec<&'static Harness> {
    let counts = |dir: &RepoPath| !policy.exclude.cover(dir) && is_started_in(snapshot, root, dir, policy);
    signs::detected(snapshot, root, counts)
}

/// False in a generator's or a skill's folder. Only a path with `skills` in it costs a look at the snapshot.
fn is_started_in(snapshot: &Snapshot, root: &RepoPath, dir: &RepoPath, policy: &Policy) -> bool {
    let names = || dir.bytes().split_str("/");
    let skills = names().position(|name| name == b"skills");
    if skills.is_none() && !names().any(generators::is_own_folder) {
        return true;
    }
    let is_below_skills = |dir: &RepoPath| skills.is_some_and(|at| dir.bytes().find_iter("/").nth(at).is_some());
    let is_skill = |dir: &RepoPath| is_below_skills(dir) && snapshot.kind(&dir.join(SKILL_FILE)).is_some();
    let mut folders = dir.ancestors().take_while(|dir| dir != root);
    !folders.any(|dir| generators::is_own_folder(dir.name()) || is_skill(&dir)) || is_taken_back(policy, dir)
}

/// Whether a `!` pattern names `dir`, which is not excluded, or a parent other than the root.
fn is_taken_back(policy: &Policy, dir: &RepoPath) -> bool {
    // The nearest match decides, so for a directory that is not excluded any match means a `!` pattern.
    let mut is_named = false;
    for dir in dir.ancestors().filter(|dir| !dir.is_root()) {
        policy.exclude.each_match(&dir, MatchAs::Directory, |_| is_named = true);
    }
    is_named
}
