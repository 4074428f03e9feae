//! OpenAI Codex: one file to a directory, a shared limit, and config layers that change both.

mod assumptions;
mod config;
mod home;
mod layers;
mod skills;
mod trust;
mod uncharged;
mod values;

use std::cell::RefCell;
use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::HashMap;

use self::assumptions::Assumptions;
use self::layers::{Loaded, Stack};
use self::values::List;
use super::file::Pick;
use super::flaws::{DroppedFallback, Flaws};
use super::loader::{Harness, Loader};
use super::names::{Names, usable_fallback};
use super::node::{Descent, Node};
use super::settings::Settings;
use super::trail::Trail;
use super::{Limit, LimitSetting, Origin, Problem, Trust, Uncharged, select, signs};
use crate::repo::snapshot::{Found, LookupError, NameSet, Snapshot, Unknown};
use crate::text::{RepoPath, Result};

const CONFIG_DIR: &str = ".codex";
pub const CONFIG_PATH: &str = ".codex/config.toml";
const MAX_BYTES_KEY: &str = "project_doc_max_bytes";
const CONFIG_NAME: &str = signs::CODEX_CONFIG_NAME;
const FALLBACKS_KEY: &str = "project_doc_fallback_filenames";
const MARKERS_KEY: &str = "project_root_markers";
const DEFAULT_MARKER: &str = ".git";
const DEFAULT_MAX_BYTES: u64 = 32_768;

pub const HARNESS: Harness = Harness {
    name: "codex",
    title: "Codex",
    file_names: &["AGENTS.override.md", "AGENTS.md"],
    takes_one_file: true,
    config_path: Some(CONFIG_PATH),
    may_omit_lines: |_| false,
    decode: |file| Ok(file.read_part()?.to_str_lossy().into_owned()),
    imports: |_| Vec::new(),
    prepare: |user| {
        let machine = user.map(home::assumptions).transpose()?.unwrap_or_default();
        Ok(Rc::new(move |snapshot, given| Box::new(Codex::new(snapshot, given, machine.under(given)))))
    },
};

/// The settings of the working directory govern its whole path, so each root, limit and list of names has a descent.
type Descents = HashMap<List, (Rc<Names>, HashMap<(RepoPath, Limit), Rc<Descent>>)>;

pub struct Codex {
    snapshot: Rc<Snapshot>,
    project_root: Option<RepoPath>,
    assumed: Assumptions,
    markers: List,
    configs: RefCell<HashMap<RepoPath, Loaded>>,
    stacks: RefCell<HashMap<RepoPath, Rc<Stack>>>,
    descents: RefCell<Descents>,
}

impl Codex {
    fn new(snapshot: Rc<Snapshot>, given: &super::Assumptions, assumed: Assumptions) -> Self {
        let (project_root, (configs, stacks, descents)) = (given.project_root.clone(), Default::default());
        Self { snapshot, project_root, markers: assumed.markers(), assumed, configs, stacks, descents }
    }

    /// The first name that is a file wins, even a blank one. Any lookup error but a missing file discards the chain.
    fn pick(&self, dir: &RepoPath, names: &Names) -> Result<Option<Pick>, Problem> {
        let tried = select::candidates(&self.snapshot, dir, names)?.into_iter();
        for candidate in tried.take_while(|candidate| names.too_long.is_none_or(|rank| candidate.rank < rank)) {
            let opened = candidate.open(&self.snapshot)?;
            if let Some(pick) = opened.map_err(|error| Problem::Broken { path: candidate.path, error })? {
                return Ok(Some(Pick { blank_is_free: true, ..pick }));
            }
        }
        names.too_long.map_or(Ok(None), |rank| {
            Err(Problem::Broken { path: dir.join(&names.all()[rank]), error: LookupError::NameTooLong })
        })
    }
}

fn usable(fallbacks: &[String]) -> Vec<String> {
    fallbacks.iter().filter_map(|name| usable_fallback(name).ok()).collect()
}

impl Loader for Codex {
    fn settings(&self, dir: &RepoPath) -> Rc<Settings> {
        self.stack(dir).settings.clone()
    }

    fn last_node(&self, dir: &RepoPath) -> Option<Rc<Node>> {
        let stack = Some(self.stack(dir)).filter(|stack| stack.applied_trust.trust != Trust::Untrusted)?;
        stack.descent.last_node(&stack.settings, dir, |dir| self.pick(dir, &stack.settings.names).transpose())
    }

    fn own_files(&self, dir: &RepoPath) -> Vec<Pick> {
        self.pick(dir, &self.settings(dir).names).into_iter().flatten().collect()
    }

    fn is_configured(&self, dir: &RepoPath) -> bool {
        self.snapshot.may_hold(dir, CONFIG_DIR) || self.has_marker(dir) != Ok(false)
    }

    fn watched_names(&self) -> Vec<String> {
        let markers = self.markers.iter().filter_map(|marker| marker.split('/').next());
        let layers = [&self.assumed.user, &self.assumed.managed, &self.assumed.forced];
        let fallbacks = layers.map(|values| usable(&values.fallback_list()));
        markers.chain([CONFIG_DIR]).map(str::to_owned).chain(fallbacks.concat()).collect()
    }

    fn names_added_in(&self, dir: &RepoPath) -> Result<Vec<String>, Unknown> {
        match self.config(dir) {
            Ok(Some(config)) => Ok(usable(&config.values.fallback_list())),
            Err(Problem::Unknown(unknown)) => Err(unknown),
            _ => Ok(Vec::new()),
        }
    }

    /// `a` for `a/.codex` and `a/.codex/config.toml`.
    fn owner_of(&self, path: &RepoPath) -> Option<RepoPath> {
        let holder = if path.name() == CONFIG_NAME.as_bytes() { path.dir() } else { path.clone() };
        (holder.name() == CONFIG_DIR.as_bytes()).then(|| holder.dir())
    }

    fn leads(&self, snapshot: &Snapshot, _: &NameSet) -> Found {
        signs::landmarks(snapshot)
    }

    fn trace(&self, dir: &RepoPath, trail: &mut Trail) {
        if self.snapshot.may_hold(dir, CONFIG_DIR) {
            trail.follow(&self.snapshot, dir, CONFIG_PATH.as_bytes());
        }
        // A marker such as `a/b` cannot be watched by name.
        trail.is_everything = self.markers.iter().any(|name| matches!(&**name, "" | "." | "..") || name.contains('/'));
    }

    fn uncharged(&self, dir: &RepoPath) -> Result<Uncharged> {
        uncharged::collect(self, dir)
    }

    fn limit_setting(&self, dir: &RepoPath) -> Option<LimitSetting> {
        let (path, has_tables) = self.limit_config(dir)?;
        Some(LimitSetting { path, key: MAX_BYTES_KEY, has_tables })
    }

    fn flaws(&self, dir: &RepoPath) -> Flaws {
        let Ok(Some(config)) = self.config(dir) else { return Flaws::default() };
        let origin = Origin::of(&config.values.fallbacks);
        let dropped = origin.place().map(|place| DroppedFallback::among(&config.values.fallback_list(), place));
        Flaws { stray_keys: config.strays.clone(), dropped_fallbacks: dropped.unwrap_or_default(), ..Flaws::default() }
    }
}
