//! What a directory's part of a chain depends on through links. Every other path is known by its name or folder.

use super::names::{self, CURSOR_IGNORE, FOLDER, LEGACY_NAME, MARKDOWN_NAMES};
use super::search;
use crate::load::trail::Trail;
use crate::repo::snapshot::{Kind, Resolved, Snapshot};
use crate::text::RepoPath;

/// Reads no file, so that a commit which touches nothing of Cursor's costs one search for links.
pub fn trace(snapshot: &Snapshot, dir: &RepoPath, trail: &mut Trail) {
    let is_link = |path: &RepoPath| snapshot.kind(path) == Some(Kind::Link);
    let own = MARKDOWN_NAMES.into_iter().chain([LEGACY_NAME]).chain(names::ignore_names()).map(|name| dir.join(name));
    let in_folder = names::ignore_names().map(|name| dir.join(FOLDER).join(name));
    own.chain(in_folder).filter(is_link).for_each(|link| follow(snapshot, &link, trail));

    for (tool, name) in search::tops(snapshot, dir) {
        let top = dir.join(tool).join(name);
        trail.follow(snapshot, &RepoPath::root(), top.bytes());
        for folder in search::folders(snapshot, &top, &|_| true).unwrap_or_default() {
            if folder.real != folder.path {
                trail.listings.push(folder.real.clone());
                watch_ignore_files(snapshot, &folder.real, trail);
            }
            let listing = snapshot.listing(&folder.real);
            for (name, _) in listing.iter().filter(|(_, entry)| entry.kind == Kind::Link) {
                follow(snapshot, &folder.real.join(name), trail);
            }
        }
    }
}

fn follow(snapshot: &Snapshot, link: &RepoPath, trail: &mut Trail) {
    trail.follow(snapshot, &link.dir(), link.name());
    if let Ok(Resolved::File(target)) = snapshot.resolve(&link.dir(), link.name()) {
        watch_ignore_files(snapshot, &target.path.dir(), trail);
    }
}

/// A link is dropped if a `.cursorignore` hides its target.
fn watch_ignore_files(snapshot: &Snapshot, dir: &RepoPath, trail: &mut Trail) {
    dir.ancestors().for_each(|above| trail.follow(snapshot, &above, CURSOR_IGNORE.as_bytes()));
}
