//! `log`.

use serde_json::json;

use crate::support::{Repo, column, snapshot};

fn history(sizes: &[usize]) -> (Repo, Vec<String>) {
    let repo = Repo::new();
    let ids = sizes.iter().map(|&len| repo.sized(&[("AGENTS.md", len)]).commit().git("rev-parse HEAD")).collect();
    (repo, ids)
}

#[test]
fn only_commits_that_changed_a_chain_are_listed() {
    let (repo, ids) = history(&[10_000, 10_000, 33_000, 40_000, 30_000, 34_000]);
    let log = repo.json("log");
    assert_eq!(column(&log["commits"], "id"), json!([ids[0], ids[2], ids[3], ids[4], ids[5]]));
    assert_eq!(column(&log["commits"], "lost_bytes"), json!([0, 232, 7232, 0, 1232]));
    assert_eq!(log["commits"][0]["date"], "2026-01-01T12:00:00+00:00");
    snapshot("log", &repo.run("log").exits(0).stdout);
}

#[test]
fn a_range_keeps_the_true_beginning_of_an_episode_that_runs_into_it() {
    let (repo, ids) = history(&[40_000, 10, 33_000, 34_000, 35_000, 10, 20]);
    let log = repo.json("log HEAD~3..");
    assert_eq!(column(&log["commits"], "id"), json!(ids[4..]));
    assert_eq!(
        [column(&log["episodes"], "began"), column(&log["episodes"], "ended")],
        [json!([ids[2]]), json!([ids[5]])]
    );
    assert_eq!(repo.json("log HEAD~1..HEAD")["episodes"], json!([]));
}

#[test]
fn a_branchs_overflow_begins_at_its_merge() {
    let (repo, _) = history(&[10]);
    repo.git("checkout -qb side");
    repo.sized(&[("AGENTS.md", 40_000)]).commit().git("checkout -q main");
    repo.git("merge -q --no-ff side");
    assert_eq!(column(&repo.json("log")["episodes"], "began"), json!([repo.git("rev-parse HEAD")]));
}

#[cfg(unix)]
#[test]
fn an_unknown_chain_does_not_end_an_episode() {
    let (repo, _) = history(&[40_000]);
    repo.link("AGENTS.md", "/elsewhere").commit();
    assert_eq!(column(&repo.json("log")["episodes"], "ended"), json!([null]));
}

#[test]
fn shallow_and_empty_histories_are_said_to_be_so() {
    let (repo, _) = history(&[40_000, 41_000, 42_000]);
    repo.git(&format!("clone -q --depth 2 file://{} ../shallow", repo.dir.display()));
    repo.at("../shallow").run("log").exits(0).says("2 commits").says("this history is shallow");
    repo.at("../shallow").run("check HEAD~2").exits(2).says("fetch-depth: 0");
    Repo::new().run("log").exits(0).says("0 commits");
}

/// Commits the files under an author's name.
fn commit_as(repo: &Repo, author: &str, files: &[(&str, usize)]) {
    repo.sized(files).stage().git(&format!("commit -q -m change --author={author}<{author}@example.invalid>"));
}

/// Each listed commit's author and `size_delta`.
fn growth(repo: &Repo, arguments: &str) -> Vec<String> {
    let log = repo.run(&format!("log --format json {arguments}")).exits(0).json();
    let commits = log["commits"].as_array().unwrap().iter();
    commits.map(|commit| format!("{} {}", commit["author"].as_str().unwrap(), commit["size_delta"])).collect()
}

#[test]
fn a_directory_lists_the_commits_that_changed_its_chain() {
    let repo = Repo::new();
    commit_as(&repo, "root", &[("AGENTS.md", 30_000), ("b/AGENTS.md", 9000)]);
    commit_as(&repo, "both", &[("AGENTS.md", 29_900), ("a/AGENTS.md", 4000), ("a/src/code", 1)]);
    commit_as(&repo, "other", &[("b/AGENTS.md", 9100), ("a/deep/AGENTS.md", 50), ("a-b/AGENTS.md", 50)]);
    commit_as(&repo, "swap", &[("a/AGENTS.override.md", 100)]);
    for arguments in ["-- a", "-- a/src", "-- a/AGENTS.md", "HEAD -- ./a/"] {
        assert_eq!(growth(&repo, arguments), ["root 30000", "both 3900", "swap -3900"], "{arguments}");
    }
    assert_eq!(growth(&repo.at("a"), "HEAD~2.. -- ."), ["swap -3900"]);
    let log = repo.run("log --format json -- a").json();
    assert_eq!(
        log["commits"][2]["files"],
        json!([{"path": "a/AGENTS.override.md", "size_delta": 100}, {"path": "a/AGENTS.md", "size_delta": -4000}])
    );
    assert_eq!(column(&log["commits"], "lost_bytes"), json!([0, 1132, 0]));
    assert_eq!(column(&log["episodes"], "ended"), json!([repo.git("rev-parse HEAD")]));
    snapshot("log-directory", &repo.run("log -- a").stdout);
}

