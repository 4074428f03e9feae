//! The rules about `@path` imports.

pub mod dead_import;
pub mod needs_approval;
pub mod unexpanded_import;

use crate::gate::rule::Violation;
use crate::load::flaws::SkippedImport;
use crate::text::RepoPath;

/// A finding at the place where an import is written.
fn violation_at<Why>(skipped: &SkippedImport<Why>, dir: &RepoPath, message: String, label: &str) -> Violation {
    let SkippedImport { importer, document, import, .. } = skipped;
    let violation = Violation::new(importer, dir, message).real_path(document.path.clone());
    match document.text() {
        Ok(text) => violation.pointing_at(&text, import.range.start, label),
        Err(_) => violation,
    }
}
