//! Proves one set of edits.

use std::collections::HashMap;

use super::facts::{self, Takes};
use super::file_set::FileSet;
use super::order;
use crate::fix::read::corpus::Corpus;
use crate::fix::read::page::Page;
use crate::fix::rewrite::edits::Rewritten;
use crate::text::{Error, RepoPath, Result, sort};

/// Fails unless the text survives, in its order and with its meaning, and every link leads where it did.
pub fn prove(before: &Corpus, after: &Corpus, rewritten: &Rewritten) -> Result<()> {
    let edited = rewritten.edited.iter().map(|path| Page::read(&after.project.snapshot, path));
    let edited: Vec<_> = edited.collect::<Result<_>>()?;
    let mut old: Vec<&Page> = rewritten.drafts.iter().filter_map(|draft| draft.old.as_deref()).collect();
    sort::by(&mut old, |a, b| a.path.cmp(&b.path));
    // Of two pages with one path, the edited one stays.
    let mut new: Vec<&Page> = edited.iter().chain(old.iter().copied()).collect();
    sort::by(&mut new, |a, b| a.path.cmp(&b.path));
    new.dedup_by(|a, b| a.path == b.path);
    let old = FileSet { pages: old, anchored_target: &|file, link| before.anchored_target(file, link) };
    let new = FileSet { pages: new, anchored_target: &|file, link| after.anchored_target(file, link) };
    let receivers = rewritten.placed.iter().flatten().map(|placed| &placed.to).filter(|to| old.page(to).is_some());
    let mut takes: HashMap<_, _> = receivers.map(|to| (to, Takes::More)).collect();
    takes.extend(rewritten.reused.iter().map(|reused| (&reused.path, Takes::Replacement)));
    let flaw = first_flaw(&old, &new, &before.project.policy.fix_dir, |path| takes.get(path).copied());
    flaw.map_or(Ok(()), |flaw| Err(disproved(&flaw)))
}

pub(super) fn first_flaw(
    before: &FileSet<'_>,
    after: &FileSet<'_>,
    fix_dir: &str,
    takes: impl Fn(&RepoPath) -> Option<Takes>,
) -> Option<String> {
    facts::first_loss(before, after, &takes)
        .or_else(|| order::first_fault(before, after, fix_dir, |path| takes(path).is_some()))
}

pub fn disproved(flaw: &str) -> Error {
    Error::new(format!("the plan failed its own proof, so nothing was written: {flaw}"))
        .help("this is a bug in git-codex-budget; --spare leaves that file alone, and --keep one of its sections")
}
