//! What the user asks of `fix`.

use std::ops::RangeInclusive;

use serde::Deserialize;

use crate::text::RepoPath;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    All,
    Change,
}

pub struct Request {
    pub mode: Mode,
    /// As typed. None stands for all.
    pub paths: Vec<RepoPath>,
    pub spare: Vec<String>,
    /// From a plan file, `--move` and `--keep`.
    pub decisions: Vec<Decision>,
    /// Whether the plan is to be printed as a plan file.
    pub lists_sections: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Keep,
    Move,
}

/// What the maintainer says of one section.
pub struct Decision {
    /// Where its section, its file and its destination were named, for errors: `plan.toml:12` or `--move`.
    pub origin: String,
    pub file_origin: String,
    pub to_origin: String,
    pub file: RepoPath,
    pub section: SectionName,
    pub action: Action,
    /// Only these lines of the file, counted from 1.
    pub lines: Option<RangeInclusive<usize>>,
    pub to: Option<RepoPath>,
    /// Replaces the sentence that says when to read the moved text.
    pub when: Option<String>,
}

pub enum SectionName {
    Anchor(String),
    TitleOrAnchor(String),
}
