//! `hook agent`, fed the events that Codex and Claude Code send.

mod edits;
mod message;
#[cfg(target_os = "linux")]
mod properties;
mod trouble;

use std::io::Write;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::{BINARY, Repo};

/// 2,768 bytes are left in `web`.
fn nearly_full() -> Repo {
    Repo::with(&[("AGENTS.md", 20_000), ("web/AGENTS.md", 10_000), ("web/code", 1)])
}

fn event(repo: &Repo, tool: &str, input: Value) -> Value {
    json!({
        "hook_event_name": "PostToolUse",
        "session_id": "first",
        "cwd": repo.dir,
        "tool_name": tool,
        "tool_input": input,
        "tool_response": "",
    })
}

fn shell(repo: &Repo, command: &str) -> Value {
    event(repo, "Bash", json!({ "command": command }))
}

fn start(repo: &Repo, flags: &str, input: &[u8]) -> Child {
    let mut hook = repo.command(BINARY);
    hook.args(["hook", "agent"]).args(flags.split_whitespace()).env_remove("CLAUDE_PROJECT_DIR");
    hook.env("TMPDIR", repo.home()).env("TMP", repo.home());
    let mut child = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child
}

/// What the hook printed, or null. It must exit 0 with nothing on stderr, and use only the keys that both agents take.
#[track_caller]
fn finish(child: Child) -> Value {
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), String::from_utf8(output.stderr).unwrap()), (Some(0), String::new()));
    if output.stdout.is_empty() {
        return Value::Null;
    }
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    let keys: Vec<_> = reply.as_object().unwrap().keys().map(String::as_str).collect();
    assert!(matches!(keys[..], ["hookSpecificOutput" | "systemMessage"]), "{reply}");
    reply
}

#[track_caller]
fn reply(repo: &Repo, event: &Value) -> Value {
    finish(start(repo, "", event.to_string().as_bytes()))
}

/// The text for the model, which is empty if there is none.
#[track_caller]
fn context(repo: &Repo, event: &Value) -> String {
    let reply = reply(repo, event);
    assert_eq!(reply["systemMessage"], Value::Null);
    let text = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default();
    assert!(text.len() <= 2000, "{} bytes: {text}", text.len());
    text.to_owned()
}

/// The context after a command that names no file.
#[track_caller]
fn after_script(repo: &Repo) -> String {
    context(repo, &shell(repo, "make"))
}

#[track_caller]
fn assert_has(text: &str, expected: &str) {
    assert!(text.contains(expected), "no {expected:?} in:\n{text}");
}
