//! Applies the ratchet to a rule that looks at one snapshot.

use std::collections::{BTreeSet, HashMap};
use std::mem::discriminant;

use super::{ChangeInput, SnapshotInput};
use crate::gate::compare::Baseline;
use crate::gate::finding::{Age, Finding};
use crate::load::View;
use crate::text::RepoPath;

type SnapshotCheck = fn(&SnapshotInput<'_>) -> Vec<Finding>;

impl ChangeInput<'_> {
    /// Marks as old each finding that, in every one of its directories, stays within what the parents allow.
    pub fn aged(&self, check: SnapshotCheck) -> Vec<Finding> {
        let mut findings = check(&self.after);
        let Some(parents) = self.parents.filter(|_| !findings.is_empty()) else { return findings };
        let dirs: BTreeSet<_> = findings.iter().flat_map(|finding| finding.directories.clone()).collect();
        let older =
            parents.map(|side| (side, std::cell::LazyCell::new(|| magnitudes(check, side, &dirs, &self.after))));
        for finding in findings.iter_mut().filter(|finding| finding.age == Age::New) {
            let is_old = |dir: &RepoPath, identity: &String| {
                let key = |side: &Baseline| (side.former_path(&finding.path), side.dir_for(dir), identity.clone());
                older.allows(finding.magnitude, |(side, found)| found.get(&key(side)).copied().unwrap_or(0))
                    || parents.head.as_ref().is_some_and(|head| was_hidden(head, self.after.view, dir, &finding.path))
            };
            if finding.directories.iter().all(|dir| finding.identity.iter().all(|identity| is_old(dir, identity))) {
                finding.age = Age::Old;
            }
        }
        findings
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
    for finding in check(&SnapshotInput::new(&side.view, after.policy, &chains, &dirs)) {
        for dir in &finding.directories {
            let keys = finding.identity.iter().map(|identity| (finding.path.clone(), dir.clone(), identity.clone()));
            found.extend(keys.map(|key| (key, finding.magnitude)));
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
