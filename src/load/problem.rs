//! What can go wrong with a chain.

use crate::repo::snapshot::{LookupError, Unknown};
use crate::text::{Place, RepoPath};

/// Why the harness would not start.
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

impl From<Unknown> for Problem {
    fn from(unknown: Unknown) -> Self {
        Self::Unknown(unknown)
    }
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
