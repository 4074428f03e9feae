//! The rules about `@path` imports.

pub mod dead_import;
pub mod needs_approval;
pub mod unexpanded_import;

use crate::gate::rule::Violation;
use crate::load::flaws::SkippedImport;
use crate::text::RepoPath;

/// A finding at the place where an import is written.
fn violation_at<Why>(skipped: &SkippedImport<Why>, dir: &RepoPath, message: String, label: &str) -> Violation {
    Violation::new(&skipped.importer, dir, message).pointing_into(&skipped.document, skipped.import.range.start, label)
}
