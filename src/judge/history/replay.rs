//! Replays a first-parent line, recomputing only the scopes that each commit affects.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::judge::policy::Policy;
use crate::judge::scopes;
use crate::load::{Chain, Harness, View, Watchlist};
use crate::repo::git::Commit;
use crate::repo::snapshot::Snapshot;
use crate::repo::snapshot::changes::Changes;
use crate::text::RepoPath;

/// A commit that changed a chain.
pub struct Point {
    pub commit: Rc<Commit>,
    /// The tightest scope whose chain is known.
    pub tightest: Option<Tightest>,
    /// False if some scope is unknown or broken, so that it might lose anything.
    pub is_complete: bool,
}

pub struct Tightest {
    pub cwd: RepoPath,
    pub charged_bytes: u64,
    pub headroom_bytes: Option<u64>,
    pub lost_bytes: u64,
}

impl Point {
    pub fn lost_bytes(&self) -> u64 {
        self.tightest.as_ref().map_or(0, |tightest| tightest.lost_bytes)
    }
}

pub struct Episode {
    pub began: Rc<Commit>,
    /// Where the first loss was.
    pub cwd: RepoPath,
    pub ended: Option<Rc<Commit>>,
    pub most_lost_bytes: u64,
}

pub struct History {
    pub harness: &'static Harness,
    pub points: Vec<Point>,
    pub episodes: Vec<Episode>,
}

impl History {
    pub fn is_overflowing(&self) -> bool {
        self.episodes.last().is_some_and(|episode| episode.ended.is_none())
    }

    fn record(&mut self, point: Point) {
        let (lost, is_overflowing) = (point.lost_bytes(), self.is_overflowing());
        match (self.episodes.last_mut().filter(|_| is_overflowing), &point.tightest) {
            (Some(episode), _) if lost == 0 && point.is_complete => episode.ended = Some(point.commit.clone()),
            (Some(episode), _) => episode.most_lost_bytes = episode.most_lost_bytes.max(lost),
            (None, Some(Tightest { cwd, .. })) if lost > 0 => self.episodes.push(Episode {
                began: point.commit.clone(),
                cwd: cwd.clone(),
                ended: None,
                most_lost_bytes: lost,
            }),
            (None, _) => {}
        }
        self.points.push(point);
    }
}

pub struct Replay<'a> {
    policy: &'a Policy,
    view: View,
    watchlist: Watchlist,
    dirs: BTreeSet<RepoPath>,
    chains: BTreeMap<RepoPath, Chain>,
    /// Whether the last search met a directory that could not be read.
    has_gaps: bool,
    pub history: History,
}

impl<'a> Replay<'a> {
    /// Starts before the first commit, from a snapshot with no files.
    pub fn new(view: View, policy: &'a Policy) -> Self {
        let (root, harness) = (view.project_root(), view.harness);
        Self {
            policy,
            watchlist: Watchlist::new(&view),
            dirs: BTreeSet::from([root.clone()]),
            chains: BTreeMap::from([(root.clone(), view.chain(&root))]),
            view,
            has_gaps: false,
            history: History { harness, points: Vec::new(), episodes: Vec::new() },
        }
    }

    pub fn advance(&mut self, commit: &Rc<Commit>, snapshot: &Rc<Snapshot>, changes: &Changes) {
        self.view = self.view.on(snapshot.clone());
        let had_gaps = self.has_gaps;
        let tops = self.follow(changes);
        if self.recompute(&tops) || had_gaps != self.has_gaps {
            let known = self.chains.values().filter(|chain| chain.is_complete());
            let tightest =
                known.min_by_key(|chain| (chain.problem.is_some(), chain.tightness())).map(|chain| Tightest {
                    cwd: chain.cwd.clone(),
                    charged_bytes: chain.charged_bytes(),
                    headroom_bytes: chain.headroom_bytes(),
                    lost_bytes: chain.lost_bytes(),
                });
            let is_complete = !self.has_gaps && self.chains.values().all(|chain| chain.problem.is_none());
            self.history.record(Point { commit: commit.clone(), tightest, is_complete });
        }
    }

    /// Brings the watchlist and the directories up to date, and returns those to look below.
    fn follow(&mut self, changes: &Changes) -> Vec<RepoPath> {
        let (view, lost_track) = (&self.view, self.has_gaps || !changes.gaps.is_empty());
        let tops = if lost_track { vec![RepoPath::root()] } else { self.watchlist.reach(view, &changes.paths) };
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

    /// Says whether any chain below `tops` is now another.
    fn recompute(&mut self, tops: &[RepoPath]) -> bool {
        let mut changed = false;
        for top in tops {
            let below = self.dirs.range(top..).take_while(|dir| dir.bytes().starts_with(top.bytes()));
            for dir in below.filter(|dir| dir.is_within(top)) {
                let is_judged = self.view.is_scope(dir) && scopes::is_judged(&self.view, dir, self.policy);
                let before = self.chains.remove(dir);
                let after = is_judged.then(|| self.view.chain(dir));
                changed |= match (&before, &after) {
                    (Some(before), Some(after)) => !before.same_as(after),
                    (Some(_), None) if !self.view.snapshot.has_dir(dir) => true,
                    // A scope that comes or goes changes nothing if it has its parent's chain.
                    (Some(only), None) | (None, Some(only)) => !only.same_as(&self.view.chain(&dir.dir())),
                    (None, None) => false,
                };
                self.chains.extend(after.map(|chain| (dir.clone(), chain)));
            }
        }
        changed
    }
}
