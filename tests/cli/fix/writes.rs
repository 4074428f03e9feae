//! `--patch` and `--write`: all or nothing, in every kind of checkout.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::guide;
use crate::support::Repo;

fn overflowing() -> String {
    guide(&[("Rules", 27_000), ("Examples", 6400)])
}

fn two_files() -> Repo {
    Repo::holding(&[("a/AGENTS.md", &overflowing()), ("b/AGENTS.md", &overflowing())])
}

#[track_caller]
fn refuses(repo: &Repo, message: &str) {
    let state = || repo.sh("git status --porcelain -uall; git diff; git ls-files -s; ls .git").stdout;
    let before = state();
    repo.run("fix --write").exits(2).says(message);
    assert_eq!(state(), before);
}

#[test]
fn unstaged_changes_stop_the_write_but_only_in_files_to_edit() {
    let repo = two_files();
    refuses(repo.write("b/AGENTS.md", overflowing() + "More.\n"), "b/AGENTS.md has unstaged changes");
    repo.sh("rm b/AGENTS.md").exits(0);
    refuses(&repo, "b/AGENTS.md has unstaged changes");
    repo.git("update-index --assume-unchanged b/AGENTS.md");
    refuses(repo.write("b/AGENTS.md", overflowing() + "More.\n"), "b/AGENTS.md");

    repo.git("update-index --no-assume-unchanged b/AGENTS.md");
    repo.write("b/AGENTS.md", overflowing()).write("other.txt", "staged").stage().write("other.txt", "unstaged");
    repo.sh("touch -d 2001-01-01 a/AGENTS.md").exits(0);
    repo.run("fix --write").exits(0);
    assert_eq!((repo.text("other.txt"), repo.git("show :other.txt")), ("unstaged".into(), "staged".into()));
}

#[test]
fn after_a_blocked_commit_of_all_files_the_plan_says_to_stage_them() {
    let repo = Repo::holding(&[("AGENTS.md", "# Guide\n")]).installed();
    repo.run("fix --mode change").exits(0).says("no change is staged");
    repo.write("AGENTS.md", overflowing()).try_git("commit -am grow").exits(1);
    for command in ["fix", "fix --mode change"] {
        repo.run(command).exits(0).says("the unstaged changes in AGENTS.md are not counted; `git add` them first");
    }
    repo.stage().run("fix --mode change --write").exits(0).omits("unstaged");
    repo.try_git("commit -m grow").exits(0);
}

#[test]
fn nothing_is_overwritten_or_written_through_a_link() {
    let repo = two_files();
    refuses(repo.write("b/AGENTS.d/examples.md", "Untracked.\n"), "b/AGENTS.d/examples.md is in the way");
    repo.sh("rm -r b/AGENTS.d; mkdir ../outside").exits(0);
    refuses(repo.write("b/AGENTS.d", "A file.\n"), "b/AGENTS.d is in the way");
    refuses(repo.link("b/AGENTS.d", "../../outside"), "b/AGENTS.d is in the way");
    repo.commit().run("fix --write").exits(1).says("has b/AGENTS.d where its folder would be");
    assert_eq!(repo.sh("ls ../outside").stdout, "");
}

#[test]
fn a_failure_halfway_is_rolled_back() {
    let repo = two_files();
    repo.write(".git/info/attributes", "b/AGENTS.d/* filter=broken\n");
    repo.sh("git config filter.broken.smudge false; git config filter.broken.required true").exits(0);
    refuses(&repo, "nothing was changed");
    assert!(!repo.dir.join("a/AGENTS.d").exists());
}

#[test]
fn a_merge_can_be_mended_once_no_markdown_file_is_in_conflict() {
    let repo = two_files();
    repo.git("checkout -qb topic");
    repo.write("notes.md", "[Theirs](a/AGENTS.md#examples)\n").write("code.c", "theirs").commit();
    repo.git("checkout -q main");
    repo.write("notes.md", "[Ours](a/AGENTS.md#examples)\n").write("code.c", "ours").commit();
    repo.try_git("merge topic").exits(1);
    refuses(&repo, "notes.md is unmerged");
    repo.sh("git checkout -q --theirs notes.md; git add notes.md").exits(0);
    repo.run("fix --write").exits(0);
    assert_eq!(repo.text("notes.md"), "[Theirs](a/AGENTS.d/examples.md#examples)\n");
}

#[test]
fn a_locked_index_stops_the_write() {
    let repo = two_files();
    refuses(repo.write(".git/index.lock", ""), "cannot write the edits");
}

#[test]
fn the_patch_applies_whatever_the_names_and_the_settings() {
    let repo = Repo::new();
    for dir in [&b"with space"[..], b"qu\"ote\ttab", b"caf\xe9", "größe".as_bytes()] {
        repo.write(
            Path::new(OsStr::from_bytes(dir)).join("AGENTS.md"),
            overflowing().replace(" .\n", " \n").trim_end(),
        );
    }
    repo.write(".gitignore", "*.d\n").sh("chmod +x with*/AGENTS.md").exits(0);
    repo.commit().sh("git codex-budget fix --patch | git apply --index").exits(0);
    let patched = repo.git("write-tree");
    repo.sh("git reset -q --hard; git config apply.whitespace fix").exits(0);
    repo.at("größe").mend("");
    assert_eq!((repo.git("write-tree"), repo.staged().len()), (patched, 8));
    assert_eq!(repo.git("ls-files -s").matches("100755").count(), 1);
}

#[test]
fn line_ends_are_those_of_the_checkout() {
    let repo = Repo::holding(&[(".gitattributes", "*.md text eol=crlf\n"), ("AGENTS.md", &overflowing())]);
    repo.sh("rm AGENTS.md; git checkout -q .").exits(0);
    repo.mend("");
    for path in repo.staged() {
        assert_eq!(repo.text(&path).matches('\n').count(), repo.text(&path).matches("\r\n").count());
        assert!(!repo.git(&format!("show :{path}")).contains('\r'));
    }
}

#[test]
fn a_sparse_checkout_and_a_linked_worktree_are_written_too() {
    let repo = two_files();
    repo.git("worktree add -q ../second");
    assert_eq!(repo.at("../second").mend("").staged().len(), 4);
    assert_eq!(repo.staged().len(), 0);
    repo.git("sparse-checkout set --sparse-index a");
    assert_eq!(repo.mend("").staged().len(), 4);
}

#[test]
fn a_bare_repository_gets_a_plan_and_no_write() {
    let repo = two_files();
    repo.git("clone -q --bare . ../bare.git");
    repo.at("../bare.git").run("fix").exits(0).says("Move 2 sections");
    repo.at("../bare.git").run("fix --write").exits(2).says("no worktree");
}
