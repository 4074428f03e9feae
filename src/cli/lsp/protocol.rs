//! The messages that the server reads and writes, as far as it uses them.
//!
//! They are read here, since `lsp_server` refuses a whole message for half of a surrogate pair, which a buffer may hold.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use lsp_server::RequestId;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::report::TOOL_NAME;
use crate::report::lsp::{Diagnostic, UNNECESSARY};

/// Each change brings the whole text of its file.
const FULL_SYNC: u8 = 1;

pub struct Incoming {
    /// Only a request has one.
    pub id: Option<RequestId>,
    pub method: String,
    body: Vec<u8>,
}

/// Reads stdin ahead of the server, so that it can see what is waiting.
pub fn listen() -> Receiver<io::Result<Incoming>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        std::iter::from_fn(|| read(&mut io::stdin().lock()).transpose()).try_for_each(|message| sender.send(message))
    });
    receiver
}

fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    #[derive(Deserialize)]
    struct Envelope {
        id: Option<RequestId>,
        #[serde(default)]
        method: String,
    }

    let mut length = None;
    for line in input.lines() {
        match line?.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => length = value.trim().parse().ok(),
            Some(_) => {}
            None => {
                let mut body = Vec::new();
                input
                    .take(length.ok_or(io::Error::other("a message has no Content-Length"))?)
                    .read_to_end(&mut body)?;
                let Envelope { id, method } = serde_json::from_slice(&body)?;
                return Ok(Some(Incoming { id, method, body }));
            }
        }
    }
    Ok(None)
}

impl Incoming {
    /// `None` unless they have the form that the protocol asks for.
    pub fn params<'a, T: Deserialize<'a>>(&'a self) -> Option<T> {
        #[derive(Deserialize)]
        struct Body<T> {
            params: T,
        }
        serde_json::from_slice::<Body<T>>(&self.body).ok().map(|body| body.params)
    }
}

#[derive(Deserialize)]
pub struct InitializeParams {
    capabilities: Value,
}

impl InitializeParams {
    pub fn can_grey_text(&self) -> bool {
        let tags = &self.capabilities["textDocument"]["publishDiagnostics"]["tagSupport"]["valueSet"];
        tags.as_array().is_some_and(|tags| tags.contains(&UNNECESSARY.into()))
    }
}

/// Those of `didOpen`, `didChange`, `didSave` and `didClose`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentParams<'a> {
    #[serde(borrow)]
    pub text_document: Document<'a>,
    #[serde(borrow, default)]
    pub content_changes: Vec<Document<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Document<'a> {
    pub uri: String,
    #[serde(borrow)]
    text: Cow<'a, [u8]>,
}

impl Document<'_> {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.text).into_owned()
    }
}

pub const INITIALIZED: InitializeResult = InitializeResult {
    capabilities: Capabilities { text_document_sync: TextSync { open_close: true, change: FULL_SYNC, save: true } },
    server_info: ServerInfo { name: TOOL_NAME, version: env!("CARGO_PKG_VERSION") },
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InitializeResult {
    capabilities: Capabilities,
    server_info: ServerInfo,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Capabilities {
    text_document_sync: TextSync,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TextSync {
    open_close: bool,
    change: u8,
    save: bool,
}

#[derive(Serialize)]
struct ServerInfo {
    name: &'static str,
    version: &'static str,
}

#[derive(Serialize)]
pub struct ShowMessage {
    pub r#type: u8,
    pub message: String,
}

#[derive(Serialize)]
pub struct PublishDiagnostics {
    pub uri: String,
    pub diagnostics: Vec<Diagnostic>,
}
