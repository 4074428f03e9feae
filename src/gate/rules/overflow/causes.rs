//! Names what in a change made a directory lose bytes.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::verdict::Case;
use crate::gate::compare::{Baseline, Pair};
use crate::gate::finding::Cause;
use crate::gate::ratchet::Parents;
use crate::gate::rules::ChangeInput;
use crate::load::{Chain, ChainFile, FileKind, Origin};
use crate::repo::git::ATTRIBUTES_FILE;
use crate::repo::snapshot::{Kind, Resolved};
use crate::text::{RepoPath, words};

/// The directories of one cut mostly share their causes, so the worst few stand for all.
const MOST_EXAMINED_CASES: usize = 8;

/// A cause, with the bytes that it added.
type Weighed = (u64, Cause);

pub struct Causes<'a> {
    input: &'a ChangeInput<'a>,
}

impl<'a> Causes<'a> {
    pub fn new(input: &'a ChangeInput<'a>) -> Self {
        Self { input }
    }

    /// The weightiest first.
    pub fn of(&self, cases: &[&Case<'_>]) -> Vec<Cause> {
        let mut weighed = Vec::new();
        for case in cases.iter().take(MOST_EXAMINED_CASES) {
            match (self.input.parents, &case.pair.before) {
                (Some(Parents { head: Some(baseline), merged, .. }), Some(before)) if case.pair.lost_delta() > 0 => {
                    weighed.extend(self.of_change(baseline, case.pair, before));
                    if merged.iter().any(|side| !side.is_replaced)
                        && weighed.iter().all(|(_, cause)| cause.kind != "merge")
                    {
                        weighed.push(merge(case));
                    }
                }
                (Some(Parents { head: None, is_first_push: false, .. }), _) => {
                    weighed.extend(case.chain().files().into_iter().map(new_file))
                }
                _ => {}
            }
        }
        if weighed.iter().all(|(_, cause)| cause.kind == "merge") {
            weighed.extend(cases.first().and_then(|case| size(case.chain())));
        }
        weighed.sort_by_key(|(bytes, _)| Reverse(*bytes));
        let mut causes: Vec<Cause> = Vec::new();
        for (_, cause) in weighed {
            if !causes.iter().any(|known| (known.kind, &known.path) == (cause.kind, &cause.path)) {
                causes.push(cause);
            }
        }
        causes
    }

    fn of_change(&self, baseline: &Baseline, pair: &Pair, before: &Chain) -> Vec<Weighed> {
        let (older, newer, after) = (&baseline.view, self.input.after.view, pair.latest());
        let mut causes = Vec::new();
        if let Some((was, now)) = before.max_bytes().zip(after.max_bytes()).filter(|(was, now)| was > now) {
            let (fall, was, now) = (was - now, words::number(was), words::number(now));
            let origins = [before, after].map(|chain| &chain.settings.limit_origin);
            let (path, line) = changed_setting(origins);
            let message = format!("the limit fell from {was} to {now} through {path}");
            causes.push((fall, Cause { kind: "lowered-limit", path, line, message }));
        }
        let files = pair.files();
        let replaced: HashMap<_, _> = files
            .iter()
            .filter(|file| file.after.is_none())
            .map(|file| (file.latest().path.dir(), file.latest()))
            .collect();
        for file in &files {
            let Some(now) = file.after else { continue };
            let former = pair.former_path(&now.path);
            let was = file.before.or_else(|| replaced.get(&former.dir()).copied());
            let Some(added) = cost(now).checked_sub(was.map_or(0, cost)).filter(|&added| added > 0) else { continue };
            let existed = matches!(older.snapshot.resolve(&former.dir(), former.name()), Ok(Resolved::File(_)));
            let size = words::bytes(now.file_bytes());
            let cause = match (file.before, was) {
                (Some(was), _) => self.edit(was, now, added),
                (None, _) if !existed => new_file(now).1,
                (None, Some(was)) if newer.document(&now.path.dir().join(was.path.name())).is_none() => Cause {
                    kind: if was.kind == FileKind::Override { "removed-override" } else { "removed-file" },
                    path: was.path.clone(),
                    line: None,
                    message: format!("{} is gone, so {} ({size}) loads in its place", was.path, now.path),
                },
                _ if before.settings.names.all() != after.settings.names.all() && now.kind == FileKind::Fallback => {
                    let origins = [before, after].map(|chain| &chain.settings.names_origin);
                    let (path, line) = changed_setting(origins);
                    let message =
                        format!("the fallback names changed through {path}, so {} ({size}) now loads", now.path);
                    Cause { kind: "fallback", path, line, message }
                }
                _ => match pair.moved_from() {
                    Some(_) => continue,
                    None => Cause { message: format!("{} ({size}) is now on the chain", now.path), ..new_file(now).1 },
                },
            };
            causes.push((added, cause));
        }
        if let Some(from) = pair.moved_from() {
            let explained: u64 = causes.iter().map(|(bytes, _)| bytes).sum();
            let message = format!("{} moved here from {from}, under other files or settings", pair.cwd);
            let own = after.files().pop().filter(|file| file.path.dir() == pair.cwd && file.path == file.document.path);
            let (path, line) = own.map_or((pair.cwd.clone(), None), |file| (file.path.clone(), Some(1)));
            if let Some(rest) = (pair.lost_delta() as u64)
                .checked_sub(explained)
                .filter(|&rest| rest > 0 || causes.iter().all(|(_, cause)| cause.kind == "lowered-limit"))
            {
                causes.push((rest, Cause { kind: "move", path, line, message }));
            }
        }
        causes
    }

    fn edit(&self, was: &ChainFile, now: &ChainFile, added: u64) -> Cause {
        let (old, new) = (&was.document, &now.document);
        let sizes = format!("({} -> {})", words::number(old.len), words::number(new.len));
        let is_link = was.path != old.path || now.path != new.path;
        if is_link && was.path == now.path && old.path != new.path {
            let message = format!("{} now leads to {} instead of {} {sizes}", now.path, new.path, old.path);
            return Cause {
                kind: "retargeted-link",
                path: now.path.clone(),
                line: (now.path == new.path).then_some(1),
                message,
            };
        }
        if old.id.is_some() && old.id == new.id {
            let snapshot = &self.input.after.view.snapshot;
            let mut files = new.path.dir().ancestors().map(|dir| dir.join(ATTRIBUTES_FILE));
            let nearest =
                files.find(|path| matches!(snapshot.entry(path), Ok(Some(entry)) if entry.kind == Kind::File));
            let message = format!("attributes make {} check out {} larger {sizes}", new.path, words::bytes(added));
            return Cause {
                kind: "attributes",
                line: nearest.as_ref().map(|_| 1),
                path: nearest.unwrap_or(new.path.clone()),
                message,
            };
        }
        let line = self.input.edits.line(old, new);
        let message = match old.is_blank() && old.len > 0 {
            true => format!("{} is no longer blank, so it is charged {sizes}", new.path),
            false => format!("{} grew by {} {sizes}", new.path, words::bytes(added)),
        };
        Cause { kind: "growth", path: new.path.clone(), line: Some(line), message }
    }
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

fn new_file(file: &ChainFile) -> Weighed {
    let message = format!("{} is new ({})", file.path, words::bytes(file.file_bytes()));
    let line = (file.path == file.document.path).then_some(1);
    (file.file_bytes(), Cause { kind: "new-file", path: file.path.clone(), line, message })
}

fn merge(case: &Case<'_>) -> Weighed {
    let message = match case.accepted {
        0 => "the merge brings together sides that added no loss alone".to_owned(),
        accepted => format!("the merge loses more than the {} accepted from its sides", words::bytes(accepted)),
    };
    let path = case.chain().first_cut().map(|file| file.path.clone()).unwrap_or_default();
    (u64::MAX, Cause { kind: "merge", path, line: None, message })
}

/// With no edit to blame, the largest file is the place to look.
fn size(chain: &Chain) -> Option<Weighed> {
    let files = chain.files();
    let largest = files.iter().rev().max_by_key(|file| file.file_bytes())?;
    let (path, bytes) = (largest.document.path.clone(), words::bytes(largest.file_bytes()));
    let message = match files.len() {
        1 => format!("{path} alone holds {bytes}"),
        count => {
            let total = words::bytes(files.iter().map(|file| file.file_bytes()).sum());
            format!("{count} files hold {total}; the largest is {path} ({bytes})")
        }
    };
    Some((0, Cause { kind: "size", path, line: None, message }))
}
