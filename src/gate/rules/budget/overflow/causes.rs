//! Names what in a change made a directory lose bytes.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::losses::Loss;
use crate::gate::compare::{Baseline, Pair};
use crate::gate::description::{Cause, CauseKind};
use crate::gate::ratchet::Parents;
use crate::gate::rule::ChangeInput;
use crate::load::{Chain, ChainFile, FileKind, Origin};
use crate::repo::git::ATTRIBUTES_FILE;
use crate::repo::snapshot::Kind;
use crate::text::{RepoPath, sort};

/// A cause, with the bytes that it added.
type Weighed = (u64, Cause);

/// The weightiest first.
pub fn of(input: &ChangeInput<'_>, losses: &[&Loss<'_>]) -> Vec<Cause> {
    let mut weighed = Vec::new();
    for loss in losses {
        match (input.parents, &loss.pair.before) {
            (Some(Parents { head: Some(baseline), merged, .. }), Some(before)) if loss.pair.lost_delta() > 0 => {
                weighed.extend(of_change(input, baseline, loss.pair, before));
                let is_merge = merged.iter().any(|side| !side.is_replaced);
                if is_merge && !weighed.iter().any(|(_, cause)| cause.kind.is_merge()) {
                    weighed.push(merge(loss));
                }
            }
            (Some(Parents { head: None, is_first_push: false, .. }), _) => {
                weighed.extend(loss.chain().files().into_iter().map(|file| (file.file_bytes(), new_file(file))))
            }
            _ => {}
        }
    }
    if weighed.iter().all(|(_, cause)| cause.kind.is_merge()) {
        weighed.extend(losses.first().and_then(|loss| size(loss.chain())));
    }
    sort::by_key(&mut weighed, |(bytes, _)| Reverse(*bytes));
    let mut seen = HashSet::new();
    weighed.retain(|(_, cause)| seen.insert((cause.kind.name(), cause.path.clone())));
    weighed.into_iter().map(|(_, cause)| cause).collect()
}

fn of_change(input: &ChangeInput<'_>, baseline: &Baseline, pair: &Pair, before: &Chain) -> Vec<Weighed> {
    let (older, newer, after) = (&baseline.view, input.after.view, pair.latest());
    let mut causes = Vec::new();
    if let Some((was, now)) = before.max_bytes().zip(after.max_bytes()).filter(|(was, now)| was > now) {
        let (path, line) = changed_setting([before, after].map(|chain| &chain.settings.limit_origin));
        causes.push((was - now, Cause { kind: CauseKind::LoweredLimit { limits: [was, now] }, path, line }));
    }
    let files = pair.files();
    let gone = files.iter().filter(|file| file.after.is_none());
    let replaced: HashMap<_, _> = gone.map(|file| (file.latest().path.dir(), file.latest())).collect();
    for file in &files {
        let Some(now) = file.after else { continue };
        if after.max_bytes().is_none() && now.lost_bytes() == 0 {
            continue;
        }
        let former = pair.former_path(&now.path);
        let was = file.before.or_else(|| replaced.get(&former.dir()).copied());
        let Some(added) = cost(now).checked_sub(was.map_or(0, cost)).filter(|&added| added > 0) else { continue };
        let existed = matches!(older.snapshot.file_in(&former.dir(), former.name()), Ok(Some(_)));
        let bytes = now.file_bytes();
        let cause = match (file.before, was) {
            (Some(was), _) => edit(input, was, now, added),
            (None, _) if !existed => new_file(now),
            (None, Some(was)) if newer.document(&now.path.dir().join(was.path.name())).is_none() => {
                let (was_override, successor) = (was.kind == FileKind::Override, now.path.clone());
                let kind = CauseKind::Removed { was_override, successor, bytes };
                Cause { kind, path: was.path.clone(), line: None }
            }
            _ if before.settings.names.all() != after.settings.names.all() && now.kind == FileKind::Fallback => {
                let (path, line) = changed_setting([before, after].map(|chain| &chain.settings.names_origin));
                Cause { kind: CauseKind::Fallback { file: now.path.clone(), bytes }, path, line }
            }
            _ if pair.moved_from().is_some() => continue,
            _ => Cause { kind: CauseKind::JoinedChain { bytes }, ..new_file(now) },
        };
        causes.push((added, cause));
    }
    if let Some(from) = pair.moved_from() {
        let explained: u64 = causes.iter().map(|(bytes, _)| bytes).sum();
        let own = after.files().pop().filter(|file| file.path.dir() == pair.cwd && file.path == file.document.path);
        let (path, line) = own.map_or((pair.cwd.clone(), None), |file| (file.path.clone(), Some(1)));
        let no_file_is_blamed = causes.iter().all(|(_, cause)| matches!(cause.kind, CauseKind::LoweredLimit { .. }));
        if let Some(rest) = (pair.lost_delta() as u64).checked_sub(explained)
            && (rest > 0 || no_file_is_blamed)
        {
            causes.push((rest, Cause { kind: CauseKind::Move { from, to: pair.cwd.clone() }, path, line }));
        }
    }
    causes
}

