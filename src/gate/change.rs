//! Turns what was typed, or what a hook was given, into the snapshots of a change.

use std::collections::HashMap;

use super::basis::Basis;
use super::compare::{Comparison, Pair};
use super::project::Project;
use super::ratchet::{Merged, Parents};
use super::rules;
use super::verdict::{Remarks, Report};
use super::workspace::Workspace;
use super::{waiver_advice, waivers};
use crate::policy::{FILE_NAME, PolicyFile};
use crate::repo::git::Repository;
use crate::repo::snapshot::{Id, changes};
use crate::text::{Error, Result};

#[derive(Clone)]
pub struct Change {
    /// `None` is the index, or the disk.
    pub after: Option<Id>,
    pub parents: Parents<Id>,
}

/// A change with its snapshots open. The newer one's policy governs every side.
pub struct OpenChange {
    change: Change,
    pub project: Project,
    pub basis: Basis,
    /// `HEAD`'s, if the change edits the policy file.
    older_policy: Option<PolicyFile>,
}

/// What `diff` reports.
#[derive(Default)]
pub struct Diff {
    pub pairs: Vec<Pair>,
    pub remarks: Remarks,
    pub notes: Vec<String>,
}

impl Change {
    pub fn parse(workspace: &Workspace, revisions: &[String]) -> Result<Self> {
        if revisions.is_empty() {
            return workspace.repository().map_or(Ok(Self::since(None)), |git| Self::staged(git, Vec::new()));
        }
        let repository = workspace.repository()?;
        let end = |spec: &str| repository.resolve(if spec.is_empty() { "HEAD" } else { spec });
        let change = match revisions {
            [one] => match (one.split_once("..."), one.split_once("..")) {
                (Some((from, to)), _) => Self::since_merge_base(repository, end(from)?, end(to)?)?,
                (_, Some((from, to))) => Self::between(end(from)?, end(to)?),
                _ => Self::since(Some(repository.resolve(one)?)),
            },
            [from, to] => Self::between(repository.resolve(from)?, repository.resolve(to)?),
            _ => return Err(Error::new("a change has at most two revisions")),
        };
        if workspace.worktree && change.after.is_some() {
            return Err(Error::new("--worktree takes the index's place, but this change has a revision at both ends"));
        }
        Ok(change)
    }

    /// `HEAD` against the index. `merging` adds parents that git has not written to `MERGE_HEAD` yet.
    pub fn staged(repository: &Repository, mut merging: Vec<Id>) -> Result<Self> {
        merging.extend(repository.merge_heads()?);
        Self::since(repository.head()?).merging(repository, &merging)
    }

    pub fn between(before: Id, after: Id) -> Self {
        Self { after: Some(after), ..Self::since(Some(before)) }
    }

    /// A commit against the index.
    pub fn since(before: Option<Id>) -> Self {
        Self { after: None, parents: Parents::only(before) }
    }

    pub fn since_merge_base(repository: &Repository, from: Id, to: Id) -> Result<Self> {
        let message = format!("{} and {} have no merge base", from.to_hex_with_len(12), to.to_hex_with_len(12));
        let help = if repository.is_shallow() { Repository::DEEPEN } else { "compare the two ends with A..B instead" };
        Ok(Self::between(repository.merge_base(from, to)?.ok_or(Error::new(message).help(help))?, to))
    }

    pub fn merging(mut self, repository: &Repository, parents: &[Id]) -> Result<Self> {
        for &parent in parents {
            let base = self.parents.head.map(|head| repository.merge_base(head, parent)).transpose()?.flatten();
            self.parents.merged.push(Merged { parent, base, is_replaced: false });
        }
        Ok(self)
    }

