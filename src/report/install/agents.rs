//! `install --agent` and `uninstall --agent`.

use std::io::{self, Write};

use serde::Serialize;

use super::shown;
use crate::hooks::agents::{Agent, AgentChange, EntryEdit, Hindrance};
use crate::hooks::binary_dir;
use crate::load::forms::Misfit;
use crate::repo::git::pathspec;
use crate::report::terminal::safe;
use crate::report::{TOOL_NAME, human, json};
use crate::text::words;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AgentCommand {
    Install,
    Uninstall,
    /// `install --check`. Its changes are those that `install` would make.
    Check,
}

pub struct AgentReport {
    pub command: AgentCommand,
    pub dry_run: bool,
    pub changes: Vec<AgentChange>,
}

impl AgentReport {
    pub fn passed(&self) -> bool {
        // An outdated entry lacks only the command for Windows.
        let has_hook = |edit| edit == EntryEdit::None || (edit == EntryEdit::Upgrade && !cfg!(windows));
        self.command != AgentCommand::Check
            || self.changes.iter().all(|change| has_hook(change.edit) && change.hindrances.is_empty())
    }
}

pub fn human(out: &mut dyn Write, report: &AgentReport) -> io::Result<()> {
    let (add, remove) = if report.dry_run { ("Would add", "Would remove") } else { ("Added", "Removed") };
    for change in &report.changes {
        let (path, name) = (change.agent.settings_path(), change.agent);
        let lacking = if change.edit == EntryEdit::Upgrade { "the hook's command for Windows" } else { "the hook" };
        let sentence = match (report.command, change.edit) {
            (AgentCommand::Uninstall, EntryEdit::None) => format!("{path} has no hook that `install` wrote."),
            (AgentCommand::Uninstall, _) => format!("{remove} the hook from {path}."),
            (_, EntryEdit::None) => format!("{path} has the hook already."),
            (AgentCommand::Check, _) => {
                format!("{path} lacks {lacking}. To add it, run `git codex-budget install --agent {name}`.")
            }
            (AgentCommand::Install, _) => format!("{add} {lacking} to {path}. {}", sharing(change)),
        };
        writeln!(out, "{}", safe(sentence))?;
    }
    human::notes(out, &notes(report))
}

fn sharing(change: &AgentChange) -> String {
    let Some(path) = &change.ignored_path else { return "Commit that file to share it with your team.".to_owned() };
    let pathspec = pathspec(path, false);
    format!(
        "Git ignores that file, so the hook is yours alone. To share all of the file, run `git add -f {pathspec}` and commit."
    )
}

#[derive(Serialize)]
struct AgentsDocument {
    passed: bool,
    dry_run: bool,
    agents: Vec<AgentEntry>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct AgentEntry {
    agent: String,
    action: EntryEdit,
    path: &'static str,
}

pub fn json(out: &mut dyn Write, report: &AgentReport) -> io::Result<()> {
    let entry = |change: &AgentChange| AgentEntry {
        agent: change.agent.to_string(),
        action: change.edit,
        path: change.agent.settings_path(),
    };
    let agents = report.changes.iter().map(entry).collect();
    json::object(
        out,
        &AgentsDocument { passed: report.passed(), dry_run: report.dry_run, agents, notes: notes(report) },
    )
}

fn notes(report: &AgentReport) -> Vec<String> {
    let mut notes = Vec::new();
    for change in &report.changes {
        let path = change.agent.settings_path();
        if report.command == AgentCommand::Uninstall {
            if change.has_call {
                notes.push(format!("{path} still runs `hook agent`; `install` did not write that entry, so it stays"));
            }
            continue;
        }
        notes.extend(change.hindrances.iter().map(|hindrance| hindered(change.agent, hindrance)));
        if change.has_inline_hooks {
            notes.push(format!(
                ".codex/config.toml has [hooks] too, so Codex will warn that both files have some, and run them all; \
                 to end the warning, move those into {path}, after ours"
            ));
        }
        if report.command == AgentCommand::Install {
            notes.push(approval(change.agent).to_owned());
        }
    }
    if report.command != AgentCommand::Uninstall && binary_dir().is_none() {
        notes.push(format!("{TOOL_NAME} is not on PATH, so the hook will do nothing until you add its directory"));
    }
    notes
}

fn hindered(agent: Agent, hindrance: &Hindrance) -> String {
    let (title, path) = (if agent == Agent::Codex { "Codex" } else { "Claude Code" }, agent.settings_path());
    match hindrance {
        Hindrance::UnknownKey(key) => {
            format!("{title} ignores all of {path} while it has the key {}; remove that key", words::quoted(key))
        }
        Hindrance::Misfit(Misfit { key, wanted }) => {
            format!("{title} ignores all of {path} until {} is {wanted}", words::quoted(key))
        }
        Hindrance::Mistyped(event) => format!(
            "{title} skips the {event} hook in {path}, since its type, matcher or an option is missing or mistyped; \
             correct it, or delete that hook and run `git codex-budget install --agent {agent}`"
        ),
        Hindrance::SwitchedOff { setting, file } => {
            format!("{title} runs no hook while {setting} in {} turns them off; remove that setting", shown(file))
        }
        Hindrance::NotInMainCheckout(main) => format!(
            "this is a linked worktree, where Codex uses the main checkout's {path}; \
             run `git -C {} codex-budget install --agent codex`",
            words::shell_word(&main.to_string_lossy())
        ),
    }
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
