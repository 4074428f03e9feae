//! Codex's settings: where each comes from, and what they add up to in one directory.

pub mod config;
mod names;
pub mod user;

use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

pub use self::names::{FileKind, Names, usable_fallback};
use crate::harness::Harness;
use crate::path::RepoPath;
use crate::snapshot::{LookupError, Unknown};

pub const CONFIG_DIR: &str = ".codex";
pub const CONFIG_NAME: &str = "config.toml";
pub const CONFIG_PATH: &str = ".codex/config.toml";
pub const MAX_BYTES_KEY: &str = "project_doc_max_bytes";
pub const FALLBACKS_KEY: &str = "project_doc_fallback_filenames";
pub const MARKERS_KEY: &str = "project_root_markers";
pub const DEFAULT_MARKER: &str = ".git";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Trust {
    /// Instructions load and project configs apply
    #[default]
    Trusted,
    /// No trust entry: instructions load, project configs are ignored
    None,
    /// No project instructions load
    Untrusted,
}

impl Trust {
    pub fn name(self) -> &'static str {
        match self {
            Self::Trusted => "trusted",
            Self::None => "none",
            Self::Untrusted => "untrusted",
        }
    }
}

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub path: RepoPath,
    pub line: Option<usize>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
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

pub type List = Rc<[String]>;

/// One layer of settings, or several merged.
#[derive(Clone, Debug, Default)]
pub struct Values {
    pub max_bytes: Option<Setting<u64>>,
    pub fallbacks: Option<Setting<List>>,
    pub markers: Option<Setting<List>>,
    /// Only the size is kept: the text may be private.
    pub developer_instructions: Option<Setting<u64>>,
    pub model_instructions_file: Option<Setting<String>>,
}

impl Values {
    /// Each setting merges alone, and lists are replaced whole.
    pub fn under(&self, higher: &Self) -> Self {
        fn pick<T: Clone>(lower: &Option<T>, higher: &Option<T>) -> Option<T> {
            higher.as_ref().or(lower.as_ref()).cloned()
        }
        Self {
            max_bytes: pick(&self.max_bytes, &higher.max_bytes),
            fallbacks: pick(&self.fallbacks, &higher.fallbacks),
            markers: pick(&self.markers, &higher.markers),
            developer_instructions: pick(&self.developer_instructions, &higher.developer_instructions),
            model_instructions_file: pick(&self.model_instructions_file, &higher.model_instructions_file),
        }
    }

    pub fn fallback_list(&self) -> List {
        self.fallbacks.as_ref().and_then(|setting| setting.value.clone()).unwrap_or_default()
    }

    fn type_error(&self) -> Option<Refusal> {
        fn wrong<T>(setting: &Option<Setting<T>>, key: &str, expected: &str) -> Option<Refusal> {
            let origin = &setting.as_ref().filter(|setting| setting.value.is_none())?.origin;
            let (place, reason) = (origin.place()?.clone(), format!("{key} must be {expected}"));
            Some(Refusal { place, reason, is_personal: matches!(origin, Origin::User(_)) })
        }
        wrong(&self.max_bytes, MAX_BYTES_KEY, "an integer, zero or more")
            .or_else(|| wrong(&self.fallbacks, FALLBACKS_KEY, "a list of strings"))
            .or_else(|| wrong(&self.markers, MARKERS_KEY, "a list of strings"))
    }
}

pub fn origin_of<T>(setting: &Option<Setting<T>>) -> &Origin {
    setting.as_ref().map_or(&Origin::Default, |setting| &setting.origin)
}

/// Why Codex would not start.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Refusal {
    pub place: Place,
    pub reason: String,
    /// Whether the cause is in the user's own config and not in the repository.
    pub is_personal: bool,
}

/// What keeps a chain from loading in the ordinary way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Problem {
    Broken { path: RepoPath, error: LookupError },
    Unknown(Unknown),
    Refuses(Refusal),
}

impl Problem {
    pub fn path(&self) -> &RepoPath {
        match self {
            Self::Broken { path, .. } => path,
            Self::Unknown(unknown) => &unknown.path,
            Self::Refuses(refusal) => &refusal.place.path,
        }
    }
}

/// Everything from outside the snapshot that a chain depends on.
#[derive(Clone, Default)]
pub struct Assumptions {
    /// `$CODEX_HOME`, below the project's configs.
    pub user: Values,
    pub user_refusal: Option<Refusal>,
    /// Our flags and config file, above everything.
    pub forced: Values,
    pub trust: Trust,
    pub trust_origin: Origin,
    /// Trust entries for single directories inside the project.
    pub trust_within: HashMap<RepoPath, Trust>,
    /// Set by `--project-root`.
    pub project_root: Option<RepoPath>,
}

impl Assumptions {
    /// A project config cannot set these, since they decide where the project is.
    pub fn marker_setting(&self) -> &Option<Setting<List>> {
        if self.forced.markers.is_some() { &self.forced.markers } else { &self.user.markers }
    }

    pub fn markers(&self) -> List {
        let configured = self.marker_setting().as_ref().and_then(|setting| setting.value.clone());
        configured.unwrap_or_else(|| [DEFAULT_MARKER.to_owned()].into())
    }

    pub fn trust_in(&self, dir: &RepoPath) -> Trust {
        self.trust_within.get(dir).copied().unwrap_or(self.trust)
    }

    pub fn without_trust(&self) -> Self {
        Self { trust: Trust::None, trust_within: HashMap::new(), ..self.clone() }
    }

    /// What is left for a harness that does not read Codex's config.
    pub fn for_harness(&self, harness: &Harness) -> Self {
        if harness.reads_codex_config {
            return self.clone();
        }
        let forced = Values { max_bytes: self.forced.max_bytes.clone(), ..Values::default() };
        Self { forced, project_root: self.project_root.clone(), ..Self::default() }
    }
}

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
