//! How a finding is shown: plain data, with the repository's text unescaped. `report` words and escapes it.

mod help;
mod help_kind;

pub use self::help::{Help, Trim};
pub use self::help_kind::{HelpKind, Need};
use super::excerpt::{CutText, Excerpt};
use crate::text::{Place, RepoPath};

#[derive(Clone, Default)]
pub struct Description {
    pub message: String,
    pub line: Option<usize>,
    /// The file that the subject leads to, if that is a link: CI services cannot annotate links.
    pub real_path: Option<RepoPath>,
    /// The edit that caused it, where that is known: only edited lines show on a pull request.
    pub edit: Option<Place>,
    pub excerpt: Option<Excerpt>,
    pub details: Vec<Detail>,
    /// Alternatives, each enough by itself.
    pub help: Vec<Help>,
    pub overflow: Option<Overflow>,
    /// Set if moving text out of a file can mend it.
    pub shrink: Option<Shrink>,
    /// Findings with the same one have one cause, and are one block in a report for people.
    pub plural: Option<Plural>,
    /// Larger sorts first within a severity.
    pub weight: u64,
}

/// Why files must shrink.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shrink {
    Loss,
    Headroom,
    Cap,
    LongFile,
    Protected,
}

/// The message for several files at once: the words on each side of their number.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Plural {
    pub before: String,
    pub after: String,
}

/// `Directories`, `Causes` and the sections of `Lost` are worded from the subject and from `Overflow`. The sections of
/// `LossGrew` are those that are newly cut. A `Remark` has a label, and only its own rule has a use for it.
#[derive(Clone)]
pub enum Detail {
    Directories,
    Lost { lines: usize, files: usize },
    LossGrew { before: u64, after: u64, sections: Vec<String> },
    Causes,
    ClearsAll { trim: Trim, errors: usize },
    NotBlocked(Excuse),
    WaiverTooSmall { waiver: RepoPath, by: u64 },
    Remark(&'static str, String),
}

/// Why more loss is no error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Excuse {
    FirstPush,
    UnknownBaseline,
    BlockOnNew,
    CleanUp { recovered: u64, newly_lost: u64, moves_text: bool },
}

#[derive(Clone)]
pub struct Overflow {
    pub lost_bytes: u64,
    pub lost_sections: Vec<String>,
    /// The weightiest first.
    pub causes: Vec<Cause>,
    /// Set if an edit made directories lose more.
    pub effect: Option<Effect>,
}

/// What a change did to the directories that share one cut.
#[derive(Clone)]
pub struct Effect {
    /// Each directory that loses more, with how much more. The worst comes first.
    pub added: Vec<(RepoPath, u64)>,
    /// What the worst directory lost before.
    pub lost_before: u64,
    /// Whether any of them lost something before.
    pub any_lost_before: bool,
    /// In the worst directory. `None` if it is all white space.
    pub newly_cut: Option<CutText>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cause {
    pub kind: CauseKind,
    pub path: RepoPath,
    /// The line of the edit. `None` if `path` is gone, or is a link or a directory.
    pub line: Option<usize>,
}

/// Sizes are in bytes, before and after. With `Size`, no edit is to blame, so the largest of the files is named.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum CauseKind {
    Growth { added: u64, sizes: [u64; 2] },
    NoLongerBlank { sizes: [u64; 2] },
    NewFile { bytes: u64 },
    JoinedChain { bytes: u64 },
    Removed { was_override: bool, successor: RepoPath, bytes: u64 },
    Fallback { file: RepoPath, bytes: u64 },
    LoweredLimit { limits: [u64; 2] },
    RetargetedLink { targets: [RepoPath; 2], sizes: [u64; 2] },
    Attributes { file: RepoPath, added: u64, sizes: [u64; 2] },
    Move { from: RepoPath, to: RepoPath },
    Merge { accepted: u64 },
    Size { files: usize, total: u64, largest: u64 },
}

impl CauseKind {
    /// As in JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Growth { .. } | Self::NoLongerBlank { .. } => "growth",
            Self::NewFile { .. } | Self::JoinedChain { .. } => "new-file",
            Self::Removed { was_override: true, .. } => "removed-override",
            Self::Removed { .. } => "removed-file",
            Self::Fallback { .. } => "fallback",
            Self::LoweredLimit { .. } => "lowered-limit",
            Self::RetargetedLink { .. } => "retargeted-link",
            Self::Attributes { .. } => "attributes",
            Self::Move { .. } => "move",
            Self::Merge { .. } => "merge",
            Self::Size { .. } => "size",
        }
    }

    pub fn is_merge(&self) -> bool {
        matches!(self, Self::Merge { .. })
    }
}
