//! `install` and `uninstall`.

mod agents;
mod check;
mod earlier;
mod formats;
mod interrupted;
mod server;

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use crate::support::{Repo, Run};

const HOOK: &str = ".git/hooks/pre-commit";
const KEPT: &str = ".git/hooks/pre-commit.before-codex-budget";

fn overflow(repo: &Repo) -> Run {
    repo.sized(&[("AGENTS.md", 40_000)]).try_commit()
}

/// The name, mode, link target and text of everything in the hooks directory.
fn hooks(repo: &Repo) -> String {
    fn list(dir: &Path) -> String {
        let mut names: Vec<_> =
            fs::read_dir(dir).into_iter().flatten().map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        let describe = |name: &OsString| {
            let path = dir.join(name);
            let (mode, text) = (path.symlink_metadata().unwrap().permissions(), fs::read(&path).unwrap_or_default());
            format!(
                "{name:?} {mode:?} {:?} {:?}\n{}",
                path.read_link().ok(),
                String::from_utf8_lossy(&text),
                list(&path)
            )
        };
        names.iter().map(describe).collect()
    }
    list(&repo.dir.join(".git/hooks"))
}

/// The earlier hook, which prints `ran`, and the check each run once, in that order.
#[track_caller]
fn both_run_once(repo: &Repo) {
    let said = overflow(repo).exits(1).stderr;
    assert_eq!((said.matches("ran\n").count(), said.matches("error[overflow]").count()), (1, 1), "{said}");
    assert!(said.find("ran\n") < said.find("error[overflow]"), "{said}");
}

#[test]
fn it_can_run_twice_and_is_undone_whole() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    let before = hooks(&repo);
    repo.run("install --dry-run").exits(0).says("Would install .git/hooks/pre-merge-commit");
    assert_eq!(hooks(&repo), before);
    repo.run("install").exits(0).says("Nothing is lost. Codex has the least room in the root").omits("man page");
    let installed = hooks(&repo);
    repo.run("install").exits(0).says("installed already");
    repo.run("uninstall --dry-run").exits(0).says("Would remove");
    assert_eq!(hooks(&repo), installed);
    overflow(&repo).exits(1);
    repo.run("uninstall").exits(0);
    assert_eq!(hooks(&repo), before);
}

#[test]
fn the_standing_is_judged_under_a_policy_that_names_a_rule() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    repo.write(".codex-budget.toml", "[rules]\nlow-headroom = \"off\"\n");
    repo.git("add -A");
    repo.run("install").exits(0).says("Nothing is lost. Codex has the least room in the root");
}

#[test]
fn nothing_that_a_user_wrote_is_overwritten_or_removed() {
    let repo = Repo::new();
    repo.script(HOOK, "#!/bin/sh\n# first\n");
    let repo = repo.installed();
    repo.sh("sed -i.bak '$s/$/ || exit/' .git/hooks/pre-commit; echo 'echo mine' >> .git/hooks/pre-commit").exits(0);
    let before = hooks(&repo);
    repo.run("install --stage pre-commit").exits(0).says("as marked lines");
    repo.run("uninstall --stage pre-commit").exits(0).says("Removed the marked lines");
    repo.run("uninstall").exits(2).says("was edited");
    assert_eq!(hooks(&repo), before);
    repo.script(HOOK, "#!/bin/sh\n# second\n").run("install").exits(2).says("holds an earlier hook");
}

#[test]
fn hooks_path_and_linked_worktrees_are_honoured() {
    let repo = Repo::with(&[("sub/code", 1)]);
    repo.git("worktree add -q ../linked");
    repo.at("../linked").run("install").exits(0);
    overflow(&repo).exits(1);
    overflow(&repo.at("../linked")).exits(1);

    repo.git("config core.hooksPath tools/hooks");
    repo.at("sub").run("install").exits(0);
    assert!(repo.dir.join("tools/hooks/pre-commit").exists());
    repo.git("config --unset core.hooksPath");
    repo.git("config --global core.hooksPath ~/shared");
    repo.run("install").exits(0).says("other repositories too");
    overflow(&repo).exits(1).says("overflow");
}

