//! The hook that `install --agent` wrote, in the real Codex and the real Claude Code, with a scripted model.

use std::env;
use std::fs::{self, File};
use std::process::Command;

use serde_json::{Value, json};

use crate::mock_api::{self, MockApi, ToolCall};
use crate::support::{BINARY, Repo, Run, project_path, text};

const OUR_OPENING: &str = "git codex-budget would block a commit";
const GROW_ROOT: &str = "cat rules.txt >> AGENTS.md";

/// 2,768 bytes are left in `web`, and `rules.txt` holds 4,000.
fn project(agent: &str) -> Repo {
    let repo = Repo::new();
    let sections = (1..=5).map(|number| format!("## Topic {number}\n\n{}\n", text(&format!("Root {number}"), 3987)));
    repo.write("AGENTS.md", sections.collect::<String>()).write("rules.txt", rules());
    repo.sized(&[("web/AGENTS.md", 10_000), ("web/code", 1)]).run(&format!("install --agent {agent}")).exits(0);
    repo.commit();
    repo
}

fn rules() -> String {
    format!("## Release\n\n{}\n", text("Release", 3987))
}

/// Gives the agent the `PATH` of `repo`, and a temporary directory that does not hold its home.
fn with_our_path(mut agent: Command, repo: &Repo) -> Command {
    let ours = repo.command("git");
    let path = ours.get_envs().find(|(name, _)| *name == "PATH").unwrap().1.unwrap();
    fs::create_dir_all(repo.home().join("tmp")).unwrap();
    agent.env("PATH", path).env("TMPDIR", repo.home().join("tmp"));
    agent
}

/// All the text that the model got after each of its calls.
fn heard_after_each(requests: Vec<Value>) -> Vec<String> {
    fn strings(value: &Value) -> String {
        match value {
            Value::String(text) => format!("{text}\n"),
            Value::Array(items) => items.iter().map(strings).collect(),
            Value::Object(fields) => fields.values().map(strings).collect(),
            _ => String::new(),
        }
    }
    let is_the_models = |item: &&Value| item["role"] == "assistant" || item["type"] == "custom_tool_call";
    let newest = |request: &Value| {
        let items = request.get("input").unwrap_or(&request["messages"]).as_array().unwrap();
        items.iter().rev().take_while(|item| !is_the_models(item)).map(strings).collect()
    };
    requests[1..].iter().map(newest).collect()
}

pub fn in_codex(api: &MockApi, repo: &Repo, dir: &str, calls: Vec<ToolCall>) -> Vec<String> {
    // Two sandboxes that may both write in /tmp race over their mounts there.
    let config = format!(
        "model_provider = 'mock'\nmodel_providers.mock = {{ name = 'mock', base_url = '{}/v1' }}\n\
         check_for_update_on_startup = false\nanalytics.enabled = false\nfeatures.plugins = false\n\
         allow_login_shell = false\nsandbox_workspace_write.exclude_slash_tmp = true\n\
         projects.{:?}.trust_level = 'trusted'\n",
        api.url, repo.dir
    );
    repo.write(repo.home().join(".codex/config.toml"), config);
    let program = env::var_os("CODEX_BIN").map_or("codex".into(), |path| project_path("").join(path));
    let mut codex = with_our_path(mock_api::confined(&repo.at(dir), program), repo);
    // The flag stands in for the approval that a person gives at the start.
    codex.args(["exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust", "Go on."]);
    heard_after_each(api.converse(&mut codex, calls))
}

/// Codex's default model reaches its tools from JavaScript.
pub fn codex_shell(command: &str) -> ToolCall {
    ("exec", json!(format!("text((await tools.exec_command({})).output)", json!({ "cmd": command }))))
}

fn codex_add_file(path: &str, content: &str) -> ToolCall {
    let lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
    let patch = format!("*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n");
    ("exec", json!(format!("text(await tools.apply_patch({}))", json!(patch))))
}

