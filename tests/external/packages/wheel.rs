//! The wheel, on a machine with no Rust.

use super::{VERSION, blocks_a_commit, newcomer, without_rust};
use crate::managers::{documented, through_runner};

#[test]
#[ignore = "needs maturin"]
fn pip_installs_it() {
    let repo = newcomer();
    without_rust(&repo, "python3 -m venv ../prefix; ../prefix/bin/pip install git-codex-budget").exits(0);
    blocks_a_commit(repo);
}

#[test]
#[ignore = "needs maturin and pre-commit"]
fn pre_commit_installs_it_as_documented() {
    let (repo, config) = (newcomer(), documented("### pre-commit and prek"));
    assert!(config.contains(&format!("[git-codex-budget=={VERSION}]")), "{config}");
    through_runner(&repo, "pre-commit", &config, |script| without_rust(&repo, script));
}
