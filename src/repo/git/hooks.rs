//! Which hooks git runs here. What depends on its version is put to git itself.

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
