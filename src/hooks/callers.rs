//! Finds everything that git would run at a stage and that runs the check.

use std::path::{Path, PathBuf};

use super::calls;
use super::files::{self, HookFile};
use super::managers::Manager;
use super::script::{self, Script};
use super::stage::Stage;
use crate::repo::git::Repository;
use crate::text::Result;

pub enum Caller {
    /// The hook of this name in git's config.
    Config(String),
    File(PathBuf),
}

/// The hooks in git's config whose command runs the check.
pub fn in_config(repository: &Repository, hook: &HookFile) -> Result<Vec<Caller>> {
    let top = repository.workdir().unwrap_or(&hook.dir);
    let mut callers = Vec::new();
    for configured in repository.configured_hooks(hook.stage.into_str())? {
        let first = configured.command.split_whitespace().next().unwrap_or_default().trim_matches(['"', '\'']);
        let in_home = first.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let program = in_home.unwrap_or_else(|| top.join(first));
        let manager = Manager::named(program.file_stem().unwrap_or_default());
        if calls::runs_check(hook.stage, configured.command.as_bytes())
            || program_runs_check(hook.stage, &program)
            || manager.is_some_and(|manager| manager.config_with_check(top, hook).is_some())
        {
            callers.push(Caller::Config(configured.name));
        }
    }
    Ok(callers)
}

/// The files that run the check, when git runs the one in the hooks directory.
pub fn in_files(repository: &Repository, hook: &HookFile) -> Result<Vec<Caller>> {
    if !files::is_executable(&hook.path) {
        return Ok(Vec::new());
    }
    let mut paths = Vec::new();
    if file_runs_check(hook)? {
        paths.push(hook.path.clone());
    }
    let manager = Manager::of_hook(&hook.path);
    paths.extend(manager.zip(repository.workdir()).and_then(|(manager, top)| manager.config_with_check(top, hook)));
    let legacy = hook.set_aside("legacy");
    let runs_legacy = manager.is_some_and(Manager::runs_legacy_hook) && files::is_executable(&legacy.path);
    if runs_legacy && file_runs_check(&legacy)? {
        paths.push(legacy.path);
    }
    Ok(paths.into_iter().map(Caller::File).collect())
}

pub fn file_runs_check(hook: &HookFile) -> Result<bool> {
    let text = hook.text()?;
    if Script::recognise(hook.stage, &text).is_some() {
        return Ok(true);
    }
    let text = script::as_run(hook.stage, &text);
    // The usual way to have several hooks is one that runs each file in `NAME.d`.
    let parts = if calls::runs_parts(&text) { files::entries(&hook.path.with_extension("d")) } else { Vec::new() };
    Ok(calls::runs_check(hook.stage, &text) || parts.iter().any(|part| program_runs_check(hook.stage, part)))
}

fn program_runs_check(stage: Stage, path: &Path) -> bool {
    files::is_executable(path)
        && files::read(path).is_ok_and(|text| calls::runs_check(stage, &script::without_blocks(&text)))
}
