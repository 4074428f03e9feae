//! Writes edits, all of them or none.
//!
//! Everything that can be prepared is prepared first. Then each file of the worktree is replaced by a rename, and last
//! git updates the index in one step. If any of that fails, the files are renamed back.

mod leftovers;
mod patch;
mod signals;
mod staging;
mod transaction;

use std::path::Path;

use bstr::ByteSlice;

pub use self::patch::{FileEdit, patch};
use self::signals::HeldSignals;
use self::staging::{FileChange, Staging};
use self::transaction::{Replacement, Transaction};
use super::Repository;
use crate::repo::lock::lock;
use crate::text::{Context, Error, RepoPath, Result, words};

/// A file to delete, and its text as in [`FileEdit`].
pub struct FileRemoval {
    pub path: RepoPath,
    pub old: Option<String>,
}

impl Repository {
    /// Makes the edits in the index and the worktree. Their texts are as git stores them, and the worktree gets them as
    /// a checkout would write them. An edit to an unmerged file resolves it, and its old text is the one on the disk.
    pub fn apply(&self, edits: &[FileEdit], removals: &[FileRemoval]) -> Result<()> {
        let edits = edits.iter().map(|edit| FileChange { path: &edit.path, old: &edit.old, new: Some(&edit.new) });
        let removals = removals.iter().map(|removal| FileChange { path: &removal.path, old: &removal.old, new: None });
        let changes: Vec<_> = edits.chain(removals).collect();
        self.write(|top, signals| {
            let staging = Staging::prepare(self, top, &changes)?;
            let transaction = Transaction::prepare(top, &staging.replacements)?;
            signals.stop_if_interrupted()?;
            let outcome = transaction.commit(|| staging.update_index());
            staging.refresh_index();
            outcome
        })
    }

    /// Makes the edits in the worktree alone, so `.git` may be read-only. Their old texts are those on the disk, where
    /// CRLF may have been read as LF. In that case the new texts are written with CRLF.
    pub fn apply_to_worktree(&self, edits: &[FileEdit]) -> Result<()> {
        self.write(|top, signals| {
            let replacements = worktree_replacements(top, edits)?;
            let transaction = Transaction::prepare(top, &replacements)?;
            signals.stop_if_interrupted()?;
            transaction.commit(|| Ok(()))
        })
    }

    /// For a command that was to write and finds nothing left to do, as after a run that was killed near its end.
    pub fn clear_leftovers(&self) {
        let _ = self.write(|_, _| Ok(()));
    }

    fn write(&self, write: impl FnOnce(&Path, &HeldSignals) -> Result<()>) -> Result<()> {
        let top = self.workdir().ok_or("this repository has no worktree").context("cannot write the edits")?;
        let attempt = || {
            self.require_gits_trust()?;
            let _lock = lock(top).context(format_args!("cannot lock {}", top.display()))?;
            leftovers::clear(self, top);
            write(top, &HeldSignals::hold()?)
        };
        let with_help = |error: Error| if error.help.is_some() { error } else { error.help("nothing was changed") };
        attempt().map_err(|error| with_help(error).at("cannot write the edits"))
    }
}

fn worktree_replacements(top: &Path, edits: &[FileEdit]) -> Result<Vec<Replacement>> {
    let (mut replacements, mut changed, mut has_crlf) = (Vec::new(), Vec::new(), false);
    for edit in edits {
        let mut replacement = Replacement::of(top, &edit.path, Some(edit.new.clone().into_bytes()))?;
        match (&edit.old, &replacement.before) {
            (None, _) => {}
            (Some(old), Some(found)) if found == old.as_bytes() => {}
            (Some(old), Some(found)) if found.replace("\r\n", "\n") == old.as_bytes() => {
                replacement.after = Some(with_crlf(&edit.new));
                has_crlf = true;
            }
            (Some(_), _) => changed.push(&edit.path),
        }
        replacements.push(replacement);
    }
    if !changed.is_empty() {
        return Err(Error::new(format!("{} changed while this command ran", words::list(changed, "and", 3)))
            .help("nothing was changed; run the command again"));
    }
    for (edit, replacement) in edits.iter().zip(&mut replacements).filter(|(edit, _)| edit.old.is_none()) {
        if has_crlf {
            replacement.after = Some(with_crlf(&edit.new));
        }
        replacement.require_free_path()?;
    }
    Ok(replacements)
}

fn with_crlf(text: &str) -> Vec<u8> {
    text.replace("\r\n", "\n").replace('\n', "\r\n").into_bytes()
}
