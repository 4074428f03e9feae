//! Two snapshots side by side: the directories that a change affects, each with both chains.

mod affected;
mod baseline;
mod moved_text;
pub mod pairing;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

pub use self::baseline::Baseline;
use super::scopes;
use crate::load::{Chain, ChainFile, View};
use crate::policy::Policy;
use crate::repo::snapshot::Unknown;
use crate::text::{RepoPath, sort};

pub struct Comparison {
    /// Affected directories, by path.
    pub pairs: Vec<Pair>,
    /// Directories of the newer snapshot in which something may have changed for a rule.
    pub dirs: Vec<RepoPath>,
    /// What could not be read, so that more directories may be affected than are known.
    pub gaps: Vec<Unknown>,
}

#[derive(Clone)]
pub struct Pair {
    pub cwd: RepoPath,
    /// For a new directory, the chain of where it moved from, or of an ancestor.
    pub before: Option<Chain>,
    /// `None` if the directory was deleted.
    pub after: Option<Chain>,
    baseline: Option<Rc<Baseline>>,
}

pub struct FilePair<'a> {
    pub before: Option<&'a ChainFile>,
    pub after: Option<&'a ChainFile>,
}

impl Comparison {
    /// With no baseline, every scope is new.
    pub fn new(baseline: Option<&Rc<Baseline>>, after: &View, policy: &Policy) -> Self {
        Self::merging(baseline, &[], after, policy)
    }

    /// A scope that only one of the `others` has can have an allowance of its own, so it is looked at too.
    pub fn merging(baseline: Option<&Rc<Baseline>>, others: &[&Rc<Baseline>], after: &View, policy: &Policy) -> Self {
        let before = baseline.map(|baseline| &baseline.view);
        let everything = std::cell::LazyCell::new(|| after.all_watched_dirs());
        let watched = baseline.map_or_else(|| &*everything, |baseline| baseline.affected());
        let mut dirs = watched.dirs.clone();
        let was_scope = |dir: &RepoPath| before.is_some_and(|before| before.is_scope(dir));
        let is_scope = |dir: &RepoPath| after.is_scope(dir) || was_scope(dir);

        let loses_more =
            |dir: &RepoPath| after.snapshot.has_dir(dir) && Pair::new(baseline, after.chain(dir)).lost_delta() > 0;
        let others = if !others.is_empty() && dirs.iter().any(loses_more) { others } else { &[] };
        let theirs = others.iter().flat_map(|side| side.affected().dirs.iter().filter(|dir| side.view.is_scope(dir)));
        let theirs: BTreeSet<_> = theirs.filter(|dir| !is_scope(dir) && loses_more(dir)).cloned().collect();
        dirs.extend(theirs.iter().cloned());
        let is_scope = |dir: &RepoPath| is_scope(dir) || theirs.contains(dir);

        let (mut dirs, gone): (Vec<_>, Vec<_>) = dirs.into_iter().partition(|dir| after.snapshot.has_dir(dir));
        dirs.retain(|dir| scopes::is_judged_among(after, dir, policy, is_scope));
        let refused = scopes::too_deep(after, &dirs);
        dirs.retain(|dir| !scopes::is_too_deep(dir));
        let scopes = dirs.iter().filter(|dir| is_scope(dir));
        let mut pairs: Vec<_> = scopes.map(|dir| Pair::new(baseline, after.chain(dir))).filter(Pair::differs).collect();
        if let Some(before) = before {
            let moved: BTreeSet<_> = pairs.iter().filter_map(Pair::moved_from).collect();
            let deleted =
                gone.into_iter().filter(|dir| !moved.contains(dir) && !scopes::is_too_deep(dir) && was_scope(dir));
            let deleted = deleted.filter(|dir| scopes::is_judged(before, dir, policy));
            let pair = |cwd| Pair { before: Some(before.chain(&cwd)), after: None, cwd, baseline: None };
            pairs.extend(deleted.map(pair));
        }
        sort::by(&mut pairs, |a, b| a.cwd.cmp(&b.cwd));
        let gaps = watched.gaps.iter().cloned().chain(refused).filter(|gap| !policy.exclude.cover(&gap.path)).collect();
        Self { pairs, dirs, gaps }
    }
}

