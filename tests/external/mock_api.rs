//! Runs an agent program with no account, none of the caller's environment, and no network but a mock of the API.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{env, fs, io, thread};

use serde_json::{Value, json};

use crate::support::{Repo, Run, project_path};

const ISOLATED: &str = "CODEX_BUDGET_TEST_ISOLATED";

pub struct MockApi {
    pub url: String,
    model: Arc<Mutex<Model>>,
}

/// Makes the calls in order, one for each request, and then says "ok".
#[derive(Default)]
struct Model {
    calls: VecDeque<ToolCall>,
    requests: Vec<Value>,
}

/// The name of a tool and its input, which is a string for a tool that takes free text.
pub type ToolCall = (&'static str, Value);

/// Starts the calling test again in a network namespace that has only loopback, and runs `test` there.
pub fn isolated(test: impl FnOnce(&MockApi)) {
    if env::var_os(ISOLATED).is_some() {
        return test(&MockApi::start());
    }
    let mut again = Command::new("unshare");
    again.args(["-rn", "sh", "-ec", r#"PATH=$PATH:/usr/sbin:/sbin ip link set lo up; exec "$@""#, "sh"]);
    again.arg(env::current_exe().unwrap()).args([thread::current().name().unwrap(), "--exact"]);
    let run = Run::of(again.args(["--ignored", "--nocapture"]).env(ISOLATED, "1"));
    print!("{}", run.exits(0).says("1 passed").stdout);
}

/// The program that `variable` names, confined.
pub fn command(repo: &Repo, variable: &str) -> Command {
    confined(repo, project_path("").join(env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set"))))
}

/// The program in the repository's throwaway home, with an empty `/etc`.
pub fn confined(repo: &Repo, program: impl AsRef<OsStr>) -> Command {
    fs::create_dir_all(repo.home().join("etc")).unwrap();
    let mut command = Command::new("unshare");
    command.args(["-m", "sh", "-ec", r#"mount --bind "$HOME/etc" /etc; exec timeout 120 "$@""#, "sh"]).arg(program);
    command.env_clear().env("PATH", env::var_os("PATH").unwrap()).env("HOME", repo.home()).env("TMPDIR", repo.home());
    command.env("ANTHROPIC_API_KEY", "dummy").current_dir(&repo.dir).stdin(Stdio::null());
    command
}

impl MockApi {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let api = Self { url: format!("http://{}", listener.local_addr().unwrap()), model: Arc::default() };
        let model = api.model.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let model = model.clone();
                thread::spawn(move || answer(&stream, &model));
            }
        });
        api
    }

    /// The body of the one request for a message that `command` makes.
    #[track_caller]
    pub fn request_of(&self, command: &mut Command) -> Value {
        self.converse(command, Vec::new()).remove(0)
    }

    /// Has the model make `calls`. Returns the first request, and then the one that followed each call.
    #[track_caller]
    pub fn converse(&self, command: &mut Command, calls: Vec<ToolCall>) -> Vec<Value> {
        let expected = calls.len() + 1;
        self.model.lock().unwrap().calls = calls.into();
        let run = Run::of(command).exits(0);
        let requests = std::mem::take(&mut self.model.lock().unwrap().requests);
        assert_eq!(requests.len(), expected, "{}", run.both());
        requests
    }
}

fn answer(mut stream: &TcpStream, model: &Mutex<Model>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let events = match head.first().and_then(|line| line.split([' ', '?']).nth(1)) {
        Some("/v1/messages") => anthropic_events,
        Some("/v1/responses") => openai_events,
        _ => return write!(stream, "HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n"),
    };
    let mut model = model.lock().unwrap();
    model.requests.push(serde_json::from_slice(&body)?);
    let events = events(model.calls.pop_front(), model.requests.len());
    write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n")?;
    events.iter().try_for_each(|event| write!(stream, "event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()))
}

fn anthropic_events(call: Option<ToolCall>, number: usize) -> Vec<Value> {
    let (block, delta, stop_reason) = match call {
        Some((name, input)) => (
            json!({ "type": "tool_use", "id": format!("toolu_{number}"), "name": name, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
            "tool_use",
        ),
        None => (json!({ "type": "text", "text": "" }), json!({ "type": "text_delta", "text": "ok" }), "end_turn"),
    };
    let (id, usage) = (format!("msg_{number}"), json!({ "input_tokens": 1, "output_tokens": 1 }));
    let message =
        json!({ "id": id, "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage });
    vec![
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]
}

fn openai_events(call: Option<ToolCall>, number: usize) -> Vec<Value> {
    let item = match call {
        Some((name, input)) => {
            json!({ "type": "custom_tool_call", "call_id": format!("call_{number}"), "name": name, "input": input })
        }
        None => json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": "ok" }] }),
    };
    let (id, usage) = (format!("resp_{number}"), json!({ "input_tokens": 1, "output_tokens": 1, "total_tokens": 2 }));
    vec![
        json!({ "type": "response.created", "response": { "id": id } }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "id": id, "usage": usage } }),
    ]
}
