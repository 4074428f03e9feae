//! The disk of a sparse checkout, with the index standing in for what is not checked out.

use std::path::Path;
use std::rc::Rc;

use foldhash::HashSet;
use gix::index::entry::{Flags, Mode};

use super::{CheckoutStyle, Repository, check_out};
use crate::repo::snapshot::disk::Disk;
use crate::repo::snapshot::{Bytes, Document, Entry, File, Id, Kind, Listing, Snapshot, Source, Why};
use crate::text::{RepoPath, Result};

/// Only what comes from the index has an id.
struct Sparse {
    disk: Disk,
    index: Rc<Snapshot>,
    /// The files that git leaves out of the worktree, and the directories above them.
    skipped: HashSet<RepoPath>,
    /// Directories that it leaves out whole.
    collapsed: HashSet<RepoPath>,
}

impl Repository {
    pub fn worktree(&self, disk: Disk, style: CheckoutStyle) -> Result<Snapshot> {
        let Some(file) = self.read_index()? else { return Ok(Snapshot::new(disk)) };
        let (mut skipped, mut collapsed) = (HashSet::default(), HashSet::default());
        for entry in file.entries().iter().filter(|entry| entry.flags.contains(Flags::SKIP_WORKTREE)) {
            let path = entry.path(&file);
            let path = RepoPath::new(path.strip_suffix(b"/").unwrap_or(path));
            path.ancestors().find(|path| !skipped.insert(path.clone()));
            if entry.mode == Mode::DIR {
                collapsed.insert(path);
            }
        }
        if skipped.is_empty() {
            return Ok(Snapshot::new(disk));
        }
        let index = Rc::new(check_out(self.snapshot_of(file), style));
        Ok(Snapshot::new(Sparse { disk, index, skipped, collapsed }))
    }
}

impl Source for Sparse {
    fn read_dir(&self, dir: &RepoPath, _: Option<Id>) -> Result<Rc<Listing>, Why> {
        let is_collapsed = dir.ancestors().any(|dir| self.collapsed.contains(&dir));
        if !is_collapsed && !self.skipped.contains(dir) {
            return self.disk.read_dir(dir, None);
        }
        let real = if self.disk.lacks(dir) { Rc::default() } else { self.disk.read_dir(dir, None)? };
        let staged = self.index.list(dir).map_err(|unknown| unknown.why)?.unwrap_or_default();
        let is_skipped = |name| is_collapsed || self.skipped.contains(&dir.join(name));
        let absent = staged.iter().filter(|&(name, _)| real.get(name).is_none() && is_skipped(name));
        let id = |entry: Entry| entry.id.filter(|_| entry.kind != Kind::Dir);
        let absent = absent.map(|(name, entry)| (name, Entry { id: id(entry), ..entry }));
        Ok(Rc::new(real.iter().chain(absent).collect()))
    }

    fn read_link(&self, link: &File) -> Result<Bytes, Why> {
        if link.id.is_none() {
            return self.disk.read_link(link);
        }
        Ok(Rc::new(self.index.link_target(link).map_err(|unknown| unknown.why)?.bytes().to_vec()))
    }

    fn open(&self, file: &File, max_bytes: u64) -> Result<Document, Why> {
        if file.id.is_none() {
            return self.disk.open(file, max_bytes);
        }
        let staged = self.index.open(file, max_bytes).map_err(|unknown| unknown.why)?;
        let load = move |_| staged.text().map_err(|unknown| unknown.why);
        Ok(Document::loaded(&File { id: None, ..file.clone() }, load(0)?, load))
    }

    fn location(&self) -> Option<&Path> {
        self.disk.location()
    }
}
