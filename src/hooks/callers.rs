//! Finds everything that git would run at a stage and that runs the check.

use std::path::PathBuf;

use bstr::ByteSlice;

use super::calls::{self, OnFailure};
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
pub fn in_config(repository: &Repository, stage: Stage) -> Result<Vec<Caller>> {
    let configured = repository.configured_hooks(stage.into_str())?.into_iter();
    Ok(configured.filter(|hook| calls::is_call(stage, &hook.command)).map(|hook| Caller::Config(hook.name)).collect())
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
    let reaches_block = |above: Vec<u8>| !calls::may_pass_early(&script::without_blocks(&above).to_str_lossy());
    Ok(Script::recognise(hook.stage, &text).is_some()
        || script::above_block(hook.stage, &text).is_some_and(reaches_block)
        || calls::runs_check(hook.stage, &script::without_blocks(&text), OnFailure::GoesOn))
}
