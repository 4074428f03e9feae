//! What the user asks of `fix`.

use std::ops::RangeInclusive;

use serde::Deserialize;

use super::pointer::Wording;
use crate::text::RepoPath;

/// The anchor of the text above any heading.
pub const TOP_ANCHOR: &str = "top";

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
    /// Whether every chain is to have the headroom, and not only those that are cut.
    pub insists_on_headroom: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Keep,
    Move,
}

/// A value, and for errors where it was given: `plan.toml:12` or `--move`.
#[derive(Clone)]
pub struct Located<T> {
    pub value: T,
    pub origin: String,
}

/// What the maintainer says of some text.
pub struct Decision {
    pub file: Located<RepoPath>,
    pub section: Located<SectionName>,
    pub action: Action,
    /// The last section, if it is about several.
    pub through: Option<Located<SectionName>>,
    /// Only these lines of the file, counted from 1.
    pub lines: Option<RangeInclusive<usize>>,
    pub to: Option<Located<RepoPath>>,
    pub title: Option<Located<String>>,
    pub when: Option<Located<Wording>>,
}

impl Decision {
    /// The key and the origin of a `when` or a `title`, which must be written.
    pub fn own_words(&self) -> Option<(&'static str, &str)> {
        let when = self.when.as_ref().filter(|when| matches!(when.value, Wording::When(_)));
        when.map(|when| ("when", &*when.origin)).or(self.title.as_ref().map(|title| ("title", &*title.origin)))
    }
}

pub enum SectionName {
    Anchor(String),
    TitleOrAnchor(String),
}
