//! `install --agent` and `uninstall --agent`.

use std::io::{self, Write};

use serde_json::json;

use crate::hooks::agents::{Agent, AgentChange};
use crate::hooks::binary_dir;
use crate::report::{TOOL_NAME, human, json};
use crate::text::words;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Install,
    Uninstall,
    /// `install --check`. Its changes are those that `install` would make.
    Check,
}

pub struct AgentReport {
    pub action: Action,
    pub dry_run: bool,
    pub changes: Vec<AgentChange>,
    pub is_linked_worktree: bool,
}

impl AgentReport {
    pub fn passed(&self) -> bool {
        self.action != Action::Check
            || self.changes.iter().all(|change| !change.is_changed && change.voiding_key.is_none())
    }
}

pub fn human(out: &mut dyn Write, report: &AgentReport) -> io::Result<()> {
    let (add, remove) = if report.dry_run { ("Would add", "Would remove") } else { ("Added", "Removed") };
    for change in &report.changes {
        let (path, name) = (change.agent.settings_path(), change.agent);
        match (report.action, change.is_changed) {
            (Action::Install, true) => {
                writeln!(out, "{add} the hook to {path}. Commit that file to share it with your team.")?
            }
            (Action::Install | Action::Check, false) => writeln!(out, "{path} has the hook already.")?,
            (Action::Check, true) => {
                writeln!(out, "{path} lacks the hook. To add it, run `git codex-budget install --agent {name}`.")?;
            }
            (Action::Uninstall, true) => writeln!(out, "{remove} the hook from {path}.")?,
            (Action::Uninstall, false) => writeln!(out, "{path} has no hook that `install` wrote.")?,
        }
    }
    human::notes(out, &notes(report))
}

pub fn json(out: &mut dyn Write, report: &AgentReport) -> io::Result<()> {
    let agents = report.changes.iter().map(|change| {
        let action = match (report.action, change.is_changed) {
            (_, false) => "none",
            (Action::Uninstall, true) => "remove",
            (_, true) => "install",
        };
        json!({ "agent": change.agent.to_string(), "action": action, "path": change.agent.settings_path() })
    });
    let (passed, agents) = (report.passed(), Vec::from_iter(agents));
    json::object(out, &json!({ "passed": passed, "dry_run": report.dry_run, "agents": agents, "notes": notes(report) }))
}

fn notes(report: &AgentReport) -> Vec<String> {
    let mut notes = Vec::new();
    for change in &report.changes {
        let path = change.agent.settings_path();
        if report.action == Action::Uninstall {
            if change.has_call {
                notes.push(format!("{path} still runs `hook agent`; `install` did not write that entry, so it stays"));
            }
            continue;
        }
        if let Some(key) = &change.voiding_key {
            let key = words::quoted(key);
            notes.push(format!("Codex ignores all of {path} while it has the key {key}; remove that key"));
        }
        if change.agent == Agent::Codex && report.is_linked_worktree {
            notes.push(format!(
                "this is a linked worktree, where Codex uses the main checkout's {path}; add the hook there too"
            ));
        }
        if report.action == Action::Install {
            notes.push(approval(change.agent).to_owned());
        }
    }
    if report.action != Action::Uninstall && binary_dir().is_none() {
        notes.push(format!("{TOOL_NAME} is not on PATH, so the hook will do nothing until you add its directory"));
    }
    notes
}

fn approval(agent: Agent) -> &'static str {
    match agent {
        Agent::Codex => {
            "at its next start, Codex will ask each user to trust this project and to approve this PostToolUse hook; \
             until then, `codex exec` skips the hook without saying so"
        }
        Agent::ClaudeCode => {
            "Claude Code runs the hook once you trust this folder, if you start it at the repository's root"
        }
    }
}
