//! What `show` and `scan` say where several agents are used.

use serde_json::json;

use super::repository;
use crate::support::{Repo, column};

fn three_agents() -> Repo {
    repository(&[
        ("AGENTS.md", "Text.\n"),
        (".cursorrules", "Text.\n"),
        (".claude/rules/py.md", "---\npaths: '*.py'\n---\nType it.\n"),
        ("api/.claude/rules/ts.md", "---\npaths: '*.ts'\n---\nBe strict.\n"),
        ("api/pay.py", ""),
    ])
}

#[test]
fn both_stay_with_codex_and_end_by_naming_the_others() {
    let repo = three_agents();
    for command in ["show", "scan"] {
        let shown = repo.run(command).stdout;
        assert!(shown.lines().last().unwrap().starts_with("Also used here: Claude Code and Cursor."), "{shown}");
        assert_eq!(shown.matches("Cursor").count(), 1);
        assert!(!repo.json(command).to_string().contains("ursor"));
        Repo::with(&[("AGENTS.md", 1)]).run(command).omits("Also used");
    }
}

#[test]
fn several_flags_show_each_and_json_says_which_it_left_out() {
    let (repo, both) = (three_agents(), "show --harness cursor --harness claude-code");
    repo.run(both).exits(0).says("Cursor in the root").says("\n\nClaude Code in the root");
    assert_eq!(repo.json(both)["notes"], json!(["this is for cursor alone, and leaves out claude-code"]));
}

#[test]
fn a_file_brings_the_rules_that_match_it() {
    let repo = three_agents();
    let rules = |path| column(&repo.json(&format!("show {path} --harness claude-code"))["outside_budget"], "path");
    assert_eq!(rules("api/pay.py"), json!([".claude/rules/py.md"]));
    assert_eq!(rules("api"), json!([".claude/rules/py.md", "api/.claude/rules/ts.md"]));
    repo.run("show api/pay.py --harness claude-code").says("Added when it reads api/pay.py");
}

#[test]
fn settings_and_assumptions_appear_only_if_one_is_not_the_default() {
    let repo = three_agents();
    repo.run("show").omits("Settings").omits("Assumptions");
    for flags in ["--all", "--max-bytes 10", "--eol crlf", "--trust none", "--harness claude-code --imports unapproved"]
    {
        repo.run(&format!("show {flags}")).says("Assumptions");
    }
}

#[test]
fn scan_draws_each_loss_to_scale() {
    let repo = Repo::with(&[("AGENTS.md", 32_000), ("a/AGENTS.md", 1766), ("b/AGENTS.md", 102_327)]);
    let shown = repo.run("scan").stdout;
    let cells = |loss: &str| shown.lines().find(|line| line.contains(loss)).unwrap().matches('×').count();
    assert_eq!([cells("101,559 lost"), cells("998 lost"), cells("768 left")], [28, 1, 0]);
}
