//! The settings of one layer, each with its origin, and how layers merge.

use std::fmt;
use std::rc::Rc;

use super::{FALLBACKS_KEY, MARKERS_KEY, MAX_BYTES_KEY, Refusal};
use crate::text::path::RepoPath;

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

    pub(super) fn type_error(&self) -> Option<Refusal> {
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
