//! The paths on which Claude Code's chains depend, whatever the settings and the working directory.

use std::collections::VecDeque;

use bstr::ByteSlice;
use foldhash::HashSet;

use super::files::Files;
use super::imports::{imports, is_readable};
use super::{AGENTS_NAME, CLAUDE_NAME, FOLDER, LOCAL_NAME, LOCAL_SETTINGS_PATH, MOST_HOPS, RULES_NAME, SETTINGS_PATH};
use crate::load::names::is_among;
use crate::load::trail::Trail;
use crate::repo::snapshot::{Found, NameSet, Query, Resolved, Snapshot};
use crate::text::RepoPath;

/// Any instruction file may import the file that changed, and only its text can tell. One that cannot be read stays.
pub fn leads(snapshot: &Snapshot, watched: &NameSet) -> Found {
    let mut found = snapshot.search(&RepoPath::root(), Query::Named(watched));
    if let Some(blobs) = snapshot.blobs() {
        let plain = blobs.failing(found.blobs.iter().map(|&(_, id)| id).collect(), leads_elsewhere);
        let plain = found.blobs.extract_if(.., |(_, id)| plain.contains(id));
        let plain: HashSet<_> = plain.map(|(path, _)| path).collect();
        found.paths.retain(|path| !plain.contains(path));
    }
    found
}

/// Whether a file imports anything but a neighbour that is watched by name, and so is looked at in its own right.
fn leads_elsewhere(bytes: &[u8]) -> bool {
    imports(bytes).iter().any(|import| !is_watched(import.path.trim_start_matches("./").as_bytes()))
}

fn is_watched(name: &[u8]) -> bool {
    is_among(&[CLAUDE_NAME, LOCAL_NAME, AGENTS_NAME], name)
}

/// `a` for `a/.claude` and for what is read from it.
pub fn owner_of(path: &RepoPath) -> Option<RepoPath> {
    let bytes = path.bytes();
    let starts = bytes.rfind_iter(FOLDER).filter(|&start| start == 0 || bytes[start - 1] == b'/');
    let is_read = |&start: &usize| {
        let mut names = bytes[start..].split_str("/");
        let is_settings = is_among(&[SETTINGS_PATH, LOCAL_SETTINGS_PATH], &bytes[start..]);
        let is_known = |name: &[u8]| is_among(&[CLAUDE_NAME, AGENTS_NAME, RULES_NAME], name);
        is_settings || (names.next() == Some(FOLDER.as_bytes()) && names.next().is_none_or(is_known))
    };
    starts.filter(is_read).map(|start| RepoPath::new(&bytes[..start.saturating_sub(1)])).next()
}

/// Goes breadth first, so that each file is met with the fewest hops that any start can need for it.
pub fn trace(files: &Files, dir: &RepoPath, leads: Option<&HashSet<RepoPath>>, trail: &mut Trail) {
    // The search has read these already, and found that they import only what is watched in `dir` anyway.
    let is_sifted = |path: &RepoPath| {
        leads.is_some_and(|leads| !leads.contains(path)) && path.dir() == *dir && is_watched(path.name())
    };
    if !matches!(files.snapshot.entry(&dir.join(FOLDER)), Ok(None)) {
        for settings in [SETTINGS_PATH, LOCAL_SETTINGS_PATH] {
            trail.follow(&files.snapshot, dir, settings.as_bytes());
        }
    }
    let seeds = files.seeds(dir, Some(trail));
    let seeds = seeds.claude.into_iter().chain(seeds.agents);
    let mut pending: VecDeque<_> = seeds.map(|seed| seed.map(|seed| (seed.file, 0))).collect();
    let (mut opened, mut followed) = (HashSet::default(), HashSet::default());
    while let Some(next) = pending.pop_front() {
        let memo = match next {
            Ok((file, _)) if is_sifted(&file.path) || !opened.insert(file.path.clone()) => continue,
            next => next.and_then(|(file, hops)| Ok((files.open(&file)?, hops + 1))),
        };
        let Ok((memo, hops)) = memo.map_err(|gap| trail.gaps.push(gap)) else { continue };
        for path in memo.imports.iter().filter_map(|import| import.target_with_spaces(&memo.document.path.dir())) {
            let _ = files.follow(&path, Some(trail));
        }
        let targets = memo.imports.iter().filter_map(|import| import.target(&memo.document.path.dir()));
        for path in targets.filter(|path| followed.insert(path.clone())) {
            // A target that is skipped is looked up all the same, since `dead-import` asks whether it exists.
            match files.follow(&path, Some(trail)) {
                _ if hops > MOST_HOPS || !is_readable(&path) => {}
                Ok(Some(Resolved::File(file))) => pending.push_back(Ok((file, hops))),
                other => trail.gaps.extend(other.err()),
            }
        }
    }
}
