//! Every command, with Cursor as its harness.

use serde_json::json;

use super::{ALWAYS, NOTHING, repository};
use crate::support::{POLICY, Repo, column, snapshot, text};

fn sample() -> Repo {
    repository(&[
        ("AGENTS.md", "Run the tests.\n"),
        (".cursor/rules/style.mdc", &format!("{ALWAYS}Use tabs.\n")),
        (".cursor/rules/react.mdc", "---\nglobs: *.tsx\n---\nUse hooks.\n"),
        (".agents/skills/deploy/SKILL.md", "---\ndescription: Deploys.\n---\nShip it.\n"),
        ("api/AGENTS.md", "Version each route.\n"),
        ("api/code", ""),
    ])
}

/// Sections of 10,000 bytes each.
fn long(sections: usize) -> String {
    (0..sections).map(|number| format!("## Part {number}\n\n{}\n", text(&format!("part {number}"), 10_000))).collect()
}

#[test]
fn show_and_scan_list_the_chain_and_what_lies_outside_it() {
    let repo = sample();
    snapshot("show-cursor", &repo.run("show api").exits(0).stdout);
    assert_eq!(repo.run("show api --text").stdout, "Use tabs.\n\nRun the tests.\n\n\nVersion each route.\n");
    let scan = repo.json("scan");
    assert_eq!(column(&scan["directories"], "cwd"), json!(["api", "."]));
    assert_eq!(column(&scan["files"], "path"), json!(["AGENTS.md", ".cursor/rules/style.mdc", "api/AGENTS.md"]));
}

#[test]
fn an_overflow_is_blocked_logged_and_waived() {
    let repo = sample().installed();
    repo.write("api/AGENTS.md", long(11)).try_commit().exits(1).says("Cursor would lose");
    repo.run("show api --lost").says("part 10 rule 200").omits("part 9 ");
    repo.run("diff --patch").says("+[truncated: AGENTS.md is 108 KB; only the first 100 KB is included]");
    repo.run("waive --reason soon").exits(0);
    repo.try_commit().exits(0);
    assert_eq!(column(&repo.json("log")["episodes"], "cwd"), json!(["api"]));
    repo.write(".gitignore", "api/\n").commit();
    assert!(repo.json("log")["episodes"][0]["ended"].is_string());
}

#[test]
fn fix_mends_a_file_that_is_cut() {
    let repo = sample();
    repo.write("api/AGENTS.md", long(11)).write("x.tsx", "").commit().run("fix --write").exits(0);
    assert_eq!(repo.findings("doctor"), NOTHING);
    assert!(repo.read("api/AGENTS.md").len() > 90_000);
}

#[test]
fn a_budget_counts_the_rules_that_always_apply() {
    let repo = sample();
    repo.write(POLICY, "harnesses = ['cursor']\n[[budget]]\nchains = ['**']\nmax-bytes = 200")
        .write("x.rs", "")
        .commit();
    repo.write(".cursor/rules/new.mdc", format!("---\nglobs: *.rs\n---\n{}", text("new", 400))).stage();
    repo.run("hook").passes_in_silence();
    repo.write(".cursor/rules/new.mdc", format!("{ALWAYS}{}", text("new", 400))).stage();
    repo.run("hook").exits(1).says("over-budget");
}

#[test]
fn lifting_an_ignore_pattern_brings_the_overflow_behind_it_to_the_gate() {
    for file in [".gitignore", ".cursorignore"] {
        let repo = repository(&[(file, "old/\n"), ("old/AGENTS.md", &long(11)), ("old/code", "")]);
        repo.write(file, "").run("check --worktree").exits(1).says("error[overflow]");
        repo.stage().run("hook").exits(1).says("error[overflow]");
    }
}
