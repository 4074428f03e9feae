//! Which hooks git runs here. What depends on its version, or on who owns the repository, is put to git itself.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use bstr::ByteSlice;

use super::Repository;
use crate::text::{Context, Error, Result};

/// A `hook.NAME.command` in git's config.
pub struct ConfiguredHook {
    pub name: String,
    pub command: String,
}

impl Repository {
    pub fn hooks_dir(&self) -> Result<PathBuf> {
        let configured = self.inner.config_snapshot().trusted_path("core.hooksPath");
        let common = self.inner.common_dir().canonicalize().context("cannot find the git directory")?;
        Ok(match configured.context("cannot read core.hooksPath")? {
            Some(path) => self.workdir().unwrap_or(&common).join(path),
            None => common.join("hooks"),
        })
    }

    /// Whether `core.hooksPath` is absolute and comes from the user's or the system's config.
    pub fn shares_hooks(&self) -> bool {
        let config = self.inner.config_snapshot();
        let is_local = |meta: &gix::config::file::Metadata| meta.source.kind() == gix::config::source::Kind::Repository;
        config.trusted_path("core.hooksPath").is_ok_and(|path| path.is_some_and(|path| path.is_absolute()))
            && config.plumbing().string_filter("core.hooksPath", is_local).is_none()
    }

    /// Reading trusts every repository. Writing must not: another user's config could aim it at any directory.
    pub fn require_gits_trust(&self) -> Result<()> {
        let output = git(&["rev-parse", "--git-dir"])?;
        if output.status.success() {
            return Ok(());
        }
        let said = output.stderr.to_str_lossy();
        let cause = said.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
        let error = Error::new(format!("git refuses this repository, so its hooks are left alone: {cause}"));
        Err(match said.lines().find(|line| line.contains("--add safe.directory")) {
            Some(command) => error.help(format!("run this as its owner, or if you trust it: {}", command.trim())),
            None => error,
        })
    }

    /// The enabled ones for an event. Git before 2.54 has no `hook list`, and runs none.
    pub fn configured_hooks(&self, event: &str) -> Result<Vec<ConfiguredHook>> {
        let listed = git(&["hook", "list", "-z", event])?.stdout;
        let mut hooks = Vec::new();
        // A disabled hook has its state and a tab before its name.
        for name in listed.to_str_lossy().split_terminator('\0').filter(|name| !name.contains('\t')) {
            let answer = git(&["config", "--get", &format!("hook.{name}.command")])?;
            let command = answer.stdout.trim_ascii().to_str_lossy().into_owned();
            hooks.extend(answer.status.success().then(|| ConfiguredHook { name: name.to_owned(), command }));
        }
        Ok(hooks)
    }

    /// Those of `paths`, from the top of the worktree, that are or hold a tracked file.
    pub fn tracked<'a>(&self, paths: &'a [String]) -> Result<Vec<&'a str>> {
        let anchored: Vec<_> = paths.iter().map(|path| format!(":(top,literal){path}")).collect();
        let arguments = ["ls-files", "-z", "--full-name", "--"].into_iter().chain(anchored.iter().map(String::as_str));
        let listed = git(&arguments.collect::<Vec<_>>())?.stdout;
        let listed = listed.to_str_lossy();
        let is_tracked = |path: &&str| listed.split('\0').any(|file| Path::new(file).starts_with(path));
        Ok(paths.iter().map(String::as_str).filter(is_tracked).collect())
    }
}

/// Runs in the current directory, so that git finds the repository, and judges its owner, as it does for the user.
fn git(arguments: &[&str]) -> Result<Output> {
    Command::new("git").args(arguments).stdin(Stdio::null()).output().context("cannot run git")
}
