//! Writes edits to the index and the worktree, all or none. Git does the writing, so its filters and locks apply.

mod patch;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bstr::ByteSlice;

pub use self::patch::{FileEdit, patch};
use super::Repository;
use crate::repo::snapshot::{Entry, Id};
use crate::text::{Context, Error, RepoPath, Result, words};

impl Repository {
    pub fn apply(&self, edits: &[FileEdit]) -> Result<()> {
        let top = self.workdir().ok_or_else(|| Error::new("cannot write: this repository has no worktree"))?;
        let writer = Writer { repository: self, top, edits };
        writer.check_new_paths()?;
        writer.check_old_files()?;
        // From a file, since a pipe that breaks when we are killed could leave git a valid part of the patch.
        let path = writer.git_dir()?.join(format!("codex-budget-{}.patch", std::process::id()));
        fs::write(&path, patch(edits)).context(format_args!("cannot write {}", path.display()))?;
        let before: Vec<_> = edits.iter().map(|edit| fs::read(writer.on_disk(&edit.path)).ok()).collect();
        let outcome = writer.git(&["apply", "--index", "--whitespace=nowarn"], [&path]);
        let _ = fs::remove_file(&path);
        outcome.map(drop).map_err(|error| writer.roll_back(&before, error))
    }
}

struct Writer<'a> {
    repository: &'a Repository,
    top: &'a Path,
    edits: &'a [FileEdit],
}

impl Writer<'_> {
    fn on_disk(&self, path: &RepoPath) -> PathBuf {
        self.top.join(path.bytes().to_path_lossy())
    }

    fn git_dir(&self) -> Result<PathBuf> {
        self.repository.inner.git_dir().canonicalize().context("cannot find the git directory")
    }

    /// Git would replace an empty directory, and find a file in a folder's place only after it has begun.
    fn check_new_paths(&self) -> Result<()> {
        for edit in self.edits {
            let mut steps = edit.path.ancestors().filter(|step| *step != edit.path || edit.old.is_none());
            let is_in_the_way = |step: &RepoPath| {
                self.on_disk(step).symlink_metadata().is_ok_and(|found| *step == edit.path || !found.is_dir())
            };
            if let Some(step) = steps.find(is_in_the_way) {
                return Err(Error::new(format!("{step} is in the way in the worktree, so nothing was written"))
                    .help("move it aside, or stage it if it should be committed, and run this again"));
            }
        }
        Ok(())
    }

    fn check_old_files(&self) -> Result<()> {
        // Git takes a file that was only touched for a changed one, until it has looked again.
        self.git(&["update-index", "-q", "--unmerged", "--refresh"], [""; 0])?;
        let changed = self.git(&["diff-files", "--name-only", "--ignore-submodules", "-z"], [""; 0])?;
        let changed: std::collections::HashSet<_> = changed.split_str("\0").collect();
        let staged = self.repository.index()?.ok_or_else(|| Error::new("cannot write: there is no index"))?;
        let is_stale = |edit: &&FileEdit| {
            let id = staged.entry(&edit.path).ok().flatten().and_then(|Entry { id, .. }| id);
            changed.contains(edit.path.bytes()) || id != edit.old.as_ref().and_then(|old| self.blob_id(old))
        };
        let stale: Vec<_> = self.edits.iter().filter(is_stale).map(|edit| &edit.path).collect();
        if stale.is_empty() {
            return Ok(());
        }
        let (paths, verb) = (words::list(&stale, "and", 3), if stale.len() == 1 { "has" } else { "have" });
        Err(Error::new(format!("{paths} {verb} unstaged changes, so nothing was written"))
            .help("stage them with `git add`, or stash them, and run this again"))
    }

    fn blob_id(&self, text: &str) -> Option<Id> {
        gix::objs::compute_hash(self.repository.inner.object_hash(), gix::objs::Kind::Blob, text.as_bytes()).ok()
    }

    /// Git writes the index last, so after a failure that still has every old text. `before` is what the disk had.
    fn roll_back(&self, before: &[Option<Vec<u8>>], error: Error) -> Error {
        let mut failed = Vec::new();
        for (edit, before) in self.edits.iter().zip(before) {
            let path = self.on_disk(&edit.path);
            let (now, without_cr) = (fs::read(&path).ok(), |text: &[u8]| text.replace("\r", ""));
            // A full disk leaves the beginning of the new text. Anything else is not git's doing.
            let is_from_git = |text: &Vec<u8>| without_cr(edit.new.as_bytes()).starts_with(&without_cr(text));
            if now != *before && now.as_ref().is_none_or(is_from_git) {
                let _ = fs::remove_file(&path);
                let restore = || self.git(&["checkout-index", "-u", "--"], [edit.path.bytes().to_os_str_lossy()]);
                failed.extend((before.is_some() && restore().is_err()).then_some(&edit.path));
            }
            if edit.old.is_none() {
                let _ = fs::remove_dir(self.on_disk(&edit.path.dir()));
            }
        }
        error.help(match failed.is_empty() {
            true => "nothing was changed".to_owned(),
            false => format!("the index is as it was; `git restore` brings back {}", words::list(failed, "and", 9)),
        })
    }

    fn git(&self, arguments: &[&str], paths: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Vec<u8>> {
        let mut git = Command::new("git");
        git.current_dir(self.top).env("GIT_DIR", self.git_dir()?).env("GIT_WORK_TREE", self.top);
        git.args(["-c", "apply.ignoreWhitespace=no"]).args(arguments).args(paths).stdin(Stdio::null());
        // A Ctrl-C must not stop git halfway.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut git, 0);
        let output = git.output().context("cannot run git")?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = output.stderr.to_str_lossy();
        let cause = said
            .lines()
            .find(|line| !line.starts_with("hint:") && !line.starts_with("warning:"))
            .unwrap_or("it gave no reason");
        let cause = cause.trim_start_matches("error: ").trim_start_matches("fatal: ");
        Err(Error::new(format!("cannot write the edits: git {} failed: {cause}", arguments[0])))
    }
}
