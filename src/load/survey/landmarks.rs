//! Which paths can matter to any chain, so that a change to none of them is dismissed unread.

use std::collections::{BTreeSet, HashMap};

use super::Survey;
use crate::load::settings::{CONFIG_DIR, CONFIG_NAME, CONFIG_PATH, Problem, usable_fallback};
use crate::repo::git::ATTRIBUTES_FILE;
use crate::repo::snapshot::changes::Change;
use crate::repo::snapshot::{Kind, NameSet, Query, Snapshot, Unknown};
use crate::text::path::RepoPath;

const QUERY: Query<'static> = Query::LinksAnd(CONFIG_NAME.as_bytes());

/// The links and configs of a snapshot. Through them, a file of any name can join a chain.
#[derive(Clone, Default)]
pub struct Wiring {
    paths: BTreeSet<RepoPath>,
    gaps: Vec<Unknown>,
}

impl Wiring {
    pub fn of(snapshot: &Snapshot) -> Self {
        let found = snapshot.search(&RepoPath::root(), QUERY);
        Self { paths: found.paths.into_iter().collect(), gaps: found.gaps }
    }

    /// Follows a change without searching again, and says whether it touched the wiring.
    pub fn update(&mut self, path: &RepoPath, now: Option<Kind>) -> bool {
        if now.is_some_and(|kind| QUERY.wants(path.name(), kind)) {
            self.paths.insert(path.clone());
            return true;
        }
        self.paths.remove(path)
    }
}

pub struct Landmarks {
    /// Every name that any directory tries, with `.codex` and the root markers.
    pub names: NameSet,
    /// For each path that a link passes through or ends at, the directories that hold such links.
    followed: HashMap<RepoPath, Vec<RepoPath>>,
    /// A marker such as `a/b` cannot be watched by name, so every change counts.
    watches_everything: bool,
    /// Links, configs and trees that are not there to be read, and so might matter to anything.
    pub gaps: Vec<Unknown>,
}

impl Landmarks {
    pub fn new(survey: &Survey, wiring: &Wiring) -> Self {
        let mut gaps = wiring.gaps.clone();
        let mut note_gap = |unknown: Unknown| {
            if unknown.why.is_absent_object() && !gaps.contains(&unknown) {
                gaps.push(unknown);
            }
        };
        let config_dirs: BTreeSet<_> = match survey.harness.reads_codex_config {
            true => wiring.paths.iter().filter_map(configured_dir).collect(),
            false => BTreeSet::new(),
        };
        let mut fallbacks =
            BTreeSet::from([survey.assumed.user.fallback_list(), survey.assumed.forced.fallback_list()]);
        for dir in &config_dirs {
            match survey.config(dir) {
                Ok(Some(config)) => drop(fallbacks.insert(config.values.fallback_list())),
                Err(Problem::Unknown(unknown)) => note_gap(unknown),
                _ => {}
            }
        }
        let fallbacks = fallbacks.iter().flat_map(|list| list.iter()).filter_map(|name| usable_fallback(name).ok());
        let built_in = survey.harness.overrides.iter().chain(survey.harness.standard).copied();
        let built_in = built_in.chain(survey.harness.reads_codex_config.then_some(CONFIG_DIR));
        let markers = survey.markers.iter().filter_map(|marker| marker.split('/').next());
        let names: NameSet = built_in.chain(markers).map(str::to_owned).chain(fallbacks).collect();

        let mut followed: HashMap<_, Vec<_>> = HashMap::new();
        let links =
            wiring.paths.iter().filter(|path| names.contains(path.name())).map(|link| (link.dir(), link.name()));
        for (dir, path) in links.chain(config_dirs.into_iter().map(|dir| (dir, CONFIG_PATH.as_bytes()))) {
            let mut follow = |step: &RepoPath| followed.entry(step.clone()).or_default().push(dir.clone());
            if let Err(unknown) = survey.snapshot.trace(&dir, path, &mut follow) {
                note_gap(unknown);
            }
        }
        let is_name = |marker: &String| !matches!(marker.as_str(), "" | "." | "..") && !marker.contains('/');
        Self { names, followed, watches_everything: !survey.markers.iter().all(is_name), gaps }
    }

    /// Directories at or above every scope that `changes` affect, none of them below another.
    /// The landmarks may be those of either side: what one side alone has is itself among the changes.
    pub fn reach(&self, changes: &[Change]) -> Vec<RepoPath> {
        let mut tops = BTreeSet::new();
        for Change { path, .. } in changes {
            if self.watches_everything {
                return vec![RepoPath::root()];
            }
            tops.extend(self.site_of(path));
            tops.extend(self.followed.get(path).into_iter().flatten().cloned());
            if path.name() == ATTRIBUTES_FILE.as_bytes() {
                let dir = path.dir();
                let followers = self.followed.iter().filter(|(step, _)| step.is_within(&dir));
                tops.extend(followers.flat_map(|(_, dirs)| dirs.iter().cloned()));
                tops.insert(dir);
            }
        }
        tops.iter().filter(|top| !top.ancestors().skip(1).any(|above| tops.contains(&above))).cloned().collect()
    }

    /// The directory for which `path` is a candidate, a config or a marker.
    pub fn site_of(&self, path: &RepoPath) -> Option<RepoPath> {
        configured_dir(path).or_else(|| self.names.contains(path.name()).then(|| path.dir()))
    }
}

/// `a` for `a/.codex` and `a/.codex/config.toml`.
fn configured_dir(path: &RepoPath) -> Option<RepoPath> {
    let holder = if path.name() == CONFIG_NAME.as_bytes() { path.dir() } else { path.clone() };
    (holder.name() == CONFIG_DIR.as_bytes()).then(|| holder.dir())
}
