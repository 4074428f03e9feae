//! `uninstall`.

use std::io::{self, Write};

use serde::Serialize;

use super::{HookEntry, caller_name, shown};
use crate::hooks::{Removal, Uninstallation};
use crate::report::terminal::safe;
use crate::report::{human, json};

pub fn human(out: &mut dyn Write, done: &Uninstallation, dry_run: bool) -> io::Result<()> {
    if done.removals.is_empty() {
        writeln!(out, "There is nothing to remove: no git hook here was written by `git codex-budget install`.")?;
    }
    let (remove, put) = if dry_run { ("Would remove", "Would put") } else { ("Removed", "Put") };
    for (hook, removal) in &done.removals {
        let path = safe(shown(&hook.path));
        match removal {
            Removal::Script => writeln!(out, "{remove} {path}")?,
            Removal::Restore | Removal::Spare => writeln!(out, "{put} your earlier hook back at {path}")?,
            Removal::Block => writeln!(out, "{remove} the marked lines from {path}")?,
        }
    }
    human::notes(out, &notes(done))
}

#[derive(Serialize)]
struct UninstallDocument {
    dry_run: bool,
    hooks: Vec<HookEntry>,
    notes: Vec<String>,
}

pub fn json(out: &mut dyn Write, done: &Uninstallation, dry_run: bool) -> io::Result<()> {
    let hooks = done.removals.iter().map(|(hook, removal)| match removal {
        Removal::Script => HookEntry::new(hook, "remove", false),
        Removal::Restore | Removal::Spare => HookEntry::new(hook, "restore", true),
        Removal::Block => HookEntry::new(hook, "restore", false),
    });
    json::object(out, &UninstallDocument { dry_run, hooks: hooks.collect(), notes: notes(done) })
}

fn notes(done: &Uninstallation) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(manager) = done.manager {
        notes.push(format!(
            "{manager} manages the hooks here, so remove any codex-budget entry from its config yourself"
        ));
    }
    for (stage, caller) in &done.remaining {
        let caller = caller_name(caller);
        notes.push(format!("{caller} still runs the {stage} check; `install` did not write it, so it stays"));
    }
    notes
}
