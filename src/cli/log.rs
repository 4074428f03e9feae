use std::collections::HashSet;
use std::io::{IsTerminal, Write, stderr};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::args::Assume;
use super::output::{BASIC, Format, Output};
use super::project::Project;
use super::session::Session;
use crate::judge::history::{History, Replay};
use crate::repo::git::{Commit, Repository};
use crate::repo::snapshot::Id;
use crate::report::{human, json};
use crate::text::error::{Error, Result};
use crate::text::words;

/// Diffed at one go: few enough to keep memory small and the progress line moving.
const BATCH_COMMITS: usize = 5000;
const QUIET_FOR: Duration = Duration::from_millis(1000);
const REDRAW_EVERY: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Args {
    /// REV (its whole history) or A..B [default: HEAD]
    range: Option<String>,

    /// List every commit, not only the newest
    #[arg(long, help_heading = "Output")]
    all: bool,

    #[command(flatten)]
    assume: Assume,
}

pub fn run(args: &Args, output: &Output) -> Result<bool> {
    output.supports("log", BASIC)?;
    let session = Session::open(&args.assume, false)?;
    let repository = session.repository()?;
    let (hidden, tip) = parse_range(repository, args.range.as_deref())?;
    let project = Project::new(&session, repository.tree(tip)?, tip.as_slice())?;
    let wanted = hidden.zip(tip).map(|(hidden, tip)| repository.commits_beyond(tip, &[hidden])).transpose()?;
    let line = |only: Option<&HashSet<Id>>| -> Result<Vec<Rc<Commit>>> {
        let commits = tip.map(|tip| repository.first_parents(tip, |id| only.is_none_or(|only| only.contains(&id))));
        Ok(commits.transpose()?.into_iter().flatten().map(Rc::new).collect())
    };

    let mut commits = line(wanted.as_ref())?;
    let before =
        commits.first().and_then(|oldest| oldest.parents.first()).map(|&id| repository.commit(id)).transpose()?;
    let before = before.map(Rc::new);
    // An episode that runs into the range began before it, and only the whole history says where.
    if replay(repository, &project, before.as_slice())?
        .iter()
        .any(|history| history.points.iter().any(|point| point.lost_bytes() > 0 || !point.is_complete))
    {
        commits = line(None)?;
    } else {
        commits.splice(0..0, before);
    }
    let mut histories = replay(repository, &project, &commits)?;
    if let Some(wanted) = &wanted {
        for history in &mut histories {
            history.points.retain(|point| wanted.contains(&point.commit.id));
            history.episodes.retain(|episode| episode.ended.as_ref().is_none_or(|ended| wanted.contains(&ended.id)));
        }
    }

    let mut notes = Vec::new();
    if repository.is_shallow() {
        notes.push(
            "this history is shallow, so overflow may have begun earlier; `git fetch --unshallow` gets the rest".into(),
        );
    }
    if !repository.missing_objects().is_empty() {
        let count = words::count(repository.missing_objects().len(), "object");
        notes.push(format!("this clone lacks {count} that older chains need, so those commits are incomplete"));
    }
    output.write(|out| match output.format {
        Format::Json => json::log(out, &histories, repository.is_shallow(), &notes),
        _ => human::log::log(out, &histories, args.all).and_then(|()| human::notes(out, &notes)),
    })?;
    Ok(true)
}

/// The commit whose history is left out, and the newest one. An unborn branch has neither.
fn parse_range(repository: &Repository, range: Option<&str>) -> Result<(Option<Id>, Option<Id>)> {
    let commit = |spec: &str| {
        let id = repository.resolve(if spec.is_empty() { "HEAD" } else { spec })?;
        repository.as_commit(id).map(Some).ok_or_else(|| Error::new(format!("'{spec}' is not a commit")))
    };
    match range {
        None => Ok((None, repository.head()?)),
        Some(range) => match range.split_once("...").or_else(|| range.split_once("..")) {
            Some((from, to)) => Ok((commit(from)?, commit(to)?)),
            None => Ok((None, commit(range)?)),
        },
    }
}

fn replay(repository: &Repository, project: &Project, commits: &[Rc<Commit>]) -> Result<Vec<History>> {
    let empty = project.check_out(repository.tree(None)?);
    let start = |harness| Replay::new(empty.clone(), harness, &project.assumed, &project.policy);
    let mut replays: Vec<_> = project.policy.harnesses.iter().copied().map(start).collect();
    let mut next_draw = stderr().is_terminal().then(|| Instant::now() + QUIET_FOR);
    let mut drawn = 0;
    let trees: Vec<_> = [repository.empty_tree()].into_iter().chain(commits.iter().map(|commit| commit.tree)).collect();
    let batches = (0..commits.len())
        .step_by(BATCH_COMMITS)
        .map(|start| &trees[start..trees.len().min(start + BATCH_COMMITS + 1)]);
    for (done, (commit, changes)) in
        commits.iter().zip(batches.flat_map(|trees| repository.changes_along(trees))).enumerate()
    {
        let snapshot = project.check_out(repository.tree_at(commit.tree));
        replays.iter_mut().for_each(|replay| replay.advance(commit, &snapshot, &changes));
        if next_draw.is_some_and(|next| Instant::now() >= next) {
            let line = format!("Reading history: {}% ({done}/{})", done * 100 / commits.len(), commits.len());
            let _ = write!(stderr(), "\r{line}");
            (drawn, next_draw) = (line.len(), Some(Instant::now() + REDRAW_EVERY));
        }
    }
    if drawn > 0 {
        let _ = write!(stderr(), "\r{}\r", " ".repeat(drawn));
    }
    Ok(replays.into_iter().map(|replay| replay.history).collect())
}
