//! `install --agent` and `uninstall --agent`: our entry in a coding agent's settings file.

mod json_edit;

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde_json::Value;

use self::json_edit::Step;
use crate::repo::git::{FileEdit, Repository};
use crate::text::{Context, Error, RepoPath, Result};

/// Users' settings hold this, so every released form must stay recognisable. To both agents exit code 2 means "block",
/// and that is how an older binary answers. The shell would also complain of a missing one after every tool call.
const COMMAND: &str = "git-codex-budget hook agent 2>/dev/null || true";
const TIMEOUT_SECONDS: u32 = 30;

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Agent {
    Codex,
    ClaudeCode,
}

impl Agent {
    pub const ALL: [Self; 2] = [Self::Codex, Self::ClaudeCode];

    pub fn settings_path(self) -> &'static str {
        match self {
            Self::Codex => ".codex/hooks.json",
            Self::ClaudeCode => ".claude/settings.json",
        }
    }

    fn events(self) -> &'static [&'static str] {
        match self {
            Self::Codex => &["PostToolUse"],
            // A command that fails may have edited files first.
            Self::ClaudeCode => &["PostToolUse", "PostToolUseFailure"],
        }
    }
}

/// What was done to one agent's settings, or would be.
pub struct AgentChange {
    pub agent: Agent,
    pub is_changed: bool,
    /// Whether the file calls `hook agent` afterwards, in our words or the user's.
    pub has_call: bool,
    /// A key for which the agent ignores the whole file.
    pub voiding_key: Option<String>,
}

pub fn install(repository: &Repository, agents: &[Agent], dry_run: bool) -> Result<Vec<AgentChange>> {
    edit_all(repository, agents, dry_run, |agent, mut text| {
        for event in agent.events() {
            if !has_call(&parse(text.as_deref())?, event) {
                text = Some(json_edit::append(text.as_deref(), &["hooks", event], &group())?);
            }
        }
        Ok(text)
    })
}

pub fn uninstall(repository: &Repository, agents: &[Agent], dry_run: bool) -> Result<Vec<AgentChange>> {
    edit_all(repository, agents, dry_run, |agent, mut text| {
        for event in agent.events().iter().rev() {
            while let Some(before) = &text {
                let groups = &parse(Some(before))?["hooks"][event];
                let Some((group, handler, _)) = commands(groups).find(|&(.., command)| command == COMMAND) else {
                    break;
                };
                let mut path = vec![Step::Key("hooks"), Step::Key(event), Step::Index(group)];
                // The user has added a command of their own to our group.
                if groups[group]["hooks"].as_array().is_some_and(|handlers| handlers.len() > 1) {
                    path.extend([Step::Key("hooks"), Step::Index(handler)]);
                }
                text = json_edit::remove(before, &path)?;
            }
        }
        Ok(text)
    })
}

/// `edit` maps a file's text to its new one, where `None` stands for no file. Nothing is written unless all can be edited.
fn edit_all(
    repository: &Repository,
    agents: &[Agent],
    dry_run: bool,
    edit: impl Fn(Agent, Option<String>) -> Result<Option<String>, String>,
) -> Result<Vec<AgentChange>> {
    let top =
        repository.workdir().ok_or_else(|| Error::new("--agent needs a worktree, and this repository is bare"))?;
    let (mut changes, mut edits, mut emptied) = (Vec::new(), Vec::new(), Vec::new());
    for agent in Agent::ALL.into_iter().filter(|agent| agents.contains(agent)) {
        let left_alone = |cause| {
            Error::new(format!("cannot edit {}: {cause}", agent.settings_path()))
                .help("nothing was changed; correct that, and run the command again")
        };
        let (path, old) = read(top, agent.settings_path()).map_err(left_alone)?;
        let new = edit(agent, old.clone()).map_err(left_alone)?;
        let settings = parse(new.as_deref()).map_err(left_alone)?;
        let is_foreign = |key: &&String| agent == Agent::Codex && !["hooks", "description"].contains(&key.as_str());
        changes.push(AgentChange {
            agent,
            is_changed: new != old,
            has_call: agent.events().iter().any(|event| has_call(&settings, event)),
            voiding_key: settings.as_object().and_then(|settings| settings.keys().find(is_foreign).cloned()),
        });
        match new {
            _ if new == old => {}
            None if path == RepoPath::new(agent.settings_path()) => emptied.push(top.join(agent.settings_path())),
            // Behind a link the file stays, or the link would dangle.
            new => edits.push(FileEdit { path, old, new: new.unwrap_or_else(|| "{}\n".to_owned()) }),
        }
    }
    if !dry_run {
        if !edits.is_empty() {
            repository.apply_to_worktree(&edits)?;
        }
        for file in emptied {
            fs::remove_file(&file).context(format_args!("cannot remove {}", file.display()))?;
            let _ = file.parent().map(fs::remove_dir);
        }
    }
    Ok(changes)
}

/// Where the file really is, behind any links, and its text if it exists.
fn read(top: &Path, relative: &str) -> Result<(RepoPath, Option<String>), String> {
    let mut real = top.to_owned();
    for name in relative.split('/') {
        real.push(name);
        if real.is_symlink() {
            real =
                dunce::canonicalize(&real).map_err(|cause| format!("the link {name} cannot be followed: {cause}"))?;
        }
    }
    let Some(path) = RepoPath::below(top, &real) else {
        return Err(format!("a link leads out of the repository, to {}", real.display()));
    };
    if real.exists() && !real.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    match fs::read_to_string(&real) {
        Ok(text) => Ok((path, Some(text))),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok((path, None)),
        Err(cause) => Err(cause.to_string()),
    }
}

fn parse(text: Option<&str>) -> Result<Value, String> {
    serde_json::from_str(text.unwrap_or("{}")).map_err(|cause| format!("it is not valid JSON: {cause}"))
}

/// Each command of an event, after the position of its group and its position in that.
fn commands(groups: &Value) -> impl Iterator<Item = (usize, usize, &str)> {
    fn items(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
        list.as_array().into_iter().flatten().enumerate()
    }
    items(groups).flat_map(|(group, value)| {
        items(&value["hooks"]).filter_map(move |(handler, value)| Some((group, handler, value["command"].as_str()?)))
    })
}

fn has_call(settings: &Value, event: &str) -> bool {
    commands(&settings["hooks"][event]).any(|(.., command)| command.contains("codex-budget hook agent"))
}

/// It matches every tool, since any may edit a file.
fn group() -> String {
    format!(
        r#"{{
  "matcher": "*",
  "hooks": [
    {{
      "type": "command",
      "command": "{COMMAND}",
      "timeout": {TIMEOUT_SECONDS}
    }}
  ]
}}"#
    )
}
