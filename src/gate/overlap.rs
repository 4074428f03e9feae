//! Several harnesses read the same files, and one problem in one file is one finding.

use std::collections::HashMap;

use super::finding::Finding;
use crate::text::Place;

/// The rules whose findings are the same by whatever name and for whichever harness the file is read.
const ABOUT_THE_FILE: &[&str] =
    &["incomplete", "dangling-link", "wrong-case", "invalid-encoding", "empty-file", "duplicate-line"];

#[derive(PartialEq, Eq, Hash)]
enum Problem {
    At(Place),
    Excess(Place, Vec<String>, u64),
    Saying(String),
}

/// Keeps the first finding of each problem. With the worst sorted first, none that fails is hidden.
pub fn merge(mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut reporters = HashMap::new();
    findings.retain(|finding| {
        let first = *reporters.entry((finding.rule, problem(finding))).or_insert(finding.harness);
        // A waiver must hold each harness's own amounts.
        first == finding.harness || !finding.excesses.is_empty()
    });
    findings
}

fn problem(finding: &Finding) -> Problem {
    match finding.rule {
        rule if ABOUT_THE_FILE.contains(&rule) => Problem::At(finding.place()),
        // A link and its target break `max-file-bytes` as one file.
        "oversized-file" => Problem::Excess(finding.place(), finding.identity.clone(), finding.weight),
        _ => Problem::Saying(finding.message.clone()),
    }
}
