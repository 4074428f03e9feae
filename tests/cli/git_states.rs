//! Each way of storing the same content gives the same report.

use std::ffi::OsStr;
#[cfg(unix)]
use std::os::unix::ffi::OsStrExt;

use serde_json::{Value, json};

use crate::support::{BINARY, Repo, Run, column};

/// `far` is reached only through a link and a fallback, and sparse checkouts leave it out.
#[cfg(unix)]
fn content(init: &str) -> Repo {
    let repo = Repo::init(init);
    repo.sized(&[("AGENTS.md", 10_000), ("near/code", 1), ("far/deep/TEAM.md", 20_000), ("far/text.md", 21_000)]);
    repo.write("far/.codex/config.toml", "project_doc_fallback_filenames = ['TEAM.md']");
    repo.link("far/linked/AGENTS.md", "../text.md")
        .write("far/linked/code", "")
        .write("far/deep/code", "")
        .commit()
        .commit();
    repo
}

fn grow(repo: &Repo) -> &Repo {
    repo.sized(&[("AGENTS.md", 13_000)]).git("add AGENTS.md");
    repo
}

#[cfg(unix)]
fn expected() -> Value {
    let report = grow(&content("")).json("check");
    assert_eq!(column(&report["findings"], "lost_bytes"), json!([1232, 232]));
    report
}

#[cfg(unix)]
#[test]
fn every_layout_of_the_index_and_objects() {
    let expected = expected();
    for (init, setup, dir) in [
        ("", "git update-index --index-version 2", "."),
        ("", "git update-index --index-version 4", "."),
        ("", "git update-index --split-index", "."),
        ("", "git config index.skipHash true", "."),
        ("", "git config feature.manyFiles true; git update-index --index-version 4; git status", "."),
        ("", "git config index.threads 2; git config index.recordEndOfIndexEntries true", "."),
        ("", "git sparse-checkout set near", "."),
        ("", "git sparse-checkout set --sparse-index near", "."),
        ("", "git update-index --skip-worktree far/text.md; rm far/text.md", "."),
        ("", "git update-index --assume-unchanged far/text.md; echo > far/text.md", "."),
        ("", "mkdir new; echo x | tee AGENTS.override.md new/AGENTS.md; git add -N .", "."),
        ("", "git ls-files -s > ../list; rm .git/index; git update-index --index-info < ../list", "."),
        ("--object-format=sha256", "true", "."),
        ("--ref-format=reftable", "true", "."),
        ("", "git gc -q --aggressive", "."),
        ("", "git checkout -q --detach", "."),
        ("", "git replace $(git rev-parse HEAD:far/text.md) $(git rev-parse HEAD:near/code)", "."),
        ("", "git clone -q --shared . ../other", "../other"),
        ("", "git clone -q --depth 1 file://$PWD ../other", "../other"),
        ("", "git clone -q --separate-git-dir ../store . ../other", "../other"),
        ("", "git worktree add -q ../other", "../other"),
        ("--ref-format=reftable", "git worktree add -q ../other", "../other"),
    ] {
        if init.contains("reftable") && Repo::plain().try_git("init --ref-format=reftable").code != 0 {
            println!("this git cannot make a reftable");
            continue;
        }
        let repo = content(init);
        repo.sh(setup).exits(0);
        let repo = repo.at(dir).installed();
        assert_eq!(grow(&repo).json("check"), expected, "{init} {setup}");
        assert_eq!(repo.at("near").json("check"), expected, "{init} {setup}");
        repo.try_git("commit -m grow").exits(1).says("1,232");
        repo.git("commit -q --no-verify -m grow");
        // The advice for a commit that is made names its base, and has no `--mode change`.
        let (mut committed, base) = (expected.clone(), repo.git("rev-parse --short=12 HEAD~1"));
        let waive = format!("`git codex-budget waive {base} --reason TEXT`, and commit the file that it stages");
        committed["notes"] = json!([format!("to keep the change as it is, record why with {waive}")]);
        for finding in committed["findings"].as_array_mut().unwrap() {
            finding["help"][1] =
                json!("run `git codex-budget fix --write far` to move text into linked files until all of it fits");
        }
        assert_eq!(repo.json("check HEAD~1 HEAD"), committed, "{init} {setup}");
        assert_eq!(column(&repo.json("log HEAD~1..")["commits"], "lost_bytes"), json!([1232]), "{init} {setup}");
    }
}

#[cfg(unix)]
#[test]
fn a_bare_repository_and_git_dir() {
    let repo = content("");
    grow(&repo).git("clone -q --bare . ../bare.git");
    repo.sh("mv .git ../store").exits(0);
    let mut elsewhere = repo.at("..").command(BINARY);
    elsewhere.args(["check", "--format=json"]).env("GIT_DIR", "store").env("GIT_WORK_TREE", "repo");
    assert_eq!(Run::of(&mut elsewhere).json(), expected());
    assert_eq!(
        repo.at("far").sh("GIT_DIR=../../store GIT_WORK_TREE=.. git codex-budget show --format json").json()["cwd"],
        "far"
    );
    assert_eq!(repo.sh("GIT_DIR=../store git codex-budget check --format json").json(), expected());

    let bare = repo.at("../bare.git");
    assert_eq!(bare.json("show far/deep")["charged_bytes"], 30_000);
    bare.run("check").exits(0);
    bare.run("doctor --max-bytes 30500").exits(1);
}

