//! Committed settings that take files away.

use serde_json::json;

use super::repository;
use crate::support::claude_settings::{RecordedSettings, recorded_settings};
use crate::support::column;

const SETTINGS: &str = ".claude/settings.json";

#[test]
fn a_pattern_that_is_not_modelled_makes_the_chain_unknown() {
    let repo = repository(&[("CLAUDE.md", "@docs/a.md"), ("docs/a.md", "Text.")]);
    let patterns = ["!**/a.md", "**/+(a|b).md", "**/[!b].md", "**/{a..c}.md", "**/\\a.md", "/srv/repo/docs/**"];
    let exclusions = patterns.map(|pattern| json!({ "claudeMdExcludes": [pattern] }));
    let denials =
        ["Read(~/repo/docs/a.md)", "Read(//srv/*.md)"].map(|rule| json!({ "permissions": { "deny": [rule] } }));
    for settings in exclusions.iter().chain(&denials) {
        repo.write(SETTINGS, settings.to_string()).stage();
        assert_eq!(repo.json("show")["outcome"], "unknown", "{settings}");
        assert_eq!(repo.findings("check"), [format!("error incomplete {SETTINGS}")], "{settings}");
    }
}

#[test]
fn the_usual_denials_of_secrets_change_nothing() {
    let repo = repository(&[("CLAUDE.md", "Text.")]);
    let rules = ["Read(./.env)", "Read(./secrets/**)", "Read(~/.ssh/**)", "Read(//etc/shadow)", "Bash(curl:*)"];
    repo.write(SETTINGS, json!({ "permissions": { "deny": rules } }).to_string()).stage();
    repo.run("hook").passes_in_silence();
    assert_eq!(column(&repo.json("show")["files"], "path"), json!(["CLAUDE.md"]));
}

#[test]
fn a_mistyped_value_voids_the_file_and_an_unknown_key_does_not() {
    let repo = repository(&[("AGENTS.md", "Text.")]);
    let outcome =
        |settings: &str| repo.write(SETTINGS, format!("{{{settings}}}")).stage().json("show")["outcome"].take();
    let excluding = |more: &str| outcome(&format!(r#""claudeMdExcludes": ["**/AGENTS.md"], {more}"#));
    for mistyped in [r#""verbose": "y""#, r#""$schema": 1"#, r#""statusLine": {}"#, r#""enabledPlugins": {"a@b": "y"}"#]
    {
        assert_eq!(excluding(mistyped), "loads", "{mistyped}");
    }
    for tolerated in [r#""own": 1"#, r#""hooks": 1"#, r#""statusLine": {"type": "command", "command": "true"}"#] {
        assert_eq!(excluding(tolerated), "nothing", "{tolerated}");
    }
    assert_eq!(outcome(r#""enabledPlugins": {"agents-md@builtin": ["1"]}"#), "nothing");
}

#[test]
fn settings_are_ignored_where_claude_code_ignores_them() {
    let repo = repository(&[("CLAUDE.md", "Text.")]);
    for RecordedSettings { text, is_ignored } in recorded_settings() {
        let outcome = repo.write(SETTINGS, &text).json("show --worktree")["outcome"].take();
        assert_eq!(outcome, if is_ignored { "loads" } else { "nothing" }, "{text}");
    }
}

#[test]
fn the_plugins_newer_id_wins_within_a_file_and_a_later_file_wins_with_either() {
    let repo = repository(&[("AGENTS.md", "Text.")]);
    let (new, old) = ("cc-plugin-agents-md@builtin", "agents-md@builtin");
    for (shared, local, outcome) in [
        (json!({ new: false }), json!({}), "nothing"),
        (json!({ old: false }), json!({}), "nothing"),
        (json!({ new: false, old: true }), json!({}), "nothing"),
        (json!({ new: true, old: false }), json!({}), "loads"),
        (json!({ new: false }), json!({ new: true }), "loads"),
        (json!({ new: false }), json!({ old: true }), "loads"),
    ] {
        repo.write(SETTINGS, json!({ "enabledPlugins": shared }).to_string());
        repo.write(".claude/settings.local.json", json!({ "enabledPlugins": local }).to_string()).stage();
        assert_eq!(repo.json("show")["outcome"], outcome, "{shared} below {local}");
    }
}

#[test]
fn a_file_that_claude_code_ignores_gets_a_note() {
    let repo = repository(&[("AGENTS.md", "Text."), ("a/code", "")]);
    for (settings, cause) in
        [("{} // why", "not a valid JSON"), ("[]", "not a valid JSON"), (r#"{"env": 1}"#, "of env")]
    {
        repo.write("a/.claude/settings.local.json", settings).stage();
        repo.run("check --fail-on note").exits(1).says("note[ignored-config]").says(cause);
        repo.run("hook --harness codex").passes_in_silence();
    }
}

#[test]
fn a_directory_that_only_the_older_settings_set_apart_is_compared_too() {
    let repo = repository(&[("AGENTS.md", "Text."), ("a/b/code", "")]);
    repo.write("a/.claude/settings.json", r#"{"claudeMdExcludes": ["**/AGENTS.md"]}"#).commit();
    repo.write("AGENTS.md", "").stage();
    assert!(column(&repo.json("diff")["directories"], "cwd").as_array().unwrap().contains(&json!("a/b")));
}

#[test]
#[cfg(unix)]
fn an_exclusion_may_name_the_link_to_a_rule() {
    let repo =
        repository(&[("d/one.md", "One."), ("d/kept.md", "Kept."), ("e/two.md", "Two."), ("f/three.md", "Three.")]);
    for (link, target) in [("name.md", "d/one.md"), ("kept.md", "d/kept.md"), ("dir", "e"), ("whole", "f")] {
        repo.link(format!(".claude/rules/{link}"), &format!("../../{target}"));
    }
    repo.write(".claude/settings.json", r#"{"claudeMdExcludes": ["**/name.md", "**/rules/dir/**", "**/rules/whole"]}"#);
    assert_eq!(repo.stage().run("show --text").stdout, "Kept.");
}
