//! Applies the ratchet to a rule that looks at one snapshot.

use std::collections::{BTreeSet, HashMap};
use std::mem::discriminant;

use super::{Age, Violation};
use super::{ChangeInput, SnapshotInput};
use crate::gate::compare::Baseline;
use crate::load::View;
use crate::text::RepoPath;

type SnapshotCheck = fn(&SnapshotInput<'_>) -> Vec<Violation>;

impl ChangeInput<'_> {
    /// Marks as old each finding that, in every one of its directories, stays within what the parents allow.
    pub fn aged(&self, check: SnapshotCheck) -> Vec<Violation> {
        let mut violations = check(&self.after);
        let (Some(parents), false) = (self.parents, violations.is_empty()) else { return violations };
        let dirs: BTreeSet<_> = violations.iter().flat_map(|violation| violation.subject.directories.clone()).collect();
        let older =
            parents.map(|side| (side, std::cell::LazyCell::new(|| magnitudes(check, side, &dirs, &self.after))));
        for violation in violations.iter_mut().filter(|violation| violation.age == Age::New) {
            let is_old = |dir: &RepoPath, identity: &String| {
                let key =
                    |side: &Baseline| (side.former_path(&violation.subject.path), side.dir_for(dir), identity.clone());
                older.allows(violation.subject.magnitude, |(side, found)| found.get(&key(side)).copied().unwrap_or(0))
                    || parents
                        .head
                        .as_ref()
                        .is_some_and(|head| was_hidden(head, self.after.view, dir, &violation.subject.path))
            };
            if violation
                .subject
                .directories
                .iter()
                .all(|dir| violation.subject.identities.iter().all(|identity| is_old(dir, identity)))
            {
                violation.age = Age::Old;
            }
        }
        violations
    }
}

/// What one rule finds where `dirs` were in an older snapshot, by path, directory and identity.
fn magnitudes(
    check: SnapshotCheck,
    side: &Baseline,
    dirs: &BTreeSet<RepoPath>,
    after: &SnapshotInput<'_>,
) -> HashMap<(RepoPath, RepoPath, String), u64> {
    let dirs: Vec<_> = dirs.iter().map(|dir| side.dir_for(dir)).collect::<BTreeSet<_>>().into_iter().collect();
    let chains: Vec<_> = dirs.iter().map(|dir| side.view.chain(dir)).collect();
    let mut found = HashMap::new();
    for violation in check(&SnapshotInput::new(&side.view, after.policy, &chains, &dirs)) {
        for dir in &violation.subject.directories {
            let keys = violation
                .subject
                .identities
                .iter()
                .map(|identity| (violation.subject.path.clone(), dir.clone(), identity.clone()));
            found.extend(keys.map(|key| (key, violation.subject.magnitude)));
        }
    }
    found
}

/// A chain names only its first fault, so mending that uncovers the next: `path`, which was not touched.
fn was_hidden(head: &Baseline, after: &View, dir: &RepoPath, path: &RepoPath) -> bool {
    let Some((was, now)) = head.chain_for(dir).problem.zip(after.chain(dir).problem) else { return false };
    let former = head.former_path(path);
    now.path() == path
        && discriminant(&*was) == discriminant(&*now)
        && *was.path() != former
        && head.view.snapshot.content(&former).is_some_and(|old| Some(old) == after.snapshot.content(path))
}
