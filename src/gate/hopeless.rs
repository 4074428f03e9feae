//! Takes back the remedies that would work for their own finding, but not in this report.

use super::description::Help;
use super::finding::Finding;
use super::project::Project;

pub fn withdraw(project: &Project, findings: &mut [Finding], fails: impl Fn(&Finding) -> bool) {
    // `fix --mode change` writes nothing unless the whole check then passes, so it must mend all that fails.
    let is_for_change = |help: &Help| matches!(help, Help::Fix { is_for_change: true, .. });
    let is_mended = |finding: &Finding| !fails(finding) || finding.description.help.iter().any(is_for_change);
    let can_pass = findings.iter().all(is_mended);
    let works = |help: &Help| (can_pass || !is_for_change(help)) && !(project.is_policy_pinned && help.edits_policy());
    findings.iter_mut().for_each(|finding| finding.description.help.retain(works));
}