#[test]
fn a_hook_whose_binary_is_gone_says_what_to_do() {
    for earlier in ["#!/bin/sh\n", "#!/bin/sh\n: $0\n"] {
        let mut repo = Repo::new().script(HOOK, earlier).clone().installed();
        repo.bin_dir = None;
        repo.write("code", "x").try_commit().exits(1).says("not on PATH").says("--no-verify");
        repo.run("install").says("not on PATH");
    }
}

#[test]
fn edited_marked_lines_are_left_alone() {
    let repo = Repo::new().script(HOOK, "#!/bin/sh\n: $0\n").clone().installed();
    let edited = String::from_utf8(repo.read(HOOK)).unwrap().replace("hook pre-commit", "hook pre-commit --strict");
    let before = hooks(repo.script(HOOK, &edited));
    repo.run("install").exits(0).says("left as it is");
    repo.run("uninstall").exits(2).says("was edited");
    assert_eq!(hooks(&repo), before);
    for skipping in [edited.replace("--strict", "|| true"), edited.replace("# Added", "exit 0\n# Added")] {
        repo.script(HOOK, &skipping).run("install --check").exits(1);
        repo.run("install").exits(2).says("delete those lines");
        assert_eq!(repo.read(HOOK), skipping.as_bytes());
    }
}

#[test]
fn a_manager_that_is_tracked_but_not_set_up_gets_a_warning_and_its_snippet() {
    for (config, manager, snippet) in [
        (".husky/pre-commit", "husky", "Add this line to .husky/pre-merge-commit"),
        (".pre-commit-config.yaml", "pre-commit", "entry: git-codex-budget hook"),
        ("prek.toml", "prek", "prek install -t pre-commit"),
        ("lefthook.yml", "lefthook", "run: git-codex-budget hook pre-commit"),
        (".config/lefthook.toml", "lefthook", "lefthook install"),
    ] {
        let repo = Repo::with(&[("sub/code", 1)]);
        repo.write(config, "").run("install --dry-run").exits(0).omits("warning");
        let warning = format!("{manager} will replace these hooks");
        repo.commit().at("sub").run("install").exits(0).says("Installed").says(&warning).says(snippet);
        let answer = repo.json("install");
        assert!(answer["manager"].is_null());
        assert_eq!(crate::support::column(&answer["inactive_managers"], "manager"), serde_json::json!([manager]));
        overflow(&repo).exits(1).says("error[overflow]");
    }
}

#[test]
fn nothing_is_written_where_git_refuses_the_owner() {
    let repo = Repo::new().installed();
    repo.git("config core.hooksPath ../elsewhere");
    // Git's own switch for this, since only root could give the repository away.
    let as_stranger = |arguments: &str| repo.sh(&format!("GIT_TEST_ASSUME_DIFFERENT_OWNER=1 git {arguments}"));
    as_stranger("status").exits(128).says("dubious ownership");
    as_stranger("codex-budget install").exits(2).says("dubious ownership").says("--add safe.directory");
    assert!(!repo.dir.join("../elsewhere").exists());

    repo.git("config --unset core.hooksPath");
    let before = hooks(&repo);
    as_stranger("codex-budget uninstall").exits(2).says("dubious ownership");
    as_stranger("codex-budget install --check").exits(2);
    assert_eq!(hooks(&repo), before);
    repo.git(&format!("config --global safe.directory {}", repo.dir.display()));
    as_stranger("codex-budget uninstall").exits(0).says("Removed");
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_cannot_be_printed_is_no_failure_once_hooks_are_written() {
    let repo = Repo::new();
    for command in ["install", "uninstall", "install --agent codex", "uninstall --agent codex"] {
        repo.sh(&format!("git-codex-budget {command} --dry-run >/dev/full")).exits(2);
        repo.sh(&format!("git-codex-budget {command} >/dev/full")).exits(0).says("made all the same");
    }
}
