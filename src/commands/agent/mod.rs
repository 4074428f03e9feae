//! What a coding agent should hear after a tool call: the findings that would block a commit of the worktree.

mod conversation;
mod named;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use self::conversation::Conversation;
pub use self::named::{in_command, in_patch};
use super::worktree::{self, Counted, Coverage};
use crate::gate::change::Change;
use crate::gate::verdict::Report;
use crate::gate::workspace::Workspace;
use crate::repo::git::{Buffers, Unstaged, Worktree};
use crate::text::{RepoPath, Result};

/// Judges the worktree against `HEAD`, and keeps only the findings that fail.
///
/// An untracked file counts if it is among the `named` paths, or was earlier in the conversation.
pub fn judge(workspace: &Workspace, conversation: &Conversation, named: &[PathBuf]) -> Result<Report> {
    let worktree = Worktree::open(workspace.repository()?)?;
    let mut unstaged = Unstaged::new(&worktree, Buffers::default());
    let earlier = conversation.new_files();
    unstaged.compare(&earlier.iter().filter_map(|path| locate_file(workspace, path)).collect::<Vec<_>>());

    for path in named.iter().filter(|path| !earlier.contains(*path)).collect::<BTreeSet<_>>() {
        let Some(file) = locate_file(workspace, path).filter(|file| !worktree.tracks(file)) else { continue };
        unstaged.compare([&file]);
        if unstaged.has(&file) {
            conversation.add_new_file(path);
        }
    }

    let Counted { workspace, project, .. } = worktree::count_relevant_edits(workspace, unstaged, Coverage::Verdict)?;
    let mut report = Change::staged(workspace.repository()?, Vec::new())?.judge(&workspace)?;
    report.findings.retain(|finding| project.fails(finding));
    Ok(report)
}

/// Where a file or a link is in the repository, behind any link to a directory. `None` for anything else.
fn locate_file(workspace: &Workspace, path: &Path) -> Option<RepoPath> {
    if path.symlink_metadata().ok()?.is_dir() {
        return None;
    }
    workspace.locate(&dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?))
}
