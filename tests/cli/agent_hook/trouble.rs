//! Whatever goes wrong, the hook exits 0 and says it once.

use serde_json::Value;

use super::{after_script, assert_has, finish, nearly_full, shell, start};
use crate::support::{POLICY, Repo};

/// The message for the user, which a second call must not repeat.
#[track_caller]
fn told_once(repo: &Repo, flags: &str, input: &[u8]) -> String {
    let [first, second] = [(); 2].map(|()| finish(start(repo, flags, input)));
    assert_eq!(second, Value::Null);
    first["systemMessage"].as_str().unwrap_or_else(|| panic!("no message in {first}")).to_owned()
}

fn any_call(repo: &Repo) -> Vec<u8> {
    shell(repo, "make").to_string().into_bytes()
}

#[test]
fn input_that_is_no_event() {
    let repo = nearly_full();
    assert_has(&told_once(&repo, "", b"{\"cwd\": "), "stdin does not hold the JSON event");
    for input in [&b""[..], b"\xff\xfe", b"42", b"{\"cwd\": 7}", &b"[".repeat(10_000)] {
        assert_eq!(finish(start(&repo, "", input)), Value::Null);
    }
}

#[test]
fn an_event_with_odd_or_missing_keys_is_still_judged() {
    let inputs = ["{}", r#"{"tool_input": "text", "cwd": "gone", "tool_response": "\ud83d"}"#];
    for input in inputs {
        let repo = nearly_full();
        let reply = finish(start(repo.sized(&[("AGENTS.md", 24_000)]), "", input.as_bytes()));
        assert_has(&reply["hookSpecificOutput"].to_string(), "1,232 bytes");
    }
}

#[test]
fn half_of_a_surrogate_pair_hides_neither_the_overflow_nor_the_new_file() {
    for input in [
        r#"{"file_path": "api/AGENTS.md", "content": "\ud83d"}"#,
        r#"{"command": "echo \ud83d \ude00 >> api/AGENTS.md", "description": "\ud83d"}"#,
    ] {
        let repo = nearly_full();
        let event = format!(r#"{{"tool_input": {input}}}"#);
        let reply = finish(start(repo.sized(&[("api/AGENTS.md", 13_000)]), "", event.as_bytes()));
        assert_has(&reply["hookSpecificOutput"].to_string(), "api/AGENTS.md is new");
    }
}

#[test]
fn no_repository_and_a_bare_one() {
    for repo in [Repo::plain(), Repo::init("--bare")] {
        assert_has(&told_once(&repo, "", &any_call(&repo)), "not a git repository");
    }
}

#[test]
fn a_broken_policy_until_it_is_mended() {
    let repo = nearly_full();
    repo.write(POLICY, "block-on = 'sometimes'").commit().sized(&[("AGENTS.md", 24_000)]);
    assert_has(&told_once(&repo, "", &any_call(&repo)), ".codex-budget.toml:1");
    assert_has(&after_script(repo.write(POLICY, "")), "1,232 bytes");
}

#[test]
fn a_damaged_index() {
    let repo = nearly_full();
    repo.write(".git/index", "DIRC and then nonsense, more of it than a checksum is long");
    assert_has(&told_once(&repo, "", &any_call(&repo)), "is corrupt");
}

#[test]
fn a_flag_that_this_version_lacks() {
    let repo = nearly_full();
    assert_has(&told_once(&repo, "--newer", &any_call(&repo)), "--newer");
    for other_command in ["check hook agent --newer", "hook pre-commit hook agent --newer"] {
        repo.run(other_command).exits(2).says("--newer");
    }
}

#[test]
fn a_merge_in_progress() {
    let repo = nearly_full();
    repo.git("checkout -qb side");
    repo.write("AGENTS.md", "side\n".repeat(4800)).commit().git("checkout -q main");
    repo.write("AGENTS.md", "main\n".repeat(4000)).commit().try_git("merge side").exits(1);
    let told = after_script(&repo);
    assert_has(&told, "AGENTS.md is unmerged");
    assert!(!told.contains("trim"), "{told}");
    assert_eq!(after_script(&repo), "");

    // What the other side lost already is accepted, as it is at the commit.
    assert_eq!(after_script(repo.write("AGENTS.md", "both\n".repeat(4800))), "");
    assert_has(&after_script(repo.write("AGENTS.md", "both\n".repeat(4802))), "trim 10 bytes");
}
