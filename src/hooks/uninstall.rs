//! `uninstall`.

use super::callers::{self, Caller};
use super::directory::Hooks;
use super::files::HookFile;
use super::managers::Manager;
use super::plan::Removal;
use super::stage::Stage;
use crate::text::Result;

pub struct Uninstallation {
    pub removals: Vec<(HookFile, Removal)>,
    pub manager: Option<Manager>,
    /// What runs the check, and was not written by `install`.
    pub remaining: Vec<(Stage, Caller)>,
}

/// With no stages, this removes all.
pub fn uninstall(stages: &[Stage], dry_run: bool) -> Result<Uninstallation> {
    let hooks = Hooks::open(if stages.is_empty() { &Stage::ALL } else { stages })?;
    hooks.require_directory()?;
    let _lock = if dry_run || !hooks.dir.exists() { None } else { Some(hooks.lock()?) };
    // Every hook is planned before any is touched, so a refusal changes nothing.
    let removals: Vec<_> = hooks.files().filter_map(|hook| Removal::plan(hook).transpose()).collect::<Result<_>>()?;
    if !dry_run {
        removals.iter().try_for_each(|(hook, removal)| removal.apply(hook))?;
    }
    let (manager, mut remaining) = (Manager::active(&hooks.dir), Vec::new());
    for hook in hooks.files() {
        let mut callers = callers::in_config(&hooks.repository, hook.stage)?;
        if manager.is_none() && !dry_run {
            callers.extend(callers::in_files(&hooks.repository, &hook)?);
        }
        remaining.extend(callers.into_iter().map(|caller| (hook.stage, caller)));
    }
    Ok(Uninstallation { removals, manager, remaining })
}
