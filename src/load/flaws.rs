//! What a harness passes over in silence. A loader describes it in these terms, and a rule reports it.

use std::rc::Rc;

use super::import::Import;
use crate::repo::snapshot::Document;
use crate::text::{Place, RepoPath};

/// A key in a config that was meant as a budget setting and has no effect.
#[derive(Clone)]
pub struct StrayKey {
    pub place: Place,
    pub key: String,
    pub meant: &'static str,
    /// The table that it sits in, or `None` if it is only misspelt.
    pub table: Option<String>,
}

/// A config that the harness ignores whole.
pub struct IgnoredConfig {
    pub path: RepoPath,
    pub fault: ConfigFault,
}

pub enum ConfigFault {
    NotJson {
        line: usize,
    },
    /// The key, with dots between its levels.
    WrongType(String),
}

/// An instruction file that does not load because another does.
pub struct HiddenFile {
    pub path: RepoPath,
    pub real_path: RepoPath,
    pub hidden_by: RepoPath,
    /// The file beside it that would load, and could import it.
    pub importer: RepoPath,
}

pub struct SkippedImport<Why> {
    pub importer: RepoPath,
    pub document: Rc<Document>,
    pub import: Import,
    pub why: Why,
}

/// Why an import never loads.
pub enum DeadImport {
    Missing(RepoPath),
    WrongExtension(RepoPath),
    TooDeep { target: RepoPath, most_hops: usize },
}

/// What an import that needs the user's approval lies outside of.
pub enum Outside {
    WorkingDirectory,
    Repository,
}

/// A file with more bytes than the harness allows characters, so that they are worth counting.
pub struct LongFile {
    pub path: RepoPath,
    pub document: Rc<Document>,
    pub count_chars: fn(&[u8]) -> u64,
    /// The most characters, and what happens past that. `None` if any length will do where this file is.
    pub limit: Option<(u64, &'static str)>,
    /// Whether it is so large that none of it is read.
    pub is_skipped: bool,
}
