//! `install --agent` and `uninstall --agent`. `tests/external` runs the real agents with what they write.

use serde_json::{Value, json};

use crate::support::{Repo, column, matches_file, project_text};

const CODEX: &str = ".codex/hooks.json";
const CLAUDE: &str = ".claude/settings.json";
const SAMPLES: [(&str, &str, &str); 2] = [
    ("codex", CODEX, "fixtures/formats/4/codex-hooks.json"),
    ("claude-code", CLAUDE, "fixtures/formats/3/claude-code-settings.json"),
];

fn text(repo: &Repo, path: &str) -> String {
    String::from_utf8(repo.read(path)).unwrap()
}

fn settings(repo: &Repo, path: &str) -> Value {
    serde_json::from_slice(&repo.read(path)).unwrap()
}

fn our_group() -> Value {
    serde_json::from_str::<Value>(&project_text(SAMPLES[1].2)).unwrap()["hooks"]["PostToolUse"][0].clone()
}

#[test]
fn it_writes_the_samples_and_no_git_hook_and_is_undone_whole() {
    for (agent, path, sample) in SAMPLES {
        let repo = Repo::with(&[("sub/code", 1)]);
        repo.run(&format!("install --agent {agent} --check")).exits(1).says("lacks the hook");
        repo.run(&format!("install --agent {agent} --dry-run")).exits(0).says("Would add");
        assert_eq!(repo.git("status --porcelain"), "");
        repo.at("sub").run(&format!("install --agent {agent}")).exits(0).says(&format!("Added the hook to {path}"));
        matches_file(sample, &text(&repo, path));
        repo.run(&format!("install --agent {agent}")).exits(0).says("has the hook already").says("trust");
        repo.run(&format!("install --agent {agent} --check")).exits(0);
        repo.run("install --check").exits(1);
        repo.run("uninstall").exits(0).says("nothing to remove");
        assert_eq!(repo.git("status --porcelain -uall"), format!("?? {path}"));
        assert_eq!(column(&repo.json(&format!("uninstall --agent {agent}"))["agents"], "action"), json!(["remove"]));
        assert!(!repo.dir.join(path).parent().unwrap().exists());
        repo.run(&format!("uninstall --agent {agent}")).exits(0).says("has no hook");
    }
}

#[test]
fn the_samples_stay_recognised() {
    for (agent, path, sample) in SAMPLES {
        let repo = Repo::new();
        repo.write(path, project_text(sample)).run(&format!("install --agent {agent}")).exits(0).says("already");
        repo.run(&format!("uninstall --agent {agent}")).exits(0).says("Removed");
        assert!(!repo.dir.join(path).exists());
    }
}

#[test]
fn codexs_entry_of_format_3_passes_is_upgraded_in_place_and_is_removed() {
    let (repo, old) = (Repo::new(), project_text("fixtures/formats/3/codex-hooks.json"));
    repo.write(CODEX, &old).run("install --agent codex --check").exits(cfg!(windows).into()).says("for Windows");
    assert_eq!(column(&repo.json("install --agent codex")["agents"], "action"), json!(["upgrade"]));
    assert_eq!(text(&repo, CODEX), project_text(SAMPLES[0].2));
    repo.write(CODEX, &old).run("uninstall --agent codex").exits(0);
    assert!(!repo.dir.join(CODEX).exists());
}

#[test]
fn an_empty_file_is_filled() {
    for (empty, (agent, path, sample)) in ["", " \r\n"].into_iter().zip(SAMPLES) {
        let repo = Repo::new();
        repo.write(path, empty).run(&format!("uninstall --agent {agent}")).exits(0).says("has no hook");
        assert_eq!(text(&repo, path), empty);
        repo.run(&format!("install --agent {agent}")).exits(0).says("Added");
        assert_eq!(text(&repo, path), project_text(sample));
    }
}

#[test]
fn an_ignored_file_gets_the_hook_and_a_command_that_shares_it() {
    for ignore_file in [".gitignore", "../home/.config/git/ignore"] {
        let repo = Repo::with(&[("sub/code", 1)]);
        let sub = repo.write(ignore_file, ".claude/").at("sub");
        let said = sub.run("install --agent claude-code").exits(0).omits("Commit that file").stdout;
        sub.git(said.split('`').find_map(|code| code.strip_prefix("git ")).unwrap());
        assert_eq!(repo.git("diff --cached --name-only"), CLAUDE);
    }
}

