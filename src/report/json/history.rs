//! `log`.

use std::io::{self, Write};

use serde::Serialize;

use super::object;
use crate::commands::log::{FileChange, Log};
use crate::gate::waivers::Waiver;
use crate::text::RepoPath;

#[derive(Serialize)]
struct LogJson<'a> {
    commits: Vec<CommitJson<'a>>,
    episodes: Vec<EpisodeJson<'a>>,
    shallow: bool,
    notes: &'a [String],
}

#[derive(Serialize)]
struct CommitJson<'a> {
    harness: &'static str,
    id: String,
    author: &'a str,
    date: String,
    subject: &'a str,
    cwd: Option<&'a RepoPath>,
    headroom_bytes: Option<u64>,
    lost_bytes: Option<u64>,
    complete: bool,
    waivers: &'a [Waiver],
    #[serde(flatten)]
    in_one_chain: Option<GrowthJson<'a>>,
}

#[derive(Serialize)]
struct GrowthJson<'a> {
    files: &'a [FileChange],
    size_delta: Option<i64>,
}

#[derive(Serialize)]
struct EpisodeJson<'a> {
    harness: &'static str,
    began: String,
    ended: Option<String>,
    cwd: &'a RepoPath,
    most_lost_bytes: u64,
}

pub fn log(out: &mut dyn Write, log: &Log) -> io::Result<()> {
    let (mut commits, mut episodes) = (Vec::new(), Vec::new());
    for history in &log.histories {
        let harness = history.harness.name;
        commits.extend(history.points.iter().map(|point| CommitJson {
            harness,
            id: point.commit.id.to_string(),
            author: &point.commit.author,
            date: point.commit.date(),
            subject: &point.commit.subject,
            cwd: point.tightest.as_ref().map(|scope| &scope.cwd),
            headroom_bytes: point.tightest.as_ref().and_then(|scope| scope.headroom_bytes),
            lost_bytes: point.tightest.as_ref().map(|scope| scope.lost_bytes),
            complete: point.is_complete,
            waivers: &point.waivers,
            in_one_chain: log.dir.is_some().then(|| GrowthJson {
                files: point.files.as_deref().unwrap_or_default(),
                size_delta: point.size_delta(),
            }),
        }));
        episodes.extend(history.episodes.iter().map(|episode| EpisodeJson {
            harness,
            began: episode.began.id.to_string(),
            ended: episode.ended.as_ref().map(|commit| commit.id.to_string()),
            cwd: &episode.cwd,
            most_lost_bytes: episode.most_lost_bytes,
        }));
    }
    object(out, &LogJson { commits, episodes, shallow: log.is_shallow, notes: &log.notes })
}
