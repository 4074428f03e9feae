//! A team's own caps, protected sections and pointers, and the policy file that sets them.

mod chains;
mod files;
mod pointers;
mod policy_file;
mod protect;

use crate::support::{POLICY, Repo};

/// One commit, with a policy and a file of each size.
fn adopted(policy: &str, files: &[(&str, usize)]) -> Repo {
    let repo = Repo::new();
    repo.write(POLICY, policy).sized(files).commit();
    repo
}

/// Stages everything, and gives the findings of one rule as `severity path:line`.
#[track_caller]
fn found(repo: &Repo, rule: &str, command: &str) -> Vec<String> {
    let report = repo.stage().json(command);
    let of_rule = report["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == rule);
    of_rule
        .map(|finding| format!("{} {}:{}", finding["severity"], finding["path"], finding["line"]).replace('"', ""))
        .collect()
}

const NOTHING: [&str; 0] = [];
