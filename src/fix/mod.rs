//! Plans the moves that make every scope fit, and proves them before anything is written.
//!
//! `demands` says what must shrink, `allot` shares that out among the files, and `choose` picks from each file's
//! `stock`. `split` and `relink` write the new texts, and `proof` checks them. `planner` drives it all.

mod allot;
mod asked;
mod choose;
mod demands;
mod draft;
mod library;
mod links;
mod managed;
mod names;
mod obstacles;
mod page;
mod passages;
mod planner;
mod pointer;
mod proof;
mod proposal;
mod readers;
mod relink;
pub mod resolve;
mod size;
mod split;
mod stock;
mod stocking;
mod topics;
mod unstaged;
mod worth;

pub use self::planner::plan;
pub use self::readers::{Audience, Importer, Tie};
pub use self::stock::Shape;
use crate::gate::change::Diff;
use crate::load::Harness;
use crate::repo::git::FileEdit;
use crate::text::RepoPath;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    All,
    Change,
}

pub struct FixRequest {
    pub mode: Mode,
    /// As typed. None stands for all.
    pub paths: Vec<RepoPath>,
    pub spare: Vec<String>,
    /// Sections that must move: a file, and a title or an anchor.
    pub moves: Vec<(RepoPath, String)>,
}

/// Complete and proved, unless it has obstacles. Then it has no edits.
#[derive(Default)]
pub struct Plan {
    pub files: Vec<Shrunk>,
    /// The directories that it was confined to, if any.
    pub within: Vec<RepoPath>,
    /// Those that are on.
    pub harnesses: Vec<&'static Harness>,
    /// The other files in which links change.
    pub relinked: Vec<RepoPath>,
    pub edits: Vec<FileEdit>,
    pub obstacles: Vec<Obstacle>,
    /// The directories that the edits affect, and the plan's notes.
    pub diff: Diff,
}

/// A real file that text leaves.
pub struct Shrunk {
    pub path: RepoPath,
    pub bytes_before: u64,
    pub bytes_after: u64,
    pub moves: Vec<Move>,
    pub importers: Vec<Importer>,
}

pub struct Move {
    pub to: RepoPath,
    /// The section's own, then those of the sections that move with it. None for text above any heading.
    pub titles: Vec<String>,
    pub shape: Shape,
    pub bytes: u64,
    /// For each harness that has the file on a chain.
    pub audiences: Vec<Audience>,
}

pub struct Obstacle {
    pub path: RepoPath,
    pub message: String,
    pub reasons: Vec<String>,
    pub help: String,
}
