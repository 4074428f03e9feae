//! A snapshot, and what Codex loses in each of its directories. The root is `""`.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;

use super::policy::Policy;
use super::waivers::Waivers;
use crate::support::{CONFIG, LIMIT};

#[derive(Clone, PartialEq)]
pub enum Entry {
    /// Never blank, and never begins with a blank, so that no part of it is dropped for free.
    Text(String),
    /// To a name in the same directory or in its parent.
    Link(String),
}

#[derive(Clone, Default)]
pub struct Tree {
    pub files: BTreeMap<String, Entry>,
    pub policy: Policy,
    pub waivers: Waivers,
}

pub fn parent(path: &str) -> Option<&str> {
    (!path.is_empty()).then(|| path.rsplit_once('/').map_or("", |(above, _)| above))
}

/// The path itself, then each directory above it.
pub fn upwards(path: &str) -> impl Iterator<Item = &str> {
    successors(Some(path), |path| parent(path))
}

pub fn join(dir: &str, name: &str) -> String {
    if dir.is_empty() { name.to_owned() } else { format!("{dir}/{name}") }
}

pub struct RealFile {
    pub size: usize,
    pub lost: usize,
}

pub struct Chain {
    pub limit: usize,
    pub loss: usize,
    pub files: BTreeMap<String, RealFile>,
}

impl Tree {
    pub fn directories(&self) -> BTreeSet<&str> {
        self.files.keys().flat_map(|path| upwards(path).skip(1)).chain([""]).collect()
    }

    /// The real file's path and text.
    pub fn follow(&self, path: &str) -> Option<(&str, &str)> {
        match self.files.get_key_value(path)? {
            (path, Entry::Text(text)) => Some((path, text)),
            (path, Entry::Link(target)) => match target.strip_prefix("../") {
                Some(name) => self.follow(&join(parent(parent(path)?)?, name)),
                None => self.follow(&join(parent(path)?, target)),
            },
        }
    }

    pub fn instructions(&self, dir: &str) -> Option<(&str, &str)> {
        ["AGENTS.override.md", "AGENTS.md"].iter().find_map(|name| self.follow(&join(dir, name)))
    }

    pub fn config(&self, dir: &str) -> Option<&str> {
        self.follow(&join(dir, CONFIG)).map(|(_, text)| text)
    }

    pub fn scope<'a>(&self, dir: &'a str) -> &'a str {
        upwards(dir).find(|dir| self.instructions(dir).is_some() || self.config(dir).is_some()).unwrap_or("")
    }

    /// Whether it has a name that could make it a scope, even if that leads to nothing.
    pub fn has_candidate(&self, dir: &str) -> bool {
        dir.is_empty()
            || ["AGENTS.override.md", "AGENTS.md", CONFIG].iter().any(|name| self.files.contains_key(&join(dir, name)))
    }

    /// Whether `policy` asks for `scope`, or for a directory that has its chain.
    pub fn is_judged(&self, scope: &str, policy: &Policy) -> bool {
        let shares_chain = |dir: &str| upwards(dir).find(|dir| self.has_candidate(dir)) == Some(scope);
        self.directories().into_iter().any(|dir| shares_chain(dir) && policy.judges(dir))
    }

    pub fn chain(&self, dir: &str, policy: &Policy) -> Chain {
        let limit_in = |dir| {
            let mut lines = self.config(dir)?.lines();
            lines.find_map(|line| line.strip_prefix("project_doc_max_bytes = ")?.parse().ok())
        };
        let limit = policy.max_bytes.or_else(|| upwards(dir).find_map(limit_in)).unwrap_or(LIMIT);
        let (mut chain, mut room) = (Chain { limit, loss: 0, files: BTreeMap::new() }, limit);
        let selected: Vec<_> = upwards(dir).filter_map(|dir| self.instructions(dir)).collect();
        for (path, text) in selected.into_iter().rev() {
            let lost = text.len().saturating_sub(room);
            room -= text.len() - lost;
            chain.loss += lost;
            // Of a file that is linked in twice, the later reading loses every byte that the earlier one does.
            chain.files.insert(path.to_owned(), RealFile { size: text.len(), lost });
        }
        chain
    }
}