#[test]
fn the_hook_goes_last_and_every_other_byte_stays() {
    let theirs = r#"{"matcher": "Edit", "hooks": [{"type": "command", "command": "fmt  'é'"}]}"#;
    let repo = Repo::new();
    for before in [
        "{}".to_owned(),
        "{\n}\n".to_owned(),
        r#"{"model":"x","n":1.50}"#.to_owned(),
        "{\r\n\t\"model\": \"x\"\r\n}\r\n".to_owned(),
        "{\n    \"hooks\": {},\n    \"z\": 1\n}".to_owned(),
        r#"{ "hooks": { "PostToolUse": [ ] } }"#.to_owned(),
        r#"{"hooks": 1, "hooks": {"Stop": []}}"#.to_owned(),
        format!("{{\n  \"hooks\": {{\n    \"PostToolUse\": [\n      {theirs} ,\n      {theirs}\n    ]\n  }}\n}}\n"),
    ] {
        let mut expected = settings(repo.write(CLAUDE, &before), CLAUDE);
        for event in ["PostToolUse", "PostToolUseFailure"] {
            let earlier = expected["hooks"][event].as_array().cloned().unwrap_or_default();
            expected["hooks"][event] = earlier.into_iter().chain([our_group()]).collect();
        }
        repo.run("install --agent claude-code").exits(0);
        assert_eq!(settings(&repo, CLAUDE), expected, "{before}");
        let after = text(&repo, CLAUDE);
        assert_eq!(after.matches('\r').count(), if before.contains('\r') { after.matches('\n').count() } else { 0 });
        repo.run("uninstall --agent claude-code").exits(0);
        assert_eq!(text(&repo, CLAUDE), before);
    }
}

#[test]
fn what_the_user_added_since_outlives_uninstall() {
    let (repo, mine) = (Repo::new(), json!({ "type": "command", "command": "git codex-budget hook agent --strict" }));
    let mut shared = our_group();
    shared["hooks"].as_array_mut().unwrap().push(mine.clone());
    let edited = json!({ "hooks": { "PostToolUse": [our_group(), shared], "PostToolUseFailure": [our_group()] } });
    repo.write(CLAUDE, format!("{edited:#}")).run("uninstall --agent claude-code").exits(0).says("still runs");
    assert_eq!(settings(&repo, CLAUDE), json!({ "hooks": { "PostToolUse": [{ "matcher": "*", "hooks": [mine] }] } }));
}

