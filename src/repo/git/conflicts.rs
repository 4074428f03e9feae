//! The conflicts in the index, and what git wrote in the worktree for them.

use std::fs;
use std::path::PathBuf;

use bstr::ByteSlice;
use foldhash::HashMap;
use gix::index::entry::Mode;
use gix::state::InProgress;

use super::Repository;
use super::markers::marks_conflicts_between;
use crate::repo::snapshot::{Bytes, Id, MAX_DOCUMENT_BYTES};
use crate::text::{Context, Error, RepoPath, Result, sort};

/// As git names them: in a rebase, "ours" is the branch that is rebased onto.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Side {
    Ours,
    Theirs,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Ours, Self::Theirs];

    pub fn other(self) -> Self {
        if self == Self::Ours { Self::Theirs } else { Self::Ours }
    }
}

/// An unmerged path. A version that does not have the file has no blob.
#[derive(Clone)]
pub struct Conflict {
    pub path: RepoPath,
    pub base: Option<Id>,
    sides: [Option<Id>; 2],
    /// False if any version is a link or a submodule.
    pub is_regular: bool,
    /// Git's rerere has replayed a resolution, and that is in the index already.
    pub is_staged: bool,
    /// The files of the resolutions that rerere has tried on it.
    recordings: Vec<PathBuf>,
}

impl Conflict {
    pub fn blob(&self, side: Side) -> Option<Id> {
        self.sides[side as usize]
    }

    pub fn is_replayed(&self) -> bool {
        !self.recordings.is_empty()
    }

    /// As `git rerere forget` does. One that stays is only replayed, and noticed, again.
    pub fn forget_replays(&self) {
        self.recordings.iter().for_each(|recording| _ = fs::remove_file(recording));
    }
}

impl Repository {
    /// In the order of their paths.
    pub fn conflicts(&self) -> Result<Vec<Conflict>> {
        let Some(index) = self.read_index()? else { return Ok(Vec::new()) };
        let mut conflicts = HashMap::default();
        let mut add = |path: RepoPath, stage: u32, id: Id, is_regular: bool, is_staged: bool| {
            let (sides, recordings) = ([None; 2], Vec::new());
            let unseen = Conflict { path: path.clone(), base: None, sides, is_regular, is_staged, recordings };
            let conflict = conflicts.entry(path).or_insert(unseen);
            conflict.is_regular &= is_regular;
            match stage {
                _ if conflict.is_staged != is_staged => {}
                1 => conflict.base = Some(id),
                _ => conflict.sides[usize::from(stage == 3)] = Some(id),
            }
        };
        for entry in index.entries().iter().filter(|entry| entry.stage_raw() != 0) {
            let is_regular = matches!(entry.mode, Mode::FILE | Mode::FILE_EXECUTABLE);
            add(RepoPath::new(entry.path(&index)), entry.stage_raw(), entry.id, is_regular, false);
        }

        let replays = self.replays();
        if !replays.is_empty() && (self.stopped_command().is_some() || self.resolve("AUTO_MERGE").is_ok()) {
            // The index remembers the versions of each conflict that is staged.
            let staged = self.git("ls-files")?.args(["--resolve-undo", "-z"]).run()?;
            for (fields, path) in staged.split_str("\0").filter_map(|line| line.split_once_str("\t")) {
                if let [mode, id, stage] = fields.to_str_lossy().split(' ').collect::<Vec<_>>()[..]
                    && let (Ok(stage), Some(id)) = (stage.parse(), self.parse_id(id))
                {
                    add(RepoPath::new(path), stage, id, mode.starts_with("100"), true);
                }
            }
        }
        let mut conflicts: Vec<_> = conflicts.into_values().collect();
        sort::by(&mut conflicts, |a, b| a.path.cmp(&b.path));
        for conflict in conflicts.iter_mut().filter(|_| !replays.is_empty()) {
            let text = |blob: Option<Id>| self.conflict_text(conflict, blob?).ok();
            if let (Some(base), [Some(ours), Some(theirs)]) = (text(conflict.base), conflict.sides.map(text)) {
                let own = replays.iter().filter(|replay| replay.is_of(&base, [&ours[..], &theirs[..]]));
                conflict.recordings = own.map(|replay| replay.recording.clone()).collect();
            }
        }
        conflicts.retain(|conflict| !conflict.is_staged || conflict.is_replayed());
        Ok(conflicts)
    }

