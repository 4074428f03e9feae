//! A language server on stdio. It gives diagnostics and nothing else.

mod project;
mod protocol;
mod uri;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use lsp_server::{ErrorCode, Message, Notification, RequestId, Response};

use self::project::{OpenFile, OpenProject};
use self::protocol::{Document, DocumentParams, INITIALIZED, Incoming, InitializeParams, ShowMessage};
use super::flags::Judging;
use crate::report::lsp::WARNING;
use crate::text::{Context, Result};

/// How often an idle server looks for changes that were made outside the editor.
const POLL_EVERY: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Args {
    /// Some editors always pass this
    #[arg(long, hide = true)]
    stdio: bool,

    /// And this. The server ends with the editor all the same, since its stdin is closed
    #[arg(long = "clientProcessId", hide = true)]
    client_process_id: Option<String>,

    #[command(flatten)]
    judging: Judging,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

struct Server<'a> {
    flags: &'a Judging,
    phase: Phase,
    can_grey_text: bool,
    /// By the top of the worktree.
    projects: BTreeMap<PathBuf, OpenProject>,
}

/// As the protocol asks, it passes only if the editor sent `shutdown` before the end.
pub fn run(args: &Args) -> Result<bool> {
    let mut server =
        Server { flags: &args.judging, phase: Phase::Starting, can_grey_text: false, projects: BTreeMap::new() };
    server.serve().context("cannot read the editor's message")?;
    Ok(server.phase == Phase::ShutDown)
}

impl Server<'_> {
    fn serve(&mut self) -> io::Result<()> {
        let messages = protocol::listen();
        loop {
            match messages.recv_timeout(POLL_EVERY) {
                // All that came while the last edit was judged is judged together.
                Ok(first) => {
                    for message in [first].into_iter().chain(messages.try_iter()) {
                        let message = message?;
                        match &message.id {
                            None if message.method == "exit" => return Ok(()),
                            None => self.take_notice(&message),
                            Some(id) => send(self.answer(id.clone(), &message)),
                        }
                    }
                }
                Err(RecvTimeoutError::Timeout) => self.projects.values_mut().for_each(OpenProject::poll),
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            self.publish();
        }
    }

    fn answer(&mut self, id: RequestId, request: &Incoming) -> Response {
        // A reply then tells the editor that it has the diagnostics for all that it sent before.
        self.publish();
        let (code, reason) = match (self.phase, request.method.as_str()) {
            (Phase::Starting, "initialize") => {
                self.phase = Phase::Running;
                self.can_grey_text = request.params::<InitializeParams>().is_some_and(|params| params.can_grey_text());
                return Response::new_ok(id, INITIALIZED);
            }
            (Phase::Running, "shutdown") => {
                self.phase = Phase::ShutDown;
                self.projects.clear();
                return Response::new_ok(id, ());
            }
            (Phase::Starting, _) => (ErrorCode::ServerNotInitialized, "came before initialize"),
            (Phase::Running, "initialize") => (ErrorCode::InvalidRequest, "came twice"),
            (Phase::Running, _) => (ErrorCode::MethodNotFound, "is not supported"),
            (Phase::ShutDown, _) => (ErrorCode::InvalidRequest, "came after shutdown"),
        };
        Response::new_err(id, code as i32, format!("{} {reason}", request.method))
    }

    fn take_notice(&mut self, notice: &Incoming) {
        let (Phase::Running, Some(params)) = (self.phase, notice.params::<DocumentParams<'_>>()) else { return };
        let uri = &params.text_document.uri;
        if notice.method == "textDocument/didOpen" {
            self.open(&params.text_document);
        }
        let Some(project) = self.projects.values_mut().find(|project| project.files.contains_key(uri)) else { return };
        match notice.method.as_str() {
            "textDocument/didOpen" | "textDocument/didSave" => {}
            "textDocument/didClose" => _ = project.files.remove(uri),
            "textDocument/didChange" => {
                if let (Some(file), Some(change)) = (project.files.get_mut(uri), params.content_changes.last()) {
                    file.text = change.text();
                }
            }
            _ => return,
        }
        project.resend(uri);
        project.needs_judging = true;
    }

    /// A file that is in no worktree is left alone.
    fn open(&mut self, document: &Document<'_>) {
        let Some(file) = uri::to_path(&document.uri) else { return };
        match project::locate(&file) {
            Ok(Some((root, path))) => {
                let project = self.projects.entry(root.clone()).or_insert_with(|| OpenProject::new(root));
                project.files.insert(document.uri.clone(), OpenFile { path, text: document.text() });
            }
            Ok(None) => {}
            Err(error) => {
                let message = format!("git codex-budget cannot check {}: {}", file.display(), error.message);
                send(Notification::new("window/showMessage".into(), ShowMessage { r#type: WARNING, message }));
            }
        }
    }

    fn publish(&mut self) {
        let due = self.projects.values_mut().filter(|project| project.needs_judging);
        for mut update in due.flat_map(|project| project.update(self.flags)) {
            if !self.can_grey_text {
                update.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.tags = None);
            }
            send(Notification::new("textDocument/publishDiagnostics".into(), update));
        }
        self.projects.retain(|_, project| !project.files.is_empty());
    }
}

/// If the editor is gone, the next read says so.
fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}
