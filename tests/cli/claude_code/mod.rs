//! The `claude-code` harness.

mod commands;
mod findings;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod properties;
#[cfg(target_os = "linux")]
mod reads;
#[cfg(target_os = "linux")]
mod recorded;
mod settings;

use crate::support::{POLICY, Repo};

const BOTH: &str = "harnesses = ['codex', 'claude-code']\n";
const NOTHING: [&str; 0] = [];

/// One commit with these texts, and a policy that asks for Claude Code alone.
fn repository(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    repo.write(POLICY, "harnesses = ['claude-code']");
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.commit();
    repo
}
