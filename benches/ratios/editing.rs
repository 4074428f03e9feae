//! What runs while files are edited: the agent's hook, `check --worktree` and the language server.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::measure::{command, median, milliseconds, output, scratch};
use crate::monorepo::Monorepo;
use crate::{HOOK, row};

const STATUS: &str = "git status --porcelain";
const STATUS_IGNORED: &str = "git status --porcelain --ignored";

pub fn rows() {
    let repo = Monorepo::build(&scratch().join("edited"), 100_000, 500, 1);
    let dir = &repo.dir;
    output(dir, "git read-tree --reset -u HEAD");
    add_ignored_files(dir);
    // Git reads again every file that is as young as the index.
    std::thread::sleep(Duration::from_secs(1));
    output(dir, "git update-index --force-write-index --refresh");

    let root_text = fs::read_to_string(dir.join("AGENTS.md")).unwrap();
    for (what, path) in [("ordinary file", repo.ordinary_file.as_str()), ("root file", "AGENTS.md")] {
        File::options().append(true).open(dir.join(path)).unwrap().write_all(b"One more line.\n").unwrap();
        row(&format!("`hook agent`, {what}, 100,000 files"), "ms", agent_hook(dir, path), &format!("`{STATUS}`"), 0.5);
        let times = milliseconds(dir, 7, ["git-codex-budget check --worktree", STATUS_IGNORED]);
        row(&format!("`check --worktree`, {what}, 100,000 files"), "ms", times, &format!("`{STATUS_IGNORED}`"), 2.0);
    }

    output(dir, "git checkout -q .");
    output(dir, "git add AGENTS.md");
    let nested = output(dir, "git ls-files */AGENTS.md").lines().nth(250).unwrap().to_owned();
    for (what, path) in [("nested file", nested.as_str()), ("root file", "AGENTS.md")] {
        let (mut server, text) = (Server::start(dir, path), fs::read_to_string(dir.join(path)).unwrap());
        let ours = median((0..21).map(|round| server.keystroke(&format!("{text}Line {round}.\n"))).collect());
        fs::write(dir.join(path), text + "Line 20.\n").unwrap();
        output(dir, &format!("git add {path}"));
        let work = format!("`lsp`, a keystroke, {what}, 100,000 files");
        row(&work, "ms", [ours, milliseconds(dir, 21, [HOOK])[0]], "`hook` for the same edit", 1.0);
        output(dir, "git reset -q --hard");
    }

    let mut server = Server::start(dir, "AGENTS.md");
    let mut memory_after = |edits: std::ops::Range<usize>| {
        edits.for_each(|edit| _ = server.keystroke(&format!("{root_text}Line {edit}.\n")));
        server.mebibytes()
    };
    let [early, late] = [0..100, 100..1100].map(&mut memory_after);
    row("Memory of `lsp` after 1,000 more edits of the root file", "MiB", [late, early], "after 100 edits", 1.1);
}

/// 100,000 files in `node_modules`.
fn add_ignored_files(dir: &Path) {
    fs::write(dir.join(".git/info/exclude"), "node_modules\n").unwrap();
    for package in 0..10_000 {
        let package = dir.join(format!("node_modules/package-{}/lib-{}", package / 10, package % 10));
        fs::create_dir_all(&package).unwrap();
        (0..10).for_each(|file| _ = File::create(package.join(format!("module-{file}.js"))).unwrap());
    }
}

/// The hook with nothing to report, and `git status`, in turns.
fn agent_hook(dir: &Path, edited: &str) -> [f64; 2] {
    let event =
        json!({ "session_id": "bench", "cwd": dir, "tool_name": "Edit", "tool_input": { "file_path": edited } });
    let event_file = dir.join(".git/event.json");
    fs::write(&event_file, event.to_string()).unwrap();
    let time = |line: &str| {
        let mut command = command(dir, line);
        command.stdin(File::open(&event_file).unwrap()).env("TMPDIR", dir.join(".git"));
        let start = Instant::now();
        let output = command.output().unwrap();
        assert!(output.status.success() && (line == STATUS || output.stdout.is_empty()), "{line}: {output:?}");
        start.elapsed().as_secs_f64() * 1000.0
    };
    let (ours, theirs) = (0..21).map(|_| (time("git-codex-budget hook agent"), time(STATUS))).unzip();
    [median(ours), median(theirs)]
}

/// The language server, with one file open.
struct Server {
    process: Child,
    replies: BufReader<ChildStdout>,
    uri: String,
}

impl Server {
    fn start(dir: &Path, path: &str) -> Self {
        let mut command = command(dir, "git-codex-budget lsp");
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut server = Self { process, replies, uri: format!("file://{}", dir.join(path).display()) };
        server.send(json!({ "id": 1, "method": "initialize", "params": { "capabilities": {} } }));
        server.send(json!({ "method": "initialized", "params": {} }));
        let document = json!({ "uri": server.uri, "text": fs::read_to_string(dir.join(path)).unwrap() });
        server.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }));
        server.await_diagnostics();
        server
    }

    fn send(&mut self, message: Value) {
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.process.stdin.as_mut().unwrap().write_all(framed.as_bytes()).unwrap();
    }

    fn await_diagnostics(&mut self) {
        loop {
            let lines = self.replies.by_ref().lines().map(Result::unwrap);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let mut body = vec![0; head[0].strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
            self.replies.read_exact(&mut body).unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap();
            if message["params"]["uri"] == self.uri {
                return assert_eq!(message["params"]["diagnostics"], json!([]));
            }
        }
    }

    /// The milliseconds from a change to its diagnostics.
    fn keystroke(&mut self, text: &str) -> f64 {
        let params = json!({ "textDocument": { "uri": self.uri }, "contentChanges": [{ "text": text }] });
        let start = Instant::now();
        self.send(json!({ "method": "textDocument/didChange", "params": params }));
        self.await_diagnostics();
        start.elapsed().as_secs_f64() * 1000.0
    }

    /// Peak resident memory.
    fn mebibytes(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with("VmHWM:")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes its stdin, which ends it.
        let _ = self.process.wait();
    }
}
