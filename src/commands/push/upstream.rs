//! A contributor's push to a fork carries commits of the upstream project, whose loss is not theirs to mend.

use crate::gate::change::Change;
use crate::gate::verdict::Report;
use crate::gate::workspace::Workspace;
use crate::policy::Severity;
use crate::repo::snapshot::Id;
use crate::text::Result;

/// Judges a `blocked` change again, from the newest commits that it shares with the `upstreams`.
///
/// If that passes, what blocked it is a warning. If not, the report is of what the change adds to theirs.
pub fn excuse(
    workspace: &Workspace,
    mut change: Change,
    upstreams: &[(String, Id)],
    mut blocked: Report,
) -> Result<Report> {
    let repository = workspace.repository()?;
    let (Some(tip), Some(mut head)) = (change.after, change.parents.head) else { return Ok(blocked) };
    let mut names = Vec::new();
    for (name, upstream) in upstreams {
        let Some(shared) = repository.merge_base(tip, *upstream)? else { continue };
        match repository.merge_base(head, shared)? {
            // The remote has all of that already.
            Some(base) if base == shared => continue,
            Some(base) if base == head => (head, change.parents.head) = (shared, Some(shared)),
            _ => change = change.merging(repository, &[shared])?,
        }
        names.push(name.as_str());
    }
    if names.is_empty() {
        return Ok(blocked);
    }
    let own = change.judge(workspace)?;
    if !own.passed {
        return Ok(own);
    }
    blocked.findings.iter_mut().for_each(|finding| finding.severity = finding.severity.min(Severity::Warning));
    blocked.notes.push(format!("this came from {}, so it does not block the push", names.join(" and ")));
    Ok(Report { passed: true, waiver_notes: Vec::new(), ..blocked })
}
