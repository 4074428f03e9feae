//! Measures a file that has a cap.

use crate::policy::{Cap, Measure, Policy};
use crate::repo::snapshot::{Snapshot, Unknown, Why};
use crate::text::RepoPath;

/// A real file, with each capped path that is it or links to it.
pub struct CappedFile {
    pub path: RepoPath,
    pub names: Vec<RepoPath>,
    pub caps: Vec<Cap>,
}

pub fn is_capped(policy: &Policy, path: &RepoPath) -> bool {
    policy.budgets.for_file(path).next().is_some() && !policy.exclude.cover(&path.dir())
}

/// Zero where there is no file.
pub fn size(snapshot: &Snapshot, path: &RepoPath, measure: Measure) -> Result<u64, Unknown> {
    match snapshot.document_at(path) {
        Err(Unknown { why: Why::TooLarge { bytes, .. }, .. }) if measure == Measure::Bytes => Ok(bytes),
        opened => opened?.map_or(Ok(0), |document| measure.of_file(&document)),
    }
}

pub fn exceeds(snapshot: &Snapshot, path: &RepoPath, caps: &[Cap]) -> Result<bool, Unknown> {
    let bytes = size(snapshot, path, Measure::Bytes)?;
    // No measure exceeds the bytes. One that cannot be taken is reported with the others.
    Ok(caps.iter().any(|cap| bytes > cap.most && !size(snapshot, path, cap.measure).is_ok_and(|size| size <= cap.most)))
}
