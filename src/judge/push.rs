//! Judges the refs of a push, each like a merge of the newest commits that the remote has already.

use std::collections::HashSet;

use super::change::Change;
use super::ratchet::Parents;
use super::workspace::Workspace;
use crate::judge::gate::Report;
use crate::repo::git::{PushBase, Repository};
use crate::repo::snapshot::Id;
use crate::text::{Error, Result};

pub struct Update {
    pub name: String,
    pub old: Option<Id>,
    pub new: Id,
}

/// What this clone knows the remote to have. With no remote named, that is what any remote has.
pub fn remote_tips(repository: &Repository, remote: Option<&str>) -> Result<Vec<Id>> {
    match remote.map(|remote| repository.remote_named(remote)) {
        Some(Some(name)) => repository.tips(&format!("refs/remotes/{name}/")),
        Some(None) => Ok(Vec::new()),
        None => repository.tips("refs/remotes/"),
    }
}

/// The change that moving a ref makes, or `None` if the remote has the commit already.
pub fn change_of(repository: &Repository, old: Option<Id>, tip: Id, known: &[Id]) -> Result<Option<Change>> {
    Ok(match repository.push_base(tip, known)? {
        PushBase::NothingNew => None,
        PushBase::Unrelated => {
            Some(Change { after: Some(tip), parents: Parents { is_first_push: true, ..Parents::only(None) } })
        }
        PushBase::Parents(parents) => {
            let change = Change::between(parents[0], tip).merging(repository, &parents[1..], false)?;
            // A force push replaces commits whose loss the remote has already.
            Some(change.merging(repository, old.filter(|old| !parents.contains(old)).as_slice(), true)?)
        }
    })
}

pub fn judge(workspace: &Workspace, updates: &[Update], mut known: Vec<Id>) -> Result<Report> {
    let repository = workspace.repository()?;
    let old_tip = |update: &Update| repository.as_commit(update.old?);
    known.extend(updates.iter().filter_map(old_tip));
    let mut total = Report { passed: true, pairs: Some(Vec::new()), ..Report::default() };
    let mut seen = HashSet::new();
    for update in updates.iter().filter(|update| !update.new.is_null()) {
        // A tag may name a blob or a tree, which has no history to judge.
        let Some(tip) = repository.commit_behind(update.new)?.filter(|&tip| seen.insert(tip)) else { continue };
        let Some(change) = change_of(repository, old_tip(update), tip, &known)? else { continue };
        let in_ref = |error: Error| Error { message: format!("{}: {}", update.name, error.message), ..error };
        let mut report = change.judge(workspace).map_err(in_ref)?;
        report.findings.iter_mut().for_each(|finding| finding.reference = Some(update.name.clone()));
        total.passed &= report.passed;
        total.findings.append(&mut report.findings);
        total.notes.extend(report.notes.iter().map(|note| format!("{}: {note}", update.name)));
        total.pairs.get_or_insert_default().extend(report.pairs.into_iter().flatten());
        total.remarks.append(report.remarks);
    }
    total.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    Ok(total)
}
