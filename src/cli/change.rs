//! Turns what was typed, or what a hook was given, into the snapshots of a change.

use std::collections::HashMap;

use super::project::Project;
use super::session::Session;
use crate::judge::compare::Merged;
use crate::judge::gate::{Parents, Report};
use crate::judge::policy::{self, FILE_NAME, PolicyFile};
use crate::judge::rules;
use crate::repo::git::Repository;
use crate::repo::snapshot::Id;
use crate::text::error::{Error, Result};
use crate::text::words;

#[derive(Default)]
pub struct Change {
    /// `None` is the index, or the disk.
    pub after: Option<Id>,
    /// `None` before the first commit.
    pub before: Option<Id>,
    pub merged: Vec<Merged<Id>>,
    pub is_first_push: bool,
}

impl Change {
    pub fn parse(session: &Session, revisions: &[String]) -> Result<Self> {
        if revisions.is_empty() {
            return session.repository().map_or(Ok(Self::default()), |repository| Self::staged(repository, Vec::new()));
        }
        let repository = session.repository()?;
        let end = |spec: &str| repository.resolve(if spec.is_empty() { "HEAD" } else { spec });
        let change = match revisions {
            [one] => match (one.split_once("..."), one.split_once("..")) {
                (Some((from, to)), _) => Self::since_merge_base(repository, end(from)?, end(to)?)?,
                (_, Some((from, to))) => Self::between(end(from)?, end(to)?),
                _ => Self { before: Some(repository.resolve(one)?), ..Self::default() },
            },
            [from, to] => Self::between(repository.resolve(from)?, repository.resolve(to)?),
            _ => return Err(Error::new("a change has at most two revisions")),
        };
        if session.worktree && change.after.is_some() {
            return Err(Error::new("--worktree takes the index's place, but this change has a revision at both ends"));
        }
        Ok(change)
    }

    /// `HEAD` against the index. `merging` adds parents that git has not written to `MERGE_HEAD` yet.
    pub fn staged(repository: &Repository, mut merging: Vec<Id>) -> Result<Self> {
        merging.extend(repository.merge_heads()?);
        Self { before: repository.head()?, ..Self::default() }.merging(repository, &merging, false)
    }

    pub fn between(before: Id, after: Id) -> Self {
        Self { before: Some(before), after: Some(after), ..Self::default() }
    }

    pub fn since_merge_base(repository: &Repository, from: Id, to: Id) -> Result<Self> {
        let error =
            Error::new(format!("{} and {} have no merge base", from.to_hex_with_len(12), to.to_hex_with_len(12)));
        let help = if repository.is_shallow() { Repository::DEEPEN } else { "compare the two ends with A..B instead" };
        Ok(Self::between(repository.merge_base(from, to)?.ok_or(error.help(help))?, to))
    }

    pub fn merging(mut self, repository: &Repository, parents: &[Id], is_replaced: bool) -> Result<Self> {
        for &parent in parents {
            let base = self.before.map(|head| repository.merge_base(head, parent)).transpose()?.flatten();
            self.merged.push(Merged { parent, base, is_replaced });
        }
        Ok(self)
    }

    /// The newer snapshot's policy governs every side.
    pub fn open(&self, session: &Session) -> Result<(Project, Parents)> {
        let merged = self.merged.iter().flat_map(|other| [Some(other.parent), other.base]);
        let revisions: Vec<_> = [self.before, self.after].into_iter().chain(merged.clone()).flatten().collect();
        let project = Project::new(session, session.snapshot(self.after)?, &revisions)?;
        let older = [self.before].into_iter().chain(merged).flatten();
        let snapshots = older.map(|id| Ok((id, project.check_out(session.snapshot(Some(id))?))));
        let snapshots: HashMap<_, _> = snapshots.collect::<Result<_>>()?;
        let side = |id: &Id| snapshots[id].clone();
        let merged = self.merged.iter().map(|other| other.map(side)).collect();
        let parents = Parents { head: self.before.as_ref().map(side), merged, is_first_push: self.is_first_push };
        Ok((project, parents))
    }

    pub fn judge(&self, session: &Session) -> Result<(Project, Report)> {
        let (project, parents) = self.open(session)?;
        judge(session, project, &parents)
    }
}

pub fn judge(session: &Session, mut project: Project, parents: &Parents) -> Result<(Project, Report)> {
    // An older file that cannot be read is being repaired, not loosened.
    let older = parents.head.as_ref().and_then(|head| PolicyFile::read(head, &rules::names()).ok());
    project.context.policy_is_new = older.as_ref().is_none_or(|older| older.text != project.file.text);
    let mut report = project.gate().check(&project.surveys, parents);

    let defaults: Vec<_> = rules::ALL.iter().map(|rule| (rule.name, rule.severity)).collect();
    let keys = older.map(|older| policy::loosened(&older, &project.file, &defaults)).unwrap_or_default();
    if !keys.is_empty() {
        let keys = words::list(keys, "and", 5);
        report.notes.push(format!("this change loosened {FILE_NAME} ({keys}), and was judged by the new settings"));
    }
    project.mark_chains(session, report.pairs.iter().flatten().filter_map(|pair| pair.after.as_ref()))?;
    report.notes.extend(project.marks_note());
    Ok((project, report))
}
