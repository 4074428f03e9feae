//! The index beside the disk: which files git would take to be unchanged, and what it would store for the others.

use std::io::Read;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use bstr::ByteSlice;
use gix::filter::plumbing::pipeline::CrlfRoundTripCheck;
use gix::index::entry::{Flags, Mode, Stat, stat};
use gix::objs::Find;
use gix::worktree::stack::state::attributes;

use crate::repo::git::objects::Objects;
use crate::repo::git::user_config::WithUserConfig;
use crate::repo::git::{Repository, describe};
use crate::repo::snapshot::disk::Disk;
use crate::repo::snapshot::{Snapshot, Why};
use crate::text::{Error, RepoPath, Result};

/// One reading of the index. It serves until the index changes.
pub struct Worktree {
    pub(super) disk: Disk,
    pub(super) index: Rc<gix::index::File>,
    pub(super) staged: Rc<Snapshot>,
    /// False where git writes each link as a text file.
    pub(super) has_symlinks: bool,
    objects: Rc<Objects>,
    user: WithUserConfig,
}

impl Worktree {
    pub fn open(repository: &Repository) -> Result<Rc<Self>> {
        let root = repository.workdir().ok_or_else(|| Error::new("this repository is bare, so it has no worktree"))?;
        let git = &repository.inner;
        let empty = || gix::index::File::from_state(gix::index::State::new(git.object_hash()), git.index_path());
        let index = repository.read_index()?.unwrap_or_else(|| Rc::new(empty()));
        Ok(Rc::new(Self {
            disk: Disk::new(root.to_owned()),
            staged: Rc::new(repository.snapshot_of(index.clone())),
            has_symlinks: git.config_snapshot().boolean("core.symlinks") != Some(false),
            objects: repository.objects.clone(),
            user: WithUserConfig::new(root),
            index,
        }))
    }

    pub fn index_path(repository: &Repository) -> PathBuf {
        repository.inner.index_path()
    }

    pub fn tracks(&self, path: &RepoPath) -> bool {
        self.entry(path).is_some()
    }

    /// For an unmerged path, any one of its entries.
    pub(super) fn entry(&self, path: &RepoPath) -> Option<&gix::index::Entry> {
        self.index.entries()[positions_at(&self.index, path)].first()
    }

    pub(super) fn is_ignored(&self, path: &RepoPath) -> bool {
        self.user.ignore_rules().is_ok_and(|mut is_ignored| is_ignored(path))
    }

    /// What `git add` would store for a file with this text, except that no filter program is run.
    pub(super) fn as_stored(&self, path: &RepoPath, text: &[u8]) -> Result<Vec<u8>, Why> {
        let git = self.user.git().map_err(|error| Why::Unreadable(error.message))?;
        let no_index = gix::index::State::new(git.object_hash());
        let mut attributes =
            git.attributes_only(&no_index, attributes::Source::WorktreeThenIdMapping).map_err(unreadable)?;
        let attributes = attributes.at_entry(path.bytes().as_bstr(), None).map_err(unreadable)?;

        let mut options = gix::filter::Pipeline::options(git).map_err(unreadable)?;
        (options.drivers, options.crlf_roundtrip_check) = (Vec::new(), CrlfRoundTripCheck::Skip);
        let mut pipeline = gix::filter::plumbing::Pipeline::new(Default::default(), git.object_hash(), options);
        // A file that is staged with CRLF keeps its line ends.
        let mut read_staged = |buffer: &mut Vec<u8>| match self.entry(path) {
            Some(entry) => Ok(self.objects.store.try_find(&entry.id, buffer)?.map(|_| ())),
            None => Ok(None),
        };
        let mut select = |_: &bstr::BStr, outcome: &mut _| _ = attributes.matching_attributes(outcome);
        let converted = pipeline.convert_to_git(text, &path.bytes().to_path_lossy(), &mut select, &mut read_staged);
        let mut stored = Vec::new();
        converted.map_err(unreadable)?.read_to_end(&mut stored).map_err(unreadable)?;
        Ok(stored)
    }
}

fn unreadable(cause: impl std::error::Error) -> Why {
    Why::Unreadable(describe(&cause))
}

pub(super) fn path_of(index: &gix::index::State, entry: &gix::index::Entry) -> RepoPath {
    RepoPath::new(entry.path(index))
}

/// The positions of the entries of `path`: none, one, or one for each side of a conflict.
pub(super) fn positions_at(index: &gix::index::State, path: &RepoPath) -> Range<usize> {
    positions(index, path.bytes(), |other| other == path.bytes())
}

pub(super) fn positions_below(index: &gix::index::State, dir: &RepoPath) -> Range<usize> {
    let prefix = dir.join("");
    positions(index, prefix.bytes(), |other| other.starts_with(prefix.bytes()))
}

fn positions(index: &gix::index::State, first: &[u8], belongs: impl Fn(&[u8]) -> bool) -> Range<usize> {
    let start = index.entries().partition_point(|entry| entry.path(index) < first);
    start..start + index.entries()[start..].partition_point(|entry| belongs(entry.path(index)))
}

/// Whether the size and the times of the file show that it is as it was staged. Git decides in the same way.
pub(super) fn looks_unchanged(disk: &Disk, index: &gix::index::State, entry: &gix::index::Entry) -> bool {
    let located = disk.locate(&path_of(index, entry)).ok();
    let Some(metadata) = located.and_then(|path| gix::index::fs::Metadata::from_path_no_follow(&path).ok()) else {
        // A sparse checkout leaves it out.
        return entry.flags.contains(Flags::SKIP_WORKTREE);
    };
    if matches!(entry.mode, Mode::COMMIT | Mode::DIR) {
        return metadata.is_dir();
    }
    let options = stat::Options::default();
    entry.stage_raw() == 0
        && !entry.flags.contains(Flags::INTENT_TO_ADD)
        && !entry.stat.is_racy(index.timestamp(), options)
        && Stat::from_fs(&metadata).is_ok_and(|found| entry.stat.matches(&found, options))
}
