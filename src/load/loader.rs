//! What each program that loads instruction files must tell us.

use std::rc::Rc;

use super::assumptions::{Assumptions, UserConfig};
use super::file::{ChainFile, Pick};
use super::flaws::Flaws;
use super::import::Import;
use super::node::Node;
use super::on_demand::OnDemand;
use super::select::Candidate;
use super::settings::{LimitSetting, Settings};
use super::trail::Trail;
use super::uncharged::Uncharged;
use crate::repo::snapshot::{Found, NameSet, Query, Snapshot, Unknown};
use crate::text::{RepoPath, Result};

pub struct Harness {
    /// As in `--harness` and JSON.
    pub name: &'static str,
    /// As in sentences.
    pub title: &'static str,
    /// The built-in names of its instruction files.
    pub file_names: &'static [&'static str],
    /// Whether the first candidate that a directory gives keeps the later ones from being read.
    pub takes_one_file: bool,
    /// The config of a directory, relative to it, if that is enough to recognise the directory by after a move.
    pub config_path: Option<&'static str>,
    /// Whether some lines of a file with this text may be left out of what is sent.
    pub may_omit_lines: fn(&[u8]) -> bool,
    /// The text that the model gets from the part of a file that was read.
    pub decode: fn(&ChainFile) -> Result<String, Unknown>,
    /// Finds the imports in a file's text. There are none for a harness that expands none.
    pub imports: fn(&[u8]) -> Vec<Import>,
    /// Reads the user's own settings, once for all the snapshots of a project.
    pub prepare: fn(Option<&UserConfig>) -> Result<LoaderFactory>,
}

pub type LoaderFactory = Rc<dyn Fn(Rc<Snapshot>, &Assumptions) -> Box<dyn Loader>>;

/// One harness reading one snapshot. Every `dir` is a real directory.
pub trait Loader {
    fn settings(&self, dir: &RepoPath) -> Rc<Settings>;

    /// The end of the chain that a start in `dir` loads.
    fn last_node(&self, dir: &RepoPath) -> Option<Rc<Node>>;

    /// The files that `dir` adds to its own chain, in order.
    fn own_files(&self, dir: &RepoPath) -> Vec<Pick>;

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
        snapshot.search(&RepoPath::root(), Query::Links)
    }

    /// Reports what `dir` reads or looks for, beyond its watched names and the links that bear them.
    fn trace(&self, _dir: &RepoPath, _trail: &mut Trail) {}

    /// Set if it is known what the harness loads after its start.
    fn on_demand(&self) -> Option<&dyn OnDemand> {
        None
    }

    /// What reaches the model beside the chain of `dir`.
    fn uncharged(&self, _dir: &RepoPath) -> Result<Uncharged> {
        Ok(Uncharged::default())
    }

    /// Where a higher limit would take effect for the chain of `dir`, if a file of the project can set one.
    fn limit_setting(&self, _dir: &RepoPath) -> Option<LimitSetting> {
        None
    }

    /// What is passed over in silence in `dir`. A rule is silent for a harness that has no such flaw.
    fn flaws(&self, _dir: &RepoPath) -> Flaws {
        Flaws::default()
    }
}

impl PartialEq for Harness {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
