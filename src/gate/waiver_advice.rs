//! What to tell a blocked change that a waiver would let through.

use std::collections::BTreeSet;

use super::basis::Basis;
use super::compare::Pair;
use super::project::Project;
use super::ratchet::Parents;
use super::rule::sorted_distinct;
use super::verdict::Report;
use super::waivers::Added;
use crate::repo::snapshot::{Id, Snapshot};
use crate::text::{RepoPath, words};

/// `bases` are the commits that the change was judged against, unless it is the staged one.
pub fn notes(project: &Project, basis: &Basis, bases: Option<&Parents<Id>>, report: &Report) -> Vec<String> {
    let mut failing = report.findings.iter().filter(|finding| project.fails(finding));
    if report.passed || failing.any(|finding| finding.excesses.is_empty()) {
        return Vec::new();
    }
    if !project.policy.allows_waivers {
        let refused = basis.waivers.iter().map(|added| &added.waiver.path);
        return refused.map(|path| format!("waivers are refused here, so {path} counts for nothing")).collect();
    }
    let head = basis.parents.head.as_deref();
    let mut notes: Vec<_> = basis.waivers.iter().filter_map(|added| stale(project, head, added, report)).collect();
    let merged = bases.iter().flat_map(|bases| &bases.merged).map(|side| side.parent);
    let commits = bases.and_then(|bases| bases.head).into_iter().chain(merged);
    let commits: String = commits.map(|id| format!(" {}", id.to_hex_with_len(12))).collect();
    let first = if project.is_unstaged { "stage it and " } else { "" };
    let last = if commits.is_empty() { "" } else { ", and commit the file that it stages" };
    notes.push(format!(
        "to keep the change as it is, {first}record why with `git codex-budget waive{commits} --reason TEXT`{last}"
    ));
    notes
}

/// Says so if a waiver names paths that are gone, and were not followed to new ones.
fn stale(project: &Project, head: Option<&Snapshot>, added: &Added, report: &Report) -> Option<String> {
    let lacks = |snapshot: &Snapshot, name: &str| name != "." && snapshot.entry(&RepoPath::new(name)) == Ok(None);
    let is_used = report.findings.iter().any(|finding| finding.names_waiver(&added.waiver));
    let named = added.file.amounts().map(|(_, _, name, _)| name);
    let moved = report.pairs.iter().flatten().filter(|pair| pair.former_dir() != pair.cwd);
    let followed: BTreeSet<_> = moved.map(Pair::former_dir).collect();
    let is_followed = |path: RepoPath| followed.contains(&path) || followed.contains(&path.dir());
    let gone = named.filter(|name| lacks(&project.snapshot, name) && !is_followed(RepoPath::new(name)));
    let (in_neither, in_head): (Vec<_>, _) = gone.partition(|name| head.is_none_or(|head| lacks(head, name)));
    let (names, fault) = match (in_neither.is_empty(), in_head.is_empty()) {
        (false, _) => (in_neither, "which neither side of this change has"),
        (true, false) if !is_used => (in_head, "which this change removes or rewrites too much to count as a rename"),
        _ => return None,
    };
    let (waiver, names) = (&added.waiver.path, words::list(sorted_distinct(names), "and", 3));
    Some(format!("the waiver {waiver} names {names}, {fault}; after a rename, waive again under the new name"))
}
