//! The directories in which a change may matter to a rule.

use std::collections::BTreeSet;

use crate::load::{View, WatchedDirs, Watchlist};
use crate::repo::snapshot::Kind;
use crate::repo::snapshot::changes::{ChangedPath, Changes};
use crate::text::RepoPath;

/// Only directories below a watched path that changed are looked at. `watchlist` is that of `after`.
pub fn below_changes(before: &View, after: &View, watchlist: &Watchlist, changes: &Changes) -> WatchedDirs {
    let tops = watchlist.reach(after, &changes.paths);
    let mut watched = after.watched_dirs(watchlist, &tops);

    // The older side's scopes are these, the ones that changed, any that its own fallback names made,
    // and any that only its settings made.
    let changed = changes.paths.iter().filter_map(|change| watchlist.dir_of(after, &change.path));
    watched.dirs.extend(changed);
    if !watched.dirs.iter().all(|dir| same_fallbacks(before, after, dir)) {
        let older = Watchlist::new(before);
        watched.dirs.extend(before.watched_dirs(&older, &tops).dirs);
    }
    let named = changes.paths.iter().filter(|change| watchlist.names.contains(change.path.name()));
    let folders = named.map(|change| change.path.dir()).chain(std::mem::take(&mut watched.folders));
    let folders: Vec<_> = folders.filter(|dir| !watched.dirs.contains(dir) && before.is_scope(dir)).collect();
    watched.dirs.extend(folders);
    watched.dirs.extend(before.scopes_set_apart(&watched.dirs));
    watched.dirs.extend(emptied(after, watchlist, &changes.paths));
    for gap in changes.gaps.iter().chain(&watchlist.gaps) {
        if !watched.gaps.contains(gap) {
            watched.gaps.push(gap.clone());
        }
    }
    watched
}

fn same_fallbacks(before: &View, after: &View, dir: &RepoPath) -> bool {
    let list = |view: &View| view.loader.names_added_in(dir).unwrap_or_default();
    // The newer side goes first: what the index lists spares the baseline from inflating that tree.
    list(after) == list(before)
}

/// Directories that a deletion left with nothing but watched names.
fn emptied(after: &View, watchlist: &Watchlist, changes: &[ChangedPath]) -> BTreeSet<RepoPath> {
    let deleted = changes.iter().filter(|change| change.after.is_none());
    let mut dirs: BTreeSet<_> = deleted.map(|change| change.path.dir()).collect();
    dirs.retain(|dir| {
        let listing = after.snapshot.list(dir).ok().flatten().filter(|_| !dir.is_root());
        listing.is_some_and(|listing| {
            listing.iter().all(|(name, entry)| entry.kind != Kind::Dir && watchlist.names.contains(name))
        })
    });
    dirs
}
