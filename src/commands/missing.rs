//! The objects that a partial clone lacks: reads all that any rule would, and lists what was not there.

use crate::gate::project::Project;
use crate::gate::rules;
use crate::gate::workspace::Workspace;
use crate::repo::snapshot::Id;
use crate::text::Result;

/// For the index and the `typed` revisions.
pub fn objects(workspace: &Workspace, typed: &[String]) -> Result<Vec<Id>> {
    let repository = workspace.repository()?;
    let revisions = typed.iter().map(|revision| repository.resolve(revision).map(Some));
    let revisions = [Ok(None)].into_iter().chain(revisions).collect::<Result<Vec<_>>>()?;
    let mut files = Vec::new();
    for &revision in &revisions {
        match Project::open(workspace, revision) {
            Ok(project) => files.push(project.file),
            // An older commit's policy governs nothing, and an absent one is on the list now.
            Err(_) if revision.is_some() || !repository.missing_objects().is_empty() => {}
            Err(error) => return Err(error),
        }
    }
    // Any of these policies may be the one that governs, so each is tried on every snapshot.
    for revision in revisions {
        for file in &files {
            if let Ok(project) = Project::under(workspace, workspace.snapshot(revision)?, file.clone()) {
                project.examine(rules::ALL);
            }
        }
    }
    Ok(repository.missing_objects())
}