fn in_claude_code(api: &MockApi, repo: &Repo, calls: Vec<ToolCall>) -> Vec<String> {
    let mut claude = with_our_path(mock_api::command(repo, "CLAUDE_BIN"), repo);
    claude.env("ANTHROPIC_BASE_URL", &api.url).env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    claude.args(["-p", "Go on.", "--permission-mode", "acceptEdits", "--allowedTools", "Bash"]);
    heard_after_each(api.converse(&mut claude, calls))
}

fn claude_shell(command: &str) -> ToolCall {
    ("Bash", json!({ "command": command }))
}

/// Each expectation is a part of our message, or `None` if we must say nothing.
#[track_caller]
fn assert_told(heard: &[String], expected: &[Option<&str>]) {
    assert_eq!(heard.len(), expected.len());
    for (text, part) in heard.iter().zip(expected) {
        let ours = text.split_once(OUR_OPENING).map(|(_, message)| message);
        assert_eq!(ours.is_some(), part.is_some(), "expected {part:?} in:\n{text}");
        assert!(ours.zip(*part).is_none_or(|(message, part)| message.contains(part)), "no {part:?} in:\n{text}");
    }
}

#[test]
#[ignore = "needs Codex"]
fn codex_hears_of_a_patch_and_of_a_shell_command_once() {
    mock_api::isolated(|api| {
        let calls = vec![
            codex_shell("ls"),
            codex_add_file("api/AGENTS.md", &text("api", 13_000)),
            codex_shell("ls"),
            codex_shell(&format!("rm -r api; {GROW_ROOT}; false")),
        ];
        let heard = in_codex(api, &project("codex"), "", calls);
        assert_told(&heard, &[None, Some("api/AGENTS.md is new"), None, Some("trim 1,232 bytes from AGENTS.md")]);

        let heard = in_codex(api, &project("codex"), "web", vec![codex_shell("cat ../rules.txt >> AGENTS.md")]);
        assert_told(&heard, &[Some("web/AGENTS.md grew by 4,000 bytes")]);
    });
}

#[test]
#[ignore = "needs Codex"]
fn our_advice_works_as_written_in_codexs_sandbox() {
    mock_api::isolated(|api| {
        let repo = project("codex");
        let heard = in_codex(api, &repo, "", vec![codex_shell(GROW_ROOT), codex_shell("git add AGENTS.md")]);
        assert!(heard[1].contains("Read-only file system"), "the sandbox is off:\n{}", heard[1]);
        let advice = heard[0].split_once(OUR_OPENING).unwrap().1;
        let command = |name: &str| advice.split('`').find(|code| code.starts_with(name)).unwrap();
        let (fix, check) = (command("git codex-budget fix"), command("git codex-budget check"));
        let trim = advice.split_once("help: trim ").unwrap().1.split_once(" bytes from AGENTS.md").unwrap().0;

        let calls = [
            format!("{check}; echo status $?"),
            format!("truncate -s -{} AGENTS.md; {check}; echo status $?", trim.replace(',', "")),
            format!("git show HEAD:AGENTS.md > AGENTS.md; {GROW_ROOT}; {fix}; echo status $?"),
            format!("{check}; echo status $?"),
        ];
        let heard = in_codex(api, &repo, "", calls.iter().map(|line| codex_shell(line)).collect());
        for (text, status) in heard.iter().zip(["status 1", "status 0", "status 0", "status 0"]) {
            assert!(text.contains(status), "no {status:?} in:\n{text}");
        }
        assert_told(&heard, &[Some("trim"), None, None, None]);
        assert!(repo.git("status --porcelain").contains("?? AGENTS.d/"));
        repo.installed().try_commit().exits(0);
    });
}

