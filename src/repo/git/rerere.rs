//! Git's rerere records how a file's conflict was resolved, and replays that. It knows one file at a time, so of a
//! resolution that puts an edit into another file it would replay only the half that drops the edit.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use bstr::ByteSlice;

use super::Repository;
use crate::text::{Context, RepoPath, Result};

/// A recorded resolution that git has tried on a conflict.
pub struct Replay {
    pub recording: PathBuf,
    /// The file with that conflict in it.
    conflicted: Vec<u8>,
}

impl Replay {
    /// Whether it was tried on the conflict between these versions: it has just the lines that they add to the base.
    pub fn is_of(&self, base: &[u8], sides: [&[u8]; 2]) -> bool {
        let old: HashSet<_> = base.lines().collect();
        let is_marker = |line: &[u8]| line.first().is_some_and(|sign| line.iter().all(|byte| byte == sign));
        let is_new = |line: &&[u8]| !old.contains(line) && !is_marker(line);
        let added: HashSet<_> = sides.iter().flat_map(|side| side.lines()).filter(is_new).collect();
        added == self.conflicted.lines().filter(is_new).collect()
    }
}

impl Repository {
    /// Git keeps a `thisimage` beside each `postimage` that it has tried.
    pub(super) fn replays(&self) -> Vec<Replay> {
        let folders = fs::read_dir(self.inner.common_dir().join("rr-cache")).into_iter().flatten().flatten();
        let files = folders.flat_map(|folder| fs::read_dir(folder.path()).into_iter().flatten().flatten());
        let replay = |file: fs::DirEntry| {
            let variant = file.file_name().to_str()?.strip_prefix("postimage")?.to_owned();
            let conflicted = fs::read(file.path().with_file_name(format!("thisimage{variant}"))).ok()?;
            Some(Replay { recording: file.path(), conflicted })
        };
        files.filter_map(replay).collect()
    }

    /// Takes these files off the list of those whose resolutions git is waiting to record. Git has no command for that.
    pub fn hide_from_rerere(&self, paths: &[&RepoPath]) -> Result<()> {
        let Ok(list) = fs::read(self.inner.git_dir().join("MERGE_RR")) else { return Ok(()) };
        let is_hidden = |entry: &[u8]| {
            entry
                .split_once_str("\t")
                .is_some_and(|(_, path)| paths.iter().any(|own| own.bytes() == &path[..path.len() - 1]))
        };
        let entries =
            list.split_inclusive(|&byte| byte == 0).filter(|entry| !entry.ends_with(b"\0") || !is_hidden(entry));
        let kept = entries.collect::<Vec<_>>().concat();
        if kept == list {
            return Ok(());
        }
        let [draft, list] = ["MERGE_RR.codex-budget", "MERGE_RR"].map(|name| self.inner.git_dir().join(name));
        self.require_gits_trust()?;
        let written = fs::write(&draft, kept).and_then(|()| fs::rename(&draft, &list));
        written.context(format_args!("cannot write {}", list.display()))
    }
}
