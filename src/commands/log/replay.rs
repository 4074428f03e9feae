//! Goes from tree to tree, recomputing only the scopes that each change affects.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashSet;

use super::one_chain;
use super::ranking::Ranking;
use super::record::{Point, Tightest};
use crate::gate::rules::budget::overflow;
use crate::gate::scopes;
use crate::gate::waivers::{Waiver, WaiverFile};
use crate::load::{Chain, View, Watchlist};
use crate::policy::Policy;
use crate::repo::git::Commit;
use crate::repo::snapshot::Snapshot;
use crate::repo::snapshot::changes::Changes;
use crate::text::RepoPath;

pub struct Replay<'a> {
    policy: &'a Policy,
    view: View,
    watchlist: Watchlist,
    dirs: BTreeSet<RepoPath>,
    ranking: Ranking,
    /// If only one directory is followed, the chain that it had a step ago.
    former: Option<Chain>,
    /// Whether the last search met a directory that could not be read.
    has_gaps: bool,
}

impl<'a> Replay<'a> {
    /// Starts before the first commit, from a snapshot with no files. It follows `only` that directory, or every scope.
    pub fn new(view: View, policy: &'a Policy, only: Option<&RepoPath>) -> Self {
        let (root, mut ranking) = (view.project_root(), Ranking::default());
        let first = one_chain::chain_of(&view, only.unwrap_or(&root));
        ranking.set(&first.cwd, Some(first.clone()));
        let (watchlist, dirs) = (Watchlist::new(&view), BTreeSet::from([root]));
        Self { policy, view, watchlist, dirs, ranking, former: only.map(|_| first), has_gaps: false }
    }

    /// Says whether a chain is now another.
    pub fn advance(&mut self, snapshot: &Rc<Snapshot>, changes: &Changes) -> bool {
        self.view = self.view.on(snapshot.clone());
        let had_gaps = self.has_gaps;
        let tops = self.follow(changes);
        match self.former.take() {
            Some(former) => self.recompute_one(&former.cwd, &tops),
            None => self.recompute(&tops) || had_gaps != self.has_gaps,
        }
    }

    /// Whether a waiver is about this harness, and about what is followed.
    pub fn is_concerned(&self, waiver: &WaiverFile) -> bool {
        let followed = self.former.as_ref().and_then(|former| self.ranking.get(&former.cwd));
        let paths = followed.map(|chain| {
            let files = chain.files().into_iter().flat_map(|file| [file.path.clone(), file.document.path.clone()]);
            chain.cwd.ancestors().chain(files).map(|path| path.to_string()).collect::<HashSet<_>>()
        });
        waiver.amounts().any(|(rule, measure, path, _)| {
            let is_ours = rule != overflow::RULE.name || measure == self.view.harness.name;
            is_ours && paths.as_ref().is_none_or(|paths| paths.contains(path))
        })
    }

    /// Where things stand after the last step.
    pub fn point(&self, commit: &Rc<Commit>, waivers: Vec<Waiver>) -> Point {
        let tightest = self.ranking.tightest().map(|chain| Tightest {
            cwd: chain.cwd.clone(),
            charged_bytes: chain.charged_bytes(),
            headroom_bytes: chain.headroom_bytes(),
            lost_bytes: chain.lost_bytes(),
        });
        let files = |former: &Chain| one_chain::file_changes(former, self.ranking.get(&former.cwd)?);
        let is_complete = !self.ranking.has_problems() && (self.former.is_some() || !self.has_gaps);
        Point { commit: commit.clone(), tightest, is_complete, files: self.former.as_ref().and_then(files), waivers }
    }

    /// Brings the watchlist and the directories up to date, and returns those to look below.
    fn follow(&mut self, changes: &Changes) -> Vec<RepoPath> {
        let (view, lost_track) = (&self.view, self.has_gaps || !changes.gaps.is_empty());
        // Whether a directory is a skill's decides whether it is judged, though it changes no chain.
        let redefines_skill = changes.paths.iter().any(|change| {
            change.path.name() == scopes::SKILL_FILE && (change.before.is_none() || change.after.is_none())
        });
        let tops = if lost_track || redefines_skill {
            vec![RepoPath::root()]
        } else {
            self.watchlist.reach(view, &changes.paths)
        };
        if !tops.is_empty() {
            let names = self.watchlist.names.clone();
            match lost_track {
                true => self.watchlist = Watchlist::new(view),
                false => self.watchlist.update(view, &changes.paths),
            }
            if lost_track || names != self.watchlist.names {
                let watched = view.watched_dirs(&self.watchlist, &[RepoPath::root()]);
                self.has_gaps = !watched.gaps.is_empty();
                self.dirs.extend(watched.dirs);
            }
            self.dirs.extend(changes.paths.iter().filter_map(|change| self.watchlist.dir_of(view, &change.path)));
        }
        tops
    }

    fn recompute_one(&mut self, dir: &RepoPath, tops: &[RepoPath]) -> bool {
        self.former = self.ranking.get(dir).cloned();
        let after = tops.iter().any(|top| dir.is_within(top)).then(|| one_chain::chain_of(&self.view, dir));
        let Some(after) = after.filter(|after| self.former.as_ref().is_none_or(|former| !former.same_as(after))) else {
            return false;
        };
        self.ranking.set(dir, Some(after));
        true
    }

    /// Says whether any chain below `tops` is now another.
    fn recompute(&mut self, tops: &[RepoPath]) -> bool {
        let (mut changed, mut gone) = (false, Vec::new());
        for dir in tops.iter().flat_map(|top| within(&self.dirs, top)) {
            let is_judged = self.view.is_scope(dir) && scopes::is_judged(&self.view, dir, self.policy);
            let after = is_judged.then(|| self.view.chain(dir));
            let is_gone = after.is_none() && !dir.is_root() && !self.view.snapshot.has_dir(dir);
            changed = changed
                || match (self.ranking.get(dir), &after) {
                    (Some(before), Some(after)) => !before.same_as(after),
                    (Some(_), None) if is_gone => true,
                    // A scope that comes or goes changes nothing if it has its parent's chain.
                    (Some(only), None) | (None, Some(only)) => !only.same_as(&self.view.chain(&dir.dir())),
                    (None, None) => false,
                };
            self.ranking.set(dir, after);
            if is_gone && *dir != self.view.project_root() {
                gone.push(dir.clone());
            }
        }
        gone.iter().for_each(|dir| _ = self.dirs.remove(dir));
        changed
    }
}

/// `top` and what lies below it. A sibling such as `a-b` sorts between `a` and `a/b`, so they are two ranges.
fn within<'a>(dirs: &'a BTreeSet<RepoPath>, top: &'a RepoPath) -> impl Iterator<Item = &'a RepoPath> {
    let below = dirs.range(top.join("")..).take_while(|dir| dir.is_within(top));
    let itself = if top.is_root() { None } else { dirs.get(top) };
    itself.into_iter().chain(below)
}
