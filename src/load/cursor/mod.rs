//! Cursor: the rules that always apply, and `AGENTS.md` and `CLAUDE.md` files, each with a limit of its own.
//!
//! This is what Cursor's client sends. Its servers build the prompt from that, in ways that nobody else can see.

mod directory;
mod header;
mod ignore;
mod markdown;
mod misreading;
mod names;
mod on_demand;
mod rules;
mod search;
mod skills;
mod text;
mod watch;

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use self::directory::{Directory, Reader};
use self::ignore::Ignores;
use self::names::{AGENTS_NAME, MARKDOWN_NAMES, RULE_EXTENSION, RULES_NAME};
pub use self::names::{FOLDER, LEGACY_NAME};
use self::text::Text;
use super::file::{ChainFile, Pick};
use super::flaws::{Flaws, MisreadFile};
use super::loader::{Harness, Loader};
use super::names::Names;
use super::node::{Descent, Node};
use super::on_demand::OnDemand;
use super::settings::{ListedSetting, Settings};
use super::trail::Trail;
use super::{Assumptions, Candidate, FileKind, Limit, Origin, Problem, Uncharged};
use crate::repo::snapshot::{Resolved, Snapshot, Unknown};
use crate::text::{RepoPath, Result, words};

pub const HARNESS: Harness = Harness {
    name: "cursor",
    title: "Cursor",
    file_names: &[AGENTS_NAME, MARKDOWN_NAMES[0]],
    takes_one_file: false,
    config_path: None,
    // A rule's front matter is left out.
    may_omit_lines: |text| str::from_utf8(text).is_ok_and(|text| header::split(text).is_some()),
    decode,
    imports: |_| Vec::new(),
    prepare: |_| Ok(Rc::new(|snapshot, assumed| Box::new(Cursor::new(snapshot, assumed)))),
};

fn decode(file: &ChainFile) -> Result<String, Unknown> {
    let (name, Some(text)) = (file.path.name(), Text::read(&file.document)?) else { return Ok(String::new()) };
    Ok(if file.max_bytes.is_some() {
        text.cut(name).into_owned()
    } else if names::stem(name, RULE_EXTENSION).is_some() {
        header::split(&text.decoded).unwrap_or_default().1
    } else {
        text.decoded
    })
}

struct Cursor {
    snapshot: Rc<Snapshot>,
    settings: Rc<Settings>,
    ignores: Ignores,
    /// For a directory that offers nothing, that of the nearest one above it that does.
    directories: RefCell<HashMap<RepoPath, Rc<Directory>>>,
    descent: Descent,
}

impl Cursor {
    fn new(snapshot: Rc<Snapshot>, assumed: &Assumptions) -> Self {
        let root = assumed.project_root.clone().unwrap_or_default();
        let names = Names::new(&[], &[&[LEGACY_NAME][..], &MARKDOWN_NAMES].concat(), &[]);
        let value = format!("{} for each AGENTS.md and CLAUDE.md", words::bytes(text::MAX_BYTES as u64));
        let settings = Settings {
            listed: vec![ListedSetting { key: "max_file_bytes", label: "limit", value, origin: Origin::Default }],
            assumptions: vec![
                "this is what Cursor's client sends; its servers decide how much of that reaches the model",
                "no rule, skill or ignore file from outside the repository is counted",
            ],
            ..Settings::fixed(root.clone(), Limit::None, names)
        };
        Self {
            ignores: Ignores::new(snapshot.clone(), root),
            snapshot,
            settings: Rc::new(settings),
            directories: RefCell::default(),
            descent: Descent::default(),
        }
    }

    /// Cursor does not search a `.cursor` folder for nested files.
    fn is_searched(&self, dir: &RepoPath) -> bool {
        dir.is_within(&self.settings.root) && names::enclosing_folder(&self.settings.root, dir).is_none()
    }

    fn offers_anything(&self, dir: &RepoPath) -> bool {
        let mut names = names::offering_names();
        *dir == self.settings.root || (names.any(|name| self.snapshot.may_hold(dir, name)) && self.is_searched(dir))
    }

    /// What `dir` gives, or else the nearest directory above it that offers anything.
    fn nearest(&self, dir: &RepoPath) -> Option<Rc<Directory>> {
        let (mut known, root) = (self.directories.borrow_mut(), &self.settings.root);
        let new: Vec<_> = dir.ancestors().take_while(|dir| dir.is_within(root) && !known.contains_key(dir)).collect();
        for dir in new.into_iter().rev() {
            let directory = match known.get(&dir.dir()).cloned() {
                Some(parent) if !self.offers_anything(&dir) => parent,
                parent => {
                    let (snapshot, ignores, found) = (&self.snapshot, &self.ignores, Directory::below(parent));
                    Rc::new(Reader { snapshot, ignores, root, dir: &dir, found }.read())
                }
            };
            known.insert(dir, directory);
        }
        known.get(dir).cloned()
    }

