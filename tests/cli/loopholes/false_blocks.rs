//! Honest work passes.

use serde_json::json;

use super::assert_overflows;
use crate::support::{Repo, Run};

#[test]
fn a_ceiling_that_is_not_above_the_repository_changes_nothing() {
    let repo = Repo::with(&[("AGENTS.md", 100), ("a/code", 1)]).installed();
    let elsewhere = repo.home();
    for (size, code) in [(200, 0), (40_000, 1)] {
        repo.sized(&[("AGENTS.md", size)]).stage();
        for arguments in [&["-C", "a", "codex-budget", "check"], &["commit", "-q", "-m", "change"]] {
            let run = Run::of(repo.command("git").args(arguments).env("GIT_CEILING_DIRECTORIES", &elsewhere));
            assert_eq!(run.both().contains("error[overflow]"), code == 1, "{}", run.both());
            run.exits(code);
        }
    }
}

#[test]
fn a_directory_with_only_a_config_moves_with_its_old_loss() {
    let repo = Repo::with(&[("AGENTS.md", 1000), ("a/code", 1)]);
    repo.limit("a", 500).commit().git("mv a b");
    assert_overflows(&repo, 0, json!([]));
    assert_overflows(repo.sized(&[("AGENTS.md", 1001)]), 1, json!([["error", ["b"], 501]]));
}

#[cfg(unix)]
#[test]
fn one_of_two_old_link_loops_can_be_deleted() {
    for loops in [["AGENTS.md", "a/AGENTS.md"], ["a/AGENTS.override.md", "a/AGENTS.md"]] {
        for deleted in loops {
            let repo = Repo::with(&[("a/code", 1), ("b/code", 1)]);
            for path in loops {
                repo.link(path, path.rsplit('/').next().unwrap());
            }
            repo.commit().git(&format!("rm -q {deleted}"));
            repo.run("check").exits(0);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_new_link_loop_is_blocked_beside_an_old_one() {
    let repo = Repo::with(&[("a/code", 1), ("b/code", 1)]);
    repo.link("a/AGENTS.md", "AGENTS.md").commit().link("b/AGENTS.md", "AGENTS.md").stage();
    assert_eq!(repo.findings("check"), ["error broken-link b/AGENTS.md"]);
}

#[test]
fn the_value_of_a_flag_is_never_taken_for_a_command() {
    let repo = Repo::with(&[("log/code", 1), ("show/code", 1)]);
    repo.sized(&[("log/AGENTS.md", 40_000)]).stage();
    repo.run("--exclude log").exits(0);
    repo.run("--strict --exclude log --fallback diff").exits(0);
    repo.run("--exclude show").exits(1).says("error[overflow]");
    assert_eq!(repo.run("--format json log").exits(0).json()["episodes"], json!([]));
}

#[test]
fn one_of_two_old_broken_configs_can_be_mended() {
    let repo = Repo::with(&[("a/code", 1)]);
    repo.write(".codex/config.toml", "oops").write("a/.codex/config.toml", "= 1").commit();
    repo.write(".codex/config.toml", "").stage().run("check").exits(0).says("older trouble remains");
    repo.write("a/.codex/config.toml", "= 2").stage().run("check").exits(1);
}

#[cfg(unix)]
#[test]
fn a_directory_moves_with_its_old_link_loop() {
    let repo = Repo::with(&[("a/code", 1)]);
    repo.link("a/AGENTS.md", "AGENTS.md").commit().git("mv a b");
    repo.run("check").exits(0);
}
