//! The index as it would be after `git add`: an overlay of the edits on the disk and in an editor's buffers.
//!
//! Only the paths that are asked for are compared with the disk, so the cost need not grow with the worktree.

mod walk;
mod worktree;

use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use gix::index::entry::{Flags, Mode};

pub use self::worktree::Worktree;
use self::worktree::{looks_unchanged, path_of, positions_at, positions_below};
use super::parallel;
use crate::repo::snapshot::{Bytes, Entry, File, Kind, MAX_DOCUMENT_BYTES, Overlay, Snapshot, Source, Unknown, Why};
use crate::text::RepoPath;

const STATS_PER_THREAD: usize = 500;

/// Text that takes the place of what the disk has at each path.
pub type Buffers = HashMap<RepoPath, Bytes>;

pub struct Unstaged {
    files: Rc<Files>,
    /// Remembers the directories that were listed.
    disk: Snapshot,
    /// For each entry of the index, whether it was compared.
    compared: Vec<bool>,
    examined: HashSet<RepoPath>,
    /// What is at each path that differs from the index. `None` if it is gone.
    edits: HashMap<RepoPath, Option<Kind>>,
    gaps: Vec<Unknown>,
}

/// Where the text of an edit comes from.
struct Files {
    worktree: Rc<Worktree>,
    buffers: Buffers,
}

impl Files {
    fn stored(&self, path: &RepoPath, kind: Kind, max_bytes: u64) -> Result<Bytes, Why> {
        let (disk, file) = (&self.worktree.disk, File { path: path.clone(), id: None });
        let text = match self.buffers.get(path) {
            Some(text) => text.clone(),
            None if kind == Kind::Link && self.worktree.has_symlinks => return disk.read_link(&file),
            None => disk.open(&file, max_bytes)?.text().map_err(|unknown| unknown.why)?,
        };
        self.worktree.as_stored(path, &text).map(Rc::new)
    }
}

impl Unstaged {
    /// Begins with the buffers, and with the files of `git add -N`, which no search of the index finds.
    pub fn new(worktree: &Rc<Worktree>, buffers: Buffers) -> Self {
        let paths: Vec<_> = buffers.keys().cloned().collect();
        let mut unstaged = Self {
            files: Rc::new(Files { worktree: worktree.clone(), buffers }),
            disk: Snapshot::new(worktree.disk.clone()),
            compared: vec![false; worktree.index.entries().len()],
            examined: HashSet::default(),
            edits: HashMap::default(),
            gaps: Vec::new(),
        };
        paths.iter().for_each(|path| unstaged.examine(path));
        let is_promised = |&position: &usize| worktree.index.entry(position).flags.contains(Flags::INTENT_TO_ADD);
        unstaged.compare_entries((0..unstaged.compared.len()).filter(is_promised).collect());
        unstaged
    }

    /// Every edit, and every untracked or ignored file. This alone walks the worktree.
    pub fn everything(worktree: &Rc<Worktree>) -> Self {
        let mut unstaged = Self::new(worktree, Buffers::default());
        let untracked = walk::untracked(&worktree.disk, &worktree.index);
        unstaged.gaps = untracked.gaps;
        unstaged.edits.reserve(untracked.entries.len());
        untracked.entries.into_iter().for_each(|(path, kind)| unstaged.add(path, kind));
        unstaged.compare_tracked(|_| true);
        unstaged
    }

    /// The files as they would be stored. Those that differ from the index have no id.
    pub fn snapshot(&self) -> Snapshot {
        let entries = self.edits.iter().map(|(path, kind)| (path.clone(), kind.map(|kind| Entry { kind, id: None })));
        let links = self.edits.iter().filter(|(_, kind)| **kind == Some(Kind::Link));
        let (files, links) = (self.files.clone(), links.map(|(path, _)| path.clone()).collect::<HashSet<_>>());
        let read = move |path: &RepoPath, max_bytes| {
            files.stored(path, if links.contains(path) { Kind::Link } else { Kind::File }, max_bytes)
        };
        let staged = self.files.worktree.staged.clone();
        Overlay::reading(Some(staged), entries.collect(), self.gaps.clone(), Rc::new(read))
    }

