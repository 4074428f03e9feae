//! What `fix` has worked out, as plain values for a report.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::pointer::{Shape, Wording};
use super::read::readers::{Audience, Importer, by_name};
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
    /// Afterwards, of the chains that have a limit.
    pub fullest: Option<Fullest>,
    /// The other files in which links to headings change.
    pub relinked: Vec<RepoPath>,
    /// The files whose pointers had stale paths.
    pub mended: Vec<RepoPath>,
    /// Whether the pointers import their files, for the harnesses that expand imports.
    pub writes_imports: bool,
    pub edits: Vec<FileEdit>,
    /// The new files that git ignores.
    pub ignored: Vec<RepoPath>,
    /// With `--worktree`, the files that may be untracked and belong in the commit, also those of an earlier run.
    pub to_track: Vec<RepoPath>,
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
}

pub struct PlannedMove {
    pub to: RepoPath,
    /// The section's own, then those of the sections that move with it. None for text above any heading.
    pub titles: Vec<String>,
    pub shape: Shape,
    pub bytes: u64,
    /// In the file as it is today, counted from 1.
    pub lines: RangeInclusive<usize>,
    /// As the maintainer gave it.
    pub title: Option<String>,
    pub wording: Wording,
    /// Its lines. There are none if another pointer stands for the move too.
    pub pointer: Vec<String>,
    pub is_imported: bool,
    /// Whether `fix` chose it.
    pub is_chosen: bool,
    /// For each harness that has the file on a chain.
    pub audiences: Vec<Audience>,
}

pub struct Fullest {
    pub harness: &'static Harness,
    pub cwd: RepoPath,
    pub bytes: u64,
    pub limit: u64,
}

/// The bytes that a harness loads, today and after the plan.
#[derive(Serialize)]
pub struct Cost {
    #[serde(serialize_with = "by_name")]
    pub harness: &'static Harness,
    pub root: Loaded,
    /// How many other scopes have chains that change.
    pub other_scopes: usize,
    /// That scope, if it is only one.
    #[serde(skip)]
    pub only_other: Option<RepoPath>,
    pub median: Option<Loaded>,
    /// The one among them that gives up the most, if any loads less.
    pub worst: Option<ScopeCost>,
}

#[derive(Clone, Serialize)]
pub struct ScopeCost {
    pub cwd: RepoPath,
    #[serde(flatten)]
    pub loaded: Loaded,
}

#[derive(Clone, Copy, Serialize)]
pub struct Loaded {
    #[serde(rename = "bytes_before")]
    pub before: u64,
    #[serde(rename = "bytes_after")]
    pub after: u64,
}

/// About what the root and the median scope would load with equal shares.
#[derive(Clone, Copy, Serialize)]
pub struct EqualShares {
    pub root_bytes: u64,
    pub median_bytes: u64,
}

/// What else can be done, where the root leaves the files below it so little room that no plan is harmless.
pub struct OtherWays {
    pub room_below_root: u64,
    pub equal_shares: Option<EqualShares>,
    /// The limit at which everything loads.
    pub raise_limit: Option<Help>,
}

#[derive(Serialize)]
pub struct Obstacle {
    pub path: RepoPath,
    pub message: String,
    pub reasons: Vec<String>,
    pub help: String,
}

/// What someone needs to write a plan.
pub struct Survey {
    /// The worst first.
    pub overruns: Vec<Overrun>,
    /// From the root down.
    pub files: Vec<FileOutline>,
    pub fix_dir: String,
}

/// A chain or a file that must shrink.
pub struct Overrun {
    pub path: RepoPath,
    /// By how much it misses which limit, to follow "is".
    pub state: String,
    pub files: Vec<RepoPath>,
}

pub struct FileOutline {
    pub path: RepoPath,
    pub bytes: u64,
    /// The size that `fix` would bring it down to, if it gives text.
    pub ceiling: Option<u64>,
    /// Why it cannot give text, to follow "it".
    pub left_alone: Option<String>,
    pub sections: Vec<SectionOutline>,
    /// Those of a plan file that makes the planned moves.
    pub entries: Vec<PlanEntry>,
}

/// A section with all that is under it.
pub struct SectionOutline {
    /// 0 for the title and for the text above it, 1 for the sections below those, and so on.
    pub depth: usize,
    pub anchor: String,
    pub title: Option<String>,
    pub bytes: u64,
    pub lines: RangeInclusive<usize>,
    /// Whether the tightest chain cuts some of it today.
    pub is_cut: bool,
    /// Whether none of it can move.
    pub is_held: bool,
}

pub struct PlanEntry {
    pub anchor: String,
    pub through: Option<String>,
    pub lines: Option<RangeInclusive<usize>>,
    pub to: RepoPath,
    pub title: Option<String>,
    pub wording: Wording,
}