    pub fn open(&self, workspace: &Workspace) -> Result<OpenChange> {
        let revisions: Vec<_> = self.parents.iter().chain(&self.after).copied().collect();
        let project = Project::new(workspace, workspace.snapshot(self.after)?, &revisions)?;
        let basis = self.basis(workspace, &project)?;
        // An older file that cannot be read is being repaired, not loosened.
        let older = basis.parents.head.as_ref().and_then(|head| PolicyFile::read(head, workspace.rule_names).ok());
        let is_same = older.as_ref().is_some_and(|older| older.text == project.file.text);
        let policy_is_new = workspace.pinned_policy.is_none() && !is_same;
        let (basis, older_policy) = (Basis { policy_is_new, ..basis }, older.filter(|_| policy_is_new));
        Ok(OpenChange { change: self.clone(), project, basis, older_policy })
    }

    fn basis(&self, workspace: &Workspace, project: &Project) -> Result<Basis> {
        let snapshots = self.parents.iter().map(|&id| Ok((id, project.check_out(workspace.snapshot(Some(id))?))));
        let snapshots: HashMap<_, _> = snapshots.collect::<Result<_>>()?;
        let parents = self.parents.map(|id| snapshots[id].clone());
        let head = workspace.repository().ok().and_then(|repository| repository.head().ok()?);
        let is_staged = self.after.is_none() && self.parents.head == head;
        Ok(Basis { waivers: waivers::added(&parents, &project.snapshot)?, parents, policy_is_new: false, is_staged })
    }

    pub fn judge(&self, workspace: &Workspace) -> Result<Report> {
        self.open(workspace)?.judge(workspace)
    }
}

impl OpenChange {
    pub fn is_empty(&self) -> bool {
        self.basis
            .parents
            .head
            .as_ref()
            .is_some_and(|head| changes::between(head, &self.project.snapshot).paths.is_empty())
    }

    pub fn judge(self, workspace: &Workspace) -> Result<Report> {
        let mut report = self.project.check(&self.basis);
        if report.passed
            && let Some(older) = self.older_policy.clone()
        {
            report.notes.extend(self.loosening(workspace, older)?);
        }
        report.remarks = self.remarks(workspace, report.pairs.as_deref().unwrap_or_default())?;
        report.notes.extend(report.remarks.untracked_note());
        let bases = if self.basis.is_staged { None } else { Some(&self.change.parents) };
        report.waiver_notes = waiver_advice::notes(&self.project, &self.basis, bases, &report);
        Ok(report)
    }

    /// Says so if the change would fail under the `older` policy.
    fn loosening(&self, workspace: &Workspace, older: PolicyFile) -> Result<Option<String>> {
        let project = Project::under(workspace, workspace.snapshot(self.change.after)?, older)?;
        let basis = self.change.basis(workspace, &project)?;
        // A pattern that the change has updated, along with its directory, was not loosened.
        let mut findings = project.check(&basis).findings.into_iter();
        let worst = findings.find(|finding| finding.rule.name != rules::PATTERNS[0].name && project.fails(finding));
        Ok(worst.map(|finding| {
            format!("this change loosened {FILE_NAME}, and would fail without that: {}", finding.description.message)
        }))
    }

    pub fn diff(&self, workspace: &Workspace) -> Result<Diff> {
        let (mut pairs, mut notes) = (Vec::new(), Vec::new());
        for view in &self.project.views {
            let baseline = self.basis.parents.head.as_ref().map(|head| self.project.baseline(head, view));
            let comparison = Comparison::new(baseline.as_ref(), view, &self.project.policy);
            pairs.extend(comparison.pairs);
            notes.extend(self.project.gaps_note(&comparison.gaps));
        }
        notes.dedup();
        Ok(Diff { remarks: self.remarks(workspace, &pairs)?, pairs, notes })
    }

    fn remarks(&self, workspace: &Workspace, pairs: &[Pair]) -> Result<Remarks> {
        let before = pairs.iter().filter_map(|pair| pair.before.as_ref());
        self.project.remarks(workspace, pairs.iter().filter_map(|pair| pair.after.as_ref()), before)
    }
}
