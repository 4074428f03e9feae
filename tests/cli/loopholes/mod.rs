//! Accidental ways round the gate, and honest work that it must not block.

mod excuses;
mod false_blocks;
mod moved_faults;
mod policy;
mod pushes;
mod quiet_loss;
mod unloading;

use serde_json::{Value, json};

use crate::support::Repo;

/// Each `overflow` finding as `[severity, directories, lost bytes]`.
#[track_caller]
fn overflows(repo: &Repo, arguments: &str) -> Value {
    let report = repo.json(arguments);
    let findings = report["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == "overflow");
    findings.map(|finding| json!([finding["severity"], finding["directories"], finding["lost_bytes"]])).collect()
}

/// Stages everything. The index and the disk must then agree.
#[track_caller]
fn assert_overflows(repo: &Repo, code: i32, expected: Value) {
    repo.stage();
    for command in ["check", "check --worktree"] {
        assert_eq!(overflows(repo, command), expected, "{command}");
        repo.run(command).exits(code);
    }
}
