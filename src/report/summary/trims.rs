//! The least remedy that clears several findings at once.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::gate::description::{Help, Trim};
use crate::gate::finding::Finding;
use crate::text::sort;

/// The first finding's help, less what does not serve all, and with trims that do.
pub fn shared_help(findings: &[&Finding]) -> Vec<Help> {
    let mut trims = singles(findings);
    if trims.is_empty() {
        trims.push(spread(findings));
    }
    let mut shared = Vec::new();
    for help in &findings[0].description.help {
        if matches!(help, Help::Trim(_)) {
            shared.append(&mut trims);
        } else if findings.iter().all(|finding| finding.description.help.contains(help)) {
            shared.push(help.clone());
        }
    }
    shared
}

/// The files that every finding offers alone, the least trim first.
fn singles<'a>(findings: &[&'a Finding]) -> Vec<Help> {
    let alone = |finding: &'a Finding| finding.description.help.iter().filter_map(Help::single_trim);
    let enough = |first: &Trim| {
        let needed = |finding| alone(finding).find(|trim| trim.path == first.path).map(|trim| trim.bytes);
        let bytes = findings.iter().try_fold(0, |most: u64, &finding| Some(most.max(needed(finding)?)))?;
        Some(Trim { bytes, ..first.clone() })
    };
    let mut singles: Vec<_> = alone(findings[0]).filter_map(enough).collect();
    sort::by_key(&mut singles, |trim| trim.bytes);
    singles.into_iter().map(|trim| Help::Trim(vec![trim])).collect()
}

/// The first trims that each finding offers, all together, the largest first.
fn spread(findings: &[&Finding]) -> Help {
    let mut by_file = HashMap::default();
    for finding in findings {
        let first = finding.description.help.iter().find(|help| matches!(help, Help::Trim(_)));
        let Some(Help::Trim(trims)) = first else { continue };
        for trim in trims {
            let largest = by_file.entry(&trim.path).or_insert_with(|| trim.clone());
            largest.bytes = trim.bytes.max(largest.bytes);
        }
    }
    let mut trims: Vec<_> = by_file.into_values().collect();
    sort::by_key(&mut trims, |trim| (Reverse(trim.bytes), trim.path.clone()));
    Help::Trim(trims)
}
