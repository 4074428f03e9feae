//! Several harnesses read the same files, and one problem in one file is one finding.

use std::collections::HashMap;

use super::finding::Finding;
use super::rule::Topic;
use crate::text::Place;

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
        let first = *reporters.entry((finding.rule.name, problem(finding))).or_insert(finding.harness);
        // A waiver must hold each harness's own amounts.
        first == finding.harness || !finding.excesses.is_empty()
    });
    findings
}

fn problem(finding: &Finding) -> Problem {
    match finding.rule.topic {
        Topic::File => Problem::At(finding.place()),
        // A link and its target break `max-file-bytes` as one file.
        Topic::FileSize => {
            Problem::Excess(finding.place(), finding.subject.identities.clone(), finding.description.weight)
        }
        Topic::Chain => Problem::Saying(finding.description.message.clone()),
    }
}
