//! Judges the refs of a push, each like a merge of the newest commits that the remote has already.

use std::collections::HashSet;
use std::io::Read;

use super::change::Change;
use super::project::Project;
use super::session::Session;
use crate::judge::gate::Report;
use crate::repo::git::{PushBase, Repository};
use crate::repo::snapshot::Id;
use crate::text::error::{Context, Error, Result};

pub struct Update {
    pub name: String,
    pub old: Option<Id>,
    pub new: Id,
}

pub fn pre_push(session: &Session, remote: Option<&str>) -> Result<(Project, Report)> {
    let repository = session.repository()?;
    let updates = read_updates(repository, "<local ref> <local id> <remote ref> <remote id>", |line| {
        // The local ref is as typed, and may hold spaces.
        let mut fields = line.rsplitn(4, ' ');
        let (old, name, new, _) = (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
        Some([name, old, new])
    })?;
    judge(session, &updates, remote_tips(repository, remote)?)
}

pub fn pre_receive(session: &Session) -> Result<(Project, Report)> {
    let repository = session.repository()?;
    let updates = read_updates(repository, "<old id> <new id> <ref>", |line| {
        let mut fields = line.splitn(3, ' ');
        let (old, new, name) = (fields.next()?, fields.next()?, fields.next()?);
        Some([name, old, new])
    })?;
    judge(session, &updates, repository.tips("refs/")?)
}

/// What this clone knows the remote to have. With no remote named, that is what any remote has.
pub fn remote_tips(repository: &Repository, remote: Option<&str>) -> Result<Vec<Id>> {
    match remote.map(|remote| repository.remote_named(remote)) {
        Some(Some(name)) => repository.tips(&format!("refs/remotes/{name}/")),
        Some(None) => Ok(Vec::new()),
        None => repository.tips("refs/remotes/"),
    }
}

/// `split` gives a line's ref, old id and new id.
fn read_updates(repository: &Repository, form: &str, split: fn(&str) -> Option<[&str; 3]>) -> Result<Vec<Update>> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input).context("cannot read the refs from stdin")?;
    let input = String::from_utf8_lossy(&input);
    let updates = input.lines().filter(|line| !line.is_empty()).map(|line| {
        let update = split(line).and_then(|[name, old, new]| {
            let (old, new) = (repository.parse_id(old)?, repository.parse_id(new)?);
            Some(Update { name: name.to_owned(), old: (!old.is_null()).then_some(old), new })
        });
        update.ok_or_else(|| Error::new(format!("stdin has the line '{line}' where git passes '{form}'")))
    });
    updates.collect()
}

/// The change that moving a ref makes, or `None` if the remote has the commit already.
pub fn change_of(repository: &Repository, old: Option<Id>, tip: Id, known: &[Id]) -> Result<Option<Change>> {
    Ok(match repository.push_base(tip, known)? {
        PushBase::NothingNew => None,
        PushBase::Unrelated => Some(Change { after: Some(tip), is_first_push: true, ..Change::default() }),
        PushBase::Parents(parents) => {
            let change = Change::between(parents[0], tip).merging(repository, &parents[1..], false)?;
            // A force push replaces commits whose loss the remote has already.
            Some(change.merging(repository, old.filter(|old| !parents.contains(old)).as_slice(), true)?)
        }
    })
}

pub fn judge(session: &Session, updates: &[Update], mut known: Vec<Id>) -> Result<(Project, Report)> {
    let repository = session.repository()?;
    let old_tip = |update: &Update| repository.as_commit(update.old?);
    known.extend(updates.iter().filter_map(old_tip));
    let mut total = Report { passed: true, pairs: Some(Vec::new()), ..Report::default() };
    let (mut last_project, mut seen) = (None, HashSet::new());
    for update in updates.iter().filter(|update| !update.new.is_null()) {
        // A tag may name a blob or a tree, which has no history to judge.
        let Some(tip) = repository.commit_behind(update.new)?.filter(|&tip| seen.insert(tip)) else { continue };
        let Some(change) = change_of(repository, old_tip(update), tip, &known)? else { continue };
        let in_ref = |error: Error| Error { message: format!("{}: {}", update.name, error.message), ..error };
        let (project, mut report) = change.judge(session).map_err(in_ref)?;
        report.findings.iter_mut().for_each(|finding| finding.reference = Some(update.name.clone()));
        total.passed &= report.passed;
        total.findings.append(&mut report.findings);
        total.notes.extend(report.notes.iter().map(|note| format!("{}: {note}", update.name)));
        total.pairs.get_or_insert_default().extend(report.pairs.into_iter().flatten());
        last_project = Some(project);
    }
    total.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let project = last_project.map_or_else(|| Project::empty(session), Ok)?;
    Ok((project, total))
}
