//! Which hooks git runs here. What depends on its version is put to git itself.

use std::ffi::OsString;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::Repository;
use crate::text::{Context, Result};

/// A `hook.NAME.command` in git's config.
pub struct ConfiguredHook {
    pub name: String,
    pub command: String,
}

impl Repository {
    pub fn hooks_dir(&self) -> Result<PathBuf> {
        let configured = self.inner.config_snapshot().trusted_path("core.hooksPath");
        let common = dunce::canonicalize(self.inner.common_dir()).context("cannot find the git directory")?;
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

    /// The enabled ones for an event. Git before 2.54 has no `hook list`, and runs none.
    pub fn configured_hooks(&self, event: &str) -> Result<Vec<ConfiguredHook>> {
        let listed = self.git("hook")?.args(["list", "-z", event]).run().unwrap_or_default();
        let mut hooks = Vec::new();
        // A disabled hook has its state and a tab before its name.
        for name in listed.to_str_lossy().split_terminator('\0').filter(|name| !name.contains('\t')) {
            if let Some(command) = self.git("config")?.args(["--get", &format!("hook.{name}.command")]).lookup()? {
                let command = command.trim_ascii().to_str_lossy().into_owned();
                hooks.push(ConfiguredHook { name: name.to_owned(), command });
            }
        }
        Ok(hooks)
    }

    /// Whether Git LFS is set up, and has a store for this repository.
    pub fn uses_lfs(&self) -> bool {
        let config = self.inner.config_snapshot();
        let storage = config.string("lfs.storage").map_or("lfs".into(), |path| path.to_path_lossy().into_owned());
        let has_filter = ["filter.lfs.clean", "filter.lfs.process"].into_iter().any(|key| config.string(key).is_some());
        has_filter && self.inner.common_dir().join(storage).join("objects").is_dir()
    }

    /// Runs what Git LFS's own `pre-push` hook does, with that hook's arguments and input. It reports for itself.
    pub fn run_lfs_pre_push(&self, arguments: &[OsString], refs: &[u8]) -> Result<bool> {
        let mut input = tempfile::tempfile().context("cannot make a temporary file")?;
        input.write_all(refs).and_then(|()| input.rewind()).context("cannot write a temporary file")?;
        let mut git = self.git("lfs")?.args(["pre-push"]).args(arguments);
        // LFS would take these for a local remote's too, so it gets only what git gave the hook.
        for name in ["GIT_DIR", "GIT_WORK_TREE"] {
            git.command.env_remove(name).envs(std::env::var_os(name).map(|value| (name, value)));
        }
        Ok(git.command.stdin(input).status().context("cannot run git")?.success())
    }

    /// Those of `paths`, from the top of the worktree, that are or hold a tracked file.
    pub fn tracked<'a>(&self, paths: &'a [String]) -> Result<Vec<&'a str>> {
        if self.workdir().is_none() {
            return Ok(Vec::new());
        }
        let literal = paths.iter().map(|path| format!(":(literal){path}"));
        let listed = self.git("ls-files")?.args(["-z", "--"]).args(literal).run()?;
        let listed = listed.to_str_lossy();
        let is_tracked = |path: &&str| listed.split('\0').any(|file| Path::new(file).starts_with(path));
        Ok(paths.iter().map(String::as_str).filter(is_tracked).collect())
    }
}
