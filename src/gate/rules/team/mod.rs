//! The rules that hold a repository to a team's own caps, protected sections and pointers.

pub mod dead_pointer;
pub mod diverged_copy;
pub mod orphaned_file;
pub mod over_budget;
mod paths;
pub mod protected_section;

use crate::gate::description::{Detail, Excuse};
use crate::gate::rule::{Age, ChangeInput, Severity, Violation};

/// As for `overflow`, a history that is all new to the remote may be pushed as it is.
fn excuse_first_push(input: &ChangeInput<'_>, violation: Violation) -> Violation {
    let blocks = violation.max_severity == Severity::Error && violation.age == Age::New;
    if !blocks || !input.parents.is_some_and(|parents| parents.is_first_push) {
        return violation;
    }
    Violation { max_severity: Severity::Warning, excesses: Vec::new(), ..violation }
        .detail(Detail::NotBlocked(Excuse::FirstPush))
}
