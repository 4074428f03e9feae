//! Each way of installing gives a binary that blocks a real commit, away from this checkout.

use std::env;
use std::path::PathBuf;

use crate::support::{Repo, Run, project_path};

/// Runs a script with the real toolchain and registry settings, and one build directory for all tests.
pub fn with_cargo(repo: &Repo, script: &str) -> Run {
    let home = |name, default| env::var_os(name).map_or_else(|| env::home_dir().unwrap().join(default), PathBuf::from);
    let mut sh = repo.command("sh");
    sh.env("CARGO_HOME", home("CARGO_HOME", ".cargo")).env("RUSTUP_HOME", home("RUSTUP_HOME", ".rustup"));
    sh.env("CARGO_TARGET_DIR", PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("installs"));
    Run::of(sh.env("SOURCE", project_path("")).args(["-ec", script]))
}

/// `script` must install into `../prefix`.
fn installs(script: &str) {
    let mut repo = Repo::with(&[("AGENTS.md", 10_000), ("a/AGENTS.md", 10_000)]);
    repo.bin_dir = Some(repo.dir.join("../prefix/bin"));
    with_cargo(&repo, script).exits(0);
    repo.try_git("codex-budget install").exits(0);
    repo.sized(&[("AGENTS.md", 30_000)]).try_commit().exits(1).says("lose the last 7,232 bytes of a/AGENTS.md");
}

#[test]
#[ignore = "builds a release"]
fn from_the_packaged_crate() {
    installs(
        r#"cargo package --locked --no-verify --allow-dirty --manifest-path "$SOURCE/Cargo.toml"
        mkdir ../crate; tar -xzf "$CARGO_TARGET_DIR"/package/git-codex-budget-*.crate -C ../crate --strip-components 1
        cargo install --locked --path ../crate --root ../prefix"#,
    );
}

#[test]
#[ignore = "builds a release"]
fn from_a_git_url() {
    installs(r#"cargo install --locked --git "file://$SOURCE" --root ../prefix"#);
}

#[test]
#[ignore = "needs maturin"]
fn from_the_wheel() {
    installs(
        r#"maturin build --release --manifest-path "$SOURCE/Cargo.toml" --out ../wheels
        python3 -m venv ../prefix; ../prefix/bin/pip install --no-index ../wheels/*.whl"#,
    );
}

#[test]
#[ignore = "builds a release"]
fn the_readmes_demo_blocks_its_commit() {
    let mut repo = Repo::plain();
    repo.bin_dir = None;
    with_cargo(&repo, r#"sh "$SOURCE/fixtures/demo/run.sh""#).exits(0).says("error[overflow]");
}
