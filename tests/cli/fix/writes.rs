//! `--patch` and `--write`: all or nothing, in every kind of checkout.

use std::fs;

use super::{guide, overflowing};
use crate::support::Repo;

fn two_files() -> Repo {
    Repo::holding(&[("a/AGENTS.md", &overflowing()), ("b/AGENTS.md", &overflowing())])
}

fn check_out_again(repo: &Repo, path: &str) {
    fs::remove_file(repo.dir.join(path)).unwrap();
    repo.git("checkout -q .");
}

#[track_caller]
fn refuses(repo: &Repo, message: &str) {
    let names = || Vec::from_iter(fs::read_dir(repo.dir.join(".git")).unwrap().map(|entry| entry.unwrap().file_name()));
    let state =
        || (["status --porcelain -uall", "diff", "ls-files -s"].map(|command| repo.git(command)), names().len());
    let before = state();
    repo.run("fix --write").exits(2).says(message);
    assert_eq!(state(), before);
}

#[test]
fn unstaged_changes_stop_the_write_but_only_in_files_to_edit() {
    let repo = two_files();
    refuses(repo.write("b/AGENTS.md", overflowing() + "More.\n"), "b/AGENTS.md has unstaged changes");
    fs::remove_file(repo.dir.join("b/AGENTS.md")).unwrap();
    refuses(&repo, "b/AGENTS.md has unstaged changes");
    repo.git("update-index --assume-unchanged b/AGENTS.md");
    refuses(repo.write("b/AGENTS.md", overflowing() + "More.\n"), "b/AGENTS.md");

    repo.git("update-index --no-assume-unchanged b/AGENTS.md");
    repo.write("b/AGENTS.md", overflowing()).write("other.txt", "staged").stage().write("other.txt", "unstaged");
    let touched = fs::File::options().write(true).open(repo.dir.join("a/AGENTS.md")).unwrap();
    touched.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30)).unwrap();
    drop(touched);
    repo.run("fix --write").exits(0);
    assert_eq!((repo.text("other.txt"), repo.git("show :other.txt")), ("unstaged".into(), "staged".into()));
}

#[test]
#[cfg(unix)]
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
#[cfg(unix)]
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
#[cfg(unix)]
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
    repo.git("checkout -q --theirs notes.md");
    repo.git("add notes.md");
    repo.run("fix --write").exits(0);
    assert_eq!(repo.text("notes.md"), "[Theirs](a/AGENTS.d/examples.md#examples)\n");
}

#[test]
fn a_locked_index_stops_the_write() {
    let repo = two_files();
    refuses(repo.write(".git/index.lock", ""), "cannot write the edits");
}

#[test]
#[cfg(unix)]
fn the_patch_applies_whatever_the_names_and_the_settings() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;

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
    check_out_again(&repo, "AGENTS.md");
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
    repo.at("../bare.git").run("fix").exits(0).says("to 2 linked files");
    repo.at("../bare.git").run("fix --write").exits(2).says("no worktree");
}

#[test]
fn a_folder_that_git_ignores_is_named() {
    let repo = Repo::holding(&[(".gitignore", "*.d\n"), ("AGENTS.md", &overflowing())]);
    repo.run("fix").exits(0).says("git ignores AGENTS.d/examples.md").says("`!AGENTS.d/`");
    repo.run("fix --worktree --write").exits(0).says("git add -f :/AGENTS.d/examples.md");
    repo.git("checkout -q .");
    fs::remove_dir_all(repo.dir.join("AGENTS.d")).unwrap();
    repo.write(".gitignore", "*.d\n!AGENTS.d/\n").run("fix").exits(0).omits("git ignores");
}

#[test]
fn with_worktree_the_disk_is_read_and_written_and_the_index_is_left_alone() {
    let repo = Repo::holding(&[("a/AGENTS.md", "# Guide\n"), ("README.md", "[How](a/AGENTS.md#examples)\n")]);
    repo.write("a/AGENTS.md", overflowing()).write("untracked.md", "[How](a/AGENTS.md#examples)\n");
    let index = repo.read(".git/index");
    let said = repo.at("a").run("fix --worktree --mode change --write").exits(0).says("nothing is staged").stdout;
    assert_eq!(repo.read(".git/index"), index);
    assert_eq!(
        repo.git("status --porcelain -uall"),
        " M README.md\n M a/AGENTS.md\n?? a/AGENTS.d/examples.md\n?? untracked.md"
    );
    assert_eq!(repo.text("untracked.md"), "[How](a/AGENTS.md#examples)\n");

    repo.at("a").git(said.lines().find_map(|line| Some(line.split_once("run: git ")?.1)).unwrap());
    repo.git("add -u");
    repo.run("check").exits(0);
    repo.run("fix --worktree").exits(0).says("Nothing to move");
}

#[test]
fn a_clean_checkout_with_autocrlf_is_not_blamed_for_its_line_ends() {
    let full = guide(&[("Rules", 32_600)]);
    let repo = Repo::holding(&[("a/AGENTS.md", &full), ("b/AGENTS.md", &overflowing())]);
    repo.git("config core.autocrlf true");
    ["a/AGENTS.md", "b/AGENTS.md"].iter().for_each(|path| check_out_again(&repo, path));
    assert!(repo.read("a/AGENTS.md").len() > 32_768);
    repo.run("fix").exits(0).omits("unstaged");
    repo.run("fix --worktree --mode change").exits(0).says("Nothing to move");

    repo.run("fix --worktree --write b").exits(0);
    for path in ["b/AGENTS.md", "b/AGENTS.d/examples.md"] {
        assert_eq!(repo.text(path).matches('\n').count(), repo.text(path).matches("\r\n").count());
    }
}
