//! What `resolve` did with each file, or why it did nothing.

use crate::repo::git::{Conflict, FileEdit, FileRemoval, Repository, Side};
use crate::text::{RepoPath, Result};

#[derive(Default)]
pub struct Resolution {
    /// Each instruction file that is in conflict.
    pub files: Vec<FileOutcome>,
    /// The other files in conflict, which are not looked at.
    pub other_conflicts: Vec<RepoPath>,
    pub edits: Vec<FileEdit>,
    pub removals: Vec<FileRemoval>,
    /// The git command that is waiting for the conflicts to be resolved.
    pub stopped_command: Option<&'static str>,
    /// Whether the current directory is the top of the worktree, which decides how a help names a file to git.
    pub is_run_at_top: bool,
}

impl Resolution {
    pub fn is_complete(&self) -> bool {
        self.files.iter().all(FileOutcome::is_resolved)
    }

    /// Returns whether any file changed.
    pub fn write(&self, repository: &Repository) -> Result<bool> {
        // Those that are left count too, since their help leads to a resolution in several files.
        let moved = self.files.iter().filter(|file| file.mover().is_some());
        repository.hide_from_rerere(&moved.map(|file| &file.conflict.path).collect::<Vec<_>>())?;
        if self.edits.is_empty() && self.removals.is_empty() {
            repository.clear_leftovers();
            return Ok(false);
        }
        repository.apply(&self.edits, &self.removals)?;
        self.files.iter().filter(|file| file.is_resolved()).for_each(|file| file.conflict.forget_replays());
        Ok(true)
    }
}

pub struct FileOutcome {
    pub conflict: Conflict,
    pub outcome: Outcome,
}

impl FileOutcome {
    pub fn is_resolved(&self) -> bool {
        matches!(self.outcome, Outcome::Resolved { .. })
    }

    pub fn mover(&self) -> Option<Side> {
        match &self.outcome {
            Outcome::Resolved { mover, .. } => Some(*mover),
            Outcome::Left(impasse) => impasse.mover,
        }
    }
}

pub enum Outcome {
    Resolved { mover: Side, carried: Vec<Carried> },
    Left(Impasse),
}

/// What the editor's changes come to in one file. Blank lines are not counted.
#[derive(Default, serde::Serialize)]
pub struct Carried {
    pub path: RepoPath,
    pub lines_added: usize,
    pub lines_removed: usize,
    /// The editor deleted all of its text, so the file and its pointer go.
    #[serde(rename = "deleted")]
    pub is_deleted: bool,
    /// Where it was, if it has followed a directory that the editor renamed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<RepoPath>,
}

pub struct Impasse {
    pub reason: Reason,
    /// The side that moved text, if one did.
    pub mover: Option<Side>,
    /// The files that it moved the text to.
    pub destinations: Vec<RepoPath>,
}

/// Shown as its kind in JSON.
#[derive(strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Reason {
    /// With `can_start_over`, the conflict that git wrote could be resolved.
    EditedInWorktree {
        can_start_over: bool,
    },
    /// Git's rerere has put an earlier resolution into it.
    Replayed {
        can_start_over: bool,
    },
    /// A link, or not UTF-8.
    NotText,
    TooLarge,
    NoBase,
    #[strum(to_string = "deleted")]
    DeletedByEditor,
    NothingMoved,
    MovedByBoth,
    LineEndsChanged,
    DestinationInConflict(RepoPath),
    DestinationUnstaged(RepoPath),
    /// The edits that another conflicted file brings to this destination clash with these.
    DestinationContested(RepoPath),
    /// The pointer to this file no longer finds it.
    DeadPointer(RepoPath),
    /// The proof missed this line.
    WouldDropLine(String),
    Edit(StuckEdit),
}

impl Reason {
    pub fn not_as_git_left_it(conflict: &Conflict, can_start_over: bool) -> Self {
        if conflict.is_replayed() {
            Self::Replayed { can_start_over }
        } else {
            Self::EditedInWorktree { can_start_over }
        }
    }

    /// Whether the user can take it away, and then run `resolve` again.
    pub fn is_passing(&self) -> bool {
        matches!(
            self,
            Self::EditedInWorktree { can_start_over: true }
                | Self::Replayed { can_start_over: true }
                | Self::DestinationInConflict(_)
                | Self::DestinationUnstaged(_)
        )
    }
}

/// An edit that cannot be carried.
pub struct StuckEdit {
    pub trouble: Trouble,
    /// In the editor's version. For a deletion, the line that follows it.
    pub line: usize,
    pub text: String,
    /// The file that now has the text around it.
    pub near: Option<RepoPath>,
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Trouble {
    ChangedByBoth,
    /// Its lines are in more than one place now.
    Ambiguous,
    /// It would put the parts of one block, or a pair of tags, into different files.
    SpansFiles,
    /// It adds an `@` import, which would not be expanded in a file that is not loaded.
    AddsImport,
    /// It deletes all the text of a moved file, whose pointer or title has words of a person's.
    RewordedPointer,
}