    fn own(&self, dir: &RepoPath) -> Rc<Directory> {
        if self.offers_anything(dir) { self.nearest(dir).unwrap_or_default() } else { Rc::default() }
    }
}

impl Loader for Cursor {
    fn settings(&self, _: &RepoPath) -> Rc<Settings> {
        self.settings.clone()
    }

    fn last_node(&self, dir: &RepoPath) -> Option<Rc<Node>> {
        let picks = |dir: &RepoPath| self.own(dir).always.clone().into_iter().map(|pick| pick.map_err(Problem::from));
        self.descent.last_node(&self.settings, dir, picks)
    }

    fn own_files(&self, dir: &RepoPath) -> Vec<Pick> {
        self.own(dir).always.iter().flatten().cloned().collect()
    }

    fn more_candidates(&self, dir: &RepoPath) -> Vec<Candidate> {
        if !self.snapshot.may_hold(dir, FOLDER) {
            return Vec::new();
        }
        let top = dir.join(FOLDER).join(RULES_NAME);
        let mut paths: Vec<_> = search::rules(&self.snapshot, &top).into_iter().map(|item| item.path).collect();
        // A rule of another kind is sent too, but lies outside the chain.
        let directory = self.own(dir);
        let others = directory.rules.iter().filter(|rule| rule.trigger.is_some());
        let others: HashSet<_> = others.map(|rule| &rule.path).collect();
        paths.retain(|path| names::stem(path.name(), RULE_EXTENSION).is_some() && !others.contains(path));
        // These are candidates only as links that lead nowhere.
        let is_absent = |path: &RepoPath| self.snapshot.resolve(&path.dir(), path.name()) == Ok(Resolved::Absent);
        paths.extend([top.dir(), top].into_iter().filter(is_absent));
        let candidate = |path| {
            let entry = self.snapshot.entry(&path).ok()??;
            Some(Candidate { path, kind: FileKind::Rule, rank: usize::MAX, entry })
        };
        paths.into_iter().filter_map(candidate).collect()
    }

    fn is_configured(&self, dir: &RepoPath) -> bool {
        let exists = |(tool, name): (&str, &str)| {
            tool == FOLDER || self.snapshot.resolve(dir, format!("{tool}/{name}").as_bytes()) != Ok(Resolved::Absent)
        };
        search::tops(&self.snapshot, dir).into_iter().any(exists) && self.is_searched(dir)
    }

    fn watched_names(&self) -> Vec<String> {
        names::offering_names().chain(names::ignore_names()).map(str::to_owned).collect()
    }

    fn owner_of(&self, path: &RepoPath) -> Option<RepoPath> {
        names::owner_of(&self.settings.root, path)
    }

    fn trace(&self, dir: &RepoPath, trail: &mut Trail) {
        watch::trace(&self.snapshot, dir, trail);
    }

    fn on_demand(&self) -> Option<&dyn OnDemand> {
        Some(self)
    }

    fn uncharged(&self, dir: &RepoPath) -> Result<Uncharged> {
        let (mut uncharged, nearest) = (Uncharged::default(), self.nearest(dir).unwrap_or_default());
        let mut directories: Vec<_> = nearest.and_above().collect();
        directories.reverse();
        for rule in directories.iter().flat_map(|directory| &directory.rules) {
            if let Some(trigger) = &rule.trigger {
                uncharged.add_rule(rule.path.clone(), rule.document.len, trigger.clone());
            }
        }
        for (path, skill) in directories.iter().flat_map(|directory| &directory.skills) {
            uncharged.add_skill(path.clone(), skill.clone());
        }
        Ok(uncharged)
    }

    fn flaws(&self, dir: &RepoPath) -> Flaws {
        let directory = self.own(dir);
        let files = directory.rules.iter().filter_map(|rule| {
            let misreadings = misreading::find(&Text::read(&rule.document).ok()??.decoded);
            Some(MisreadFile { path: rule.path.clone(), document: rule.document.clone(), misreadings })
        });
        Flaws { unsent_files: directory.unsent.clone(), misread_files: files.collect(), ..Flaws::default() }
    }
}
