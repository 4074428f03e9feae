//! With no flags, each agent that the repository has files for is judged.

mod hiding;
mod overview;

use serde_json::{Value, json};

use crate::support::{POLICY, Repo, column, text};

fn agents(repo: &Repo, flags: &str) -> Value {
    column(&repo.json(&format!("doctor {flags}"))["agents"], "harness")
}

#[test]
fn each_sign_is_found_in_every_state_of_the_index_in_a_tree_and_on_the_disk() {
    for (path, expected) in [
        ("CLAUDE.md", json!(["codex", "claude-code"])),
        ("a/b/CLAUDE.md", json!(["codex", "claude-code"])),
        (".claude/CLAUDE.md", json!(["codex", "claude-code"])),
        ("a/b/.claude/rules/c/style.txt", json!(["codex", "claude-code"])),
        (".cursorrules", json!(["codex", "cursor"])),
        (".cursor/rules", json!(["codex", "cursor"])),
        ("a/b/.cursor/rules/style.mdc", json!(["codex", "cursor"])),
        ("a/.cursorrules", json!(["codex"])),
        (".claude/settings.json", json!(["codex"])),
        (".cursor/mcp.json", json!(["codex"])),
        ("docs/claude.md", json!(["codex"])),
        ("docs/NOT-CLAUDE.md", json!(["codex"])),
        ("docs/CLAUDE.md/page", json!(["codex"])),
        (".ruler/CLAUDE.md", json!(["codex"])),
        ("skills/ship/CLAUDE.md", json!(["codex"])),
    ] {
        let repo = Repo::with(&[("AGENTS.md", 10), ("a/b/code", 1), ("skills/ship/SKILL.md", 1), ("z/code", 1)]);
        assert_eq!(agents(repo.write(path, "{}").stage(), ""), expected, "{path}, staged");
        for flags in ["", "--rev HEAD", "--worktree"] {
            assert_eq!(agents(repo.commit(), flags), expected, "{path} {flags}");
        }
        repo.git("read-tree --empty");
        assert_eq!(agents(repo.stage(), ""), expected, "{path}, with no cache tree");
        repo.git("sparse-checkout set --sparse-index z");
        assert_eq!(agents(&repo, ""), expected, "{path}, in a collapsed directory");
    }
}

#[test]
fn naming_an_agent_or_excluding_its_files_turns_detection_off() {
    let repo = Repo::with(&[("AGENTS.md", 10), ("vendor/CLAUDE.md", 20), (".cursorrules", 30)]);
    let detected = json!([
        {"harness": "codex", "detected": false, "root_bytes": 10},
        {"harness": "claude-code", "detected": true, "root_bytes": 10},
        {"harness": "cursor", "detected": true, "root_bytes": 40},
    ]);
    assert_eq!(repo.json("doctor")["agents"], detected);
    assert_eq!(agents(&repo, "--exclude vendor"), json!(["codex", "cursor"]));
    assert_eq!(repo.json("doctor --harness cursor")["agents"][0]["detected"], false);
    assert_eq!(agents(repo.write(POLICY, "harnesses = ['codex']").stage(), ""), json!(["codex"]));
}

#[test]
fn the_commands_that_list_stay_with_codex() {
    let repo = Repo::with(&[("AGENTS.md", 10), ("CLAUDE.md", 20)]);
    repo.sized(&[("AGENTS.md", 11), ("CLAUDE.md", 21)]).stage();
    for (command, key) in [("scan", "directories"), ("diff", "directories"), ("log", "commits")] {
        assert_eq!(column(&repo.json(command)[key], "harness"), json!(["codex"]), "{command}");
    }
}

#[test]
fn a_detected_agent_gets_none_of_the_teams_settings_for_chains() {
    let policy = "block-on = 'any'\nprotect = ['Never']\n[[budget]]\nchains = ['.']\nmax-bytes = 100\n";
    let repo = Repo::new();
    repo.write(POLICY, policy).write("AGENTS.md", "# Never\nPush.\n").write("CLAUDE.md", "@AGENTS.md\n").commit();
    repo.sized(&[("CLAUDE.md", 200)]).stage();
    let rules = |flags: &str| column(&repo.json(&format!("check {flags}"))["findings"], "rule");
    assert_eq!(rules(""), json!(["hidden-agents-md"]));
    let named = rules("--harness codex --harness claude-code").to_string();
    assert!(named.contains("over-budget") && named.contains("protected-section"), "{named}");
}

#[test]
fn a_commit_hears_of_a_long_file_once_and_of_no_import_that_needs_approval() {
    let repo = Repo::with(&[("AGENTS.md", 10), ("web/code", 1)]).installed();
    let import = |len| format!("@AGENTS.md\n{}", text("long", len));
    repo.write("CLAUDE.md", import(41_000)).try_commit().exits(0).says("warning[oversized-file]");
    repo.write("CLAUDE.md", import(42_000)).stage().run("check --harness claude-code").says("warning[oversized-file]");
    repo.try_commit().passes_in_silence();
    repo.sized(&[("web/AGENTS.md", 10)]).write("web/CLAUDE.md", "@AGENTS.md\n").try_commit().passes_in_silence();
    repo.run("doctor").says("oversized-file").says("needs-approval");
}

#[cfg(unix)]
#[test]
fn what_cannot_be_known_of_a_detected_agent_is_a_note() {
    let repo = Repo::with(&[("AGENTS.md", 10)]);
    repo.link("CLAUDE.md", "../elsewhere.md").stage();
    assert_eq!(repo.findings("check"), ["note incomplete CLAUDE.md"]);
    assert_eq!(repo.findings("check --harness claude-code"), ["error incomplete CLAUDE.md"]);
}
