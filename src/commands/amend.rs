//! A commit hook cannot tell an amend from a new commit, and so compares both with `HEAD`.

use crate::gate::change::Change;
use crate::gate::verdict::Report;
use crate::gate::workspace::Workspace;

/// Adds a hint to the report on a staged change, if that is blocked and would fare better against `HEAD`'s parent.
pub fn hint(workspace: &Workspace, report: &mut Report) {
    let change = if report.passed { None } else { against_parent(workspace) };
    let Some(Ok(amended)) = change.map(|change| change.judge(workspace)) else { return };
    let outcome = match amended.passed {
        true => "would pass",
        false if excess(&amended) < excess(report) => "would need a smaller trim",
        false => return,
    };
    report.notes.push(format!(
        "git does not tell a hook about `--amend`, so this was compared with HEAD. As a replacement for HEAD it \
         {outcome}, as `git codex-budget check HEAD~1` shows. To amend, run `git reset --soft HEAD~1` and commit again"
    ));
}

/// `None` in a merge, which is no amend, and where `HEAD` is one, which a reset would undo.
fn against_parent(workspace: &Workspace) -> Option<Change> {
    let repository = workspace.repository().ok()?;
    let head = repository.commit(repository.head().ok()??).ok()?;
    match (head.parents.as_slice(), repository.merge_heads().ok()?.as_slice()) {
        (&[parent], []) => Some(Change::since(Some(parent))),
        _ => None,
    }
}

/// By how much the worst findings go too far, in all.
fn excess(report: &Report) -> u64 {
    let worst = report.findings.iter().filter(|finding| finding.severity == report.findings[0].severity);
    worst.fold(0, |sum: u64, finding| sum.saturating_add(finding.description.weight))
}