#[test]
#[ignore = "needs Claude Code"]
fn claude_code_hears_of_its_edit_tools_and_of_a_shell_command_that_fails() {
    mock_api::isolated(|api| {
        let repo = project("claude-code");
        let root = repo.dir.join("AGENTS.md");
        let calls = vec![
            ("Read", json!({ "file_path": root })),
            ("Edit", json!({ "file_path": root, "old_string": "## Topic 5", "new_string": rules() + "## Topic 5" })),
            claude_shell("ls"),
            claude_shell(&format!("{GROW_ROOT}; exit 3")),
            claude_shell("git checkout AGENTS.md && cd web && cat ../rules.txt >> AGENTS.md"),
            ("Write", json!({ "file_path": repo.dir.join("api/AGENTS.md"), "content": text("api", 13_000) })),
        ];
        let expected = [
            None,
            Some("trim 1,232 bytes from AGENTS.md"),
            None,
            Some("trim 5,232 bytes from AGENTS.md"),
            Some("web/AGENTS.md grew by 4,000 bytes"),
            Some("api/AGENTS.md is new"),
        ];
        assert_told(&in_claude_code(api, &repo, calls), &expected);
    });
}

#[test]
#[ignore = "needs Codex and Claude Code"]
fn with_no_binary_on_the_path_both_carry_on() {
    mock_api::isolated(|api| {
        let [mut for_codex, mut for_claude] = ["codex", "claude-code"].map(project);
        (for_codex.bin_dir, for_claude.bin_dir) = (None, None);
        let command = format!("{GROW_ROOT}; wc -c AGENTS.md");
        for heard in [
            in_codex(api, &for_codex, "", vec![codex_shell(&command)]),
            in_claude_code(api, &for_claude, vec![claude_shell(&command)]),
        ] {
            assert!(heard[0].contains("24000 AGENTS.md") && !heard[0].contains("codex-budget"), "{}", heard[0]);
        }
    });
}

#[test]
#[ignore = "needs strace"]
fn the_hook_touches_no_path_that_does_not_matter() {
    let repo = Repo::with(&[("AGENTS.md", 20_000), ("web/AGENTS.md", 10_000), ("tracked-code/main.rs", 1)]);
    repo.sized(&[("AGENTS.md", 24_000), ("node_modules/a/AGENTS.md", 1)]).write("../event.json", "{}");
    let mut strace = repo.command("strace");
    strace.args(["-f", "-e", "trace=%file", BINARY, "hook", "agent"]).env("TMPDIR", repo.home());
    strace.env_remove("CLAUDE_PROJECT_DIR").stdin(File::open(repo.dir.join("../event.json")).unwrap());
    let run = Run::of(&mut strace).exits(0).says(OUR_OPENING).says("repo/web/AGENTS.md");
    run.omits("node_modules").omits("tracked-code");
}

#[test]
#[ignore = "needs PowerShell"]
fn powershell_runs_the_command_for_windows_and_passes_with_no_binary_or_an_older_one() {
    let mut repo = project("codex");
    repo.sh(&format!("{GROW_ROOT}; echo {{}} > ../event.json")).exits(0);
    let stored: Value = serde_json::from_slice(&repo.read(".codex/hooks.json")).unwrap();
    let command = stored["hooks"]["PostToolUse"][0]["hooks"][0]["commandWindows"].as_str().unwrap();
    let run = |repo: &Repo| {
        let mut pwsh = repo.command("pwsh");
        pwsh.args(["-NoProfile", "-Command", command]).env("TMPDIR", repo.home()).env_remove("CLAUDE_PROJECT_DIR");
        pwsh.env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off");
        Run::of(pwsh.stdin(File::open(repo.dir.join("../event.json")).unwrap())).exits(0)
    };
    assert!(run(&repo).json()["hookSpecificOutput"].to_string().contains("trim 1,232 bytes"));
    repo.script("../old/git-codex-budget", "#!/bin/sh\necho invalid value >&2\nexit 2\n");
    for bin_dir in [None, Some(repo.dir.with_file_name("old"))] {
        repo.bin_dir = bin_dir;
        assert_eq!(run(&repo).stdout, "");
    }
}
