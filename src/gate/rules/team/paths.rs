//! Ways through a snapshot that the team's rules share.

use crate::repo::snapshot::{Kind, Query, Snapshot, Unknown};
use crate::text::RepoPath;

/// Tells `visit` of every file and link below `top`, outside nested repositories. Returns what could not be listed.
pub fn each_file(
    snapshot: &Snapshot,
    top: &RepoPath,
    enter: &dyn Fn(&RepoPath) -> bool,
    visit: &mut dyn FnMut(RepoPath),
) -> Vec<Unknown> {
    let mut gaps = Vec::new();
    for dir in snapshot.directories(top, |dir| enter(dir) && !snapshot.is_nested_repository(dir)) {
        let listing = snapshot.list(&dir).map_err(|gap| gaps.push(gap)).unwrap_or_default().unwrap_or_default();
        for (name, entry) in listing.iter() {
            if matches!(entry.kind, Kind::File | Kind::Link | Kind::Unmerged) && name != b".git" {
                visit(dir.join(name));
            }
        }
    }
    gaps
}

pub fn links(snapshot: &Snapshot) -> Vec<RepoPath> {
    snapshot.search(&RepoPath::root(), Query::Links).paths
}

/// Whether any step from `link` to its target passes `test`.
pub fn leads_through(snapshot: &Snapshot, link: &RepoPath, test: impl Fn(&RepoPath) -> bool) -> bool {
    let mut is_met = false;
    // The steps up to a failure count as well.
    let _ = snapshot.trace(&link.dir(), link.name(), &mut |step| is_met |= test(step));
    is_met
}
