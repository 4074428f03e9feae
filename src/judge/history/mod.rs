//! What `log` reports: the commits that changed a chain, and the episodes of overflow.

mod replay;

use std::collections::HashSet;
use std::rc::Rc;

use self::replay::Replay;
pub use self::replay::{Episode, History, Point};
use super::Progress;
use super::project::Project;
use super::workspace::Workspace;
use crate::load::View;
use crate::repo::git::{Commit, Repository};
use crate::repo::snapshot::Id;
use crate::text::{Error, Result, words};

/// Diffed at one go: few enough to keep memory small and the progress line moving.
const BATCH_COMMITS: usize = 5000;

pub struct Log {
    /// One for each harness.
    pub histories: Vec<History>,
    pub is_shallow: bool,
    pub notes: Vec<String>,
}

pub fn log(workspace: &Workspace, range: Option<&str>, progress: Progress<'_>) -> Result<Log> {
    let repository = workspace.repository()?;
    let (hidden, tip) = parse_range(repository, range)?;
    let project = Project::new(workspace, repository.tree(tip)?, tip.as_slice())?;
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
    if replay(repository, &project, before.as_slice(), progress)?
        .iter()
        .any(|history| history.points.iter().any(|point| point.lost_bytes() > 0 || !point.is_complete))
    {
        commits = line(None)?;
    } else {
        commits.splice(0..0, before);
    }
    let mut histories = replay(repository, &project, &commits, progress)?;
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
    Ok(Log { histories, is_shallow: repository.is_shallow(), notes })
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

fn replay(
    repository: &Repository,
    project: &Project,
    commits: &[Rc<Commit>],
    progress: Progress<'_>,
) -> Result<Vec<History>> {
    let empty = project.check_out(repository.tree(None)?);
    let start = |view: &Rc<View>| Replay::new(view.on(empty.clone()), &project.policy);
    let mut replays: Vec<_> = project.views.iter().map(start).collect();
    let trees: Vec<_> = [repository.empty_tree()].into_iter().chain(commits.iter().map(|commit| commit.tree)).collect();
    let batches = (0..commits.len())
        .step_by(BATCH_COMMITS)
        .map(|start| &trees[start..trees.len().min(start + BATCH_COMMITS + 1)]);
    for (done, (commit, changes)) in
        commits.iter().zip(batches.flat_map(|trees| repository.changes_along(trees))).enumerate()
    {
        let snapshot = project.check_out(repository.tree_at(commit.tree));
        replays.iter_mut().for_each(|replay| replay.advance(commit, &snapshot, &changes));
        progress(done, commits.len());
    }
    Ok(replays.into_iter().map(|replay| replay.history).collect())
}