    /// The text of one version of a conflict.
    pub fn conflict_text(&self, conflict: &Conflict, blob: Id) -> Result<Bytes> {
        self.objects.blob(blob, MAX_DOCUMENT_BYTES).map_err(|why| Error::new(why.at(&conflict.path).to_string()))
    }

    /// The commits that may be this side of the conflicts. Some commands, such as `git stash pop`, record none.
    pub fn commits_of(&self, side: Side) -> Vec<Id> {
        let names: &[&str] = match side {
            Side::Ours => &["HEAD"],
            Side::Theirs => &["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD^", "REBASE_HEAD"],
        };
        names.iter().filter_map(|name| self.resolve(name).ok()).collect()
    }

    /// The git command that has stopped, and that takes `--continue`.
    pub fn stopped_command(&self) -> Option<&'static str> {
        match self.inner.state()? {
            InProgress::Merge => Some("merge"),
            InProgress::Rebase | InProgress::RebaseInteractive | InProgress::ApplyMailboxRebase => Some("rebase"),
            InProgress::CherryPick | InProgress::CherryPickSequence => Some("cherry-pick"),
            InProgress::Revert | InProgress::RevertSequence => Some("revert"),
            InProgress::ApplyMailbox => Some("am"),
            InProgress::Bisect => None,
        }
    }

    /// Whether `on_disk` is what git wrote for the conflict, line ends aside.
    pub fn is_as_git_left_it(&self, conflict: &Conflict, on_disk: &[u8]) -> Result<bool> {
        let has_lines_of = |blob| Ok(self.conflict_text(conflict, blob)?.lines().eq(on_disk.lines()));
        let (base, ours, theirs) = match (conflict.base, conflict.sides) {
            (Some(base), [Some(ours), Some(theirs)]) => (base, ours, theirs),
            (_, [ours, theirs]) => return ours.or(theirs).map_or(Ok(false), has_lines_of),
        };
        let merged = self.resolve("AUTO_MERGE").ok();
        let recorded = merged.and_then(|tree| self.tree_at(tree).entry(&conflict.path).ok()??.id);
        if recorded.map_or(Ok(false), has_lines_of)? {
            return Ok(true);
        }
        self.has_fresh_markers(conflict, [ours, base, theirs], on_disk)
    }

    /// For a conflict that git keeps no record of, as after `git checkout --merge`, git merges the file again.
    /// Labels and styles of markers differ, so what is compared is the text that each side's choices would leave.
    fn has_fresh_markers(&self, conflict: &Conflict, blobs: [Id; 3], on_disk: &[u8]) -> Result<bool> {
        let folder = tempfile::tempdir().context("cannot make a temporary directory")?;
        let files = ["ours", "base", "theirs"].map(|name| folder.path().join(name));
        for (file, blob) in files.iter().zip(blobs) {
            fs::write(file, &*self.conflict_text(conflict, blob)?).context("cannot write a temporary file")?;
        }
        let decided = |options: &[&str], side: Side| -> Result<Option<Vec<u8>>> {
            let git = self.git("merge-file")?.args(["--stdout", &format!("--{side}")]).args(options).args(&files);
            // Before git 2.44 there is no such option.
            Ok(git.run().ok())
        };
        for options in [&[][..], &["--diff-algorithm=histogram"]] {
            if let (Some(ours), Some(theirs)) = (decided(options, Side::Ours)?, decided(options, Side::Theirs)?)
                && marks_conflicts_between(on_disk, &ours, &theirs)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
