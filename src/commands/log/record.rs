//! The commits that are listed, and the episodes that the first-parent line goes through.

use std::rc::Rc;

use foldhash::HashMap;
use serde::Serialize;

use super::route::Step;
use crate::gate::waivers::Waiver;
use crate::load::Harness;
use crate::repo::git::Commit;
use crate::repo::snapshot::Id;
use crate::text::{RepoPath, sort};

/// A commit that changed a chain, or added a waiver.
pub struct Point {
    pub commit: Rc<Commit>,
    /// The tightest scope whose chain is known.
    pub tightest: Option<Tightest>,
    /// False if some scope is unknown or broken, so that it might lose anything.
    pub is_complete: bool,
    /// Set if one chain is followed, and it is known before and after.
    pub files: Option<Vec<FileChange>>,
    pub waivers: Vec<Waiver>,
}

pub struct Tightest {
    pub cwd: RepoPath,
    pub charged_bytes: u64,
    pub headroom_bytes: Option<u64>,
    pub lost_bytes: u64,
}

/// A file that joined a chain, left it or was edited.
#[derive(Serialize)]
pub struct FileChange {
    pub path: RepoPath,
    pub size_delta: i64,
}

impl Point {
    pub fn lost_bytes(&self) -> u64 {
        self.tightest.as_ref().map_or(0, |tightest| tightest.lost_bytes)
    }

    /// By how much the chain's files grew, cut or not.
    pub fn size_delta(&self) -> Option<i64> {
        Some(self.files.as_ref()?.iter().map(|file| file.size_delta).sum())
    }

    /// Takes from a merge what the commits inside it did. Says whether anything is left.
    fn discount(&mut self, inside: &[Self]) -> bool {
        self.waivers.retain(|waiver| inside.iter().all(|point| !point.waivers.contains(waiver)));
        if let Some(files) = &mut self.files {
            let mut rest: HashMap<_, _> = files.drain(..).map(|file| (file.path, file.size_delta)).collect();
            for file in inside.iter().flat_map(|point| point.files.iter().flatten()) {
                *rest.entry(file.path.clone()).or_default() -= file.size_delta;
            }
            rest.retain(|_, size_delta| *size_delta != 0);
            files.extend(rest.into_iter().map(|(path, size_delta)| FileChange { path, size_delta }));
            sort::by(files, |a, b| a.path.cmp(&b.path));
        }
        !self.waivers.is_empty() || self.files.as_ref().is_some_and(|files| !files.is_empty())
    }
}

pub struct Episode {
    pub began: Rc<Commit>,
    /// Where the first loss was.
    pub cwd: RepoPath,
    pub ended: Option<Rc<Commit>>,
    pub most_lost_bytes: u64,
}

/// The tightest chain after one commit of the first-parent line.
pub struct ChainSize {
    commit: Id,
    pub bytes: u64,
    pub overflows: bool,
}

pub struct History {
    pub harness: &'static Harness,
    pub points: Vec<Point>,
    pub trend: Vec<ChainSize>,
    pub episodes: Vec<Episode>,
}

impl History {
    /// An episode stays if it lasts into the wanted commits.
    pub(super) fn keep_only(&mut self, is_wanted: impl Fn(Id) -> bool) {
        self.points.retain(|point| is_wanted(point.commit.id));
        self.trend.retain(|size| is_wanted(size.commit));
        self.episodes.retain(|episode| episode.ended.as_ref().is_none_or(|ended| is_wanted(ended.id)));
    }

    /// Notes where the first-parent line stands.
    fn follow(&mut self, point: &Point) {
        let lost = point.lost_bytes();
        match (self.episodes.last_mut().filter(|episode| episode.ended.is_none()), &point.tightest) {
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
        let bytes = point.tightest.as_ref().map(|tightest| tightest.charged_bytes + lost);
        self.trend.extend(bytes.map(|bytes| ChainSize { commit: point.commit.id, bytes, overflows: lost > 0 }));
    }
}

pub struct Recorder {
    pub history: History,
    /// What was listed of the commits that the next one on the line merges.
    merged: Vec<Point>,
}

impl Recorder {
    pub fn new(harness: &'static Harness) -> Self {
        let history = History { harness, points: Vec::new(), trend: Vec::new(), episodes: Vec::new() };
        Self { history, merged: Vec::new() }
    }

    pub fn record(&mut self, step: &Step, changed_chain: bool, waived: bool, point: impl FnOnce(&Rc<Commit>) -> Point) {
        let is_news = changed_chain || waived;
        match step {
            Step::Merged(commit) if is_news => self.merged.push(point(commit)),
            Step::Line(commit) if is_news || !self.merged.is_empty() => {
                let mut point = point(commit);
                if changed_chain {
                    self.history.follow(&point);
                }
                let is_listed = self.merged.is_empty() || point.discount(&self.merged);
                self.history.points.append(&mut self.merged);
                if is_listed {
                    self.history.points.push(point);
                }
            }
            _ => {}
        }
    }
}
