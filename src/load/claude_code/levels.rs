//! A chain as one level for each directory on its path. Chains share a level wherever their filters agree on it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::LIMIT;
use super::files::Files;
use super::filter::{Answer, Filter, ReadAttempt};
use super::reading::{Loaded, Pass, Reading};
use crate::load::node::Node;
use crate::repo::snapshot::Unknown;
use crate::text::RepoPath;

pub struct Level {
    pub dir: RepoPath,
    /// `CLAUDE.md` files and rules.
    pub claude: Reading,
    /// Claude Code reads these in a second pass, and keeps them only if nothing on the whole path hides them.
    pub agents: Reading,
    /// The first file, here or above, that hides every `AGENTS.md`.
    pub hider: Option<RepoPath>,
    pub is_filtered: bool,
    /// The end of the chain, and of the same without what `agents` gives.
    pub last: Option<Rc<Node>>,
    last_of_claude: Option<Rc<Node>>,
    has_agents: bool,
    fingerprints: OnceCell<HashSet<u64>>,
    below: RefCell<HashMap<Vec<u8>, Vec<usize>>>,
}

impl Level {
    pub fn answers(&self) -> impl Iterator<Item = &(ReadAttempt, Answer)> {
        self.claude.answers.iter().chain(&self.agents.answers)
    }

    fn suits(&self, filter: &Filter) -> bool {
        match filter.reads_everything() {
            true => !self.is_filtered,
            false => self.answers().all(|(request, answer)| filter.answer(request) == *answer),
        }
    }

    /// Whether the first pass sends the text of `file` here.
    pub fn repeats(&self, file: &Loaded) -> bool {
        let fingerprints = || self.claude.files().map(|file| file.memo.fingerprint()).collect();
        !self.claude.loaded.is_empty() && self.fingerprints.get_or_init(fingerprints).contains(&file.memo.fingerprint())
    }

    /// What `agents` adds to the chain that has these `levels`, unless it is hidden.
    pub fn kept_agents<'a>(&'a self, levels: &'a [&Level]) -> impl Iterator<Item = &'a Result<Loaded, Unknown>> {
        let is_repeated = |file: &Loaded| levels.iter().any(|level| level.repeats(file));
        self.agents.loaded.iter().filter(move |file| !file.as_ref().is_ok_and(is_repeated))
    }
}

/// Levels refer to those below them by position, so that dropping a deep tree needs no deep stack.
#[derive(Default)]
pub struct Levels {
    all: Vec<Rc<Level>>,
    tops: Vec<usize>,
}

impl Levels {
    /// From `root` down to the filter's working directory.
    pub fn path(&mut self, files: &Files, root: &RepoPath, filter: &Filter) -> Vec<Rc<Level>> {
        let Some(rest) = filter.cwd.is_within(root).then(|| &filter.cwd.bytes()[root.bytes().len()..]) else {
            return Vec::new();
        };
        let mut path: Vec<Rc<Level>> = Vec::new();
        for name in [&b""[..]].into_iter().chain(rest.split_str("/").filter(|name| !name.is_empty())) {
            let suiting = |known: &[usize]| known.iter().copied().find(|&index| self.all[index].suits(filter));
            let known = match path.last() {
                Some(parent) => parent.below.borrow().get(name).and_then(|known| suiting(known)),
                None => suiting(&self.tops),
            };
            let index = known.unwrap_or_else(|| {
                let index = self.all.len();
                match path.last() {
                    Some(parent) => parent.below.borrow_mut().entry(name.to_vec()).or_default().push(index),
                    None => self.tops.push(index),
                }
                let dir = path.last().map_or_else(|| root.clone(), |parent| parent.dir.join(name));
                self.all.push(Rc::new(build(files, filter, dir, &path)));
                index
            });
            path.push(self.all[index].clone());
        }
        path
    }
}

fn build(files: &Files, filter: &Filter, dir: RepoPath, above: &[Rc<Level>]) -> Level {
    let seeds = files.seeds(&dir, None);
    let read = |seeds: Vec<_>, is_for_agents| {
        let levels = if seeds.is_empty() { &[] } else { above };
        let passes = levels.iter().map(|level| if is_for_agents { &level.agents } else { &level.claude });
        let above = passes.filter(|reading| !reading.seen.is_empty()).collect();
        Pass::new(files, filter, is_for_agents, above).read(seeds)
    };
    let (claude, agents, parent) = (read(seeds.claude, false), read(seeds.agents, true), above.last());
    let own_hider = || claude.files().find(|file| file.hides_agents()).map(|file| file.path.clone());
    let had_agents = parent.is_some_and(|parent| parent.has_agents);
    let mut level = Level {
        dir,
        hider: parent.and_then(|parent| parent.hider.clone()).or_else(own_hider),
        is_filtered: claude.answers.iter().chain(&agents.answers).any(|(_, answer)| *answer != Answer::Read),
        last: None,
        last_of_claude: extend(parent.and_then(|parent| parent.last_of_claude.clone()), claude.loaded.iter()),
        has_agents: had_agents || !agents.loaded.is_empty(),
        claude,
        agents,
        fingerprints: OnceCell::new(),
        below: RefCell::default(),
    };
    level.last = match parent.filter(|parent| parent.has_agents) {
        _ if level.hider.is_some() || !level.has_agents => level.last_of_claude.clone(),
        Some(parent) if level.claude.loaded.is_empty() && level.agents.loaded.is_empty() => parent.last.clone(),
        parent => with_agents(&level, parent, above),
    };
    level
}

/// The end of a chain on which nothing hides `AGENTS.md`. There is a `parent` if one was read above `level`.
fn with_agents(level: &Level, parent: Option<&Rc<Level>>, above: &[Rc<Level>]) -> Option<Rc<Node>> {
    let levels: Vec<_> = above.iter().map(|level| &**level).chain([level]).collect();
    let add = |last, level: &Level| extend(extend(last, level.claude.loaded.iter()), level.kept_agents(&levels));
    match parent {
        None => extend(level.last_of_claude.clone(), level.kept_agents(&levels)),
        // A rule down here takes the place of a file above that has its text.
        Some(_) if above.iter().flat_map(|above| above.agents.files()).any(|file| level.repeats(file)) => {
            levels.iter().copied().fold(None, add)
        }
        Some(parent) => add(parent.last.clone(), level),
    }
}

fn extend<'a>(last: Option<Rc<Node>>, files: impl Iterator<Item = &'a Result<Loaded, Unknown>>) -> Option<Rc<Node>> {
    files.fold(last, |last, file| {
        let pick = file.as_ref().map(Loaded::pick).map_err(|unknown| unknown.clone().into());
        Some(Rc::new(Node::new(last, pick, LIMIT)))
    })
}
