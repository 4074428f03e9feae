//! The rules that hold a repository to a team's own caps, protected sections and pointers.

pub mod dead_pointer;
pub mod over_budget;
mod paths;
pub mod protected_section;

use super::{ChangeInput, Rule};
use crate::gate::finding::{Age, Finding};
use crate::policy::Severity;
use crate::repo::snapshot::changes::Changes;

pub const RULES: &[&Rule] = &[&over_budget::RULE, &protected_section::RULE, &dead_pointer::RULE];

/// What the change touched, or `None` if every file must be looked at.
fn changes<'a>(input: &ChangeInput<'a>) -> Option<&'a Changes> {
    let head = input.parents?.head.as_ref()?;
    (!input.after.view.snapshot.is_disk()).then(|| head.changes())
}

/// What is the same for every harness is looked at in the turn of the first.
fn is_first_harness(input: &ChangeInput<'_>) -> bool {
    input.after.policy.harnesses.first() == Some(&input.after.view.harness)
}

/// As for `overflow`, a history that is all new to the remote may be pushed as it is.
fn excuse_first_push(input: &ChangeInput<'_>, finding: Finding) -> Finding {
    let blocks = finding.severity == Severity::Error && finding.age == Age::New;
    if !blocks || !input.parents.is_some_and(|parents| parents.is_first_push) {
        return finding;
    }
    Finding { severity: Severity::Warning, excesses: Vec::new(), ..finding }
        .detail("not blocked", "the remote has none of this history to compare with")
}
