//! What a rule is, what it looks at, and what it returns.

use crate::policy::Policy;

mod aging;
mod edits;
mod fixing;
mod grouping;
mod input;
mod movable;
mod trimming;
mod waiving;

pub use self::edits::EditFinder;
pub use self::fixing::{Fixer, Giver};
pub use self::grouping::{directories, distinct, group, sorted_distinct};
pub use self::input::{ChangeInput, Choice, SnapshotInput};
pub use super::violation::{Age, Violation};
pub use crate::policy::Severity;

pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    pub topic: Topic,
    pub summary: &'static str,
    pub harm: &'static str,
    pub remedy: &'static str,
    pub check: Check,
}

impl Rule {
    /// `None` if the policy turns it off.
    pub fn severity_under(&self, policy: &Policy) -> Option<Severity> {
        policy.severity(self.name, self.severity)
    }

    /// Whether a violation that is at most this severe would fail.
    pub fn fails(&self, policy: &Policy, max_severity: Severity) -> bool {
        self.severity_under(policy).is_some_and(|severity| severity.min(max_severity) >= policy.fail_on)
    }
}

/// What a rule's findings are about, which decides when two harnesses have found the same thing.
pub enum Topic {
    /// What one harness loads. Two findings are the same only if they say the same.
    Chain,
    /// One file, by whatever name and for whichever harness it is read.
    File,
    /// One file, and by how much it is too large.
    FileSize,
}

pub enum Check {
    /// Looks at one snapshot. The gate runs it on the baseline too, and reports what is new.
    Snapshot(fn(&SnapshotInput<'_>) -> Vec<Violation>),
    /// Decides for itself what the baseline excuses.
    Change(fn(&ChangeInput<'_>) -> Vec<Violation>),
}
