//! Whether git would run the check at each stage.

use std::env;
use std::path::PathBuf;

use super::callers::{self, Caller};
use super::directory::Hooks;
use super::files::{self, HookFile};
use super::managers::Manager;
use super::plan::Removal;
use crate::text::Result;

pub struct StageStatus {
    pub hook: HookFile,
    pub callers: Vec<Caller>,
    /// Why there is no caller.
    pub absence: Option<Absence>,
}

impl StageStatus {
    /// Whether `uninstall` would find anything to remove.
    pub fn is_removable(&self) -> bool {
        matches!(Removal::plan(HookFile::new(&self.hook.dir, self.hook.stage)), Ok(Some(_)))
    }
}

pub enum Absence {
    NoHook,
    NotExecutable,
    NotInConfig(Manager),
    NoCall,
}

pub fn status(hooks: &Hooks) -> Result<Vec<StageStatus>> {
    let status = |hook: HookFile| {
        let mut callers = callers::in_config(&hooks.repository, hook.stage)?;
        callers.extend(callers::in_files(&hooks.repository, &hook)?);
        let absence = match Manager::of_hook(&hook.path) {
            _ if !callers.is_empty() => None,
            _ if !hook.path.exists() => Some(Absence::NoHook),
            _ if !files::is_executable(&hook.path) => Some(Absence::NotExecutable),
            manager => Some(manager.map_or(Absence::NoCall, Absence::NotInConfig)),
        };
        Ok(StageStatus { hook, callers, absence })
    };
    hooks.files().map(status).collect()
}

/// The directory on `PATH` in which a hook will find this program.
pub fn binary_dir() -> Option<PathBuf> {
    let binary = format!("{}{}", env!("CARGO_PKG_NAME"), env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?).find(|dir| dir.join(&binary).is_file())
}
