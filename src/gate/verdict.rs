//! The outcome of judging a change or a snapshot.

use std::collections::HashMap;
use std::rc::Rc;

use super::compare::Pair;
use super::finding::Finding;
use super::overview::Overview;
use super::rule::sorted_distinct;
use crate::load::{Chain, Problem};
use crate::policy::Severity;
use crate::repo::git::Untracked;
use crate::text::{RepoPath, words};

#[derive(Default)]
pub struct Report {
    /// Worst first.
    pub findings: Vec<Finding>,
    /// The affected directories, if a change was judged.
    pub pairs: Option<Vec<Pair>>,
    /// How many scopes were judged, if a whole snapshot was.
    pub scopes: usize,
    /// One line for all that the change did not introduce.
    pub older_trouble: Option<String>,
    /// Only `doctor` has one.
    pub overview: Option<Overview>,
    pub notes: Vec<String>,
    /// The notes to read last: how to waive what blocks the change.
    pub waiver_notes: Vec<String>,
    pub remarks: Remarks,
    pub passed: bool,
    pub fails_on_notes: bool,
}

impl Report {
    /// Leaves out what a hook would say at every commit, and `doctor` says when asked.
    pub fn say_less(&mut self) {
        self.older_trouble = None;
        let is_chatter = |finding: &Finding| {
            ["duplicate-line", "needs-approval"].contains(&finding.rule.name) && finding.severity == Severity::Note
        };
        self.findings.retain(|finding| self.fails_on_notes || !is_chatter(finding));
    }

    pub fn all_notes(&self) -> impl Iterator<Item = &String> {
        self.older_trouble.iter().chain(&self.notes).chain(&self.waiver_notes)
    }
}

/// A harness, a directory, and what is wrong there on one side of a change.
type ProblemKey = (&'static str, RepoPath, Option<Rc<Problem>>);

/// What a report says of its chains beyond the chains themselves.
#[derive(Default)]
pub struct Remarks {
    pub(super) problems: HashMap<ProblemKey, Vec<Finding>>,
    /// On the disk, the files that git does not track.
    pub untracked: HashMap<RepoPath, Untracked>,
    pub(super) checkout: Option<&'static str>,
}

impl Remarks {
    pub fn problems(&self, chain: &Chain) -> &[Finding] {
        self.problems.get(&(chain.harness.name, chain.cwd.clone(), chain.problem.clone())).map_or(&[], Vec::as_slice)
    }

    pub fn assumptions(&self, chain: &Chain) -> Vec<&'static str> {
        chain.settings.assumptions.iter().copied().chain(self.checkout).collect()
    }

    pub fn append(&mut self, other: Self) {
        self.problems.extend(other.problems);
        self.checkout = other.checkout;
    }

    /// A line for the report, if untracked files are among those that were judged.
    pub fn untracked_note(&self) -> Option<String> {
        let files = sorted_distinct(self.untracked.iter().map(|(path, how)| format!("{path} ({how})")).collect());
        (!files.is_empty()).then(|| format!("only this worktree has {}", words::list(files, "and", 3)))
    }
}
