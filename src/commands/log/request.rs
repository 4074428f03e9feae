//! Reads what was typed after `log`.

use std::path::Path;

use crate::commands::show::real_directory;
use crate::gate::project::Project;
use crate::gate::workspace::Workspace;
use crate::repo::git::Repository;
use crate::repo::snapshot::Id;
use crate::text::{Error, RepoPath, Result, words};

pub struct LogRequest<'a> {
    pub range: Option<&'a str>,
    /// What came after `--`.
    pub dir: Option<&'a Path>,
    pub follows_merges: bool,
}

pub struct Selection {
    /// The commit whose history is left out.
    pub hidden: Option<Id>,
    /// `None` on an unborn branch.
    pub tip: Option<Id>,
}

pub(super) fn select(workspace: &Workspace, range: Option<&str>) -> Result<Selection> {
    let repository = workspace.repository()?;
    let Some(range) = range else { return Ok(Selection { hidden: None, tip: repository.head()? }) };
    parse_range(repository, range).map_err(|error| match is_dir(workspace, range.as_ref()) {
        true => error.help(format!("for a directory, run `git codex-budget log -- {}`", words::shell_word(range))),
        false => error,
    })
}

/// Whether `HEAD` has that directory.
fn is_dir(workspace: &Workspace, typed: &Path) -> bool {
    let head = workspace.repository().and_then(|repository| repository.tree(repository.head()?));
    workspace.locate(typed).zip(head.ok()).is_some_and(|(dir, head)| head.has_dir(&dir))
}

fn parse_range(repository: &Repository, range: &str) -> Result<Selection> {
    let commit = |spec: &str| {
        let id = repository.resolve(if spec.is_empty() { "HEAD" } else { spec })?;
        repository.as_commit(id).map(Some).ok_or_else(|| Error::new(format!("'{spec}' is not a commit")))
    };
    match range.split_once("...").or_else(|| range.split_once("..")) {
        Some((from, to)) => Ok(Selection { hidden: commit(from)?, tip: commit(to)? }),
        None => Ok(Selection { hidden: None, tip: commit(range)? }),
    }
}

/// The directory that `show` would take the path for. One that the newest commit lacks may be in older ones.
pub(super) fn directory(workspace: &Workspace, project: &Project, typed: &Path) -> Result<RepoPath> {
    let outside = || Error::new(format!("{} is outside the project", typed.display()));
    let (path, view) = (workspace.locate(typed).ok_or_else(outside)?, project.main_view());
    let dir = real_directory(view, &path)?.unwrap_or(path);
    if dir.is_within(&view.project_root()) { Ok(dir) } else { Err(outside()) }
}
