//! `install`.

use std::fs;
use std::path::PathBuf;

use super::callers;
use super::directory::Hooks;
use super::files::HookFile;
use super::managers::Manager;
use super::plan::Addition;
use super::script::Script;
use super::stage::Stage;
use super::status::{StageStatus, status};
use crate::text::{Context, Result};

pub struct Installation {
    /// If any is a refusal, all are, and nothing was changed.
    pub additions: Vec<HookAddition>,
    /// The manager that owns the hooks. Then there are no additions.
    pub manager: Option<Manager>,
    /// The managers that will replace what was written once they are set up, each with its tracked config.
    pub inactive_managers: Vec<(Manager, String)>,
    /// Whether the hooks that were written serve other repositories too.
    pub is_shared: bool,
    pub stages: Vec<StageStatus>,
    /// Where a manager looks for its config.
    pub top: PathBuf,
}

pub struct HookAddition {
    pub hook: HookFile,
    pub addition: Addition,
    /// Whether a script of ours was there before.
    pub is_upgrade: bool,
    /// Whether an earlier hook was kept under another name before.
    pub had_kept: bool,
}

impl HookAddition {
    pub fn is_refused(&self) -> bool {
        matches!(self.addition, Addition::Refused(_))
    }
}

/// With no stages, this installs the default ones, and upgrades any other that has a script of format 1.
pub fn install(stages: &[Stage], dry_run: bool) -> Result<Installation> {
    let mut hooks = Hooks::open(stages)?;
    hooks.require_directory()?;
    if stages.is_empty() {
        let is_outdated = |stage| {
            let text = HookFile::new(&hooks.dir, stage).text().unwrap_or_default();
            matches!(Script::recognise(stage, &text), Some(Script::Format1 { .. }))
        };
        hooks.stages =
            Stage::ALL.into_iter().filter(|&stage| hooks.stages.contains(&stage) || is_outdated(stage)).collect();
    }
    let is_client = hooks.stages != [Stage::PreReceive];
    let manager = if is_client { Manager::active(&hooks.dir) } else { None };
    // The lock is held until the status is read, so that the report is of what this run left.
    let _lock = if manager.is_none() && !dry_run {
        fs::create_dir_all(&hooks.dir).context(format_args!("cannot make {}", hooks.dir.display()))?;
        Some(hooks.lock()?)
    } else {
        None
    };
    let additions = if manager.is_none() { add(&hooks, dry_run)? } else { Vec::new() };
    let is_written = additions.first().is_some_and(|first| !first.is_refused());
    Ok(Installation {
        additions,
        manager,
        inactive_managers: if is_written && is_client { Manager::tracked(&hooks.repository)? } else { Vec::new() },
        is_shared: is_written && hooks.repository.shares_hooks(),
        stages: status(&hooks)?,
        top: hooks.repository.workdir().unwrap_or(&hooks.dir).to_owned(),
    })
}

fn add(hooks: &Hooks, dry_run: bool) -> Result<Vec<HookAddition>> {
    // Every hook is planned before any is written, so a refusal changes nothing.
    let mut plans = Vec::new();
    for hook in hooks.files() {
        let addition = match callers::in_config(&hooks.repository, hook.stage)?.pop() {
            Some(caller) => Addition::Needless(caller),
            None => Addition::plan(&hook)?,
        };
        let is_upgrade = Script::recognise(hook.stage, &hook.text()?).is_some();
        plans.push(HookAddition { had_kept: hook.has_kept() && !hook.has_spare()?, hook, addition, is_upgrade });
    }
    if plans.iter().any(HookAddition::is_refused) {
        plans.retain(HookAddition::is_refused);
    } else if !dry_run {
        plans.iter().try_for_each(|plan| plan.addition.apply(&plan.hook))?;
    }
    Ok(plans)
}
