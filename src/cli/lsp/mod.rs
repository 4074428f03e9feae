//! A language server on stdio. It gives diagnostics and nothing else.

mod project;
mod uri;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use self::project::{OpenFile, OpenProject};
use super::flags::Judging;
use crate::report::TOOL_NAME;
use crate::text::{Context, Result};

/// How often an idle server looks for changes that were made outside the editor.
const POLL_EVERY: Duration = Duration::from_millis(500);
/// Each change brings the whole text of its file.
const FULL_SYNC: u8 = 1;
const WARNING: u8 = 2;

#[derive(clap::Args)]
pub struct Args {
    /// Some editors always pass this
    #[arg(long, hide = true)]
    stdio: bool,

    #[command(flatten)]
    judging: Judging,
}

struct Server<'a> {
    connection: Connection,
    flags: &'a Judging,
    /// By the top of the worktree.
    projects: BTreeMap<PathBuf, OpenProject>,
    is_shut_down: bool,
}

/// As the protocol asks, it passes only if the editor sent `shutdown` before the end.
pub fn run(args: &Args) -> Result<bool> {
    let (connection, threads) = Connection::stdio();
    let (id, _) = connection.initialize_start().context("the editor did not begin with `initialize`")?;
    let sync = json!({ "openClose": true, "change": FULL_SYNC, "save": true });
    let about = json!({ "name": TOOL_NAME, "version": env!("CARGO_PKG_VERSION") });
    let result = json!({ "capabilities": { "textDocumentSync": sync }, "serverInfo": about });
    connection.initialize_finish(id, result).context("the editor did not send `initialized`")?;

    let is_shut_down =
        Server { connection, flags: &args.judging, projects: BTreeMap::new(), is_shut_down: false }.serve();
    threads.join().context("cannot talk to the editor")?;
    Ok(is_shut_down)
}

impl Server<'_> {
    fn serve(mut self) -> bool {
        loop {
            match self.connection.receiver.recv_timeout(POLL_EVERY) {
                Ok(Message::Notification(notification)) if notification.method == "exit" => return self.is_shut_down,
                Ok(Message::Notification(notification)) => self.take_notice(notification),
                Ok(Message::Request(request)) => self.answer(request),
                Ok(Message::Response(_)) => {}
                Err(cause) if cause.is_timeout() => self.projects.values_mut().for_each(OpenProject::poll),
                Err(_) => return self.is_shut_down,
            }
            // Keystrokes that came while the last one was judged are judged together.
            if self.connection.receiver.is_empty() {
                self.publish();
            }
        }
    }

    fn answer(&mut self, Request { id, method, .. }: Request) {
        // A reply then tells the editor that it has the diagnostics for all that it sent before.
        self.publish();
        if method == "shutdown" {
            self.is_shut_down = true;
            self.projects.clear();
            self.send(Response::new_ok(id, ()));
        } else {
            self.send(Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("{method} is not supported")));
        }
    }

    fn take_notice(&mut self, Notification { method, params }: Notification) {
        let Some(uri) = params["textDocument"]["uri"].as_str() else { return };
        if method == "textDocument/didOpen" {
            self.open(uri, &params["textDocument"]["text"]);
        }
        let Some(project) = self.projects.values_mut().find(|project| project.files.contains_key(uri)) else { return };
        match method.as_str() {
            "textDocument/didOpen" | "textDocument/didSave" => {}
            "textDocument/didClose" => _ = project.files.remove(uri),
            "textDocument/didChange" => {
                let text = params["contentChanges"].as_array().and_then(|changes| changes.last()?["text"].as_str());
                if let (Some(file), Some(text)) = (project.files.get_mut(uri), text) {
                    text.clone_into(&mut file.text);
                }
            }
            _ => return,
        }
        project.resend(uri);
        project.needs_judging = true;
    }

    /// A file that is in no worktree is left alone.
    fn open(&mut self, uri: &str, text: &Value) {
        let (Some(file), Some(text)) = (uri::to_path(uri), text.as_str()) else { return };
        match project::locate(&file) {
            Ok(Some((root, path))) => {
                let project = self.projects.entry(root.clone()).or_insert_with(|| OpenProject::new(root));
                project.files.insert(uri.to_owned(), OpenFile { path, text: text.to_owned() });
            }
            Ok(None) => {}
            Err(error) => {
                let message = format!("git codex-budget cannot check {}: {}", file.display(), error.message);
                let params = json!({ "type": WARNING, "message": message });
                self.send(Notification::new("window/showMessage".into(), params));
            }
        }
    }

    fn publish(&mut self) {
        let due = self.projects.values_mut().filter(|project| project.needs_judging);
        for update in due.flat_map(|project| project.update(self.flags)).collect::<Vec<_>>() {
            self.send(Notification::new("textDocument/publishDiagnostics".into(), update));
        }
        self.projects.retain(|_, project| !project.files.is_empty());
    }

    /// If the editor is gone, the next read says so.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }
}
