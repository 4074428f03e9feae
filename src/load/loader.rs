//! What each program that loads instruction files must tell us.

use std::any::Any;
use std::borrow::Cow;
use std::rc::Rc;

use serde::{Deserialize, Deserializer};

use super::chain::{Chain, Node, Pick};
use super::settings::{Setting, Settings};
use super::watchlist::Trail;
use super::{Candidate, HARNESSES, Uncharged, codex};
use crate::repo::snapshot::{Found, NameSet, Query, Snapshot, Unknown};
use crate::text::{RepoPath, Result};

pub struct Harness {
    /// As in `--harness` and JSON.
    pub name: &'static str,
    /// As in sentences.
    pub title: &'static str,
    /// The built-in names of its instruction files.
    pub file_names: &'static [&'static str],
    /// The text that the model gets from the part of a file that was read.
    pub decode: fn(part: &[u8], is_cut: bool) -> Cow<'_, str>,
    pub loader: fn(Rc<Snapshot>, &Assumptions) -> Box<dyn Loader>,
}

/// What a snapshot cannot say about how a harness is run.
#[derive(Clone, Default)]
pub struct Assumptions {
    /// Replaces a shared limit.
    pub max_bytes: Option<Setting<u64>>,
    /// Set by `--project-root`.
    pub project_root: Option<RepoPath>,
    /// Whether the user's own files may be read, as with `--user-config`.
    pub reads_home: bool,
    pub imports: Imports,
    pub codex: codex::Assumptions,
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

/// One harness reading one snapshot. Every `dir` is a real directory.
pub trait Loader: Any {
    fn settings(&self, dir: &RepoPath) -> Rc<Settings>;

    /// The end of the chain that a start in `dir` loads.
    fn last_node(&self, dir: &RepoPath) -> Option<Rc<Node>>;

    /// The files that `dir` adds to its own chain, in order.
    fn own_files(&self, dir: &RepoPath) -> Vec<Pick>;

    /// Whether the first candidate that a directory gives keeps the later ones from being read.
    fn takes_one_file(&self) -> bool {
        true
    }

    /// What `dir` offers from a folder such as `.claude`, beyond its own entries.
    fn more_candidates(&self, _dir: &RepoPath) -> Vec<Candidate> {
        Vec::new()
    }

    /// Whether something other than a candidate can give `dir` another chain than its parent's.
    fn is_configured(&self, _dir: &RepoPath) -> bool {
        false
    }

    /// Whether a directory in `dir` can have another chain than `dir` with nothing of its own to cause that.
    fn sets_apart(&self, _dir: &RepoPath) -> bool {
        false
    }

    /// The names, beyond `Harness::file_names`, that are looked for in every directory.
    fn watched_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// The names that a config in `dir` adds to those.
    fn names_added_in(&self, _dir: &RepoPath) -> Result<Vec<String>, Unknown> {
        Ok(Vec::new())
    }

    /// The directory that `path` belongs to, if it is read from inside a folder such as `.codex`.
    fn owner_of(&self, _path: &RepoPath) -> Option<RepoPath> {
        None
    }

    /// Every path through which a file of any other name can join a chain. More are harmless.
    fn leads(&self, snapshot: &Snapshot, _watched: &NameSet) -> Found {
        snapshot.search(&RepoPath::root(), Query::LinksAnd(b"/"))
    }

    /// Reports what `dir` reads or looks for, beyond its watched names and the links that bear them.
    fn trace(&self, _dir: &RepoPath, _trail: &mut Trail) {}

    /// What reaches the model beside `chain`.
    fn uncharged(&self, _chain: &Chain) -> Result<Uncharged> {
        Ok(Uncharged::default())
    }
}

impl Harness {
    pub fn named(name: &str) -> Option<&'static Self> {
        HARNESSES.iter().copied().find(|harness| harness.name == name)
    }

    pub fn is_default(&self) -> bool {
        self == HARNESSES[0]
    }
}

impl PartialEq for Harness {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl<'de> Deserialize<'de> for &'static Harness {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Harness::named(&name).ok_or_else(|| {
            let known: Vec<_> = HARNESSES.iter().map(|harness| format!("`{}`", harness.name)).collect();
            let mut message = format!("unknown harness `{name}`, expected one of {}", known.join(", "));
            let longer = HARNESSES.iter().find(|harness| harness.name.split('-').next() == Some(&name.to_lowercase()));
            message.extend(longer.map(|harness| format!("; did you mean `{}`?", harness.name)));
            serde::de::Error::custom(message)
        })
    }
}
