//! What a snapshot cannot say about how the harness is run.

use std::collections::HashMap;

use super::{DEFAULT_MARKER, List, Origin, Refusal, Setting, Values};
use crate::load::harness::Harness;
use crate::text::path::RepoPath;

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
