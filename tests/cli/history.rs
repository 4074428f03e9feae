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
