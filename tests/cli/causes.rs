//! What a blocked commit is blamed on, and which remedies are offered.

use serde_json::{Value, json};

use crate::support::{CONFIG, Repo, column, text};

#[track_caller]
fn causes(repo: &Repo) -> Vec<String> {
    let report = repo.stage().run("check --format json").exits(1).json();
    let causes = report["findings"][0]["causes"].as_array().unwrap();
    causes
        .iter()
        .map(|cause| format!("{} {}", cause["kind"].as_str().unwrap(), cause["path"].as_str().unwrap()))
        .collect()
}

fn remedies(repo: &Repo, flags: &str) -> Value {
    repo.stage().json(&format!("doctor {flags}"))["findings"][0]["remedies"].clone()
}

fn trim(path: &str, bytes: u64) -> Value {
    json!({ "kind": "trim", "files": [{ "path": path, "bytes": bytes }] })
}

#[test]
fn growth_is_located_on_the_added_lines() {
    let repo = Repo::with(&[("AGENTS.md", 20_000), ("a/AGENTS.md", 12_000)]);
    let old = text("AGENTS.md", 20_000);
    repo.write("AGENTS.md", format!("{}{}{}", &old[..400], text("new", 800), &old[400..]));
    assert_eq!(causes(&repo), ["growth AGENTS.md"]);
    assert_eq!(repo.json("check")["findings"][0]["causes"][0]["line"], 11);
}

#[test]
fn a_new_file() {
    let repo = Repo::with(&[("a/b/AGENTS.md", 20_000)]);
    assert_eq!(causes(repo.sized(&[("a/AGENTS.md", 20_000)])), ["new-file a/AGENTS.md"]);
}

#[test]
fn a_removed_override() {
    let repo = Repo::with(&[("AGENTS.md", 40_000), ("AGENTS.override.md", 10)]);
    repo.git("rm -q AGENTS.override.md");
    assert_eq!(causes(&repo), ["removed-override AGENTS.override.md"]);
}

#[test]
fn a_lowered_or_removed_limit() {
    let repo = Repo::new();
    repo.sized(&[("a/AGENTS.md", 100)]).limit("", 50).limit("a", 200).commit();
    assert_eq!(causes(repo.limit("a", 90)), ["lowered-limit a/.codex/config.toml"]);
    repo.git("rm -qf a/.codex/config.toml");
    assert_eq!(causes(&repo), ["lowered-limit a/.codex/config.toml"]);
}

#[test]
fn a_fallback_that_is_switched_on_and_then_edited() {
    let repo = Repo::with(&[("TEAM.md", 40_000)]);
    assert_eq!(
        causes(repo.write(CONFIG, "project_doc_fallback_filenames = ['TEAM.md']")),
        ["fallback .codex/config.toml"]
    );
    assert_eq!(causes(repo.commit().sized(&[("TEAM.md", 40_001)])), ["growth TEAM.md"]);
}

#[cfg(unix)]
#[test]
fn a_retargeted_link_and_an_edited_target() {
    let repo = Repo::new();
    repo.sized(&[("docs/small.md", 10), ("docs/large.md", 40_000)]).link("a/AGENTS.md", "../docs/small.md").commit();
    assert_eq!(causes(repo.link("a/AGENTS.md", "../docs/large.md")), ["retargeted-link a/AGENTS.md"]);
    assert_eq!(causes(repo.commit().sized(&[("docs/large.md", 40_001)])), ["growth docs/large.md"]);
}

#[cfg(unix)]
#[test]
fn a_file_that_becomes_a_link_and_then_a_file_again() {
    let repo = Repo::with(&[("AGENTS.md", 10), ("CLAUDE.md", 40_000)]);
    repo.git("rm -q AGENTS.md");
    repo.link("AGENTS.md", "CLAUDE.md").stage();
    repo.run("check").exits(1).says("AGENTS.md is now a link to CLAUDE.md (10 -> 40,000)");
    repo.commit().git("rm -q AGENTS.md");
    repo.sized(&[("AGENTS.md", 40_001)]).stage();
    repo.run("check").exits(1).says("AGENTS.md is now a file of its own instead of a link to CLAUDE.md");
}

#[test]
fn a_move_below_a_large_file() {
    let repo = Repo::with(&[("big/AGENTS.md", 20_000), ("pkg/AGENTS.md", 20_000)]);
    repo.git("mv pkg big/pkg");
    assert_eq!(causes(&repo), ["move big/pkg/AGENTS.md"]);
}

#[test]
fn an_attribute() {
    let repo = Repo::with(&[("AGENTS.md", 32_700)]);
    assert_eq!(causes(repo.write(".gitattributes", "*.md eol=crlf")), ["attributes .gitattributes"]);
}

#[test]
fn only_a_file_on_every_failing_chain_is_offered() {
    let repo = Repo::with(&[("AGENTS.md", 33_000), ("a/AGENTS.md", 5000), ("b/AGENTS.md", 6000)]);
    let raise = json!({ "kind": "raise-limit", "path": CONFIG, "max_bytes": 39_000 });
    assert_eq!(remedies(&repo, ""), json!([trim("AGENTS.md", 6232), raise]));
}

#[test]
fn the_nearest_limit_is_the_one_to_raise_and_only_where_it_would_apply() {
    let repo = Repo::new();
    repo.sized(&[("a/AGENTS.md", 40_000)]).limit("", 90_000).limit("a", 100);
    assert_eq!(remedies(&repo, "")[1]["path"], "a/.codex/config.toml");
    for flags in ["--trust none", "--max-bytes 100", "--harness shipfox-pi --max-bytes 100"] {
        assert_eq!(column(&remedies(&repo, flags), "kind"), json!(["trim"]), "{flags}");
    }
    repo.write("a/.codex/config.toml", "project_doc_max_bytes = 1\n[tui]\n")
        .stage()
        .run("doctor")
        .says("above the first table of");
}

#[cfg(unix)]
#[test]
fn a_file_that_is_charged_twice_needs_half_the_trim() {
    let repo = Repo::new();
    repo.sized(&[("AGENTS.md", 17_000)]).link("a/AGENTS.md", "../AGENTS.md");
    assert_eq!(remedies(&repo, "")[0], trim("AGENTS.md", 616));
}

#[test]
fn when_no_file_is_enough_the_trim_is_spread() {
    let repo = Repo::with(&[("AGENTS.md", 40_000), ("a/AGENTS.md", 50_000)]);
    assert_eq!(column(&remedies(&repo, "")[0]["files"], "bytes"), json!([41_808, 15_424]));
}
