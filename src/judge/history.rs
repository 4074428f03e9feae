//! Replays a first-parent line, recomputing only the scopes that each commit affects.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::judge::policy::Policy;
use crate::load::chain::Chain;
use crate::load::harness::Harness;
use crate::load::settings::Assumptions;
use crate::load::survey::{Landmarks, Survey, Wiring};
use crate::repo::git::Commit;
use crate::repo::snapshot::Snapshot;
use crate::repo::snapshot::changes::Changes;
use crate::text::path::RepoPath;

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
    pub max_bytes: u64,
    pub headroom_bytes: u64,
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
    survey: Survey,
    wiring: Wiring,
    landmarks: Landmarks,
    sites: BTreeSet<RepoPath>,
    chains: BTreeMap<RepoPath, Chain>,
    /// Whether the last search met a directory that could not be read.
    has_gaps: bool,
    pub history: History,
}

impl<'a> Replay<'a> {
    /// Starts before the first commit, from a snapshot with no files.
    pub fn new(empty: Rc<Snapshot>, harness: &'static Harness, assumed: &Assumptions, policy: &'a Policy) -> Self {
        let (survey, wiring) = (Survey::new(empty, harness, assumed), Wiring::default());
        let root = survey.project_root();
        Self {
            policy,
            landmarks: Landmarks::new(&survey, &wiring),
            sites: BTreeSet::from([root.clone()]),
            chains: BTreeMap::from([(root.clone(), survey.chain(&root))]),
            survey,
            wiring,
            has_gaps: false,
            history: History { harness, points: Vec::new(), episodes: Vec::new() },
        }
    }

    pub fn advance(&mut self, commit: &Rc<Commit>, snapshot: &Rc<Snapshot>, changes: &Changes) {
        self.survey = self.survey.on(snapshot.clone());
        let had_gaps = self.has_gaps;
        let tops = self.follow(changes);
        if self.recompute(&tops) || had_gaps != self.has_gaps {
            let known = self.chains.values().filter(|chain| chain.is_complete());
            let tightest =
                known.min_by_key(|chain| (chain.problem.is_some(), chain.tightness())).map(|chain| Tightest {
                    cwd: chain.cwd.clone(),
                    max_bytes: chain.settings.max_bytes,
                    headroom_bytes: chain.headroom_bytes(),
                    lost_bytes: chain.lost_bytes(),
                });
            let is_complete = !self.has_gaps && self.chains.values().all(|chain| chain.problem.is_none());
            self.history.record(Point { commit: commit.clone(), tightest, is_complete });
        }
    }

    /// Brings the landmarks and sites up to date, and returns the directories to look below.
    fn follow(&mut self, changes: &Changes) -> Vec<RepoPath> {
        let mut tops = self.landmarks.reach(&changes.paths);
        let mut rewired = false;
        // A path that turns from a directory into a link is listed twice, and must end up a link.
        let (gone, there): (Vec<_>, Vec<_>) = changes.paths.iter().partition(|change| change.after.is_none());
        for change in gone.into_iter().chain(there) {
            rewired |= self.wiring.update(&change.path, change.after);
        }
        let lost_track = self.has_gaps || !changes.gaps.is_empty();
        if lost_track {
            (self.wiring, tops) = (Wiring::of(&self.survey.snapshot), vec![RepoPath::root()]);
        }
        if rewired || !tops.is_empty() {
            let landmarks = Landmarks::new(&self.survey, &self.wiring);
            if lost_track || landmarks.names != self.landmarks.names {
                let sites = self.survey.sites(&landmarks, &[RepoPath::root()]);
                self.has_gaps = !sites.gaps.is_empty();
                self.sites.extend(sites.dirs);
            }
            self.landmarks = landmarks;
            self.sites.extend(changes.paths.iter().filter_map(|change| self.landmarks.site_of(&change.path)));
        }
        tops
    }

    /// Says whether any chain below `tops` is now another.
    fn recompute(&mut self, tops: &[RepoPath]) -> bool {
        let mut changed = false;
        for top in tops {
            let below = self.sites.range(top..).take_while(|site| site.bytes().starts_with(top.bytes()));
            for site in below.filter(|site| site.is_within(top)) {
                let is_judged = self.survey.is_scope(site) && self.survey.is_judged(site, self.policy);
                let before = self.chains.remove(site);
                let after = is_judged.then(|| self.survey.chain(site));
                changed |= match (&before, &after) {
                    (Some(before), Some(after)) => !before.same_as(after),
                    (Some(_), None) if !self.survey.snapshot.has_dir(site) => true,
                    // A scope that comes or goes changes nothing if it has its parent's chain.
                    (Some(only), None) | (None, Some(only)) => !only.same_as(&self.survey.chain(&site.dir())),
                    (None, None) => false,
                };
                self.chains.extend(after.map(|chain| (site.clone(), chain)));
            }
        }
        changed
    }
}
