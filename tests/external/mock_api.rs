//! Runs an agent program with no account, none of the caller's environment, and no network but a mock of the API.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::{env, fs, io, thread};

use serde_json::{Value, json};

use crate::support::{Repo, Run, project_path};

const ISOLATED: &str = "CODEX_BUDGET_TEST_ISOLATED";

pub struct MockApi {
    pub url: String,
    requests: Receiver<Value>,
}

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

/// The program that `variable` names, in the repository's throwaway home and with an empty `/etc`.
pub fn command(repo: &Repo, variable: &str) -> Command {
    let program = project_path("").join(env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")));
    fs::create_dir_all(repo.home().join("etc")).unwrap();
    let mut command = Command::new("unshare");
    command.args(["-m", "sh", "-ec", r#"mount --bind "$HOME/etc" /etc; exec timeout 120 "$@""#, "sh"]).arg(program);
    command.env_clear().env("PATH", env::var_os("PATH").unwrap()).env("HOME", repo.home()).env("TMPDIR", repo.home());
    command.env("ANTHROPIC_API_KEY", "dummy").current_dir(&repo.dir).stdin(Stdio::null());
    command
}

impl MockApi {
    fn start() -> Self {
        let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
        let url = format!("http://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let sender = sender.clone();
                thread::spawn(move || answer(&stream, &sender));
            }
        });
        Self { url, requests }
    }

    /// The body of the one request for a message that `command` makes.
    #[track_caller]
    pub fn request_of(&self, command: &mut Command) -> Value {
        let run = Run::of(command).exits(0);
        let mut requests: Vec<_> = self.requests.try_iter().collect();
        assert_eq!(requests.len(), 1, "{}", run.both());
        requests.remove(0)
    }
}

fn answer(mut stream: &TcpStream, requests: &Sender<Value>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    if head.first().and_then(|line| line.split([' ', '?']).nth(1)) != Some("/v1/messages") {
        return write!(stream, "HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n");
    }
    requests.send(serde_json::from_slice(&body)?).map_err(io::Error::other)?;
    write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n")?;
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let message =
        json!({ "id": "m", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage });
    let events = [
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": { "type": "text", "text": "" } }),
        json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": "ok" } }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ];
    events.iter().try_for_each(|event| write!(stream, "event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()))
}
