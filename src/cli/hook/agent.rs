//! The `PostToolUse` hook of Codex and Claude Code: one JSON event on stdin, and at most one JSON reply on stdout.
//!
//! Nothing here may fail, since both take the exit code 2 to mean "block".

use std::borrow::Cow;
use std::env;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::cli::flags::Judging;
use crate::cli::panics;
use crate::commands::agent::{self, Conversation};
use crate::gate::workspace::{Workspace, no_repository};
use crate::repo::git::Repository;
use crate::report;
use crate::report::terminal::safe;
use crate::text::{Context, Error, Result};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    hook_event_name: Option<String>,
    session_id: Option<String>,
    /// Where the tool ran.
    cwd: Option<PathBuf>,
    tool_name: Option<String>,
    /// All of the event's JSON.
    #[serde(skip)]
    text: Vec<u8>,
}

/// Read apart from the event, since another tool's input can have any form.
#[derive(Deserialize)]
struct ToolCall<'a> {
    #[serde(borrow)]
    tool_input: ToolInput<'a>,
}

/// These are bytes, since half of a surrogate pair is valid JSON and no valid string.
#[derive(Deserialize)]
struct ToolInput<'a> {
    #[serde(borrow, default)]
    file_path: Cow<'a, [u8]>,
    #[serde(borrow, default)]
    command: Cow<'a, [u8]>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Reply {
    /// For the model.
    HookSpecificOutput { hook_event_name: String, additional_context: String },
    /// For the user.
    SystemMessage(String),
}

/// `flags` is an error if the command line could not be parsed.
pub fn run(flags: Result<&Judging>) {
    if io::stdin().is_terminal() {
        eprintln!(
            "`hook agent` reads a coding agent's event from stdin. By hand, run `git codex-budget check --worktree`."
        );
        return;
    }
    let (event, flags) = match read_event() {
        Ok(event) => (event, flags),
        Err(error) => (Event::default(), Err(error)),
    };
    let conversation = Conversation::new(event.session_id.as_deref().unwrap_or_default());
    let reply = match panics::catching(|| news(&event, flags?, &conversation)) {
        Ok(None) => return,
        Ok(Some(additional_context)) => {
            // Claude Code drops a reply that names another event than the one it sent.
            let hook_event_name = event.hook_event_name.unwrap_or_else(|| "PostToolUse".to_owned());
            Reply::HookSpecificOutput { hook_event_name, additional_context }
        }
        Err(Error { message, help }) => {
            let help = help.map_or(String::new(), |help| format!(" ({help})"));
            let message = safe(format_args!("git codex-budget cannot check the agent's edits: {message}{help}"));
            if !conversation.is_first_to_say(&message) {
                return;
            }
            Reply::SystemMessage(message)
        }
    };
    let _ = serde_json::to_string(&reply).map(|reply| writeln!(io::stdout(), "{reply}"));
}

fn read_event() -> Result<Event> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).context("cannot read stdin")?;
    // The parser's own message has a line and a column, so it would be new, and be shown, on every call.
    let event: Event =
        serde_json::from_slice(&input).map_err(|_| Error::new("stdin does not hold the JSON event of a tool call"))?;
    Ok(Event { text: input, ..event })
}

/// The text for the model, unless the conversation has had it.
fn news(event: &Event, flags: &Judging, conversation: &Conversation) -> Result<Option<String>> {
    let dirs = event.directories();
    let named = dirs.first().map(|cwd| event.named_paths(cwd)).unwrap_or_default();
    for root in worktrees(&dirs)? {
        let workspace = Workspace::open_in(root.clone(), flags.request(false))?;
        let context = report::agent::context(&agent::judge(&workspace, conversation, &named)?, &root);
        if context.as_ref().is_some_and(|context| conversation.is_first_to_say(context)) {
            return Ok(context);
        }
    }
    Ok(None)
}

/// The top of each worktree that holds one of `dirs`. There is at least one.
fn worktrees(dirs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut roots = Vec::new();
    for dir in dirs {
        if let Some(root) = Repository::discover(dir)?.as_ref().and_then(Repository::workdir)
            && !roots.iter().any(|known| known == root)
        {
            roots.push(root.to_owned());
        }
    }
    if roots.is_empty() { Err(no_repository()) } else { Ok(roots) }
}

impl Event {
    /// Where the tool ran, and then where the session started, since a tool can edit one repository from another.
    fn directories(&self) -> Vec<PathBuf> {
        let start = env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).or_else(|| env::current_dir().ok());
        let mut dirs: Vec<_> = self.cwd.iter().chain(&start).filter_map(|dir| dunce::canonicalize(dir).ok()).collect();
        dirs.dedup();
        dirs
    }

    fn named_paths(&self, cwd: &Path) -> Vec<PathBuf> {
        let Ok(ToolCall { tool_input }) = serde_json::from_slice(&self.text) else { return Vec::new() };
        let (path, command) =
            (String::from_utf8_lossy(&tool_input.file_path), String::from_utf8_lossy(&tool_input.command));
        match self.tool_name.as_deref() {
            _ if !path.is_empty() => vec![cwd.join(&*path)],
            Some("apply_patch") => agent::in_patch(&command, cwd),
            _ => agent::in_command(&command, cwd),
        }
    }
}
