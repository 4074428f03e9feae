//! What `log` reports: the commits that changed a chain, and the episodes of overflow.

mod one_chain;
mod ranking;
mod record;
mod replay;
mod request;
mod route;
mod waivers;

use std::rc::Rc;

use self::record::Recorder;
pub use self::record::{Episode, FileChange, History, Point};
use self::replay::Replay;
pub use self::request::LogRequest;
use self::request::Selection;
use self::route::Step;
use super::Progress;
use crate::gate::project::Project;
use crate::gate::waivers::Waiver;
use crate::gate::workspace::Workspace;
use crate::repo::git::Repository;
use crate::repo::snapshot::{Id, Kind};
use crate::text::{Error, RepoPath, Result, words};

pub struct Log {
    /// One for each harness.
    pub histories: Vec<History>,
    /// Set if only this directory's chain was followed.
    pub dir: Option<RepoPath>,
    pub is_shallow: bool,
    pub notes: Vec<String>,
}

pub fn log(workspace: &Workspace, request: &LogRequest<'_>, progress: Progress<'_>) -> Result<Log> {
    let repository = workspace.repository()?;
    let Selection { hidden, tip } = request::select(workspace, request.range)?;
    let project = Project::new(workspace, repository.tree(tip)?, tip.as_slice())?;
    let dir = request.dir.map(|typed| request::directory(workspace, &project, typed)).transpose()?;
    let walker = Walker { repository, project: &project, dir: dir.as_ref(), progress };
    let range = hidden.zip(tip).map(|(hidden, tip)| repository.commits_beyond(tip, &[hidden])).transpose()?;
    let is_wanted = |id: Id| range.as_ref().is_none_or(|range| range.contains(&id));

    let mut line = route::first_parents(repository, tip, &is_wanted, progress)?;
    let before = line.first().and_then(|oldest| oldest.parents.first()).map(|&id| repository.commit(id)).transpose()?;
    let before = before.map(Rc::new);
    // An episode that runs into the range began before it, and only the whole history says where.
    let (start, _) = walker.replay(&route::straight(before.as_slice()))?;
    if start.iter().flat_map(|history| &history.points).any(|point| point.lost_bytes() > 0 || !point.is_complete) {
        line = route::first_parents(repository, tip, &|_| true, progress)?;
    } else {
        line.splice(0..0, before);
    }
    let steps = match request.follows_merges {
        true => route::through_merges(repository, &line, is_wanted, progress)?,
        false => route::straight(&line),
    };
    let (mut histories, saw_dir) = walker.replay(&steps)?;
    if let Some(dir) = dir.as_ref().filter(|dir| !saw_dir && !project.snapshot.has_dir(dir)) {
        return Err(Error::new(format!("there is no directory {dir} in this history"))
            .help("a range goes before the `--`, and a directory after it"));
    }
    histories.iter_mut().for_each(|history| history.keep_only(is_wanted));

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
    Ok(Log { histories, dir, is_shallow: repository.is_shallow(), notes })
}

struct Walker<'a> {
    repository: &'a Repository,
    project: &'a Project,
    dir: Option<&'a RepoPath>,
    progress: Progress<'a>,
}

impl Walker<'_> {
    /// Each harness's history, and whether any step had the directory.
    fn replay(&self, steps: &[(Id, Step)]) -> Result<(Vec<History>, bool)> {
        let Self { repository, project, dir, progress } = *self;
        let empty = project.check_out(repository.tree(None)?);
        let replays = project.views.iter().map(|view| Replay::new(view.on(empty.clone()), &project.policy, dir));
        let mut replays: Vec<_> = replays.zip(project.views.iter().map(|view| Recorder::new(view.harness))).collect();
        let trees: Vec<_> = [repository.empty_tree()].into_iter().chain(steps.iter().map(|(tree, _)| *tree)).collect();
        let (mut folder, mut saw_dir) = (waivers::Folder::default(), false);
        for (done, ((tree, step), changes)) in steps.iter().zip(repository.changes_along(&trees)).enumerate() {
            let snapshot = project.check_out(repository.tree_at(*tree));
            saw_dir |= changes.paths.iter().any(|change| Some(&change.path) == dir && change.after == Some(Kind::Dir));
            let added = folder.advance(&snapshot, &changes);
            for (replay, recorder) in &mut replays {
                let has_changed = replay.advance(&snapshot, &changes);
                let waivers = added.iter().filter(|(_, file)| replay.is_concerned(file));
                let waivers = waivers.map(|(path, file)| Waiver { path: path.clone(), reason: file.reason.clone() });
                let waivers: Vec<_> = waivers.collect();
                recorder.record(step, has_changed, !waivers.is_empty(), |commit| replay.point(commit, waivers));
            }
            progress(done + 1, steps.len());
        }
        Ok((replays.into_iter().map(|(_, recorder)| recorder.history).collect(), saw_dir))
    }
}