impl Pair {
    pub fn new(baseline: Option<&Rc<Baseline>>, after: Chain) -> Self {
        let before = baseline.map(|baseline| baseline.chain_for(&after.cwd));
        Self { cwd: after.cwd.clone(), before, after: Some(after), baseline: baseline.cloned() }
    }

    fn differs(&self) -> bool {
        match (&self.before, &self.after) {
            (Some(before), Some(after)) => !before.same_as(after),
            (None, Some(after)) => after.problem.is_some() || !after.files().is_empty(),
            (_, None) => true,
        }
    }

    pub fn is_complete(&self) -> bool {
        self.before.iter().chain(&self.after).all(Chain::is_complete)
    }

    /// The newer chain, or the older one of a deleted directory.
    pub fn latest(&self) -> &Chain {
        self.after.as_ref().or(self.before.as_ref()).expect("a pair has at least one side")
    }

    pub fn moved_from(&self) -> Option<RepoPath> {
        self.baseline.as_ref()?.moved_from(&self.cwd)
    }

    /// What the directory was called before it moved, by itself or inside another.
    pub fn former_dir(&self) -> RepoPath {
        self.baseline.as_ref().map_or_else(|| self.cwd.clone(), |baseline| baseline.former_dir(&self.cwd))
    }

    /// What a file of the newer chain was called before its directory moved.
    pub fn former_path(&self, path: &RepoPath) -> RepoPath {
        self.baseline.as_ref().map_or_else(|| path.clone(), |baseline| baseline.former_path(path))
    }

    /// Each file with its older self, from the root down.
    pub fn files(&self) -> Vec<FilePair<'_>> {
        let [before, after] =
            [&self.before, &self.after].map(|chain| chain.as_ref().map(Chain::files).unwrap_or_default());
        let shared = before.iter().zip(&after).take_while(|(before, after)| before.path == after.path).count();
        let mut unpaired: HashMap<_, _> = before[shared..].iter().map(|&file| (&file.path, file)).collect();
        let older = after[shared..].iter().map(|file| unpaired.remove(&self.former_path(&file.path)));
        let older = before[..shared].iter().copied().map(Some).chain(older);
        let mut pairs: Vec<_> =
            older.zip(&after).map(|(before, &file)| FilePair { before, after: Some(file) }).collect();
        let gone = before[shared..].iter().filter(|file| unpaired.contains_key(&file.path));
        pairs.extend(gone.map(|&file| FilePair { before: Some(file), after: None }));
        let depth = |pair: &FilePair<'_>| pair.latest().path.bytes().iter().filter(|&&byte| byte == b'/').count();
        sort::by_key(&mut pairs[shared..], |pair| (depth(pair), pair.after.is_some()));
        pairs
    }

    /// The files of this chain from which the change moved text out of context, behind a pointer.
    pub fn files_with_moved_text(&self) -> Vec<&RepoPath> {
        let Some(baseline) = &self.baseline else { return Vec::new() };
        let versions =
            self.files().into_iter().filter_map(|file| Some((&file.before?.document, &file.after?.document)));
        let moved = versions.filter(|(old, new)| new.len < old.len && baseline.has_moved_text(old, new));
        moved.map(|(_, new)| &new.path).collect()
    }

    pub fn lost_delta(&self) -> i64 {
        delta(self.before.as_ref(), self.after.as_ref(), Chain::lost_bytes)
    }
}

impl<'a> FilePair<'a> {
    pub fn latest(&self) -> &'a ChainFile {
        self.after.or(self.before).expect("a pair has at least one side")
    }

    pub fn charged_delta(&self) -> i64 {
        delta(self.before, self.after, |file| file.charged_bytes)
    }

    pub fn lost_delta(&self) -> i64 {
        delta(self.before, self.after, ChainFile::lost_bytes)
    }

    /// Whether the model gets the same text from the same path.
    pub fn is_unchanged(&self) -> bool {
        self.before.zip(self.after).is_some_and(|(before, after)| {
            (&before.path, before.read_bytes) == (&after.path, after.read_bytes)
                && before.document.same_text(&after.document)
        })
    }
}

fn delta<T>(before: Option<&T>, after: Option<&T>, measure: impl Fn(&T) -> u64) -> i64 {
    after.map_or(0, &measure) as i64 - before.map_or(0, &measure) as i64
}
