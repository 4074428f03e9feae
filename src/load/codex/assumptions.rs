//! What a snapshot cannot say about how Codex is run.

use std::path::PathBuf;
use std::rc::Rc;

use super::DEFAULT_MARKER;
use super::trust::TrustEntries;
use super::values::{List, Values};
use crate::load::names::Names;
use crate::load::settings::ListedSetting;
use crate::load::{Origin, Refusal, Setting, Trust};
use crate::text::{RepoPath, words};

#[derive(Clone, Default)]
pub struct Assumptions {
    /// `$CODEX_HOME`, if the user's own files are read.
    pub home: Option<PathBuf>,
    /// The system's config and `$CODEX_HOME`, below the project's configs.
    pub user: Values,
    pub user_refusal: Option<Refusal>,
    /// The managed config, above the project's.
    pub managed: Values,
    /// Our flags and config file, above everything.
    pub forced: Values,
    /// That of the main checkout, which holds wherever no nearer entry does.
    pub trust: Trust,
    pub trust_origin: Origin,
    pub trust_entries: Option<Rc<TrustEntries>>,
}

/// The trust that a start in one directory gets.
#[derive(Clone, PartialEq)]
pub struct AppliedTrust {
    pub trust: Trust,
    origin: Origin,
}

impl Assumptions {
    /// A project config cannot set these, since they decide where the project is.
    fn marker_setting(&self) -> &Option<Setting<List>> {
        let layers = [&self.forced.markers, &self.managed.markers];
        layers.into_iter().find(|markers| markers.is_some()).unwrap_or(&self.user.markers)
    }

    pub fn markers(&self) -> List {
        let configured = self.marker_setting().as_ref().and_then(|setting| setting.value.clone());
        configured.unwrap_or_else(|| [DEFAULT_MARKER.to_owned()].into())
    }

    /// The entry of the first of `dirs` that has one, else the main checkout's.
    pub(super) fn applied_trust(&self, dirs: &[&RepoPath]) -> AppliedTrust {
        match dirs.iter().find_map(|dir| self.trust_entries.as_ref()?.within(dir)) {
            Some(entry) => AppliedTrust { trust: entry.value.unwrap_or(Trust::None), origin: entry.origin.clone() },
            None => AppliedTrust { trust: self.trust, origin: self.trust_origin.clone() },
        }
    }

    /// Codex asks the entry of the chain's `root` whether configs apply, but not whether instructions load.
    pub(super) fn trust_at_start(&self, dir: &RepoPath, root: &RepoPath) -> AppliedTrust {
        match (self.applied_trust(&[dir]), self.applied_trust(&[dir, root])) {
            (instructions, _) if instructions.trust == Trust::Untrusted => instructions,
            (_, configs) if configs.trust == Trust::Untrusted => AppliedTrust { trust: Trust::None, ..configs },
            (_, configs) => configs,
        }
    }

    /// With what our flags and config file say laid over the machine's settings.
    pub fn under(&self, given: &crate::load::Assumptions) -> Self {
        let crate::load::Assumptions { max_bytes, fallbacks, root_markers: markers, .. } = given.clone();
        let forced = Values { max_bytes, fallbacks, markers, ..Values::default() };
        let mut assumed = Self { forced, ..self.clone() };
        if let Some(Setting { value: Some(trust), origin }) = &given.trust {
            (assumed.trust, assumed.trust_origin, assumed.trust_entries) = (*trust, origin.clone(), None);
        }
        assumed
    }

    pub(super) fn listed(
        &self,
        values: &Values,
        limit: u64,
        names: &Names,
        trust: &AppliedTrust,
    ) -> Vec<ListedSetting> {
        /// The default that stands in for a value of the wrong type is not what its origin says.
        fn row<T>(key: &'static str, label: &'static str, set: &Option<Setting<T>>, value: String) -> ListedSetting {
            let value = if set.as_ref().is_some_and(|set| set.value.is_none()) { "invalid".to_owned() } else { value };
            ListedSetting { key, label, value, origin: Origin::of(set) }
        }
        let list = |names: &[String]| if names.is_empty() { "none".to_owned() } else { words::list(names, "and", 4) };
        vec![
            row("max_bytes", "limit", &values.max_bytes, words::number(limit)),
            row("fallback_filenames", "fallbacks", &values.fallbacks, list(names.fallbacks())),
            row("root_markers", "root markers", self.marker_setting(), list(&self.markers())),
            ListedSetting {
                key: "trust",
                label: "trust",
                value: trust.trust.to_string(),
                origin: trust.origin.clone(),
            },
        ]
    }

    pub(super) fn sentences(&self, applied_trust: &AppliedTrust, is_rooted: bool) -> Vec<&'static str> {
        let has_entry = matches!(applied_trust.origin, Origin::User(_));
        let trust = match applied_trust.trust {
            Trust::Trusted if has_entry => None,
            Trust::None if has_entry => Some("the root is untrusted, so below it instructions load and configs do not"),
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
