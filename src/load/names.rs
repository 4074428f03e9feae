//! The file names that a harness tries in each directory, in order.

use std::collections::HashMap;

use crate::repo::snapshot::MAX_NAME_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    Override,
    Standard,
    Fallback,
    Rule,
    Import,
}

pub struct Names {
    ordered: Vec<String>,
    ranks: HashMap<Vec<u8>, usize>,
    overrides: usize,
    built_in: usize,
    /// The rank of the first name that is too long to look up, which is an error wherever it is tried.
    pub too_long: Option<usize>,
}

pub fn is_among(names: &[&str], name: &[u8]) -> bool {
    names.iter().any(|known| known.as_bytes() == name)
}

/// The name that Codex tries for a configured fallback, or why it drops it.
pub fn usable_fallback(configured: &str) -> Result<String, &'static str> {
    match configured.trim() {
        "" => Err("it is empty"),
        "." | ".." => Err("it names a directory"),
        name if name.contains('/') => Err("it holds a slash"),
        name if name.contains('\0') => Err("it holds a NUL"),
        name => Ok(name.replace(['\t', '\r', '\n'], "")),
    }
}

impl Names {
    pub fn new(overrides: &[&str], standard: &[&str], fallbacks: &[String]) -> Self {
        let built_in = overrides.iter().chain(standard).map(|&name| name.to_owned());
        let (mut ordered, mut ranks) = (Vec::new(), HashMap::new());
        for name in built_in.chain(fallbacks.iter().filter_map(|name| usable_fallback(name).ok())) {
            ranks.entry(name.clone().into_bytes()).or_insert_with(|| {
                ordered.push(name);
                ordered.len() - 1
            });
        }
        Self {
            too_long: ordered.iter().position(|name| name.len() > MAX_NAME_BYTES),
            ordered,
            ranks,
            overrides: overrides.len(),
            built_in: overrides.len() + standard.len(),
        }
    }

    pub fn all(&self) -> &[String] {
        &self.ordered
    }

    pub fn fallbacks(&self) -> &[String] {
        &self.ordered[self.built_in..]
    }

    pub fn rank(&self, name: &[u8]) -> Option<usize> {
        // Comparing a few names is quicker than hashing one.
        if self.ordered.len() <= 8 {
            return self.ordered.iter().position(|known| known.as_bytes() == name);
        }
        self.ranks.get(name).copied()
    }

    pub fn kind(&self, rank: usize) -> FileKind {
        match rank {
            _ if rank < self.overrides => FileKind::Override,
            _ if rank < self.built_in => FileKind::Standard,
            _ => FileKind::Fallback,
        }
    }
}
