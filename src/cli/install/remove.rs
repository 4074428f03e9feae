//! `uninstall`.

use serde_json::json;

use super::files::HookFile;
use super::lock::Lock;
use super::managers::Manager;
use super::plan::Removal;
use super::{HookChange, Hooks, callers, shown};
use crate::cli::output::{Format, Output};
use crate::report::terminal::safe;
use crate::report::{human, json};
use crate::text::Result;

pub fn run(hooks: &Hooks, dry_run: bool, output: &Output) -> Result<bool> {
    hooks.require_directory()?;
    let changes = change(hooks, dry_run)?;
    let mut notes = Vec::new();
    let manager = Manager::active(&hooks.dir);
    notes.extend(manager.map(|manager| {
        format!("{} manages the hooks here; remove any codex-budget entry from its config", manager.name())
    }));
    for hook in hooks.files() {
        let mut others = callers::in_config(&hooks.repository, &hook)?;
        if manager.is_none() && !dry_run {
            others.extend(callers::in_files(&hooks.repository, &hook)?);
        }
        notes.extend(others.iter().map(|other| format!("{other} still runs the {} check", hook.stage.name())));
    }
    output.write(|out| {
        if output.format == Format::Json {
            return json::object(out, &json!({ "dry_run": dry_run, "hooks": changes, "notes": notes }));
        }
        if changes.is_empty() {
            writeln!(out, "No hook that `git codex-budget install` wrote is here.")?;
        }
        changes.iter().try_for_each(|change| writeln!(out, "{}", safe(&change.sentence)))?;
        human::notes(out, &notes)
    })?;
    Ok(true)
}

fn change(hooks: &Hooks, dry_run: bool) -> Result<Vec<HookChange>> {
    let _lock = if dry_run { None } else { Lock::take(&hooks.dir)? };
    // Every hook is planned before any is touched, so a refusal changes nothing.
    let plans: Vec<_> = hooks.files().filter_map(|hook| Removal::plan(hook).transpose()).collect::<Result<_>>()?;
    if !dry_run {
        plans.iter().try_for_each(|(hook, removal)| removal.apply(hook))?;
    }
    Ok(plans.iter().map(|(hook, removal)| describe(hook, removal, dry_run)).collect())
}

fn describe(hook: &HookFile, removal: &Removal, dry_run: bool) -> HookChange {
    let path = shown(&hook.path);
    let (remove, put) = if dry_run { ("Would remove", "Would put") } else { ("Removed", "Put") };
    let (action, has_kept, sentence) = match removal {
        Removal::Script => ("remove", false, format!("{remove} {path}")),
        Removal::Restore | Removal::Spare => ("restore", true, format!("{put} the earlier hook back at {path}")),
        Removal::Block => ("restore", false, format!("{remove} the marked lines from {path}")),
    };
    HookChange::new(hook, action, has_kept, sentence)
}
