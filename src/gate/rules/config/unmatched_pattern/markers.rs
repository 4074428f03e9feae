//! The part of `unmatched-pattern` that is about root markers.

use crate::gate::description::Need;
use crate::gate::rule::{ChangeInput, Violation};
use crate::load::Setting;
use crate::repo::snapshot::Resolved;
use crate::text::{RepoPath, words};

/// Markers that the repository's root lacks are meant for directories below it, so each must be found there.
pub fn check(input: &ChangeInput<'_>) -> Option<Vec<Violation>> {
    let (view, root) = (input.after.view, RepoPath::root());
    let Setting { value: Some(markers), origin } = view.assumed.root_markers.as_ref()? else { return None };
    let (place, is_new) = (input.assumed_at(origin, "root-markers")?, input.policy_is_new);
    if view.loader.settings(&view.project_root()).is_rooted || (input.pairs.is_empty() && !is_new) {
        return None;
    }
    let holds = |dir: &RepoPath, marker: &String| {
        !matches!(view.snapshot.resolve(dir, marker.as_bytes()), Ok(Resolved::Absent))
    };
    let is_nowhere = |marker: &&String| !view.snapshot.directories(&root, |_| true).any(|dir| holds(&dir, marker));
    let unmatched: Vec<_> = markers.iter().filter(is_nowhere).collect();
    let violations = unmatched.iter().map(|marker| {
        let message = format!("the root marker {} is in no directory, so no chain begins at it", words::quoted(marker));
        let violation = Violation::new(&place.path, &root, message).line(place.line).identity(*marker);
        violation.by_hand(Need::Intent, "correct the marker, or remove it")
    });
    // While none is found, the gate is as good as off, and every change to a chain is told.
    (is_new || unmatched.len() == markers.len()).then(|| violations.collect())
}
