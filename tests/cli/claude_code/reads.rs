//! What the real Claude Code loaded when it read a file, as recorded in `fixtures/claude-code-reads.json`.

use serde_json::{Value, json};

use crate::conformance::build;
use crate::support::project_text;

#[test]
fn explain_gives_the_files_that_claude_code_gave_for_each_read() {
    let cases: Vec<Value> = serde_json::from_str(&project_text("fixtures/claude-code-reads.json")).unwrap();
    let cases: Vec<_> = cases.iter().filter(|case| case["tool"].is_null()).collect();
    assert_eq!(cases.len(), 45);
    for case in cases {
        let repo = build(case);
        for source in ["", "--rev=HEAD", "--worktree"] {
            let explained =
                repo.json(&format!("explain {} --harness claude-code {source}", case["read"].as_str().unwrap()));
            for (arrives, recorded) in [("start", "at_start"), ("read", "on_read")] {
                let files = explained["agents"][0]["files"].as_array().unwrap().iter();
                let mut paths: Vec<_> =
                    files.filter(|file| file["arrives"] == arrives).map(|file| file["path"].as_str()).collect();
                paths.sort();
                assert_eq!(json!(paths), case[recorded], "{} {source}: {recorded}", case["name"]);
            }
        }
    }
}

/// The comparison with the real program found these.
#[test]
fn odd_patterns_match_as_in_claude_code() {
    let repo = super::repository(&[]);
    for (paths, read, arrives) in [
        ("**/**/*.py", "x.py", "never"),
        ("**/**/*.py", "a/x.py", "read"),
        ("'*/**/'", "a/x.py", "read"),
        ("['*.py', '!']", "x.py", "never"),
        ("!*/**", "x.py", "never"),
    ] {
        repo.write(".claude/rules/r.md", format!("---\npaths: {paths}\n---\nText.\n")).stage();
        assert_eq!(repo.json(&format!("explain {read}"))["agents"][0]["files"][0]["arrives"], arrives, "{paths}");
    }
}