#[test]
fn a_file_that_cannot_be_edited_stops_all() {
    let repo = Repo::new();
    for (content, cause) in [
        (&b"{\n  \"a\": 1,\n}"[..], "not valid JSON: trailing comma at line 3"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
        (b"[]", "the document is not an object"),
        (br#"{"hooks": []}"#, "\"hooks\" is not an object"),
        (br#"{"hooks": {"PostToolUseFailure": {}}}"#, "\"PostToolUseFailure\" is not a list"),
    ] {
        repo.write(CLAUDE, content).run("install --agent codex,claude-code").exits(2).says(CLAUDE).says(cause);
        assert_eq!((repo.read(CLAUDE), repo.dir.join(".codex").exists()), (content.to_vec(), false));
    }
    repo.run("install --agent codex --stage pre-push").exits(2);
}

#[test]
fn what_keeps_codex_from_running_the_hook_is_named() {
    let repo = Repo::with(&[("code", 1)]);
    repo.write(CODEX, r#"{"$schema": "x"}"#).run("install --agent codex").exits(0).says("the key \"$schema\"");
    repo.run("install --agent codex --check").exits(1).omits("linked worktree");
    repo.git("worktree add -q ../linked");
    let linked = repo.write(CODEX, "{}").at("../linked");
    let said = linked.run("install --agent codex").exits(0).says("linked worktree").stdout;
    linked.run("install --agent codex --check").exits(1);
    linked.sh(said.split('`').find(|code| code.starts_with("git -C")).unwrap()).exits(0);
    linked.run("install --agent codex --check").exits(0).omits("linked worktree");
}

#[test]
fn check_fails_where_the_agent_would_not_run_the_hook() {
    let (off, disabled) = ("[features]\nhooks = false\n", r#"{"disableAllHooks": true}"#);
    let untyped = r#"{"hooks": {"PostToolUse": [{"hooks": [{"command": "git-codex-budget hook agent"}]}]}}"#;
    let listed = untyped.replace(r#"[{"hooks": [{"#, r#"[{"matcher": ["Bash"], "hooks": [{"type": "command", "#);
    for (agent, file, content, cause) in [
        ("claude-code", CLAUDE, untyped, "skips the PostToolUse hook"),
        ("claude-code", CLAUDE, &listed, "skips the PostToolUse hook"),
        ("claude-code", CLAUDE, disabled, "disableAllHooks in .claude/settings.json"),
        ("claude-code", ".claude/settings.local.json", disabled, "settings.local.json"),
        ("claude-code", "../home/.claude/settings.json", disabled, "home/.claude/settings.json"),
        ("claude-code", CLAUDE, r#"{"model": 5}"#, "\"model\" is a string"),
        ("claude-code", CLAUDE, r#"{"permissions": {"allow": "Bash"}}"#, "\"permissions.allow\" is a list"),
        ("claude-code", CLAUDE, r#"{"permissions": {"defaultMode": "auto-edit"}}"#, "is a known mode"),
        ("claude-code", CLAUDE, r#"{"cleanupPeriodDays": 0}"#, "is a whole number above 0"),
        ("claude-code", CLAUDE, r#"{"verbose": "yes"}"#, "\"verbose\" is true or false"),
        ("claude-code", CLAUDE, r#"{"hooks": {"PreToolUse": [{"command": "a"}]}}"#, "\"hooks.PreToolUse.0\" is an"),
        ("codex", ".codex/config.toml", off, "features.hooks in .codex/config.toml"),
        ("codex", "../home/.codex/config.toml", off, "home/.codex/config.toml"),
        ("codex", CODEX, r#"{"hooks": {"Stop": [{"hooks": [{"command": "a"}]}]}}"#, "\"hooks.Stop.0.hooks.0\""),
    ] {
        let repo = Repo::new();
        repo.write(file, content).run(&format!("install --agent {agent}")).exits(0).says(cause);
        repo.run(&format!("install --agent {agent} --check")).exits(1).says(cause);
    }
    let repo = Repo::new();
    repo.write(CLAUDE, disabled).write(".claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    repo.write("../home/.codex/config.toml", off).write(".codex/config.toml", "features.hooks = true");
    repo.write(CODEX, r#"{"description": null, "hooks": {"_comment": "ours"}}"#);
    repo.run("install --agent codex,claude-code").exits(0);
    repo.run("install --agent codex,claude-code --check").exits(0);
}

#[test]
fn hooks_in_codexs_config_get_a_note() {
    let repo = Repo::new();
    repo.write(".codex/config.toml", "[hooks]\n").run("install --agent codex").exits(0).omits("both files");
    repo.write(".codex/config.toml", "[[hooks.Stop]]\nhooks = [{ type = 'command', command = 'a' }]\n");
    repo.run("install --agent codex --check").exits(0).says("both files");
}

/// `tests/external` does the same with PowerShell.
#[cfg(windows)]
#[test]
fn cmd_runs_the_command_for_windows_and_passes_in_silence_with_no_binary_or_an_older_one() {
    let mut repo = Repo::with(&[("AGENTS.md", 100)]);
    repo.sized(&[("AGENTS.md", 40_000)]).write("../event.json", "{}").run("install --agent codex").exits(0);
    let stored = settings(&repo, CODEX)["hooks"]["PostToolUse"][0]["hooks"][0]["commandWindows"].clone();
    let run = |repo: &Repo| {
        let mut cmd = repo.command("cmd");
        cmd.args(["/C", stored.as_str().unwrap()]).env("TMP", repo.home());
        crate::support::Run::of(cmd.stdin(std::fs::File::open(repo.dir.join("../event.json")).unwrap()))
    };
    run(&repo).exits(0).says("7,232 bytes");
    repo.write("../old/git-codex-budget.cmd", "@echo invalid value 1>&2\r\n@exit /b 2\r\n");
    for bin_dir in [None, Some(repo.dir.with_file_name("old"))] {
        repo.bin_dir = bin_dir;
        run(&repo).passes_in_silence();
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_inside_the_repository() {
    let repo = Repo::new();
    repo.write("../outside/settings.json", "{}").write("shared.json", "{}");
    for (link, target, cause) in [
        (CLAUDE, "../../outside/settings.json", "out of the repository"),
        (CLAUDE, "../nowhere", "cannot be followed"),
        (".codex", "../outside", "out of the repository"),
    ] {
        for command in ["install", "uninstall"] {
            repo.link(link, target).run(&format!("{command} --agent codex,claude-code")).exits(2).says(cause);
        }
    }
    assert_eq!(repo.sh("cat ../outside/*").stdout, "{}");
    repo.link(CLAUDE, "../shared.json").run("install --agent claude-code").exits(0);
    assert!(repo.dir.join(CLAUDE).is_symlink() && text(&repo, "shared.json").contains("hook agent"));
}

#[cfg(unix)]
#[test]
fn the_stored_command_passes_in_silence_with_no_binary_or_an_older_one() {
    let mut repo = Repo::new();
    let command = our_group()["hooks"][0]["command"].as_str().unwrap().to_owned();
    repo.script("old/git-codex-budget", "#!/bin/sh\necho \"error: invalid value 'agent'\" >&2\nexit 2\n");
    for bin_dir in [None, Some(repo.dir.join("old"))] {
        repo.bin_dir = bin_dir;
        for shell in ["sh", "bash"] {
            crate::support::Run::of(repo.command(shell).args(["-c", &command])).passes_in_silence();
        }
    }
}
