//! Takes back an offer of `fix --mode change` that another finding would defeat.

use super::description::Help;
use super::finding::Finding;

/// That command writes nothing unless the whole check then passes, so it must mend every finding that `fails`.
pub fn withdraw_hopeless(findings: &mut [Finding], fails: impl Fn(&Finding) -> bool) {
    let is_for_change = |help: &Help| matches!(help, Help::Fix { is_for_change: true, .. });
    if findings.iter().any(|finding| fails(finding) && !finding.description.help.iter().any(is_for_change)) {
        findings.iter_mut().for_each(|finding| finding.description.help.retain(|help| !is_for_change(help)));
    }
}
