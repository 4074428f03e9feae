//! What every command that writes has in common: git's ownership check, and all or nothing.

use std::fs;
use std::process::Stdio;

use crate::support::{BINARY, Repo, Run, text};

const WRITES: [&str; 2] = ["fix --write", "waive --reason urgent"];

fn guide() -> String {
    format!("# Guide\n\n## Rules\n\n{}\n## Examples\n\n{}", text("first", 28_000), text("second", 6000))
}

/// The staged change overflows, and `fix` has a link in a large file to retarget.
fn overflowing() -> Repo {
    let repo = Repo::new();
    repo.write("notes.md", format!("[Examples](AGENTS.md#examples)\n\n{}", text("note", 400_000))).commit();
    repo.write("AGENTS.md", guide()).stage();
    repo
}

fn state(repo: &Repo) -> Vec<String> {
    let mut state = ["status --porcelain -uall --ignored", "ls-files -s"].map(|command| repo.git(command)).to_vec();
    for dir in [repo.dir.clone(), repo.dir.join(".git")] {
        state.extend(fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path().display().to_string()));
    }
    state.sort();
    state
}

/// Git's own switch for this, since only root could give the repository away.
fn as_stranger(repo: &Repo, arguments: &str) -> Run {
    Run::of(repo.command(BINARY).args(arguments.split(' ')).env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"))
}

#[test]
fn nothing_is_written_or_run_where_git_refuses_the_owner() {
    let repo = overflowing();
    let before = state(&repo);
    repo.git("config core.fsmonitor >../ran");
    for command in WRITES.into_iter().chain(["install", "uninstall"]) {
        as_stranger(&repo, command).exits(2).says("dubious ownership").says("--add safe.directory");
    }
    as_stranger(&repo.at("../home"), "fix --write --project-root ../repo").exits(2).says("dubious ownership");
    assert!(!repo.dir.join("../ran").exists());
    as_stranger(&repo, "check").exits(1);
    repo.git("config --unset core.fsmonitor");
    assert_eq!(state(&repo), before);

    repo.git("config --global safe.directory *");
    as_stranger(&repo, "fix --write").exits(0);
}

#[test]
fn git_is_not_asked_about_the_reftable_of_another_user() {
    let repo = Repo::plain();
    if repo.try_git("init --ref-format=reftable").code != 0 {
        return println!("this git cannot make a reftable");
    }
    repo.sized(&[("AGENTS.md", 100)]).commit().run("check").exits(0);
    as_stranger(&repo, "check").exits(2).says("cannot read the reftable").says("dubious ownership");
}

#[test]
fn a_locked_index_is_named() {
    let repo = overflowing();
    let before = state(repo.write(".git/index.lock", ""));
    for command in WRITES {
        repo.run(command).exits(2).says("the index is locked").says("index.lock exists").says("nothing was changed");
    }
    assert_eq!(state(&repo), before);
}

#[test]
fn a_failure_of_git_is_given_in_its_words() {
    let repo = overflowing();
    repo.write(".git/info/attributes", "AGENTS.d/* filter=absent\n").git("config filter.absent.required true");
    repo.git("config filter.absent.smudge no-such-program");
    let before = state(&repo);
    repo.run("fix --write").exits(2).says("git checkout-index failed").says("filter 'no-such-program'");
    assert_eq!(state(&repo), before);
}

#[test]
fn a_clean_crlf_checkout_is_written_with_crlf() {
    let repo = overflowing();
    repo.git("config core.autocrlf true");
    for path in ["AGENTS.md", "notes.md"] {
        fs::remove_file(repo.dir.join(path)).unwrap();
    }
    repo.git("checkout -q .");
    repo.run("fix --write").exits(0);
    assert_eq!(repo.git("diff-files --name-only"), "");
    let listing = repo.git("ls-files --eol");
    assert!(listing.lines().count() > 2 && listing.lines().all(|line| line.starts_with("i/lf    w/crlf")), "{listing}");
}

#[test]
fn writes_at_once_end_as_one_would() {
    let (alone, raced) = (overflowing(), overflowing());
    alone.run("fix --write").exits(0);
    let start =
        |_| raced.command(BINARY).args(["fix", "--write"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let codes = [(); 4].map(start).map(|mut run| run.wait().unwrap().code());
    assert!(codes.contains(&Some(0)));
    assert_eq!(raced.git("write-tree"), alone.git("write-tree"));
    assert_eq!(raced.git("status --porcelain --ignored"), alone.git("status --porcelain --ignored"));
}

#[cfg(unix)]
#[test]
fn a_limit_on_the_size_of_files_changes_nothing() {
    let repo = overflowing();
    let before = state(&repo);
    repo.sh("ulimit -f 200; git codex-budget fix --write").exits(2).says("too large").says("nothing was changed");
    assert_eq!(state(&repo), before);

    // Now only the index is too large, and that is written last.
    repo.git("rm -q notes.md");
    repo.sh("for n in $(seq 2000); do : > a-file-with-a-long-name-that-takes-room-in-the-index-$n; done").exits(0);
    let before = state(repo.stage());
    for command in WRITES {
        let run = repo.sh(&format!("ulimit -f 200; git codex-budget {command}"));
        run.exits(2).says("git update-index failed").says("SIGXFSZ").says("nothing was changed");
        assert_eq!(state(&repo), before);
    }
}

#[cfg(unix)]
#[test]
fn an_edit_that_is_made_during_the_write_is_kept() {
    let repo = overflowing();
    repo.write(".git/info/attributes", "AGENTS.d/* filter=editor\n");
    repo.sh("git config filter.editor.smudge 'echo Typed. >> AGENTS.md; cat'").exits(0);
    repo.run("fix --write").exits(2).says("AGENTS.md changed while this command ran").says("nothing was changed");
    assert_eq!(repo.git("status --porcelain -uall --ignored"), "AM AGENTS.md");
    assert!(repo.read("AGENTS.md").starts_with((guide() + "Typed.\n").as_bytes()));
}

#[test]
fn an_edited_file_keeps_its_flags_in_the_index() {
    let repo = overflowing();
    repo.git("update-index --skip-worktree AGENTS.md");
    repo.git("update-index --assume-unchanged AGENTS.md notes.md");
    repo.run("fix --write").exits(0);
    assert_eq!(repo.git("ls-files -v AGENTS.md notes.md"), "s AGENTS.md\nh notes.md");
    for path in ["AGENTS.md", "notes.md"] {
        assert_eq!(repo.git(&format!("hash-object {path}")), repo.git(&format!("rev-parse :{path}")));
        assert!(repo.git(&format!("show :{path}")).contains("AGENTS.d/"));
    }
}

#[test]
fn a_file_that_a_sparse_checkout_leaves_out_changes_only_in_the_index() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let repo = Repo::new();
        repo.write("a/AGENTS.md", guide()).write("b/notes.md", "").commit();
        repo.git(&format!("sparse-checkout set {index} b"));
        repo.run("fix --write").exits(0);
        assert_eq!(repo.git("ls-files -v a/AGENTS.md"), "S a/AGENTS.md");
        assert!(repo.git("show :a/AGENTS.md").contains("AGENTS.d/") && !repo.dir.join("a/AGENTS.md").exists());
    }
}

#[test]
fn the_users_own_ignore_rules_count() {
    let repo = overflowing();
    repo.write("../home/ignored", "*.d\n").git("config --global core.excludesFile ~/ignored");
    repo.run("fix").says("git ignores AGENTS.d/");
}

#[test]
fn the_folders_of_a_killed_run_go_with_the_next() {
    let repo = overflowing();
    repo.write("other/file", "").stage();
    let folders = [".codex-budget-drafts", "other/.codex-budget-drafts", ".git/codex-budget-staging"];
    for folder in folders {
        repo.write(format!("{folder}/0.new"), "Half a draft");
    }
    repo.run("fix --write").exits(0);
    assert_eq!(folders.map(|folder| repo.dir.join(folder).exists()), [false; 3]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_cannot_be_printed_does_not_deny_the_write() {
    for command in WRITES.into_iter().chain(["fix --write --worktree --format json", "fix --write --stubs"]) {
        let repo = overflowing();
        if command.ends_with("--stubs") {
            repo.write("a/CLAUDE.md", "Mine.\n").stage();
        }
        let before = state(&repo);
        repo.sh(&format!("git codex-budget {command} >/dev/full")).exits(0).says("warning: cannot write the report");
        assert_ne!(state(&repo), before);
    }
}
