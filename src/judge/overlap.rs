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
    Saying(String),
}

/// Keeps the first finding of each problem, with the directories of the later ones.
pub fn merge(findings: Vec<Finding>) -> Vec<Finding> {
    let (mut merged, mut first) = (Vec::<Finding>::new(), HashMap::new());
    for finding in findings {
        let problem = match finding.rule {
            rule if ABOUT_THE_FILE.contains(&rule) => Problem::At(finding.place()),
            // A link and its target break `max-file-bytes` as one file.
            "oversized-file" => Problem::Saying(format!("{} {:?} {}", finding.place(), finding.identity, finding.weight)),
            _ => Problem::Saying(finding.message.clone()),
        };
        let index = *first.entry((finding.rule, problem)).or_insert(merged.len());
        // A waiver must hold each harness's own amounts.
        match merged.get_mut(index).filter(|known| known.harness != finding.harness && finding.excesses.is_empty()) {
            Some(known) => {
                known.directories.extend(finding.directories);
                known.directories.sort();
                known.directories.dedup();
            }
            None => merged.push(finding),
        }
    }
    merged
}
