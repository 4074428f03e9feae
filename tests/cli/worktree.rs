//! `--worktree`: the disk in the index's place.

use serde_json::json;

use crate::support::{Repo, column, text};

#[test]
fn an_unstaged_edit_can_be_tried() {
    let repo = Repo::with(&[("AGENTS.md", 10_000), ("a/AGENTS.md", 10_000), ("a/code", 1)]);
    repo.sized(&[("AGENTS.md", 30_000)]).run("check").exits(0);
    repo.run("check --worktree").exits(1).says("AGENTS.md grew by 20,000");
    assert_eq!(column(&repo.json("diff --worktree")["directories"], "cwd"), json!([".", "a"]));
    repo.run("show a").exits(0).says("note: AGENTS.md differs on the disk");
    repo.stage().run("show a").omits("note:");
}

#[test]
fn untracked_and_ignored_files_are_seen_and_marked() {
    let repo = Repo::new();
    repo.write("AGENTS.md", "shared").write(".gitignore", "AGENTS.override.md").commit();
    repo.write("AGENTS.override.md", "mine").write("new/AGENTS.md", "draft");
    assert_eq!(repo.run("show new --worktree --text").stdout, "mine\n\ndraft");
    assert_eq!(column(&repo.json("show new --worktree")["files"], "mark"), json!(["ignored", "untracked"]));
    repo.run("scan --worktree").says("AGENTS.override.md (ignored)");
    repo.run("doctor --worktree").says("only this worktree has AGENTS.override.md (ignored)");
    repo.run("show").says("note: AGENTS.override.md is untracked");
    assert_eq!(repo.run("show --text").stdout, "shared");
}

#[test]
fn a_nested_repository_is_its_own_root() {
    let repo = Repo::with(&[("AGENTS.md", 30_000)]);
    repo.git("init -q nested");
    repo.sized(&[("nested/AGENTS.md", 5000), ("nested/a/AGENTS.md", 100)]);
    assert_eq!(repo.json("show nested/a --worktree")["charged_bytes"], 5100);
    assert_eq!(column(&repo.json("scan --worktree")["directories"], "cwd"), json!(["."]));
}

#[cfg(unix)]
#[test]
fn a_fifo_is_passed_over_and_a_link_that_leaves_is_incomplete() {
    let repo = Repo::with(&[("AGENTS.md", 10), ("a/code", 1)]);
    repo.sh("mkfifo AGENTS.override.md; timeout 60 git-codex-budget doctor --worktree").exits(0);
    repo.link("a/AGENTS.md", repo.dir.join("AGENTS.md").to_str().unwrap());
    assert_eq!(repo.json("show a --worktree")["charged_bytes"], 20);
    repo.write("../outside.md", "x")
        .link("a/AGENTS.md", "../../outside.md")
        .run("show a --worktree")
        .exits(1)
        .says("outside the project");
    repo.sh("mkdir .codex; mkfifo .codex/config.toml; timeout 60 git-codex-budget show --worktree")
        .exits(1)
        .says("not a regular file");
}

#[cfg(unix)]
#[test]
fn an_unreadable_file_is_never_skipped_for_the_next_candidate() {
    use std::os::unix::process::CommandExt;

    use crate::support::{BINARY, Run};

    let repo = Repo::plain();
    repo.write("AGENTS.override.md", "secret").write("AGENTS.md", "plain");
    repo.sh(&format!("cp '{BINARY}' ../tool; chmod -R a+rX ..; chmod 0 AGENTS.override.md")).exits(0);
    let mut show = repo.command(repo.dir.join("../tool"));
    // Root may read anything.
    if repo.sh("id -u").stdout.trim() == "0" {
        show.uid(65_534);
    }
    Run::of(show.args(["show", "--worktree", "--project-root", "."]))
        .exits(1)
        .says("AGENTS.override.md cannot be read");
}

#[test]
fn a_plain_directory_needs_a_project_root() {
    let plain = Repo::plain();
    plain
        .sized(&[("p/AGENTS.md", 30_000), ("p/a/AGENTS.md", 3000)])
        .run("scan --worktree")
        .exits(2)
        .says("--project-root");
    assert_eq!(plain.json("show p/a --worktree --project-root p")["lost_bytes"], 232);
    assert_eq!(plain.json("show --worktree --project-root p")["cwd"], ".");
    plain.run("check --worktree --project-root p").exits(1);
    plain.run("doctor --worktree --project-root gone").exits(2).says("gone");
}

#[test]
fn a_checkouts_line_ends_are_no_edit() {
    let repo = Repo::with(&[("AGENTS.md", 20_000), ("web/AGENTS.md", 12_720)]);
    let clone = repo.with_autocrlf();
    assert_eq!(clone.json("show web --worktree")["lost_bytes"], 770);
    for flags in ["", "--eol crlf"] {
        clone.run(&format!("check --worktree {flags}")).exits(0).says("affects no instruction chain");
    }
    clone.write("AGENTS.md", text("AGENTS.md", 20_080).replace('\n', "\r\n"));
    clone.run("check --worktree").exits(1).says("AGENTS.md grew by 80 bytes");
    clone.run("check --worktree --eol crlf").exits(1).says("AGENTS.md grew by 82 bytes");
}

#[test]
fn a_change_counts_ignored_files_and_leaves_out_nested_repositories() {
    let repo = Repo::with(&[("AGENTS.md", 30_000)]);
    repo.write(".gitignore", "build").commit().git("init -q nested");
    repo.sized(&[("build/deep/AGENTS.md", 5000), ("build/deep/code", 1), ("nested/a/AGENTS.md", 40_000)]);
    assert_eq!(repo.findings("check --worktree"), ["error overflow build/deep/AGENTS.md"]);
    repo.run("check --worktree").says("only this worktree has build/deep/AGENTS.md (ignored)");
}

#[test]
fn no_filter_program_is_run() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    repo.write(".gitattributes", "*.md filter=mark").commit();
    repo.write(".git/config", [&repo.read(".git/config")[..], b"[filter \"mark\"]\nclean = touch ran\n"].concat());
    repo.sized(&[("AGENTS.md", 40_000)]).run("check --worktree").exits(1).says("grew by 39,900 bytes");
    assert!(!repo.dir.join("ran").exists());
}
