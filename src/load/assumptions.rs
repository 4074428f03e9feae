//! What a snapshot cannot say about how a harness is run. Each loader takes what applies to it.

use std::path::PathBuf;
use std::rc::Rc;

use serde::Deserialize;

use super::settings::Setting;
use crate::text::RepoPath;

/// Each setting here replaces what any config of the harness says.
#[derive(Clone, Default)]
pub struct Assumptions {
    pub max_bytes: Option<Setting<u64>>,
    pub fallbacks: Option<Setting<Rc<[String]>>>,
    pub root_markers: Option<Setting<Rc<[String]>>>,
    pub trust: Option<Setting<Trust>>,
    pub imports: Imports,
    /// Set by `--project-root`.
    pub project_root: Option<RepoPath>,
    /// Set if the user's own files may be read, as with `--user-config`.
    pub user_config: Option<UserConfig>,
}

#[derive(Clone)]
pub struct UserConfig {
    pub profile: Option<String>,
    /// The worktree that is judged.
    pub worktree: Option<PathBuf>,
    /// The checkout whose trust a linked worktree shares.
    pub main_worktree: Option<PathBuf>,
}

/// Whether the user has allowed imports from outside the working directory.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Imports {
    #[default]
    Approved,
    Unapproved,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, strum::Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Trust {
    /// Instructions load and project configs apply
    #[default]
    Trusted,
    /// No trust entry: instructions load, project configs are ignored
    None,
    /// No project instructions load
    Untrusted,
}
