//! What a snapshot cannot say about how Codex is run.

use std::collections::HashMap;
use std::rc::Rc;

use super::values::{List, Values};
use super::{DEFAULT_MARKER, Home};
use crate::load::settings::ListedSetting;
use crate::load::{Origin, Refusal, Setting};
use crate::text::{RepoPath, words};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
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

#[derive(Clone, Default)]
pub struct Assumptions {
    pub home: Option<Rc<Home>>,
    /// `$CODEX_HOME`, below the project's configs.
    pub user: Values,
    pub user_refusal: Option<Refusal>,
    /// Our flags and config file, above everything.
    pub forced: Values,
    pub trust: Trust,
    pub trust_origin: Origin,
    /// Trust entries for single directories inside the project.
    pub trust_within: Rc<HashMap<RepoPath, Trust>>,
}

impl Assumptions {
    /// A project config cannot set these, since they decide where the project is.
    fn marker_setting(&self) -> &Option<Setting<List>> {
        if self.forced.markers.is_some() { &self.forced.markers } else { &self.user.markers }
    }

    pub fn markers(&self) -> List {
        let configured = self.marker_setting().as_ref().and_then(|setting| setting.value.clone());
        configured.unwrap_or_else(|| [DEFAULT_MARKER.to_owned()].into())
    }

    pub fn trust_in(&self, dir: &RepoPath) -> Trust {
        self.trust_within.get(dir).copied().unwrap_or(self.trust)
    }

    pub fn with_trust(self, trust: Trust, trust_origin: Origin) -> Self {
        Self { trust, trust_origin, trust_within: Rc::default(), ..self }
    }

    pub(super) fn listed(&self, values: &Values, limit: u64, fallbacks: &[String], trust: Trust) -> Vec<ListedSetting> {
        /// The default that stands in for a value of the wrong type is not what its origin says.
        fn row<T>(key: &'static str, label: &'static str, set: &Option<Setting<T>>, value: String) -> ListedSetting {
            let value = if set.as_ref().is_some_and(|set| set.value.is_none()) { "invalid".to_owned() } else { value };
            ListedSetting { key, label, value, origin: Origin::of(set) }
        }
        let list = |names: &[String]| if names.is_empty() { "none".to_owned() } else { words::list(names, "and", 4) };
        vec![
            row("max_bytes", "limit", &values.max_bytes, words::number(limit)),
            row("fallback_filenames", "fallbacks", &values.fallbacks, list(fallbacks)),
            row("root_markers", "root markers", self.marker_setting(), list(&self.markers())),
            ListedSetting {
                key: "trust",
                label: "trust",
                value: trust.name().into(),
                origin: self.trust_origin.clone(),
            },
        ]
    }

    pub(super) fn sentences(&self, trust: Trust, is_rooted: bool) -> Vec<&'static str> {
        let trust = match trust {
            Trust::Trusted if matches!(self.trust_origin, Origin::User(_)) => None,
            Trust::Trusted => Some("the project is trusted, so its .codex/config.toml files apply"),
            Trust::None => Some("the project has no trust entry, so its .codex/config.toml files do not apply"),
            Trust::Untrusted => Some("the project is untrusted, so none of its instructions load"),
        };
        let user =
            self.home.is_none().then_some("the user's own Codex config changes nothing (--user-config reads it)");
        let alone = "no root marker lies above the repository either, so this directory stands alone";
        [trust, user, (!is_rooted).then_some(alone)].into_iter().flatten().collect()
    }
}
