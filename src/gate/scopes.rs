//! Which scopes the policy asks to be judged.

use super::generators;
use crate::load::{Harness, View, WatchedDirs, signs};
use crate::policy::{MatchAs, Policy};
use crate::repo::snapshot::Snapshot;
use crate::text::RepoPath;

/// The file that makes a folder below `skills` a skill's.
pub const SKILL_FILE: &[u8] = b"SKILL.md";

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
    signs::detected(snapshot, root, counts).into_iter().filter_map(Harness::named).collect()
}

/// False in a generator's or a skill's folder. Only a path with `skills` in it costs a look at the snapshot.
fn is_started_in(snapshot: &Snapshot, root: &RepoPath, dir: &RepoPath, policy: &Policy) -> bool {
    let is_below_skills =
        |dir: &RepoPath| dir.bytes().rsplit(|&byte| byte == b'/').skip(1).any(|name| name == b"skills");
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
