//! One file of a chain: as its loader picks it, and with what the limit leaves of it.

use std::cell::OnceCell;
use std::rc::Rc;

use super::names::FileKind;
use super::settings::Limit;
use crate::repo::snapshot::{Document, Unknown};
use crate::text::{RepoPath, lines};

/// A file that a loader chose.
#[derive(Clone)]
pub struct Pick {
    pub path: RepoPath,
    pub kind: FileKind,
    pub document: Rc<Document>,
    pub imported_by: Option<RepoPath>,
    /// Whether the part that fits costs nothing if it is all whitespace.
    pub blank_is_free: bool,
    /// Where this file is cut, whatever the other files hold.
    pub max_bytes: Option<u64>,
}

impl Pick {
    pub fn new(path: RepoPath, kind: FileKind, document: Rc<Document>) -> Self {
        Self { path, kind, document, imported_by: None, blank_is_free: false, max_bytes: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    Loaded,
    Truncated,
    Omitted,
    Empty,
}

pub struct ChainFile {
    /// As selected, not a link's target.
    pub path: RepoPath,
    pub kind: FileKind,
    pub document: Rc<Document>,
    pub imported_by: Option<RepoPath>,
    /// The most bytes that this one file can hold without loss, if it has a limit of its own.
    pub max_bytes: Option<u64>,
    pub read_bytes: u64,
    pub charged_bytes: u64,
    /// Charged from the root down to this file, itself included.
    pub cumulative_bytes: u64,
    first_lost_line: OnceCell<Option<usize>>,
    pub(super) rendered_bytes: OnceCell<u64>,
    pub(super) loaded_chars: OnceCell<Option<u64>>,
}

impl ChainFile {
    /// Cuts `pick` to what `limit` leaves for it, once `spent` bytes are charged.
    pub(super) fn charge(pick: Pick, spent: u64, limit: Limit) -> Result<Self, Unknown> {
        let Pick { path, kind, document, imported_by, blank_is_free, max_bytes } = pick;
        let read_bytes = limit.readable(document.len, spent).min(max_bytes.unwrap_or(u64::MAX));
        let charged_bytes = if blank_is_free && document.starts_blank(read_bytes)? { 0 } else { read_bytes };
        Ok(Self {
            path,
            kind,
            document,
            imported_by,
            max_bytes: if let Limit::PerFile(most) = limit { Some(most) } else { max_bytes },
            read_bytes,
            charged_bytes,
            cumulative_bytes: spent + charged_bytes,
            first_lost_line: OnceCell::new(),
            rendered_bytes: OnceCell::new(),
            loaded_chars: OnceCell::new(),
        })
    }

    /// The bytes before the cut.
    pub(super) fn read_part(&self) -> Result<Vec<u8>, Unknown> {
        Ok(self.document.at_least(self.read_bytes)?[..self.read_bytes as usize].to_vec())
    }

    pub fn file_bytes(&self) -> u64 {
        self.document.len
    }

    pub fn lost_bytes(&self) -> u64 {
        self.document.len - self.read_bytes
    }

    pub fn status(&self) -> Status {
        match (self.read_bytes, self.charged_bytes, self.lost_bytes()) {
            (_, 0, 0) => Status::Empty,
            (_, _, 0) => Status::Loaded,
            (0, ..) => Status::Omitted,
            _ => Status::Truncated,
        }
    }

    pub fn first_lost_line(&self) -> Option<usize> {
        *self.first_lost_line.get_or_init(|| match (self.read_bytes, self.lost_bytes()) {
            (_, 0) => None,
            (0, _) => Some(1),
            (read, _) => Some(lines::line_at(&self.document.at_least(read).ok()?, read as usize)),
        })
    }

    pub fn lost_sections(&self) -> impl Iterator<Item = &str> {
        let lost = (self.lost_bytes() > 0).then(|| self.document.outline().from(self.read_bytes as usize));
        lost.into_iter().flatten().map(|heading| heading.title.as_str())
    }
}
