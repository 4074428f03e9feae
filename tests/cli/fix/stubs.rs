//! `fix --stubs`: a `CLAUDE.md` beside each `AGENTS.md` that Claude Code would not load.

use serde_json::json;

use crate::support::{POLICY, Repo};

/// `a/CLAUDE.md` hides the root file and `a/deep`. A stub at the root then hides `b` too.
fn hiding() -> Repo {
    let repo = Repo::new();
    repo.sized(&[("AGENTS.md", 80), ("a/AGENTS.md", 80), ("a/deep/AGENTS.md", 80), ("b/AGENTS.md", 80)]);
    repo.write("a/CLAUDE.md", "Only for Claude Code.\n").commit();
    repo
}

const STUBS: [&str; 3] = ["CLAUDE.md", "a/deep/CLAUDE.md", "b/CLAUDE.md"];

fn hidden(repo: &Repo) -> Vec<String> {
    let findings = repo.findings("doctor --harness claude-code");
    findings.iter().filter_map(|finding| Some(finding.split_once("hidden-agents-md ")?.1.to_owned())).collect()
}

#[test]
fn each_hidden_file_gets_a_stub_and_so_does_each_that_the_stubs_hide() {
    let repo = hiding();
    repo.run("fix --stubs").exits(0).says("Write 3 files").says("a/AGENTS.md stays hidden, since a/CLAUDE.md is there");
    assert_eq!((hidden(&repo).len(), repo.git("status --porcelain")), (3, String::new()));

    let report = repo.json("fix --stubs --write");
    assert_eq!([&report["written"], &report["created"]], [&json!(true), &json!(STUBS)]);
    assert_eq!(report["still_hidden"], json!([{ "path": "a/AGENTS.md", "importer": "a/CLAUDE.md" }]));
    assert_eq!(repo.git("status --porcelain"), STUBS.map(|stub| format!("A  {stub}")).join("\n"));
    assert_eq!(STUBS.map(|stub| repo.read(stub)), [b"@AGENTS.md\n"; 3]);
    assert_eq!(hidden(&repo), ["a/AGENTS.md"]);
    repo.run("check --harness claude-code").exits(0);
    repo.run("fix --stubs --write").exits(0).says("Nothing to write");
}

#[test]
fn the_patch_and_the_worktree_lead_to_the_same_commit() {
    let [written, patched, on_disk] = [(); 3].map(|()| hiding());
    written.run("fix --stubs --write").exits(0);
    patched.write("../patch", patched.run("fix --stubs --patch").exits(0).stdout).git("apply --index ../patch");
    // As a killed run leaves it.
    on_disk.write("b/CLAUDE.md", "@AGENTS.md\n");
    let report = on_disk.run("fix --stubs --worktree --write").exits(0).stdout;
    assert_eq!(on_disk.git("diff --cached"), "");
    on_disk.at("a").git(report.split_once("run: git ").unwrap().1);
    assert_eq!([patched.git("write-tree"), on_disk.git("write-tree")], [(); 2].map(|()| written.git("write-tree")));
}

#[test]
fn an_untracked_file_in_the_way_stops_every_stub() {
    let repo = hiding();
    repo.write("b/CLAUDE.md", "Mine.\n").run("fix --stubs --write").exits(2).says("b/CLAUDE.md is in the way");
    assert_eq!(
        (repo.git("status --porcelain"), repo.read("b/CLAUDE.md")),
        ("?? b/CLAUDE.md".into(), b"Mine.\n".into())
    );
}

#[test]
fn only_what_is_hidden_and_judged_gets_a_stub() {
    let plain = Repo::with(&[("AGENTS.md", 80), ("a/AGENTS.md", 80)]);
    plain.run("fix --stubs --write").exits(0).says("no AGENTS.md is hidden");
    let repo = hiding();
    repo.write(POLICY, "harnesses = ['codex']\nexclude = ['b']\n").sized(&[(".ruler/AGENTS.md", 80)]).stage();
    assert_eq!(repo.json("fix --stubs")["created"], json!(STUBS[..2]));
    repo.run("fix --stubs --move AGENTS.md#x").exits(2);
}
