//! The least remedy that clears several findings at once.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::gate::finding::{Finding, Remedy, Trim};
use crate::text::{RepoPath, words};

pub const MOST_NAMED: usize = 4;

/// The first finding's help, less what does not serve all, and with trims that do. A list names at `most` files.
pub fn help(findings: &[&Finding], most: usize) -> Vec<String> {
    let (first, mut help) = (findings[0], Vec::new());
    if first.overflow.is_none() {
        return first.help.clone();
    }
    let mut shared_trims = Some(describe(findings, most));
    for line in &first.help {
        if line.starts_with("trim ") {
            help.extend(shared_trims.take().into_iter().flatten());
        } else if findings.iter().all(|finding| finding.help.contains(line)) {
            help.push(line.clone());
        }
    }
    help
}

fn describe(findings: &[&Finding], most: usize) -> Vec<String> {
    let singles = singles(findings);
    if singles.is_empty() {
        let parts = spread(findings).into_iter().map(|(path, bytes)| format!("{} from {path}", words::bytes(bytes)));
        return vec![format!("trim {}", words::list(parts, "and", most))];
    }
    let line = |same: &[(&RepoPath, u64)]| {
        format!("trim {} from {}", words::bytes(same[0].1), words::list(same.iter().map(|trim| trim.0), "or", most))
    };
    singles.chunk_by(|a, b| a.1 == b.1).map(line).collect()
}

/// The finding's alternatives that are trims.
fn trims(finding: &Finding) -> impl Iterator<Item = &[Trim]> {
    finding.overflow.iter().flat_map(|overflow| &overflow.remedies).filter_map(|remedy| match remedy {
        Remedy::Trim { files } => Some(files.as_slice()),
        _ => None,
    })
}

/// The files that every finding offers alone, the least trim first.
fn singles<'a>(findings: &[&'a Finding]) -> Vec<(&'a RepoPath, u64)> {
    let alone = |finding: &'a Finding| trims(finding).filter(|files| files.len() == 1).flatten();
    let enough = |path: &RepoPath| {
        let needed = |finding| alone(finding).find(|trim| trim.path == *path).map(|trim| trim.bytes);
        findings.iter().try_fold(0, |most: u64, &finding| Some(most.max(needed(finding)?)))
    };
    let mut singles: Vec<_> = alone(findings[0]).filter_map(|trim| Some((&trim.path, enough(&trim.path)?))).collect();
    singles.sort_by_key(|&(_, bytes)| bytes);
    singles
}

/// The first alternative of each finding, all together, the largest trim first.
fn spread<'a>(findings: &[&'a Finding]) -> Vec<(&'a RepoPath, u64)> {
    let mut by_file = BTreeMap::new();
    for trim in findings.iter().filter_map(|finding| trims(finding).next()).flatten() {
        by_file.entry(&trim.path).and_modify(|bytes| *bytes = trim.bytes.max(*bytes)).or_insert(trim.bytes);
    }
    let mut spread: Vec<_> = by_file.into_iter().collect();
    spread.sort_by_key(|&(_, bytes)| Reverse(bytes));
    spread
}
