//! Claude Code: `CLAUDE.md` files, rules and their `@path` imports, with no limit but one on each file.

mod config;
mod files;
mod filter;
mod flaws;
mod imports;
mod levels;
mod markup;
mod misreading;
mod on_read;
mod patterns;
mod reading;
mod scoping;
mod setting_forms;
mod start;
mod text;
mod variants;
mod watch;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use self::config::Config;
use self::files::Files;
use self::filter::Filter;
pub use self::imports::imports;
use self::levels::Levels;
use self::reading::Loaded;
pub use self::setting_forms::{SETTING_FORMS, is_hook};
use self::start::Start;
use super::file::Pick;
use super::flaws::Flaws;
use super::loader::{Harness, Loader};
use super::names::Names;
use super::node::Node;
use super::on_demand::OnDemand;
use super::settings::{ListedSetting, Settings};
use super::trail::Trail;
use super::uncharged::{Trigger, Uncharged};
use super::{Assumptions, Candidate, FileKind, Imports, Limit, Origin};
use crate::repo::snapshot::{Found, Kind, NameSet, Query, Resolved, Snapshot, Unknown};
use crate::text::{Place, RepoPath, Result};

pub const AGENTS_NAME: &str = "AGENTS.md";
pub const CLAUDE_NAME: &str = "CLAUDE.md";
const MOST_HOPS: usize = 4;
const LOCAL_NAME: &str = "CLAUDE.local.md";
pub const FOLDER: &str = ".claude";
const RULES_NAME: &str = "rules";
const SETTINGS_PATH: &str = ".claude/settings.json";
const LOCAL_SETTINGS_PATH: &str = ".claude/settings.local.json";
const MAX_FILE_BYTES: u64 = 4 << 20;
const LIMIT: Limit = Limit::PerFile(MAX_FILE_BYTES);

pub const HARNESS: Harness = Harness {
    name: "claude-code",
    title: "Claude Code",
    file_names: &[CLAUDE_NAME, AGENTS_NAME],
    takes_one_file: false,
    config_path: None,
    // Front matter and comments are left out.
    may_omit_lines: |text| text.starts_with(b"---") || text.contains_str("<!--"),
    decode: |file| Ok(text::sent(&file.read_part()?).into_owned()),
    imports,
    prepare: |_| Ok(Rc::new(|snapshot, assumed| Box::new(ClaudeCode::new(snapshot, assumed)))),
};

type Configs = Result<Vec<Rc<Config>>, Unknown>;

pub struct ClaudeCode {
    files: Files,
    root: RepoPath,
    imports: Imports,
    /// For every directory that no file configures.
    plain: Rc<Settings>,
    configs: RefCell<HashMap<(RepoPath, &'static str), Configs>>,
    levels: RefCell<Levels>,
    /// Finding the levels that suit a filter tries it on every file, so each answer is kept.
    filtered_starts: RefCell<HashMap<RepoPath, Start>>,
    variants: OnceCell<Result<(), Unknown>>,
    /// Known once the whole snapshot was searched: every file with a watched name that may import from elsewhere.
    leads: OnceCell<HashSet<RepoPath>>,
}

impl ClaudeCode {
    fn new(snapshot: Rc<Snapshot>, assumed: &Assumptions) -> Self {
        let root = assumed.project_root.clone().unwrap_or_default();
        let (files, plain) = (Files::new(snapshot), Rc::new(plain_settings(root.clone(), assumed.imports)));
        let (configs, levels, filtered_starts, variants, leads) = Default::default();
        Self { files, plain, root, imports: assumed.imports, configs, levels, filtered_starts, variants, leads }
    }

    fn start(&self, dir: &RepoPath) -> Start {
        let filter = Filter { cwd: dir.clone(), imports: self.imports, configs: self.configs(dir).unwrap_or_default() };
        let start = || Start { levels: self.levels.borrow_mut().path(&self.files, &self.root, &filter) };
        if filter.reads_everything() {
            return start();
        }
        self.filtered_starts.borrow_mut().entry(dir.clone()).or_insert_with(start).clone()
    }

    fn configs(&self, dir: &RepoPath) -> Configs {
        let configs = self.read_configs(dir)?;
        self.check_variants(dir, &configs)?;
        Ok(configs)
    }

    /// The working directory's own, and the local settings of the root.
    fn read_configs(&self, dir: &RepoPath) -> Configs {
        let mut configs = self.config(dir, SETTINGS_PATH)?;
        if *dir != self.root {
            configs.extend(self.config(dir, LOCAL_SETTINGS_PATH)?);
        }
        configs.extend(self.config(&self.root, LOCAL_SETTINGS_PATH)?);
        Ok(configs)
    }

    fn config(&self, dir: &RepoPath, relative: &'static str) -> Configs {
        if !self.has_folder(dir) {
            return Ok(Vec::new());
        }
        let read = || Ok(Config::read(&self.files.snapshot, dir, relative)?.into_iter().map(Rc::new).collect());
        self.configs.borrow_mut().entry((dir.clone(), relative)).or_insert_with(read).clone()
    }

