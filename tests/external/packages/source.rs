//! The ways that compile the program. What they can get wrong is which files they have, so they skip optimising it.

use super::{blocks_a_commit, dist, newcomer, shell_with_cargo};
use crate::managers::{runner_config, through_runner};
use crate::support::{Repo, Run, project_path};

fn building(repo: &Repo, script: &str) -> Run {
    // The wheel comes first, so that the dependencies which it shares with these builds are optimised.
    dist();
    Run::of(shell_with_cargo(repo).env("RUSTC_WRAPPER", project_path(".ci/unoptimised")).arg(script))
}

#[test]
#[ignore = "builds the program, and needs maturin"]
fn from_the_crate_whose_files_the_sdist_has_too() {
    let repo = newcomer();
    let unpack = r#"cargo package --locked --no-verify --allow-dirty --target-dir ../out --manifest-path "$SOURCE/Cargo.toml"
        mkdir ../crate ../sdist; tar -xzf ../out/package/*.crate -C ../crate --strip-components 1"#;
    building(&repo, unpack).exits(0);
    building(&repo, "cargo install --locked --path ../crate --root ../prefix").exits(0);

    repo.sh(&format!("tar -xzf '{}'/pypi/*.tar.gz -C ../sdist --strip-components 1", dist().display())).exits(0);
    let compare = r#"diff -r ../crate/src ../sdist/src
        for file in Cargo.toml Cargo.lock pyproject.toml README.md LICENSE; do test -s "../sdist/$file"; done"#;
    repo.sh(compare).exits(0);
    blocks_a_commit(repo);
}

#[test]
#[ignore = "builds the program"]
fn from_a_git_url() {
    let repo = newcomer();
    building(&repo, r#"cargo install --locked --git "file://$SOURCE" --root ../prefix"#).exits(0);
    blocks_a_commit(repo);
}

#[test]
#[ignore = "builds the program, and needs pre-commit and prek"]
fn pre_commit_and_prek_build_the_hook_from_a_git_url() {
    for runner in ["pre-commit", "prek"] {
        let repo = newcomer();
        through_runner(&repo, runner, &runner_config("codex-budget"), |script| building(&repo, script));
    }
}