#[test]
fn a_clone_that_was_never_checked_out_is_not_taken_for_empty() {
    let repo = Repo::with(&[("AGENTS.md", 40_000)]);
    repo.git("clone -q --no-checkout . ../other");
    repo.at("../other").run("doctor").exits(1);
}

#[cfg(unix)]
#[test]
fn odd_paths_are_judged_and_shown_as_text() {
    for (name, shown) in [
        (&b"caf\xe9"[..], r"caf\xe9"),
        (b"a b\"c'", "a b\"c'"),
        (b"new\nline", r"new\nline"),
        (b"\x1b[31mred", r"\x1b[31mred"),
        ("a\u{202e}b".as_bytes(), r"a\u{202e}b"),
    ] {
        let repo = Repo::new().installed();
        let path = std::path::Path::new(OsStr::from_bytes(name)).join("AGENTS.md");
        repo.write(&path, "x".repeat(32_769) + "\n# \x1b]0;title\x07\n")
            .try_commit()
            .exits(1)
            .says(&format!("{shown}/AGENTS.md"));
        repo.commit();
        for command in ["doctor", "scan", "log", "diff --patch 4b825dc642cb6eb9a060e54bf8d69288fbee4904"] {
            let run = repo
                .run(&format!("{command} --color always"))
                .says(shown)
                .omits("\x1b]")
                .omits("\x1b[31mred")
                .omits("\u{202e}");
            assert!(command.starts_with("diff") || run.stdout.lines().all(|line| line.len() < 300), "{}", run.stdout);
        }
        assert_eq!(
            Run::of(repo.command(BINARY).args(["show", "--format=json"]).arg(&path)).json()["charged_bytes"],
            32_768
        );
    }
}

#[cfg(unix)]
#[test]
fn a_submodule_is_its_own_root() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    repo.git("init -q ../inner");
    repo.at("../inner").sized(&[("AGENTS.md", 40_000)]).commit();
    repo.git("-c protocol.file.allow=always submodule add -q ../inner sub");
    repo.run("hook").passes_in_silence();
    repo.run("doctor --worktree").exits(0);
    repo.run("show sub").exits(1).says("is a submodule");
    assert_eq!(repo.at("sub").json("show")["lost_bytes"], 7232);
    repo.link("a/AGENTS.md", "../sub/AGENTS.md").stage().run("check").exits(1).says("leads into the submodule sub");
}

#[test]
fn an_lfs_pointer_is_incomplete_only_when_an_affected_chain_needs_it() {
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 90000\n", "0".repeat(64));
    let repo = Repo::with(&[("b/AGENTS.md", 10), ("b/code", 1)]);
    repo.write("a/AGENTS.md", pointer)
        .stage()
        .run("check")
        .exits(1)
        .says("Git LFS pointer")
        .says("`/AGENTS.md !filter !diff !merge` to a/.gitattributes");
    repo.commit().sized(&[("b/AGENTS.md", 20)]).stage().run("hook").passes_in_silence();
    repo.sized(&[("AGENTS.md", 20)]).stage().run("check").exits(1);
    repo.run("check --exclude a").exits(0);
}

#[cfg(unix)]
#[test]
fn a_partial_clone_is_never_fetched_into_and_its_help_fetches_all_that_is_needed() {
    let origin = content("");
    origin
        .sh("git config uploadpack.allowFilter true; git clone -q --filter=blob:none --sparse file://$PWD ../part")
        .exits(0);
    let repo = origin.at("../part");
    repo.write("readme", "x").git("add readme");
    assert_eq!(
        repo.findings("check"),
        ["note incomplete far/.codex/config.toml", "note incomplete far/linked/AGENTS.md"]
    );
    repo.git("rm -qf readme");

    let objects = || repo.git("count-objects -v");
    grow(&repo);
    let before = objects();
    let run = repo.run("check").exits(1).says("error[incomplete]");
    assert_eq!(objects(), before);
    fetch_as_told(&repo, &run);
    assert_eq!(repo.json("check"), expected());
    repo.run("missing").exits(1);
}

#[test]
fn a_baseline_that_a_partial_clone_lacks_does_not_excuse_loss() {
    let origin = Repo::with(&[("AGENTS.md", 100)]);
    origin.sized(&[("AGENTS.md", 40_000)]).commit();
    origin.sh("git config uploadpack.allowFilter true; git clone -q --filter=blob:none file://$PWD ../part").exits(0);
    let repo = origin.at("../part");
    repo.run("diff HEAD~1").says("before: cannot tell");
    fetch_as_told(&repo, &repo.run("check HEAD~1 HEAD").exits(1).says("cannot tell whether the loss is new"));
    assert_eq!(repo.findings("check HEAD~1 HEAD"), ["error overflow AGENTS.md"]);
}

fn fetch_as_told(repo: &Repo, run: &Run) {
    repo.sh(run.stdout.lines().find_map(|line| line.split_once("fetch what is needed with: ")).unwrap().1).exits(0);
}
