//! An editor's side of the protocol, written out by hand so that it shares nothing with the server.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{BINARY, Repo};

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    repo: Repo,
    server: Child,
    messages: Receiver<Value>,
    /// The latest for each URI.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    pub publications: usize,
}

fn read_message(reader: &mut impl BufRead) -> Option<Value> {
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body = Vec::new();
    let length = head.first()?.strip_prefix("Content-Length: ").unwrap().parse().unwrap();
    reader.take(length).read_to_end(&mut body).unwrap();
    Some(serde_json::from_slice(&body).unwrap())
}

impl Editor {
    pub fn start(repo: &Repo) -> Self {
        let tags = json!({ "textDocument": { "publishDiagnostics": { "tagSupport": { "valueSet": [1, 2] } } } });
        Self::spawn(repo).initialized(tags)
    }

    /// The server starts outside the repository, as it may in an editor.
    pub fn spawn(repo: &Repo) -> Self {
        let mut command = repo.at("..").command(BINARY);
        command.args(["lsp", "--stdio", "--clientProcessId=1"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (mut reader, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || std::iter::from_fn(|| read_message(&mut reader)).try_for_each(|each| sender.send(each)));
        Self { repo: repo.clone(), server, messages, diagnostics: BTreeMap::new(), publications: 0 }
    }

    pub fn initialized(mut self, capabilities: Value) -> Self {
        let reply = self.request("initialize", json!({ "capabilities": capabilities }));
        assert_eq!(reply["result"]["capabilities"]["textDocumentSync"]["change"], 1);
        self.notify("initialized", json!({}));
        self
    }

    pub fn uri(&self, path: &str) -> String {
        let path = self.repo.dir.join(path).to_str().unwrap().replace('\\', "/");
        let encode = |byte: u8| match byte {
            b' ' | b'%' | 128.. => format!("%{byte:02X}"),
            _ => char::from(byte).to_string(),
        };
        format!("file:///{}", path.trim_start_matches('/').bytes().map(encode).collect::<String>())
    }

    pub fn send_raw(&mut self, bytes: &str) {
        self.server.stdin.as_mut().unwrap().write_all(bytes.as_bytes()).unwrap();
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        // No Rust string holds half of a surrogate pair.
        let body = message.to_string().replace("HALF", r"\ud83d");
        self.send_raw(&format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == 1).unwrap()
    }

    fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).unwrap();
        if message["method"] == "textDocument/publishDiagnostics" {
            self.publications += 1;
            let (uri, diagnostics) = (&message["params"]["uri"], &message["params"]["diagnostics"]);
            self.diagnostics.insert(uri.as_str().unwrap().to_owned(), diagnostics.as_array().unwrap().clone());
        }
        message
    }

    /// Opens the file as the disk has it.
    pub fn open(&mut self, path: &str) -> &mut Self {
        self.open_with(path, &String::from_utf8_lossy(&self.repo.read(path)))
    }

    pub fn open_with(&mut self, path: &str, text: &str) -> &mut Self {
        let document = json!({ "uri": self.uri(path), "languageId": "markdown", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self
    }

    pub fn change(&mut self, path: &str, text: &str) -> &mut Self {
        let params = json!({ "textDocument": { "uri": self.uri(path) }, "contentChanges": [{ "text": text }] });
        self.notify("textDocument/didChange", params);
        self
    }

    pub fn close(&mut self, path: &str) -> &mut Self {
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(path) } }));
        self
    }

    /// Those of one file, once the server has dealt with all that was sent.
    pub fn diagnostics_of(&mut self, path: &str) -> Vec<Value> {
        assert_eq!(self.request("test/unknown", json!({}))["error"]["code"], -32601);
        self.diagnostics.get(&self.uri(path)).cloned().unwrap_or_default()
    }

    /// Each as `code line:column`. Greyed text has the code `grey`, and its end too.
    pub fn marks(&mut self, path: &str) -> Vec<String> {
        let at = |position: &Value| format!("{}:{}", position["line"], position["character"]);
        let mark = |each: &Value| match each["tags"] == json!([1]) {
            true => format!("grey {}-{}", at(&each["range"]["start"]), at(&each["range"]["end"])),
            false => format!("{} {}", each["code"].as_str().unwrap_or("-"), at(&each["range"]["start"])),
        };
        self.diagnostics_of(path).iter().map(mark).collect()
    }

    /// Sends nothing, and waits until the server has given the file so many diagnostics of its own accord.
    pub fn wait_for(&mut self, path: &str, count: usize) {
        while self.diagnostics.get(&self.uri(path)).map_or(0, Vec::len) != count {
            self.receive();
        }
    }

    /// Closes the server's stdin.
    pub fn exit_code(&mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
