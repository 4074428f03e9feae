//! Each way of installing gives a program that blocks a real commit, away from this checkout.
//!
//! These tests build in one directory, so run them one at a time. Only the wheel is optimised, and it is built once.

mod npm;
mod source;
mod wheel;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, OnceLock};
use std::{env, fs};

use crate::managers::project;
use crate::support::{Repo, Run, project_path};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A directory with nothing of an earlier run in it.
fn emptied(name: &str) -> PathBuf {
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if dir.exists() {
        fs::remove_dir_all(&dir).unwrap();
    }
    dir
}

/// A shell with the real toolchain. prek always builds with a Cargo home of its own, and Cargo compiles a dependency again
/// when its source has another path. So every build uses prek's.
fn shell_with_cargo(repo: &Repo) -> Command {
    static PREK_HOME: LazyLock<PathBuf> = LazyLock::new(|| emptied("prek"));
    let rustup_home =
        env::var_os("RUSTUP_HOME").map_or_else(|| env::home_dir().unwrap().join(".rustup"), PathBuf::from);
    let mut sh = repo.command("sh");
    sh.env("PREK_HOME", &*PREK_HOME).env("CARGO_HOME", PREK_HOME.join("cache/cargo")).env("RUSTUP_HOME", rustup_home);
    sh.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("installs"));
    sh.env("SOURCE", project_path("")).arg("-ec");
    sh
}

/// Runs a script as someone who has no Rust, and whose pip and npm find only our own packages, in `$DIST`.
fn without_rust(repo: &Repo, script: &str) -> Run {
    let has_rust = |dir: &PathBuf| ["cargo", "rustc", "git-codex-budget"].iter().any(|name| dir.join(name).exists());
    let path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap()).filter(|dir| !has_rust(dir)).collect();
    let links = format!("{}/pypi {}/wheels", dist().display(), env::var("CI_TOOLS").unwrap());
    let mut sh = repo.command("sh");
    sh.env("PATH", env::join_paths(path).unwrap()).env("DIST", dist()).env("SOURCE", project_path(""));
    sh.env("PIP_NO_INDEX", "1").env("PIP_FIND_LINKS", links).env("npm_config_offline", "true");
    Run::of(sh.args(["-ec", script]))
}

/// What the release workflow makes, for this machine alone.
fn dist() -> &'static Path {
    static DIST: OnceLock<PathBuf> = OnceLock::new();
    DIST.get_or_init(|| {
        let dist = emptied("dist");
        let script = r#"cd "$SOURCE"
            maturin build --release --out "$DIST/pypi"
            maturin sdist --out "$DIST/pypi"
            python3 .ci/pack.py "$DIST""#;
        Run::of(shell_with_cargo(&Repo::plain()).env("DIST", &dist).arg(script)).exits(0);
        dist
    })
}

/// A repository whose `PATH` has no `git-codex-budget`.
fn newcomer() -> Repo {
    let mut repo = project();
    repo.bin_dir = None;
    repo
}

/// Checks the program that has been installed in `../prefix/bin`.
fn blocks_a_commit(mut repo: Repo) {
    repo.bin_dir = Some(repo.dir.join("../prefix/bin"));
    repo.try_git("codex-budget --version").exits(0).says(VERSION);
    repo.try_git("codex-budget install").exits(0);
    repo.sized(&[("AGENTS.md", 30_000)]).try_commit().exits(1).says("lose the last 7,232 bytes of a/AGENTS.md");
}

/// This shares the wheel's optimised build. By its name it runs before `source`, whose builds replace that one.
#[test]
#[ignore = "builds a release"]
fn demo_of_the_readme_blocks_its_commit() {
    let repo = newcomer();
    Run::of(shell_with_cargo(&repo).arg(r#"sh "$SOURCE/fixtures/demo/run.sh""#)).exits(0).says("error[overflow]");
}

#[test]
#[ignore = "needs maturin"]
fn from_the_archive() {
    let repo = newcomer();
    let script = r#"(cd "$DIST/archives"; sha256sum --check SHA256SUMS)
        mkdir -p ../prefix/bin; tar -xzf "$DIST"/archives/*.tar.gz -C ../prefix/bin --strip-components 1"#;
    without_rust(&repo, script).exits(0).says("-unknown-linux-gnu.tar.gz: OK");
    blocks_a_commit(repo);
}
