//! `.codex-budget.toml` and the flags that override it.

use serde_json::json;

use crate::support::{POLICY, Repo, column, project_text};

fn scopes(repo: &Repo, flags: &str) -> serde_json::Value {
    column(&repo.json(&format!("scan {flags}"))["directories"], "cwd")
}

#[test]
fn a_mistake_names_its_line_and_the_nearest_valid_name() {
    let repo = Repo::new();
    for (text, message, help) in [
        ("\nmax_bytes = 1", ":2: unknown key `max_bytes`", "`max-bytes`"),
        ("block-on = 'wrose'", ":1: unknown value `wrose`", "did you mean `worse`"),
        ("[rules]\noverflwo = 'off'", ":2: unknown rule `overflwo`", "`overflow`"),
        ("[rules]\noverflow = 'warn'", ":2: unknown value `warn`", "did you mean `warning`"),
        ("harnesses = ['codx']", ":1: unknown harness `codx`", "shipfox-claude"),
        ("harnesses = []", ":1: `harnesses` is empty", "nothing would be judged"),
        ("\ndirectories = []", ":2: `directories` is empty", "nothing would be judged"),
        ("headroom = '200%'", ":1: headroom must be", "from \"0%\" to \"100%\""),
        ("headroom = true", ":1: headroom must be", "a percentage such as \"10%\""),
        ("max-bytes = -1", ":1: invalid value", "zero or more"),
        ("exclude = 'a'", ":1: invalid type", "expected a sequence"),
        ("eol", ":1: key with no value", "expected `=`"),
    ] {
        repo.write(POLICY, text).stage().run("check").exits(2).says(&format!("{POLICY}{message}")).says(help);
    }
}

#[test]
fn a_bom_crlf_and_no_final_newline_change_nothing_but_utf16_is_named() {
    let repo = Repo::with(&[("AGENTS.md", 20)]);
    repo.write(POLICY, "\u{feff}max-bytes = 15\r\ntrust = 'none'").stage();
    assert_eq!(repo.json("show")["lost_bytes"], 5);
    for start in ["\u{feff}", ""] {
        let utf16: Vec<_> = format!("{start}max-bytes = 15").encode_utf16().flat_map(u16::to_le_bytes).collect();
        repo.write(POLICY, "").write(".codex/config.toml", &utf16).stage().run("doctor").exits(1).says("UTF-16");
        repo.write(POLICY, &utf16).stage().run("doctor").exits(2).says("UTF-16");
    }
}

#[test]
fn flags_beat_the_file_which_beats_codexs_config() {
    let repo = Repo::new();
    let limit = |flags: &str| {
        let chain = repo.stage().json(&format!("show {flags}"));
        json!([chain["max_bytes"], chain["settings_from"]["max_bytes"]])
    };
    assert_eq!(limit(""), json!([32_768, "default"]));
    repo.limit("", 1);
    assert_eq!(limit(""), json!([1, ".codex/config.toml"]));
    repo.write(POLICY, "max-bytes = 2");
    assert_eq!(limit(""), json!([2, POLICY]));
    assert_eq!(limit("--max-bytes 3"), json!([3, "--max-bytes"]));
}

#[test]
fn only_the_staged_file_governs_and_loosening_it_is_reported() {
    let repo = Repo::with(&[("AGENTS.md", 10)]);
    repo.sized(&[("AGENTS.md", 40_000)]).stage().write(POLICY, "max-bytes = 50000\n[rules]\nshadowed = 'off'");
    repo.run("check").exits(1);
    repo.stage().run("hook").exits(0).says("loosened .codex-budget.toml");
    repo.commit().write(POLICY, "max-bytes = 45000").stage().run("hook").passes_in_silence();
}

#[test]
fn an_excluded_directory_is_not_judged_but_stays_on_other_chains() {
    let repo = Repo::with(&[("v/AGENTS.md", 40_000), ("v/ours/AGENTS.md", 10), ("w/AGENTS.md", 10)]);
    repo.run("doctor --exclude v").exits(0);
    repo.write(POLICY, "exclude = ['v', '!v/ours']").stage();
    assert_eq!(scopes(&repo, "--exclude w"), json!(["v/ours", "."]));
    assert_eq!(repo.json("doctor")["findings"][0]["lost_bytes"], 7242);
}

#[test]
fn a_listed_directory_is_judged_through_its_nearest_scope() {
    let repo = Repo::with(&[("a/AGENTS.md", 10), ("a/src/code", 1), ("b/AGENTS.md", 40_000)]);
    repo.write(POLICY, "directories = ['a/src']").commit();
    assert_eq!(scopes(&repo, ""), json!(["a"]));
    repo.sized(&[("b/AGENTS.md", 50_000)]).stage().run("check").exits(0);
    repo.sized(&[("a/AGENTS.md", 50_000)]).stage().run("check").exits(1);
}

#[test]
fn severities_and_fail_on_set_the_exit_code() {
    let repo = Repo::with(&[("AGENTS.md", 40_000)]);
    repo.write(POLICY, "[rules]\noverflow = 'note'").stage();
    assert_eq!(["", "--strict", "--fail-on note"].map(|flags| repo.run(&format!("doctor {flags}")).code), [0, 0, 1]);
    repo.run("explain overflow").says("Severity: note (set in .codex-budget.toml; the default is error)");
    repo.write(POLICY, "fail-on = 'note'\n[rules]\noverflow = 'note'").stage().run("doctor").exits(1);
}

#[test]
fn the_first_released_format_still_opens() {
    let repo = Repo::with(&[("AGENTS.md", 10), ("src/TEAM.md", 5), ("src/code", 1), ("vendor/code", 1)]);
    repo.write(POLICY, project_text("fixtures/formats/1/codex-budget.toml")).stage();
    repo.run("doctor").exits(0);
    let chain = repo.json("show src");
    assert_eq!([&chain["max_bytes"], &chain["charged_bytes"]], [40_000, 15]);
}
