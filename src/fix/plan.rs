//! What `fix` has worked out, as plain values for a report.

use std::ops::RangeInclusive;

use super::pointer::Shape;
use super::read::readers::{Audience, Importer};
use crate::gate::change::Diff;
use crate::gate::description::Help;
use crate::load::Harness;
use crate::repo::git::FileEdit;
use crate::text::RepoPath;

/// Complete and proved, unless it has obstacles. Then it has no edits.
#[derive(Default)]
pub struct Plan {
    pub files: Vec<PlannedFile>,
    /// The directories that it was confined to, if any.
    pub within: Vec<RepoPath>,
    /// Those that are on.
    pub harnesses: Vec<&'static Harness>,
    /// For each harness that loads other text afterwards.
    pub costs: Vec<Cost>,
    pub other_ways: Option<OtherWays>,
    /// The other files in which links to headings change.
    pub relinked: Vec<RepoPath>,
    /// The files whose pointers had stale paths.
    pub mended: Vec<RepoPath>,
    /// Whether the pointers import their files, for the harnesses that expand imports.
    pub writes_imports: bool,
    pub edits: Vec<FileEdit>,
    /// The new files that git ignores.
    pub ignored: Vec<RepoPath>,
    pub obstacles: Vec<Obstacle>,
    /// The directories that the edits affect, and the plan's notes.
    pub diff: Diff,
}

/// A real file that text leaves.
pub struct PlannedFile {
    pub path: RepoPath,
    pub bytes_before: u64,
    pub bytes_after: u64,
    /// In the order of the file.
    pub moves: Vec<PlannedMove>,
    pub importers: Vec<Importer>,
    /// They are edited alike.
    pub copies: Vec<RepoPath>,
    /// Every section, if the plan is to be printed as a plan file.
    pub sections: Vec<PlannedSection>,
}

pub struct PlannedMove {
    pub to: RepoPath,
    /// The section's own, then those of the sections that move with it. None for text above any heading.
    pub titles: Vec<String>,
    pub shape: Shape,
    pub bytes: u64,
    /// In the file as it is today, counted from 1.
    pub lines: RangeInclusive<usize>,
    /// The sentence that says when to read it.
    pub when: String,
    /// For each harness that has the file on a chain.
    pub audiences: Vec<Audience>,
}

/// An entry of a plan file: a section without its subsections, or the part of it that moves.
pub struct PlannedSection {
    pub anchor: String,
    pub title: Option<String>,
    pub bytes: u64,
    /// How many of them the tightest chain cuts today.
    pub cut_bytes: u64,
    pub holds_rules: bool,
    /// Given for a part.
    pub lines: Option<RangeInclusive<usize>>,
    /// `None` if it stays.
    pub to: Option<RepoPath>,
    /// Given for the first entry of each move.
    pub when: Option<String>,
}

/// The bytes that a harness loads, today and after the plan.
pub struct Cost {
    pub harness: &'static Harness,
    pub root: Loaded,
    /// The other scopes whose chains change.
    pub other_scopes: Vec<RepoPath>,
    pub median: Option<Loaded>,
    /// The one among them that gives up the most, if any loads less.
    pub worst: Option<(RepoPath, Loaded)>,
}

#[derive(Clone, Copy)]
pub struct Loaded {
    pub before: u64,
    pub after: u64,
}

/// What else can be done, where the root leaves the files below it so little room that no plan is harmless.
pub struct OtherWays {
    pub room_below_root: u64,
    /// About what the root and the median scope would load with equal shares.
    pub equal_shares: Option<(u64, u64)>,
    /// The limit at which everything loads.
    pub raise_limit: Option<Help>,
}

pub struct Obstacle {
    pub path: RepoPath,
    pub message: String,
    pub reasons: Vec<String>,
    pub help: String,
}
