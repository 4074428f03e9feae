//! The files whose pointers a change can have killed. An ordinary edit reaches none, and none is read to learn that.

use std::collections::{BTreeSet, HashSet};

use bstr::Finder;

use super::pointers::Follower;
use crate::gate::pointers::{is_in_fix_dir, plain_part};
use crate::gate::rule::ChangeInput;
use crate::gate::rules::team::paths;
use crate::gate::scopes;
use crate::load::{View, Watchlist};
use crate::policy::Policy;
use crate::repo::snapshot::changes::{ChangedPath, Changes};
use crate::repo::snapshot::{File, Kind, MAX_DOCUMENT_BYTES, NameSet, Query};
use crate::text::RepoPath;
use crate::text::markdown::has_markdown_name;

/// With more names to look for, parsing every file is quicker.
const MOST_SOUGHT_NAMES: usize = 64;

/// Real paths. `before` follows `HEAD`.
pub fn sources(input: &ChangeInput<'_>, before: Option<&Follower<'_>>, after: &Follower<'_>) -> BTreeSet<RepoPath> {
    let Some((head, before)) = input.head().zip(before) else {
        // A first commit has no baseline, and makes every directory an affected one.
        return sources_in(input, input.after.dirs);
    };
    let changes = head.changes();
    let changed: HashSet<_> = changes.paths.iter().map(|change| &change.path).collect();
    let mut found = instruction_files(input, input.after.dirs, |path| changed.contains(path));
    if input.is_first_harness() {
        let edited = changes.paths.iter().filter(|change| change.after == Some(Kind::File));
        found.extend(edited.map(|change| &change.path).filter(|path| is_moved_text(input.after.policy, path)).cloned());
    }
    let lost = lost_targets(changes, before, after);
    if !lost.is_empty() {
        let names: HashSet<_> = lost.iter().map(|path| plain_part(path.name())).collect();
        let finders: Vec<_> = names.iter().map(Finder::new).collect();
        let has_name =
            |text: &[u8]| names.len() > MOST_SOUGHT_NAMES || finders.iter().any(|name| name.find(text).is_some());
        let sources = sources_in(input, &dirs_that_may_load(input, head.watchlist(), &has_name)).into_iter();
        found.extend(sources.filter(|path| has_name(&input.after.view.text(path).unwrap_or_default())));
    }
    found
}

fn is_moved_text(policy: &Policy, path: &RepoPath) -> bool {
    is_in_fix_dir(&policy.fix_dir, path) && has_markdown_name(path) && !policy.exclude.cover(&path.dir())
}

/// The paths that are gone, lead elsewhere or have lost an anchor, and the links to those.
fn lost_targets(changes: &Changes, before: &Follower<'_>, after: &Follower<'_>) -> HashSet<RepoPath> {
    let lost_anchor = |path| {
        let anchors = |side: &Follower<'_>| side.anchors(&side.snapshot.file_at(path).ok()??);
        let Some(old) = anchors(before) else { return false };
        anchors(after).is_some_and(|new| old.iter().any(|anchor| new.find(&anchor.name).is_none()))
    };
    let mut lost = HashSet::new();
    for ChangedPath { path, before, after } in &changes.paths {
        let is_lost = match (before, after) {
            (None, _) | (Some(Kind::Submodule), Some(Kind::Submodule)) => false,
            (Some(Kind::File), Some(Kind::File)) => has_markdown_name(path) && lost_anchor(path),
            _ => true,
        };
        if is_lost {
            lost.insert(path.clone());
        }
    }
    if !lost.is_empty() {
        let mut links = paths::links(after.snapshot);
        links.retain(|link| paths::leads_through(after.snapshot, link, |step| lost.contains(step)));
        lost.extend(links);
    }
    lost
}

/// The judged directories that depend on a file whose text passes `test`. Searching all that they might load, by id
/// where that is known, is much quicker than working out what each does load.
fn dirs_that_may_load(input: &ChangeInput<'_>, watchlist: &Watchlist, test: &dyn Fn(&[u8]) -> bool) -> Vec<RepoPath> {
    let (view, snapshot) = (input.after.view, &input.after.view.snapshot);
    let named = snapshot.search(&RepoPath::root(), Query::Named(&watchlist.names));
    snapshot.expect(named.blobs.iter().map(|&(_, id)| id).collect());
    let ids: foldhash::HashMap<_, _> = named.blobs.iter().map(|(path, id)| (path, *id)).collect();
    let mut hits = Vec::new();
    let mut search = |path: RepoPath| {
        let text = match ids.get(&path) {
            Some(&id) => {
                let file = File { path: path.clone(), id: Some(id) };
                snapshot.open_stored(&file, MAX_DOCUMENT_BYTES).and_then(|file| file.text()).ok()
            }
            None => snapshot.text(&path),
        };
        if text.is_some_and(|text| test(&text)) {
            hits.push(ChangedPath { path, before: Some(Kind::File), after: Some(Kind::File) });
        }
    };
    let folders = named.paths.iter().filter(|path| !ids.contains_key(path)).chain(watchlist.listings());
    for folder in folders {
        paths::each_file(snapshot, folder, &|_| true, &mut search);
    }
    named.paths.iter().chain(watchlist.paths()).cloned().for_each(search);
    let dirs = match watchlist.watches_everything() {
        true => view.all_watched_dirs().dirs,
        false => watchlist.touched(view, &hits),
    };
    dirs.into_iter().filter(|dir| scopes::is_judged(view, dir, input.after.policy)).collect()
}

/// The instruction files of `dirs`, and all moved text.
fn sources_in(input: &ChangeInput<'_>, dirs: &[RepoPath]) -> BTreeSet<RepoPath> {
    let (view, policy) = (input.after.view, input.after.policy);
    let folders = match input.is_first_harness() {
        true => view.snapshot.search(&view.project_root(), Query::Named(&NameSet::from_iter([&policy.fix_dir]))).paths,
        false => Vec::new(),
    };
    let mut found = instruction_files(input, dirs, |_| true);
    for folder in folders {
        let mut keep = |path| {
            if is_moved_text(policy, &path)
                && let Ok(Some(file)) = view.snapshot.file_at(&path)
            {
                found.insert(file.path);
            }
        };
        paths::each_file(&view.snapshot, &folder, &|_| true, &mut keep);
    }
    found
}

/// Those that this harness loads from `dirs`, and that are not left to the turn of an earlier one.
fn instruction_files(
    input: &ChangeInput<'_>,
    dirs: &[RepoPath],
    keep: impl Fn(&RepoPath) -> bool,
) -> BTreeSet<RepoPath> {
    let (view, policy) = (input.after.view, input.after.policy);
    let own_files =
        |view: &View, dir: &RepoPath| view.loader.own_files(dir).into_iter().map(|pick| pick.document.path.clone());
    let is_taken = |dir: &RepoPath, path: &RepoPath| {
        let mut earlier = input.project.views.iter().take_while(|earlier| earlier.harness != view.harness);
        (!input.is_first_harness() && is_moved_text(policy, path))
            || earlier.any(|view| own_files(view, dir).chain(own_files(view, &path.dir())).any(|own| own == *path))
    };
    // Listing every directory first gives the files time to be read ahead.
    let scopes: Vec<_> = dirs.iter().filter(|dir| view.is_scope(dir)).collect();
    let files = scopes.into_iter().flat_map(|dir| own_files(view, dir).map(move |path| (dir, path)));
    files.filter(|(dir, path)| keep(path) && !is_taken(dir, path)).map(|(_, path)| path).collect()
}