fn edit(input: &ChangeInput<'_>, was: &ChainFile, now: &ChainFile, added: u64) -> Cause {
    let (old, new) = (&was.document, &now.document);
    let sizes = [old.len, new.len];
    let is_link = was.path != old.path || now.path != new.path;
    if is_link && was.path == now.path && old.path != new.path {
        let kind = CauseKind::RetargetedLink { targets: [old.path.clone(), new.path.clone()], sizes };
        return Cause { kind, path: now.path.clone(), line: (now.path == new.path).then_some(1) };
    }
    if old.id.is_some() && old.id == new.id {
        let snapshot = &input.after.view.snapshot;
        let mut files = new.path.dir().ancestors().map(|dir| dir.join(ATTRIBUTES_FILE));
        let nearest = files.find(|path| snapshot.kind(path) == Some(Kind::File));
        let kind = CauseKind::Attributes { file: new.path.clone(), added, sizes };
        return Cause { kind, line: nearest.as_ref().map(|_| 1), path: nearest.unwrap_or(new.path.clone()) };
    }
    let was_blank = old.is_blank() && old.len > 0;
    let kind = if was_blank { CauseKind::NoLongerBlank { sizes } } else { CauseKind::Growth { added, sizes } };
    Cause { kind, path: new.path.clone(), line: Some(input.edits.line(old, new)) }
}

/// What a file asks of the budget. A blank one asks nothing, unless it is lost.
fn cost(file: &ChainFile) -> u64 {
    if file.document.is_blank() { file.lost_bytes() } else { file.file_bytes() }
}

/// The config to blame for a setting: the older origin if it stopped hiding one above it, else the newer.
fn changed_setting([was, now]: [&Origin; 2]) -> (RepoPath, Option<usize>) {
    match (was.place(), now.place()) {
        (Some(was), Some(now)) if was.path != now.path && was.path.is_within(&now.path.dir().dir()) => {
            (was.path.clone(), None)
        }
        (_, Some(now)) => (now.path.clone(), now.line),
        (Some(was), None) => (was.path.clone(), None),
        (None, None) => (RepoPath::root(), None),
    }
}

fn new_file(file: &ChainFile) -> Cause {
    let line = (file.path == file.document.path).then_some(1);
    Cause { kind: CauseKind::NewFile { bytes: file.file_bytes() }, path: file.path.clone(), line }
}

fn merge(loss: &Loss<'_>) -> Weighed {
    let path = loss.chain().first_cut().map(|file| file.path.clone()).unwrap_or_default();
    (u64::MAX, Cause { kind: CauseKind::Merge { accepted: loss.accepted }, path, line: None })
}

/// With no edit to blame, the largest file is the place to look.
fn size(chain: &Chain) -> Option<Weighed> {
    let files = chain.files();
    let largest = files.iter().rev().max_by_key(|file| file.file_bytes())?;
    let kind = CauseKind::Size { files: files.len(), total: chain.file_bytes(), largest: largest.file_bytes() };
    Some((0, Cause { kind, path: largest.document.path.clone(), line: None }))
}
