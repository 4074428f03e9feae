//! Ways through a snapshot that the team's rules share.

use crate::repo::snapshot::{File, Kind, Query, Resolved, Snapshot, Unknown};
use crate::text::RepoPath;

/// Tells `visit` of every file and link below `top`, outside nested repositories. Returns what could not be listed.
pub fn each_file(
    snapshot: &Snapshot,
    top: &RepoPath,
    enter: impl Fn(&RepoPath) -> bool,
    mut visit: impl FnMut(RepoPath),
) -> Vec<Unknown> {
    let (mut pending, mut gaps) = (vec![top.clone()], Vec::new());
    while let Some(dir) = pending.pop() {
        let listing = snapshot.list(&dir).unwrap_or_else(|gap| {
            gaps.push(gap);
            None
        });
        let Some(listing) = listing.filter(|listing| dir.is_root() || listing.get(b".git").is_none()) else { continue };
        for (name, entry) in listing.iter().filter(|(name, _)| *name != b".git") {
            match entry.kind {
                Kind::Dir => pending.extend(Some(dir.join(name)).filter(&enter)),
                Kind::File | Kind::Link | Kind::Unmerged => visit(dir.join(name)),
                Kind::Submodule | Kind::Special => {}
            }
        }
    }
    gaps
}

pub fn links(snapshot: &Snapshot) -> Vec<RepoPath> {
    // No file has this name.
    snapshot.search(&RepoPath::root(), Query::LinksAnd(b"/")).paths
}

/// Whether any step from `link` to its target passes `test`.
pub fn leads_through(snapshot: &Snapshot, link: &RepoPath, test: impl Fn(&RepoPath) -> bool) -> bool {
    let mut is_met = false;
    // The steps up to a failure count as well.
    let _ = snapshot.trace(&link.dir(), link.name(), &mut |step| is_met |= test(step));
    is_met
}

/// The file that `path` is, or leads to.
pub fn file_at(snapshot: &Snapshot, path: &RepoPath) -> Result<Option<File>, Unknown> {
    Ok(match snapshot.resolve(&RepoPath::root(), path.bytes())? {
        Resolved::File(file) => Some(file),
        _ => None,
    })
}
