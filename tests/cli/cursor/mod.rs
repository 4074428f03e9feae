//! The `cursor` harness.

mod commands;
mod findings;
mod recorded;

use crate::support::{POLICY, Repo};

const ALWAYS: &str = "---\nalwaysApply: true\n---\n";
const NOTHING: [&str; 0] = [];

/// One commit with these texts, and a policy that asks for Cursor alone.
fn repository(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    repo.write(POLICY, "harnesses = ['cursor']");
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.commit();
    repo
}
