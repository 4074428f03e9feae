//! The language server in the real Neovim, headless, with the config that the docs give.

use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Repo, Run, code_block, text};

/// Only an editor or a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Neovim {
    repo: Repo,
    process: Child,
}

/// Two that start at once race to make their log's folder, and the loser would log into the worktree.
fn headless(repo: &Repo) -> Command {
    let mut nvim = repo.command("nvim");
    nvim.arg("--headless").env("NVIM_LOG_FILE", repo.home().join("nvim.log")).stdin(Stdio::null());
    nvim
}

impl Neovim {
    /// Opens each file in a window of its own, with the cursor in the first.
    fn start(repo: &Repo, files: &[&str]) -> Self {
        let config = code_block("docs/editing.md", "`init.lua`");
        repo.write(repo.home().join(".config/nvim/init.lua"), config);
        let mut nvim = headless(repo);
        nvim.args(["-n", "--listen"]).arg(repo.home().join("socket")).arg("-o").args(files);
        let process = nvim.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let editor = Self { repo: repo.clone(), process };
        for file in files {
            editor.wait_for(&format!("luaeval('#vim.lsp.get_clients({{ bufnr = _A }})', bufnr('^{file}$'))"), json!(1));
        }
        editor
    }

    fn remote(&self, flag: &str, argument: &str) -> Run {
        let socket = self.repo.home().join("socket");
        Run::of(headless(&self.repo).args(["--clean", "--server"]).arg(socket).args([flag, argument]))
    }

    fn press(&self, keys: &str) {
        self.remote("--remote-send", keys).exits(0);
    }

    #[track_caller]
    fn wait_for(&self, expression: &str, expected: Value) {
        let start = Instant::now();
        loop {
            let run = self.remote("--remote-expr", &format!("json_encode({expression})"));
            if serde_json::from_str::<Value>(&run.stdout).is_ok_and(|value| value == expected) {
                return;
            }
            assert!(start.elapsed() < PATIENCE, "{expression} is not {expected}: {}", run.both());
            sleep(Duration::from_millis(50));
        }
    }

    /// Waits until just these stretches are drawn grey, each as the line and the byte of its start and of its end.
    #[track_caller]
    fn greys(&self, file: &str, stretches: Value) {
        let marks = format!("nvim_buf_get_extmarks(bufnr('^{file}$'), -1, 0, -1, {{'details': v:true}})");
        let grey = format!("filter({marks}, {{_, mark -> get(mark[3], 'hl_group') is# 'DiagnosticUnnecessary'}})");
        self.wait_for(
            &format!("map({grey}, {{_, mark -> mark[1:2] + [mark[3].end_row, mark[3].end_col]}})"),
            stretches,
        );
    }

    /// Waits until the file has errors on just these lines, from 0.
    #[track_caller]
    fn has_errors(&self, file: &str, lines: Value) {
        let errors = format!("luaeval('vim.diagnostic.get(_A, {{ severity = 1 }})', bufnr('^{file}$'))");
        self.wait_for(&format!("map({errors}, {{_, error -> error.lnum}})"), lines);
    }
}

impl Drop for Neovim {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
#[ignore = "needs Neovim"]
fn typing_in_an_unsaved_root_file_greys_the_tail_of_a_nested_one() {
    let repo = Repo::with(&[("AGENTS.md", 20_000)]);
    // 1,000 lines of 12 bytes, which leave 768.
    repo.write("web/AGENTS.md", "\u{e9}\u{1f600}\u{8a9e}ab\n".repeat(1000)).write("../notes.md", text("notes", 40_000));
    let nvim = Neovim::start(repo.commit(), &["AGENTS.md", "web/AGENTS.md", "../notes.md"]);

    // 784 bytes, so the last 16 are cut: from inside the third character of the last line but one.
    nvim.press("Go<Esc>783ax<Esc>");
    nvim.greys("web/AGENTS.md", json!([[998, 6, 999, 11]]));
    nvim.has_errors("AGENTS.md", json!([500]));
    assert_eq!(repo.git("status --porcelain"), "");

    nvim.press(":undo 0<CR>");
    nvim.greys("web/AGENTS.md", json!([]));
    nvim.has_errors("AGENTS.md", json!([]));

    // Once it is committed from outside, the loss is old: still grey, and no error.
    nvim.press("Go<Esc>783ax<Esc>:write<CR>");
    nvim.wait_for("getfsize('AGENTS.md')", json!(20_784));
    nvim.has_errors("web/AGENTS.md", json!([998]));
    repo.commit();
    nvim.has_errors("web/AGENTS.md", json!([]));
    nvim.has_errors("AGENTS.md", json!([]));
    nvim.greys("web/AGENTS.md", json!([[998, 6, 999, 11]]));

    nvim.wait_for("luaeval('#vim.diagnostic.get(_A)', bufnr('notes.md'))", json!(0));
}

#[test]
#[ignore = "needs Neovim"]
fn a_crlf_checkout_is_blamed_only_for_what_is_typed() {
    let repo = Repo::with(&[("AGENTS.md", 20_000), ("web/AGENTS.md", 12_720)]);
    repo.git("clone -q -c core.autocrlf=true . ../windows");
    let nvim = Neovim::start(&repo.at("../windows"), &["AGENTS.md", "web/AGENTS.md"]);
    nvim.wait_for("&fileformat", json!("dos"));
    nvim.press("Go<Esc>79ax<Esc>");
    nvim.greys("web/AGENTS.md", json!([[317, 8, 317, 39]]));
    nvim.press(":undo 0<CR>");
    nvim.greys("web/AGENTS.md", json!([]));
    nvim.has_errors("AGENTS.md", json!([]));
}

/// VS Code itself is not run. Its matchers are JavaScript's regular expressions.
#[test]
#[ignore = "needs Node.js"]
fn the_pattern_of_the_vs_code_task_matches_what_its_command_prints() {
    let tasks: Value = serde_json::from_str(&code_block("docs/editing.md", "`.vscode/tasks.json`")).unwrap();
    let (task, repo) = (&tasks["tasks"][0], Repo::with(&[("my web/AGENTS.md", 80)]));
    let line = repo.sized(&[("my web/AGENTS.md", 32_800)]).sh(task["command"].as_str().unwrap()).exits(1).stdout;
    let pattern = &task["problemMatcher"]["pattern"];
    let script = format!("JSON.stringify(new RegExp({}).exec({}))", pattern["regexp"], json!(line.trim_end()));
    let groups = Run::of(repo.command("node").args(["-p", &script])).exits(0).json();
    let fields =
        ["file", "line", "column", "severity", "code"].map(|key| &groups[pattern[key].as_u64().unwrap() as usize]);
    assert_eq!(json!(fields), json!(["my web/AGENTS.md", "3", "1", "error", "overflow"]));
}
