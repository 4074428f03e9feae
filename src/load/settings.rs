//! The settings in force in one directory, and where each comes from.

use std::rc::Rc;

use super::Problem;
use super::names::Names;
use crate::text::{Place, RepoPath};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    /// So many bytes for a whole chain, which is cut where they end.
    Shared(u64),
    /// A file of more bytes is skipped whole.
    PerFile(u64),
    None,
}

impl Limit {
    pub fn shared(self) -> Option<u64> {
        if let Self::Shared(bytes) = self { Some(bytes) } else { None }
    }

    /// How much of a file of `len` bytes is read, once `spent` bytes are charged.
    pub fn readable(self, len: u64, spent: u64) -> u64 {
        match self {
            Self::Shared(bytes) => len.min(bytes - spent),
            Self::PerFile(bytes) if len > bytes => 0,
            Self::PerFile(_) | Self::None => len,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Default,
    User(Place),
    Project(Place),
    /// A flag or our own config file, which only say what to assume.
    Assumed(&'static str),
}

impl Origin {
    pub fn of<T>(setting: &Option<Setting<T>>) -> Self {
        setting.as_ref().map(|setting| setting.origin.clone()).unwrap_or_default()
    }

    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::User(place) | Self::Project(place) => Some(place),
            Self::Default | Self::Assumed(_) => None,
        }
    }

    /// The origin without a line number.
    pub fn name(&self) -> String {
        match self {
            Self::Default => "default".to_owned(),
            Self::User(place) | Self::Project(place) => place.path.to_string(),
            Self::Assumed(source) => (*source).to_owned(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting<T> {
    /// `None` if it has the wrong type, which is harmless when a later layer replaces it.
    pub value: Option<T>,
    pub origin: Origin,
}

/// Where a project can raise its limit.
#[derive(Clone, PartialEq, Eq)]
pub struct LimitSetting {
    /// The real file, which may not exist yet.
    pub path: RepoPath,
    pub key: &'static str,
    /// Whether the key must be written above a table header in that file.
    pub has_tables: bool,
}

/// A setting as reports list it.
pub struct ListedSetting {
    /// As in JSON.
    pub key: &'static str,
    pub label: &'static str,
    pub value: String,
    pub origin: Origin,
}

pub struct Settings {
    /// Where the chain begins.
    pub root: RepoPath,
    /// False if the harness looks for a root marker and finds none, so that each directory stands alone.
    pub is_rooted: bool,
    /// The names that make a directory a root.
    pub root_markers: Rc<[String]>,
    pub limit: Limit,
    pub limit_origin: Origin,
    pub names: Rc<Names>,
    pub names_origin: Origin,
    /// What keeps the harness from using these.
    pub problem: Option<Problem>,
    pub listed: Vec<ListedSetting>,
    /// What the figures rest on that the snapshot does not say.
    pub assumptions: Vec<&'static str>,
}

impl Settings {
    /// For a harness that no file configures.
    pub fn fixed(root: RepoPath, limit: Limit, names: Names) -> Self {
        Self {
            root,
            is_rooted: true,
            root_markers: Rc::default(),
            limit,
            limit_origin: Origin::Default,
            names: Rc::new(names),
            names_origin: Origin::Default,
            problem: None,
            listed: Vec::new(),
            assumptions: Vec::new(),
        }
    }
}