    fn has_folder(&self, dir: &RepoPath) -> bool {
        self.files.snapshot.listing(dir).get(FOLDER.as_bytes()).is_some()
    }
}

fn plain_settings(root: RepoPath, imports: Imports) -> Settings {
    let approval = match imports {
        Imports::Approved => "the user has approved imports from outside the working directory",
        Imports::Unapproved => "the user has not approved imports from outside the working directory",
    };
    Settings {
        assumptions: vec![approval, "no file or setting from outside the repository is counted"],
        ..Settings::fixed(root, LIMIT, Names::new(&[], &[CLAUDE_NAME, LOCAL_NAME, AGENTS_NAME], &[]))
    }
}

impl Loader for ClaudeCode {
    fn settings(&self, dir: &RepoPath) -> Rc<Settings> {
        let (problem, configs) = match self.configs(dir) {
            Ok(configs) if configs.is_empty() => return self.plain.clone(),
            Ok(configs) => (None, configs),
            Err(unknown) => (Some(unknown.into()), Vec::new()),
        };
        let listed = configs.iter().flat_map(|config| {
            let origin = Origin::Project(Place { path: config.path.clone(), line: None });
            config.listed().map(move |(key, label, value)| ListedSetting { key, label, value, origin: origin.clone() })
        });
        Rc::new(Settings { problem, listed: listed.collect(), ..plain_settings(self.root.clone(), self.imports) })
    }

    fn last_node(&self, dir: &RepoPath) -> Option<Rc<Node>> {
        self.start(dir).levels.last()?.last.clone()
    }

    fn own_files(&self, dir: &RepoPath) -> Vec<Pick> {
        self.start(dir).own_files().into_iter().map(Loaded::pick).collect()
    }

    fn more_candidates(&self, dir: &RepoPath) -> Vec<Candidate> {
        let snapshot = &self.files.snapshot;
        if !self.has_folder(dir) {
            return Vec::new();
        }
        let (folder, rules) = (dir.join(FOLDER), dir.join(FOLDER).join(RULES_NAME));
        let seeds = self.files.seeds(dir, None);
        let mut paths: Vec<_> = seeds.claude.into_iter().chain(seeds.agents).flatten().map(|seed| seed.path).collect();
        // A link that leads nowhere is no seed.
        let links = snapshot.search(&rules, Query::Links).paths.into_iter();
        let links = links.chain([folder.join(CLAUDE_NAME), folder.join(AGENTS_NAME), rules, folder.clone()]);
        paths.extend(links.filter(|link| snapshot.resolve(&link.dir(), link.name()) == Ok(Resolved::Absent)));
        let candidates = paths.into_iter().filter_map(|path| {
            let entry = snapshot.entry(&path).ok()?.filter(|entry| entry.kind != Kind::Dir)?;
            let kind = if path.dir() == folder { FileKind::Standard } else { FileKind::Rule };
            let is_named = path.dir() == *dir && self.plain.names.rank(path.name()).is_some();
            (!is_named).then_some(Candidate { path, kind, rank: usize::MAX, entry })
        });
        candidates.collect()
    }

    fn is_configured(&self, dir: &RepoPath) -> bool {
        self.has_folder(dir)
    }

    fn sets_apart(&self, dir: &RepoPath) -> bool {
        let Ok(configs) = self.configs(dir) else { return self.config(&self.root, LOCAL_SETTINGS_PATH).is_ok() };
        let inherited = self.config(&self.root, LOCAL_SETTINGS_PATH).unwrap_or_default();
        let has_own = configs.len() > inherited.len();
        // Approval and denials go by the working directory, so they treat what lies in it in another way further down.
        let is_relative = self.imports == Imports::Unapproved || inherited.iter().any(|all| !all.denials.is_empty());
        (has_own || is_relative)
            && self.start(dir).levels.iter().any(|level| {
                let mut paths = level.answers().flat_map(|(request, _)| [&request.path, &request.real]);
                (has_own && level.is_filtered) || (is_relative && paths.any(|path| path.is_within(dir)))
            })
    }

    fn watched_names(&self) -> Vec<String> {
        vec![LOCAL_NAME.to_owned(), FOLDER.to_owned()]
    }

    fn owner_of(&self, path: &RepoPath) -> Option<RepoPath> {
        watch::owner_of(path)
    }

    fn leads(&self, snapshot: &Snapshot, watched: &NameSet) -> Found {
        let found = watch::leads(snapshot, watched);
        if found.gaps.is_empty() && !snapshot.is_disk() {
            self.leads.get_or_init(|| found.paths.iter().cloned().collect());
        }
        found
    }

    fn trace(&self, dir: &RepoPath, trail: &mut Trail) {
        watch::trace(&self.files, dir, self.leads.get(), trail);
    }

    fn on_demand(&self) -> Option<&dyn OnDemand> {
        Some(self)
    }

    fn uncharged(&self, dir: &RepoPath) -> Result<Uncharged> {
        let mut uncharged = Uncharged::default();
        for rule in self.start(dir).levels.iter().flat_map(|level| &level.claude.held_back) {
            let trigger = Trigger::Glob { globs: rule.memo.patterns().to_vec() };
            uncharged.add_rule(rule.path.clone(), rule.memo.document.len, trigger);
        }
        Ok(uncharged)
    }

    fn flaws(&self, dir: &RepoPath) -> Flaws {
        let start = self.start(dir);
        let configs: &[_] = if self.has_folder(dir) { &[SETTINGS_PATH, LOCAL_SETTINGS_PATH] } else { &[] };
        Flaws {
            ignored_configs: configs
                .iter()
                .filter_map(|path| config::ignored(&self.files.snapshot, dir, path))
                .collect(),
            hidden_files: flaws::hidden_files(&start),
            dead_imports: flaws::dead_imports(&start),
            imports_needing_approval: flaws::imports_needing_approval(&start, dir),
            long_files: flaws::long_files(&start, dir),
            misread_files: start.own_files().into_iter().filter_map(misreading::find).collect(),
            ..Flaws::default()
        }
    }
}
