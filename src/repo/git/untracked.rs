//! Tells which files on the disk git does not track, since no commit will ever carry them.

use std::collections::HashMap;

use super::Repository;
use super::user_config::WithUserConfig;
use crate::text::{RepoPath, Result, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Untracked {
    #[strum(to_string = "untracked")]
    NotAdded,
    /// By a `.gitignore`, by `info/exclude` or by the user's `core.excludesFile`.
    Ignored,
}

impl Repository {
    /// Those of `paths` that the index lacks. They need not exist yet. A bare repository has none.
    pub fn untracked(&self, paths: impl IntoIterator<Item = RepoPath>) -> Result<HashMap<RepoPath, Untracked>> {
        self.untracked_among(paths.into_iter().collect())
    }

    fn untracked_among(&self, paths: Vec<RepoPath>) -> Result<HashMap<RepoPath, Untracked>> {
        let Some(top) = self.workdir().filter(|_| !paths.is_empty()) else { return Ok(HashMap::new()) };
        let (staged, user) = (self.index()?, WithUserConfig::new(top));
        let mut is_ignored = user.ignore_rules()?;
        let mut untracked = HashMap::new();
        for path in paths.into_iter().filter(|path| staged.as_ref().is_none_or(|staged| staged.kind(path).is_none())) {
            let state = if is_ignored(&path) { Untracked::Ignored } else { Untracked::NotAdded };
            untracked.insert(path, state);
        }
        Ok(untracked)
    }

    /// The command that stages those of `paths` that are untracked, if any is.
    pub fn add_command(&self, paths: impl IntoIterator<Item = RepoPath>) -> Result<Option<String>> {
        let untracked = self.untracked(paths)?;
        let force = if untracked.values().any(|state| *state == Untracked::Ignored) { " -f" } else { "" };
        let mut specs: Vec<_> = untracked.keys().map(|path| pathspec(path, false)).collect();
        specs.sort();
        Ok((!specs.is_empty()).then(|| format!("git add{force} {}", specs.join(" "))))
    }
}

/// A shell word by which git finds exactly this path, if it is run at the top of the worktree or else anywhere in it.
pub fn pathspec(path: &RepoPath, is_at_top: bool) -> String {
    let prefix = match path.bytes().iter().all(|byte| !b"*?[\\:!^".contains(byte)) {
        true if is_at_top => "",
        true => ":/",
        false => ":(top,literal)",
    };
    words::shell_word(&format!("{prefix}{path}"))
}
