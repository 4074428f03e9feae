//! The conflicts in the index, and what git wrote in the worktree for them.

use std::collections::BTreeMap;
use std::fs;

use bstr::ByteSlice;
use gix::index::entry::Mode;
use gix::state::InProgress;

use super::Repository;
use crate::repo::snapshot::{Bytes, Id, MAX_DOCUMENT_BYTES};
use crate::text::{Context, Error, RepoPath, Result};

const SHORTEST_MARKER: usize = 7;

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
pub struct Conflict {
    pub path: RepoPath,
    pub base: Option<Id>,
    sides: [Option<Id>; 2],
    /// False if any version is a link or a submodule.
    pub is_regular: bool,
}

impl Conflict {
    pub fn blob(&self, side: Side) -> Option<Id> {
        self.sides[side as usize]
    }
}

impl Repository {
    /// In the order of their paths.
    pub fn conflicts(&self) -> Result<Vec<Conflict>> {
        let Some(index) = self.read_index()? else { return Ok(Vec::new()) };
        let mut conflicts = BTreeMap::new();
        for entry in index.entries().iter().filter(|entry| entry.stage_raw() != 0) {
            let path = RepoPath::new(entry.path(&index));
            let unseen = Conflict { path: path.clone(), base: None, sides: [None; 2], is_regular: true };
            let conflict = conflicts.entry(path).or_insert(unseen);
            conflict.is_regular &= matches!(entry.mode, Mode::FILE | Mode::FILE_EXECUTABLE);
            match entry.stage_raw() {
                1 => conflict.base = Some(entry.id),
                stage => conflict.sides[stage as usize - 2] = Some(entry.id),
            }
        }
        Ok(conflicts.into_values().collect())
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
        let Some(choices) = choices(on_disk) else { return Ok(false) };
        let folder = tempfile::tempdir().context("cannot make a temporary directory")?;
        let files = ["ours", "base", "theirs"].map(|name| folder.path().join(name));
        for (file, blob) in files.iter().zip(blobs) {
            fs::write(file, &*self.conflict_text(conflict, blob)?).context("cannot write a temporary file")?;
        }
        let agrees = |options: &[&str], side: Side| -> Result<bool> {
            let git = self.git("merge-file")?.args(["--stdout", &format!("--{side}")]).args(options).args(&files);
            // Before git 2.44 there is no such option.
            Ok(git.run().is_ok_and(|merged| merged.lines().eq(choices[side as usize].iter().copied())))
        };
        for options in [&[][..], &["--diff-algorithm=histogram"]] {
            if agrees(options, Side::Ours)? && agrees(options, Side::Theirs)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The lines that are left if every conflict is decided for ours, and for theirs. `None` if there is no conflict.
fn choices(text: &[u8]) -> Option<[Vec<&[u8]>; 2]> {
    let run_of = |line: &[u8], sign: u8| line.iter().take_while(|&&byte| byte == sign).count();
    let size = text.lines().map(|line| run_of(line, b'<')).find(|&size| size >= SHORTEST_MARKER)?;
    let (mut choices, mut sides) = ([Vec::new(), Vec::new()], &Side::BOTH[..]);
    for line in text.lines() {
        let marker = line.first().filter(|&&sign| run_of(line, sign) == size);
        match (marker, sides) {
            (Some(b'<'), [_, _]) => sides = &[Side::Ours],
            (Some(b'|'), [Side::Ours]) => sides = &[],
            (Some(b'='), [Side::Ours] | []) => sides = &[Side::Theirs],
            (Some(b'>'), [Side::Theirs]) => sides = &Side::BOTH,
            _ => sides.iter().for_each(|&side| choices[side as usize].push(line)),
        }
    }
    Some(choices)
}
