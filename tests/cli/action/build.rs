//! The steps of `action.yml` that get the binary, with stand-ins for the Rust tools that only say how they were run.

use super::step;
use crate::support::{Repo, Run};

/// A directory with the Action's sources, and a PATH that has no Rust and no `git-codex-budget`.
#[cfg(unix)]
fn runner() -> Repo {
    let repo = Repo::plain();
    repo.write("action/Cargo.toml", "rust-version = \"1.95\"\n").write("action/Cargo.lock", "");
    repo.write("action/src/main.rs", "one").write("action/README.md", "");
    repo.sh("mkdir bin; for tool in cat cut find git sed sort xargs; do ln -s \"$(command -v $tool)\" bin; done")
        .exits(0);
    repo
}

fn run(repo: &Repo, name: &str) -> Run {
    let variables = "PATH=$PWD/bin GITHUB_ACTION_PATH=$PWD/action GITHUB_OUTPUT=$PWD/output GITHUB_PATH=$PWD/path \
                     RUNNER_TEMP=/runner RUNNER_OS=Linux RUNNER_ARCH=X64";
    repo.write("step", step(name)).write("output", "").write("path", "");
    repo.sh(&format!("unset RUSTUP_TOOLCHAIN; env {variables} \"$(command -v bash)\" -eo pipefail step"))
}

#[cfg(unix)]
#[test]
fn the_cache_key_follows_the_sources_alone() {
    let repo = runner();
    let key = || {
        run(&repo, "Name the build").exits(0);
        String::from_utf8(repo.read("output")).unwrap()
    };
    let first = key();
    assert!(first.starts_with("key=git-codex-budget-Linux-"), "{first}");
    assert_eq!(repo.read("path"), b"/runner/codex-budget/bin\n");
    repo.write("action/README.md", "more");
    assert_eq!(key(), first);
    repo.write("action/src/main.rs", "two");
    assert_ne!(key(), first);
    repo.script("bin/git-codex-budget", "");
    assert_eq!((key().as_str(), repo.read("path").len()), ("", 0));
}

#[cfg(unix)]
#[test]
fn a_toolchain_is_fetched_only_if_the_runners_is_too_old() {
    let repo = runner();
    repo.script("bin/cargo", "#!/bin/sh\necho \"cargo in ${PWD##*/} with ${RUSTUP_TOOLCHAIN-the default}: $*\"\n");
    run(&repo, "Build").exits(2).says("::error::git-codex-budget needs Rust 1.95");
    repo.script("bin/rustup", "#!/bin/sh\necho \"rustup $*\"\n");
    run(&repo, "Build").exits(0).says("rustup toolchain install 1.95 ");
    for (version, toolchain) in
        [("1.94.1", "1.95"), ("1.9.0", "1.95"), ("1.95.0", "the default"), ("1.100.0", "the default")]
    {
        repo.script("bin/rustc", &format!("#!/bin/sh\necho 'rustc {version} (0123abc 2026-01-01)'\n"));
        let built = run(&repo, "Build").exits(0).says(&format!("cargo in action with {toolchain}: install --locked"));
        assert_eq!(built.stdout.contains("rustup"), toolchain == "1.95");
    }
}
