//! The usual questions about one path, each in one call.

use std::rc::Rc;

use super::{Bytes, Document, File, Kind, Listing, MAX_CONFIG_BYTES, MAX_DOCUMENT_BYTES, Resolved, Snapshot, Unknown};
use crate::text::RepoPath;

impl Snapshot {
    /// Empty unless `dir` is a real directory that can be read.
    pub fn listing(&self, dir: &RepoPath) -> Rc<Listing> {
        self.list(dir).ok().flatten().unwrap_or_default()
    }

    /// What is at `path` itself, if that is known.
    pub fn kind(&self, path: &RepoPath) -> Option<Kind> {
        Some(self.entry(path).ok()??.kind)
    }

    /// The regular file that `path`, taken from the real directory `dir`, is or leads to.
    pub fn file_in(&self, dir: &RepoPath, path: impl AsRef<[u8]>) -> Result<Option<File>, Unknown> {
        Ok(if let Resolved::File(file) = self.resolve(dir, path.as_ref())? { Some(file) } else { None })
    }

    pub fn file_at(&self, path: &RepoPath) -> Result<Option<File>, Unknown> {
        self.file_in(&RepoPath::root(), path.bytes())
    }

    pub fn document_at(&self, path: &RepoPath) -> Result<Option<Rc<Document>>, Unknown> {
        self.file_at(path)?.map(|file| self.open(&file, MAX_DOCUMENT_BYTES)).transpose()
    }

    pub fn text_at(&self, path: &RepoPath) -> Option<Bytes> {
        self.document_at(path).ok()??.text().ok()
    }

    /// A harness's config, which may be no larger than `MAX_CONFIG_BYTES`.
    pub fn config_in(&self, dir: &RepoPath, path: impl AsRef<[u8]>) -> Result<Option<Rc<Document>>, Unknown> {
        self.file_in(dir, path)?.map(|file| self.open(&file, MAX_CONFIG_BYTES)).transpose()
    }
}
