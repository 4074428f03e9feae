//! Applies the ratchet to a rule that looks at one snapshot.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};
use std::mem::discriminant;

use super::{Age, Violation};
use super::{ChangeInput, SnapshotInput};
use crate::gate::compare::Baseline;
use crate::gate::violation::Subject;
use crate::load::View;
use crate::policy::Policy;
use crate::text::RepoPath;

type SnapshotCheck = fn(&SnapshotInput<'_>) -> Vec<Violation>;
/// By path, directory and identity.
type Magnitudes = HashMap<(RepoPath, RepoPath, String), u64>;

impl ChangeInput<'_> {
    /// Marks as old each finding that, in every one of its directories, stays within what the parents allow.
    pub fn aged(&self, check: SnapshotCheck) -> Vec<Violation> {
        let mut violations = check(&self.after);

        let dirs: BTreeSet<_> = violations.iter().flat_map(|violation| violation.subject.directories.clone()).collect();
        let older =
            self.map_parents(|side| (side, LazyCell::new(|| magnitudes(check, side, &dirs, self.after.policy))));
        for violation in violations.iter_mut().filter(|violation| violation.age == Age::New) {
            let Subject { path, directories, identities, magnitude } = &violation.subject;
            let is_old = |dir: &RepoPath, identity: &String| {
                let key = |side: &Baseline| (side.former_path(path), side.dir_for(dir), identity.clone());
                older.allows(*magnitude, |(side, found)| found.get(&key(side)).copied().unwrap_or(0))
                    || self.head().is_some_and(|head| was_hidden(head, self.after.view, dir, path))
            };
            if directories.iter().all(|dir| identities.iter().all(|identity| is_old(dir, identity))) {
                violation.age = Age::Old;
            }
        }
        violations
    }
}

/// What one rule finds where `dirs` were in an older snapshot.
fn magnitudes(check: SnapshotCheck, side: &Baseline, dirs: &BTreeSet<RepoPath>, policy: &Policy) -> Magnitudes {
    let dirs: Vec<_> = dirs.iter().map(|dir| side.dir_for(dir)).collect::<BTreeSet<_>>().into_iter().collect();
    let chains: Vec<_> = dirs.iter().map(|dir| side.view.chain(dir)).collect();
    let mut found = HashMap::new();
    for Violation { subject, .. } in check(&SnapshotInput::new(&side.view, policy, &chains, &dirs)) {
        for dir in &subject.directories {
            let keys = subject.identities.iter().map(|identity| (subject.path.clone(), dir.clone(), identity.clone()));
            found.extend(keys.map(|key| (key, subject.magnitude)));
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