    /// The paths that were found to differ, so far.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &RepoPath> {
        self.edits.keys()
    }

    pub fn has(&self, path: &RepoPath) -> bool {
        self.edits.contains_key(path)
    }

    /// Compares each of these paths, tracked or not. An ignored file is left out, as `git add` would leave it.
    pub fn compare<'a>(&mut self, paths: impl IntoIterator<Item = &'a RepoPath>) {
        let mut tracked = Vec::new();
        for path in paths {
            let positions = positions_at(&self.files.worktree.index, path);
            if positions.is_empty() {
                self.examine(path);
            }
            tracked.extend(positions);
        }
        self.compare_entries(tracked);
    }

    /// Compares each of these paths, and every tracked file below those that are directories.
    pub fn compare_with_contents(&mut self, paths: &[RepoPath]) {
        let index = &self.files.worktree.index;
        self.compare_entries(paths.iter().flat_map(|dir| positions_below(index, dir)).collect());
        self.compare(paths);
    }

    /// Compares each tracked file that `is_wanted`, which is asked in the order of the paths.
    pub fn compare_tracked(&mut self, mut is_wanted: impl FnMut(&RepoPath) -> bool) {
        let index = &self.files.worktree.index;
        let open = (0..self.compared.len()).filter(|&position| !self.compared[position]);
        self.compare_entries(open.filter(|&position| is_wanted(&path_of(index, index.entry(position)))).collect());
    }

    /// Leaves unmerged each file that still has conflict markers, since its size says nothing yet.
    pub fn keep_conflicts(&mut self) {
        let files = &self.files;
        let has_markers = |path: &RepoPath| {
            let text = files.stored(path, Kind::File, MAX_DOCUMENT_BYTES).unwrap_or_default();
            text.lines().any(|line| line.starts_with(b"<<<<<<< "))
        };
        let is_unmerged = |path: &RepoPath| files.worktree.entry(path).is_some_and(|entry| entry.stage_raw() != 0);
        self.edits.retain(|path, kind| !(*kind == Some(Kind::File) && is_unmerged(path) && has_markers(path)));
    }

    fn compare_entries(&mut self, mut positions: Vec<usize>) {
        positions.retain(|&position| !std::mem::replace(&mut self.compared[position], true));
        let worktree = self.files.worktree.clone();
        let (disk, index): (_, &gix::index::State) = (&worktree.disk, &worktree.index);
        let suspects = |(): &mut (), share: &&[usize]| {
            let entries = share.iter().map(|&position| index.entry(position));
            let suspects = entries.filter(|entry| !looks_unchanged(disk, index, entry));
            suspects.map(|entry| path_of(index, entry)).collect::<Vec<_>>()
        };
        for path in parallel::map(&parallel::shares(&positions, STATS_PER_THREAD), || (), suspects).concat() {
            self.examine(&path);
        }
    }

    /// Looks at what is really at `path`, and reads it if that is the only way to tell.
    fn examine(&mut self, path: &RepoPath) {
        if path.is_root() || self.edits.contains_key(path) || !self.examined.insert(path.clone()) {
            return;
        }
        let found = match self.disk.entry(path) {
            _ if self.files.buffers.contains_key(path) => Some(Kind::File),
            Ok(entry) => entry.map(|entry| entry.kind),
            Err(gap) if self.gaps.contains(&gap) => return,
            Err(gap) => return self.gaps.push(gap),
        };
        let worktree = self.files.worktree.clone();
        match (found, worktree.entry(path)) {
            (None, _) => self.note_absence(path),
            (Some(Kind::Dir), Some(entry)) if entry.mode.is_submodule() => {}
            (Some(Kind::Dir), None) if !positions_below(&worktree.index, path).is_empty() => {}
            (Some(kind), Some(entry)) => {
                let is_link_as_text = entry.mode == Mode::SYMLINK && kind == Kind::File && !worktree.has_symlinks;
                let kind = if is_link_as_text { Kind::Link } else { kind };
                if !self.is_staged_as_it_is(path, kind, entry) {
                    self.edits.insert(path.clone(), Some(kind));
                }
            }
            (Some(_), None) if self.is_in_other_repository(path) || worktree.is_ignored(path) => {}
            // A new directory is added empty, so that a link can be followed into it.
            (Some(kind), None) => self.add(path.clone(), kind),
        }
    }

    fn is_staged_as_it_is(&self, path: &RepoPath, kind: Kind, entry: &gix::index::Entry) -> bool {
        let has_same_kind = match entry.mode {
            Mode::SYMLINK => kind == Kind::Link,
            Mode::FILE | Mode::FILE_EXECUTABLE => kind == Kind::File,
            _ => false,
        };
        let has_same_id = |text: Bytes| {
            gix::objs::compute_hash(entry.id.kind(), gix::objs::Kind::Blob, &text).is_ok_and(|id| id == entry.id)
        };
        has_same_kind
            && entry.stage_raw() == 0
            && !entry.flags.contains(Flags::INTENT_TO_ADD)
            && self.files.stored(path, kind, MAX_DOCUMENT_BYTES).is_ok_and(has_same_id)
    }

    /// Whether `path` lies in a git directory, a submodule or a nested repository.
    fn is_in_other_repository(&self, path: &RepoPath) -> bool {
        let is_other_root = |dir: RepoPath| {
            self.files.worktree.entry(&dir).is_some_and(|entry| entry.mode.is_submodule())
                || self.disk.is_nested_repository(&dir)
        };
        path.ancestors().any(|above| above.name() == b".git")
            || path.dir().ancestors().filter(|dir| !dir.is_root()).any(is_other_root)
    }

    fn add(&mut self, path: RepoPath, kind: Kind) {
        self.remove_below(&path);
        self.edits.insert(path, Some(kind));
    }

    /// If a directory above `path` is gone too, all that it held goes with it.
    fn note_absence(&mut self, path: &RepoPath) {
        let top = path.ancestors().find(|above| self.disk.has_dir(&above.dir())).unwrap_or_else(|| path.clone());
        if top != *path {
            self.examine(&top);
        }
        self.remove_below(path);
        if self.files.worktree.tracks(path) {
            self.edits.insert(path.clone(), None);
        }
    }

    fn remove_below(&mut self, dir: &RepoPath) {
        let index = &self.files.worktree.index;
        for entry in &index.entries()[positions_below(index, dir)] {
            let path = path_of(index, entry);
            if !entry.flags.contains(Flags::SKIP_WORKTREE) && !self.files.buffers.contains_key(&path) {
                self.edits.insert(path, None);
            }
        }
    }
}
