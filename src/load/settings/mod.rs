//! Codex's settings: where each comes from, and what they add up to in one directory.

mod assumptions;
pub mod config;
mod names;
mod problem;
pub mod user;
mod values;

use std::rc::Rc;

pub use self::assumptions::{Assumptions, Trust};
pub use self::names::{FileKind, Names, usable_fallback};
pub use self::problem::{Problem, Refusal};
pub use self::values::{List, Origin, Place, Setting, Values, origin_of};
use crate::text::path::RepoPath;

pub const CONFIG_DIR: &str = ".codex";
pub const CONFIG_NAME: &str = "config.toml";
pub const CONFIG_PATH: &str = ".codex/config.toml";
pub const MAX_BYTES_KEY: &str = "project_doc_max_bytes";
pub const FALLBACKS_KEY: &str = "project_doc_fallback_filenames";
pub const MARKERS_KEY: &str = "project_root_markers";
pub const DEFAULT_MARKER: &str = ".git";

/// The settings in force in one directory.
pub struct Settings {
    /// Where the chain begins.
    pub root: RepoPath,
    /// False if no root marker was found, so that each directory stands alone.
    pub is_rooted: bool,
    pub max_bytes: u64,
    pub names: Rc<Names>,
    pub values: Values,
    /// The worst fault of any layer, which no later layer can mend.
    pub fault: Option<Problem>,
}

impl Settings {
    pub fn problem(&self) -> Option<Problem> {
        self.fault.clone().or_else(|| self.values.type_error().map(Problem::Refuses))
    }
}
