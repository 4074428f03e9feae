//! The `PostToolUse` hook of Codex and Claude Code: one JSON event on stdin, and at most one JSON reply on stdout.
//!
//! Nothing here may fail, since both take the exit code 2 to mean "block".

use std::env;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value, json};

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
    tool_input: Value,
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
    let mut reply = Map::new();
    match panics::catching(|| news(&event, flags?, &conversation)) {
        Ok(None) => {}
        Ok(Some(context)) => {
            // Claude Code drops a reply that names another event than the one it sent.
            let name = event.hook_event_name.as_deref().unwrap_or("PostToolUse");
            reply.insert("hookSpecificOutput".into(), json!({ "hookEventName": name, "additionalContext": context }));
        }
        Err(Error { message, help }) => {
            let help = help.map_or(String::new(), |help| format!(" ({help})"));
            let message = safe(format_args!("git codex-budget cannot check the agent's edits: {message}{help}"));
            if conversation.is_first_to_say(&message) {
                reply.insert("systemMessage".into(), message.into());
            }
        }
    }
    if !reply.is_empty() {
        let _ = writeln!(io::stdout(), "{}", Value::Object(reply));
    }
}

fn read_event() -> Result<Event> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).context("cannot read stdin")?;
    // The parser's own message has a line and a column, so it would be new, and be shown, on every call.
    serde_json::from_slice(&input).map_err(|_| Error::new("stdin does not hold the JSON event of a tool call"))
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
        match (self.tool_input["file_path"].as_str(), self.tool_input["command"].as_str()) {
            (Some(path), _) => vec![cwd.join(path)],
            (None, Some(patch)) if self.tool_name.as_deref() == Some("apply_patch") => agent::in_patch(patch, cwd),
            (None, Some(command)) => agent::in_command(command, cwd),
            (None, None) => Vec::new(),
        }
    }
}
