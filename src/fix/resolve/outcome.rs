//! What `resolve` did with each file, or why it did nothing.

use crate::repo::git::{FileEdit, FileRemoval, Side};
use crate::text::RepoPath;

#[derive(Default)]
pub struct Resolution {
    /// Each instruction file that is in conflict.
    pub files: Vec<(RepoPath, Outcome)>,
    /// The other files in conflict, which are not looked at.
    pub other_conflicts: Vec<RepoPath>,
    pub edits: Vec<FileEdit>,
    pub removals: Vec<FileRemoval>,
    /// The git command that is waiting for the conflicts to be resolved.
    pub stopped_command: Option<&'static str>,
}

impl Resolution {
    pub fn is_complete(&self) -> bool {
        self.files.iter().all(|(_, outcome)| matches!(outcome, Outcome::Resolved { .. }))
    }
}

pub enum Outcome {
    Resolved { mover: Side, carried: Vec<Carried> },
    Left(Obstacle),
}

/// What the editor's changes come to in one file. Blank lines are not counted.
pub struct Carried {
    pub path: RepoPath,
    pub lines_added: usize,
    pub lines_removed: usize,
    /// The editor deleted all of its text, so the file and its pointer go.
    pub is_deleted: bool,
}

pub struct Obstacle {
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
    EditedInWorktree,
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
    /// The proof missed this line.
    WouldDropLine(String),
    Edit(StuckEdit),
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
}