#[test]
fn a_directory_may_be_gone_or_broken_but_must_have_existed() {
    let repo = Repo::with(&[("AGENTS.md", 10), ("a/AGENTS.md", 20)]);
    repo.write("a/.codex/config.toml", "oops").commit().git("rm -rq a/.codex");
    repo.commit().git("rm -rq a");
    assert_eq!(growth(repo.commit(), "-- a"), ["Test 30", "Test null", "Test null", "Test -20"]);
    repo.run("log -- typo").exits(2).says("there is no directory typo");
    repo.run("log -- /").exits(2).says("outside the project");
}

#[test]
fn what_follows_the_dashes_is_always_a_directory() {
    let (repo, _) = history(&[10, 20, 30]);
    repo.git("branch docs HEAD~1");
    repo.run("log -- docs").exits(2).says("there is no directory docs");
    repo.sized(&[("docs/AGENTS.md", 5), ("web/code", 1)]).commit();
    repo.run("log -- docs").says("4 commits changed what Codex loads in docs");
    repo.run("log docs").says("2 commits");
    repo.run("log web").exits(2).says("git codex-budget log -- web");
}

#[test]
fn following_merges_gives_each_commit_to_its_author() {
    let repo = Repo::new();
    commit_as(&repo, "first", &[("AGENTS.md", 16_000), ("a/AGENTS.md", 16_000)]);
    repo.git("checkout -qb side");
    commit_as(&repo, "side", &[("a/AGENTS.md", 16_300)]);
    repo.git("checkout -qb nested");
    commit_as(&repo, "nested", &[("a/AGENTS.md", 16_500)]);
    repo.git("checkout -q main");
    commit_as(&repo, "main", &[("AGENTS.md", 16_600)]);
    repo.sh("git checkout -q side; git merge -q --no-ff nested; git merge -q main").exits(0);
    repo.sh("git checkout -q main; git merge -q --no-ff side").exits(0);
    assert_eq!(growth(&repo, "-- a"), ["first 32000", "main 600", "Test 500"]);
    assert_eq!(growth(&repo, "--follow-merges -- a"), ["first 32000", "main 600", "side 300", "nested 200"]);
    assert_eq!(growth(&repo, "--follow-merges HEAD~1.. -- a"), ["side 300", "nested 200"]);
    let log = repo.json("log --follow-merges");
    assert_eq!(column(&log["commits"], "author"), json!(["first", "main", "side", "nested"]));
    assert_eq!(column(&log["episodes"], "began"), json!([repo.git("rev-parse HEAD")]));

    // What a merge adds of its own stays with it, so that the deltas still add up to the chain.
    repo.git("checkout -q side");
    commit_as(&repo, "late", &[("a/AGENTS.md", 16_510)]);
    repo.sh("git checkout -q main; git merge -q --no-ff --no-commit side").exits(0);
    commit_as(&repo, "merger", &[("a/AGENTS.md", 16_517)]);
    assert_eq!(growth(&repo, "--follow-merges HEAD~1.. -- a"), ["late 10", "merger 7"]);
}

#[test]
fn a_commit_that_adds_a_waiver_is_marked_once() {
    let repo = Repo::with(&[("a/AGENTS.md", 40_000), ("b/AGENTS.md", 10)]);
    repo.git("checkout -qb side");
    let waiver = repo.sized(&[("a/AGENTS.md", 40_001)]).commit().json("waive main --reason urgent");
    let path = waiver["path"].as_str().unwrap();
    repo.commit().git(&format!("mv {path} .codex-budget/waivers/renamed.toml"));
    repo.write(".codex-budget/waivers/malformed.toml", "oops").commit();
    let marks =
        |arguments: &str| column(&repo.run(&format!("log --format json {arguments}")).json()["commits"], "waivers");
    let marked = json!([[], [], [{"path": path, "reason": "urgent"}]]);
    assert_eq!([marks(""), marks("-- a"), marks("-- b")], [marked.clone(), marked, json!([[]])]);
    repo.run("log").says(&format!("waived: urgent ({path})"));
}
