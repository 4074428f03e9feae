//! `install --agent` and `uninstall --agent`: our entry in a coding agent's settings file.

mod hindrance;
mod json_edit;

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

pub use self::hindrance::Hindrance;
use self::json_edit::JsonStep;
use crate::repo::git::{FileEdit, Repository, Untracked};
use crate::text::{Context, Error, RepoPath, Result};

/// Users' settings hold this, so every released form must stay recognisable. To both agents exit code 2 means "block",
/// and that is how an older binary answers. The shell would also complain of a missing one after every tool call.
const COMMAND: &str = "git-codex-budget hook agent 2>/dev/null || true";
/// On Windows, Codex gives this to PowerShell or to `cmd`, which share no way to ignore a failure. For PowerShell, `#`
/// begins a comment. For `cmd`, `; exit 0 #` are further arguments, which `hook agent` ignores.
const WINDOWS_MEMBER: &str = r#""commandWindows": "git-codex-budget hook agent ; exit 0 # 2>nul || exit 0""#;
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

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryEdit {
    None,
    Install,
    /// The entry is of format 3, and gets the command for Windows.
    Upgrade,
    Remove,
}

/// What was done to one agent's settings, or would be.
pub struct AgentChange {
    pub agent: Agent,
    pub edit: EntryEdit,
    /// Whether the file calls `hook agent` afterwards, in our words or the user's.
    pub has_call: bool,
    pub hindrances: Vec<Hindrance>,
    pub has_inline_hooks: bool,
    /// The real file, if git ignores it.
    pub ignored_path: Option<RepoPath>,
}

pub fn install(repository: &Repository, agents: &[Agent], dry_run: bool) -> Result<Vec<AgentChange>> {
    edit_all(repository, agents, dry_run, |agent, text| {
        let (mut text, mut edit) = (text.filter(|text| !text.trim().is_empty()), EntryEdit::None);
        for event in agent.events() {
            let settings = parse(text.as_deref())?;
            if !has_call(&settings, event) {
                text = Some(json_edit::append(text.as_deref(), &["hooks", event], &group(agent))?);
                edit = EntryEdit::Install;
            }
            let is_outdated = |handler: &Handler<'_>| handler.is_ours() && handler.value["commandWindows"].is_null();
            for handler in handlers(&settings, event).filter(|handler| agent == Agent::Codex && is_outdated(handler)) {
                // In place, since Codex knows each hook that a user has approved by its position.
                let path = [&handler.path[..], &[JsonStep::Key("command")]].concat();
                text = text.map(|text| json_edit::insert_after(&text, &path, WINDOWS_MEMBER)).transpose()?;
                edit = EntryEdit::Upgrade;
            }
        }
        Ok((text, edit))
    })
}

pub fn uninstall(repository: &Repository, agents: &[Agent], dry_run: bool) -> Result<Vec<AgentChange>> {
    edit_all(repository, agents, dry_run, |agent, mut text| {
        let mut edit = EntryEdit::None;
        for event in agent.events().iter().rev() {
            while let Some(before) = &text {
                let settings = parse(Some(before))?;
                let Some(ours) = handlers(&settings, event).find(Handler::is_ours) else { break };
                // The group goes too, unless the user has added a command of their own to it.
                let path = if ours.is_alone() { &ours.path[..3] } else { &ours.path };
                (text, edit) = (json_edit::remove(before, path)?, EntryEdit::Remove);
            }
        }
        Ok((text, edit))
    })
}

/// `edit` maps a file's text to its new one, where `None` stands for no file. Nothing is written unless all can be edited.
fn edit_all(
    repository: &Repository,
    agents: &[Agent],
    dry_run: bool,
    edit: impl Fn(Agent, Option<String>) -> Result<(Option<String>, EntryEdit), String>,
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
        let (new, edit) = edit(agent, old.clone()).map_err(left_alone)?;
        let settings = parse(new.as_deref()).map_err(left_alone)?;
        let is_ignored = repository.untracked([path.clone()])?.get(&path) == Some(&Untracked::Ignored);
        changes.push(AgentChange {
            agent,
            edit,
            has_call: agent.events().iter().any(|event| has_call(&settings, event)),
            hindrances: hindrance::find(agent, &settings, top, repository.main_workdir().as_deref()),
            has_inline_hooks: agent == Agent::Codex && hindrance::has_inline_hooks(top),
            ignored_path: is_ignored.then(|| path.clone()),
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
    let text = text.filter(|text| !text.trim().is_empty());
    serde_json::from_str(text.unwrap_or("{}")).map_err(|cause| format!("it is not valid JSON: {cause}"))
}

/// One command of an event.
struct Handler<'a> {
    value: &'a Value,
    path: [JsonStep<'a>; 5],
    group: &'a Value,
}

impl Handler<'_> {
    fn is_ours(&self) -> bool {
        self.value["command"] == COMMAND
    }

    /// In our words or the user's.
    fn calls_us(&self) -> bool {
        self.value["command"].as_str().is_some_and(|command| command.contains("codex-budget hook agent"))
    }

    fn is_alone(&self) -> bool {
        self.group["hooks"].get(1).is_none()
    }
}

fn handlers<'a>(settings: &'a Value, event: &'a str) -> impl Iterator<Item = Handler<'a>> {
    let items = |list: &'a Value| list.as_array().into_iter().flatten().enumerate();
    items(&settings["hooks"][event]).flat_map(move |(group_at, group)| {
        items(&group["hooks"]).map(move |(at, value)| {
            let path = [
                JsonStep::Key("hooks"),
                JsonStep::Key(event),
                JsonStep::Index(group_at),
                JsonStep::Key("hooks"),
                JsonStep::Index(at),
            ];
            Handler { value, path, group }
        })
    })
}

fn has_call(settings: &Value, event: &str) -> bool {
    handlers(settings, event).any(|handler| handler.calls_us())
}

/// It matches every tool, since any may edit a file.
fn group(agent: Agent) -> String {
    // On Windows, Claude Code has Git's bash.
    let windows = if agent == Agent::Codex { format!("\n      {WINDOWS_MEMBER},") } else { String::new() };
    format!(
        r#"{{
  "matcher": "*",
  "hooks": [
    {{
      "type": "command",
      "command": "{COMMAND}",{windows}
      "timeout": {TIMEOUT_SECONDS}
    }}
  ]
}}"#
    )
}
