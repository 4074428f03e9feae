//! What the commit hook remembers of the files that import nothing.

use std::fs;

use crate::support::{BINARY, POLICY, Repo, Run};

const CACHE: &str = ".git/codex-budget-imports.cache";
const OVER_THE_CAP: (&str, usize) = ("docs/guide.md", 2000);

/// So many scopes that import nothing, and one that imports the guide. An ordinary edit is staged.
fn with_scopes(repo: Repo, count: usize) -> Repo {
    repo.write(POLICY, "harnesses = ['claude-code']\n[[budget]]\nchains = ['**']\nmax-bytes = 1000\n");
    for number in 0..count {
        repo.write(format!("p{number}/CLAUDE.md"), format!("Rule {number}.\n"));
    }
    repo.write("web/CLAUDE.md", "@../docs/guide.md\n").sized(&[("docs/guide.md", 80), ("docs/other.md", 80)]).commit();
    repo.write("main.rs", "fn main() {}\n").stage();
    repo
}

fn cached() -> Repo {
    let repo = with_scopes(Repo::new(), 100);
    repo.run("hook").passes_in_silence();
    assert!(repo.dir.join(CACHE).is_file());
    repo
}

/// Makes the cache claim that `web/CLAUDE.md` imports nothing, which shows whether the cache is believed.
fn add_false_entry(repo: &Repo) {
    let hex = repo.git("rev-parse :web/CLAUDE.md");
    let id = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap());
    repo.write(CACHE, [repo.read(CACHE), id.collect()].concat());
}

#[test]
fn an_old_import_and_a_new_one_both_count_once_there_is_a_cache() {
    let repo = cached();
    let before = repo.read(CACHE);
    repo.sized(&[OVER_THE_CAP]).stage().run("hook").exits(1).says("web");
    repo.git("reset -q --hard");

    repo.write("p7/CLAUDE.md", "Rule 7.\n\n@../docs/other.md\n").commit();
    repo.sized(&[("docs/other.md", 2000)]).stage().run("hook").exits(1).says("p7");
    assert_eq!(repo.read(CACHE), before, "one changed file is not worth a write");
}

#[test]
fn only_the_commit_hook_of_the_same_build_believes_it() {
    for options in ["", "--object-format=sha256"] {
        let repo = with_scopes(Repo::init(options), 100);
        repo.run("hook").exits(0);
        add_false_entry(&repo);
        repo.sized(&[OVER_THE_CAP]).stage().run("hook").exits(0);
        repo.run("check").exits(1);

        // A link gives the binary another path, with no copy that a parallel test could hold open for writing.
        let folder = assert_fs::TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let other_build = folder.join("other-build.exe");
        fs::hard_link(BINARY, &other_build).unwrap();
        Run::of(repo.command(other_build).arg("hook")).exits(1);
    }
}

#[test]
fn a_damaged_cache_or_one_that_cannot_be_written_changes_no_verdict() {
    let repo = cached();
    let whole = repo.read(CACHE);
    repo.sized(&[OVER_THE_CAP]).stage();
    for damaged in [&[][..], &whole[..10], &whole[..whole.len() - 7], &[&whole[..], b"some more bytes"].concat()] {
        repo.write(CACHE, damaged).run("hook").exits(1).says("web");
    }
    repo.write(CACHE, "").run("hook").exits(1);
    assert_eq!(repo.read(CACHE).len(), whole.len());

    fs::remove_file(repo.dir.join(CACHE)).unwrap();
    fs::create_dir(repo.dir.join(CACHE)).unwrap();
    let files = || repo.dir.join(".git").read_dir().unwrap().count();
    let before = files();
    repo.run("hook").exits(1).omits("cache");
    assert_eq!(files(), before);
}

#[test]
fn none_is_written_for_a_few_files_by_another_command_or_where_git_refuses_the_owner() {
    let (few, many) = (with_scopes(Repo::new(), 99), with_scopes(Repo::new(), 100));
    few.run("hook").exits(0);
    many.run("check").exits(0);
    // Git's own switch for this, since only root could give the repository away.
    Run::of(many.command(BINARY).arg("hook").env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")).passes_in_silence();
    assert!(!few.dir.join(CACHE).exists() && !many.dir.join(CACHE).exists());
}
