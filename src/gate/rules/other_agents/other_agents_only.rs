use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;

use crate::gate::compare::pairing::{self, Text};
use crate::gate::description::{Help, Need};
use crate::gate::rule::{ChangeInput, Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::gate::scopes;
use crate::load::View;
use crate::repo::snapshot::{Document, Query};
use crate::text::{RepoPath, words};

pub const RULE: Rule = Rule {
    name: "other-agents-only",
    severity: Severity::Note,
    topic: Topic::Chain,
    summary: "A directory has a `CLAUDE.md`, and no file for Codex",
    harm: "In a directory with only a `CLAUDE.md` of 6,000 bytes, Codex silently works without it, and without \
           `.claude/`. A link to a file that Codex loads, a copy of one, and a stub are not reported.",
    remedy: "Move the text to `AGENTS.md` and leave `@AGENTS.md`, or link `AGENTS.md` to it. Leave text that is for \
             Claude Code alone.",
    // As a name that Codex's loader watched, every link called `CLAUDE.md` would be followed on every commit.
    check: Check::Change(check),
};

const NAME: &str = "CLAUDE.md";
const FOLDER: &str = ".claude";
/// A file this short that names `AGENTS.md` is taken for a pointer to it.
const MOST_STUB_BYTES: u64 = 256;

fn check(input: &ChangeInput<'_>) -> Vec<Violation> {
    let view = input.after.view;
    if !view.harness.is_default() {
        return Vec::new();
    }
    let judged = |dir: &RepoPath| scopes::is_judged(view, dir, input.after.policy);
    let mut found: Vec<_> = suspects(input).into_iter().filter_map(|dir| Some((unread(view, &dir)?, dir))).collect();
    found.retain(|(_, dir)| judged(dir));
    let dirs: Vec<_> = found.iter().map(|(_, dir)| dir.clone()).collect();
    let older = input.map_parents(|side| already_unread(&side.view, view, &dirs));
    found.retain(|(_, dir)| !older.had(|known| known.contains(dir)));
    found.iter().map(|((path, document), dir)| violation(&input.after, dir, path, document)).collect()
}

/// Those of `dirs` whose text was unread `before` too, in that directory or in one that it moved from.
fn already_unread(before: &View, after: &View, dirs: &[RepoPath]) -> BTreeSet<RepoPath> {
    let text = |view: &View, dir: &RepoPath| Text::new(dir.clone(), &unread(view, dir)?.1.text().ok()?);
    let (mut known, new): (BTreeSet<_>, _) = dirs.iter().cloned().partition(|dir| unread(before, dir).is_some());
    if !new.is_empty() {
        let left = every_suspect(before).into_iter().filter(|dir| unread(after, dir).is_none());
        let sources: Vec<_> = left.filter_map(|dir| text(before, &dir)).collect();
        let destinations: Vec<_> = new.iter().filter_map(|dir| text(after, dir)).collect();
        known.extend(pairing::pair(&sources, &destinations).into_keys());
    }
    known
}

/// The directories that may have come to hold a `CLAUDE.md` alone.
fn suspects(input: &ChangeInput<'_>) -> BTreeSet<RepoPath> {
    let Some(changes) = input.changes() else { return every_suspect(input.after.view) };
    changes.paths.iter().filter_map(|change| owner(&change.path)).chain(input.after.dirs.iter().cloned()).collect()
}

fn every_suspect(view: &View) -> BTreeSet<RepoPath> {
    let found = view.snapshot.search(&view.project_root(), Query::Named(&[NAME].iter().collect()));
    found.paths.iter().filter_map(owner).collect()
}

/// The directory that `path` speaks for, if it is a `CLAUDE.md`.
fn owner(path: &RepoPath) -> Option<RepoPath> {
    let dir = (path.name() == NAME.as_bytes()).then(|| path.dir())?;
    Some(if dir.name() == FOLDER.as_bytes() { dir.dir() } else { dir })
}

/// The `CLAUDE.md` of `dir`, if Codex gets neither its text nor any other from there.
fn unread(view: &View, dir: &RepoPath) -> Option<(RepoPath, Rc<Document>)> {
    let listing = view.snapshot.list(dir).ok()??;
    if [NAME, FOLDER].iter().all(|name| listing.get(name.as_bytes()).is_none()) || view.own_file(dir).is_some() {
        return None;
    }
    let chain = Some(view.chain(dir)).filter(|chain| chain.problem.is_none())?;
    let has_own_text = |document: &Document| {
        let names_ours = |text: &[u8]| view.harness.file_names.iter().any(|name| text.contains_str(name));
        let is_stub = document.len <= MOST_STUB_BYTES && document.text().is_ok_and(|text| names_ours(&text));
        !document.is_blank() && !is_stub && chain.files().iter().all(|file| !file.document.same_text(document))
    };
    let paths = [dir.join(NAME), dir.join(FOLDER).join(NAME)].into_iter();
    paths.filter_map(|path| Some((path.clone(), view.document(&path)?))).find(|(_, document)| has_own_text(document))
}

fn violation(input: &SnapshotInput<'_>, dir: &RepoPath, path: &RepoPath, document: &Document) -> Violation {
    let view = input.view;
    let (ours, rules) = (dir.join("AGENTS.md"), dir.join(FOLDER).join("rules"));
    let message =
        format!("{} never reads {path} ({}), and there is no {ours}", view.harness.title, words::bytes(document.len));
    let mut violation = Violation::new(path, dir, message).real_path(document.path.clone());
    if matches!(view.snapshot.list(&rules), Ok(Some(_))) {
        violation = violation.remark("also", format!("it reads nothing in {rules}"));
    }
    let import = if path.dir() == *dir { "@AGENTS.md" } else { "@../AGENTS.md" };
    if view.snapshot.kind(&ours).is_some() {
        return violation.help(Help::by_hand(Need::Intent, format!("put its text in {ours}"))).weight(document.len);
    }
    let target = if path.dir() == *dir { NAME.to_owned() } else { format!("{FOLDER}/{NAME}") };
    if *path == document.path {
        let moved = Help::rename(path, &ours).then(Help::rewrite(path, import));
        violation = violation.help(input.with_room(dir, document.len, moved));
    }
    violation.help(input.with_room(dir, document.len, Help::link(&ours, &target))).weight(document.len)
}
