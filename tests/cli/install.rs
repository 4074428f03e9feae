//! `install` and `uninstall`.

use crate::support::{Repo, project_text};

const HOOK: &str = ".git/hooks/pre-commit";

fn overflow(repo: &Repo) -> crate::support::Run {
    repo.sized(&[("AGENTS.md", 40_000)]).try_commit()
}

fn hooks(repo: &Repo) -> String {
    repo.sh("cd .git/hooks; ls -l | awk '{ print $1, $5, $9, $11 }'").stdout
}

#[test]
fn it_can_run_twice_and_is_undone_whole() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    let before = hooks(&repo);
    repo.run("install --dry-run").exits(0).says("Would install .git/hooks/pre-merge-commit");
    assert_eq!(hooks(&repo), before);
    repo.run("install").exits(0).says("Nothing is lost in 1 scope").says("git codex-budget man >");
    let installed = hooks(&repo);
    repo.run("install").exits(0).says("installed already");
    repo.run("uninstall --dry-run").exits(0).says("Would remove");
    assert_eq!(hooks(&repo), installed);
    overflow(&repo).exits(1);
    repo.run("uninstall").exits(0);
    assert_eq!(hooks(&repo), before);
}

#[test]
fn an_existing_hook_keeps_its_arguments_stdin_and_exit_code() {
    // The first is run under its own name, since it mentions ARGV, and the second directly.
    keeps_running(
        "#!/usr/bin/awk -f\nBEGIN { print ARGV[1], ARGV[2]; ARGC = 1 }\n{ print \"got\", $3 }\nEND { exit ENVIRON[\"CODE\"] }\n",
    );
    keeps_running("#!/bin/sh\necho \"$1 $2\"\nread -r _ _ ref _\necho \"got $ref\"\nexit $CODE\n");
}

fn keeps_running(earlier: &str) {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    repo.script(".git/hooks/pre-push", earlier);
    let before = hooks(&repo);
    repo.run("install --stage pre-push").exits(0).says("runs first");
    let (old, new) = (repo.git("rev-parse HEAD"), repo.sized(&[("AGENTS.md", 40_000)]).commit().git("rev-parse HEAD"));
    let push = |code| {
        repo.sh(&format!("echo HEAD {new} refs/heads/main {old} | CODE={code} .git/hooks/pre-push origin 'a b'"))
    };
    push(7).exits(7).says("origin a b\ngot refs/heads/main").omits("overflow");
    push(0).exits(1).says("error[overflow]");
    repo.run("uninstall").exits(0);
    assert_eq!((hooks(&repo), repo.read(".git/hooks/pre-push")), (before, earlier.into()));
}

#[test]
fn a_linked_hook_that_goes_by_its_own_name_still_works() {
    let repo = Repo::new();
    repo.script("dispatch", "#!/bin/sh\necho \"running $(basename \"$0\")!\"\n").link(HOOK, "../../dispatch");
    let before = hooks(&repo);
    let repo = repo.installed();
    overflow(&repo).exits(1).says("running pre-commit!").says("error[overflow]");
    repo.run("uninstall").exits(0);
    assert_eq!(hooks(&repo), before);
}

#[test]
fn a_hook_in_another_language_sees_its_own_name() {
    let repo = Repo::new();
    repo.script(HOOK, "#!/usr/bin/env perl\nprint $0 =~ s{.*/}{running }r, \"!\\n\";\n");
    overflow(&repo.installed()).exits(1).says("running pre-commit!").says("error[overflow]");
}

#[test]
fn a_linked_hook_still_finds_the_files_beside_its_target() {
    let repo = Repo::new();
    repo.script("tools/hook", "#!/bin/sh\ncat \"$(dirname \"$0\")/$(readlink \"$0\").txt\"\n");
    repo.write("tools/hook.txt", "found beside the target\n").link(HOOK, "../../tools/hook");
    overflow(&repo.installed()).exits(1).says("found beside the target").says("error[overflow]");
}

#[test]
fn a_hook_that_starts_itself_again_runs_once() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    repo.script(HOOK, "#!/bin/sh\n[ -n \"$AGAIN\" ] || AGAIN=1 exec sh \"$0\"\necho ran\n");
    let run = overflow(&repo.installed());
    assert_eq!((run.stderr.matches("ran\n").count(), run.stderr.matches("error[overflow]").count()), (1, 1));
}

#[test]
fn a_hook_keeps_the_files_beside_it_and_leaves_no_others() {
    let repo = Repo::new();
    repo.sh("git config core.hooksPath 'our hooks'").exits(0);
    repo.script("our hooks/pre-commit.d/first", "#!/bin/sh\necho first; git status --porcelain\n");
    repo.script("our hooks/pre-commit", "#!/bin/sh\n\"$0.d/first\" >> \"$(dirname \"$0\")/log\"\nexit $CODE\n");
    let repo = repo.installed();
    repo.sh("echo log > .gitignore; git add -A; git commit -qnm hooks").exits(0);
    repo.sh("CODE=0 'our hooks/pre-commit'").exits(0);
    repo.sh("CODE=7 'our hooks/pre-commit'").exits(7);
    assert_eq!(repo.read("our hooks/log"), b"first\nfirst\n");
    assert_eq!(repo.sh("ls").stdout, "our hooks\n");
}

#[test]
fn nothing_that_a_user_wrote_is_overwritten_or_removed() {
    let repo = Repo::new();
    repo.script(HOOK, "#!/bin/sh\n# first\n");
    let repo = repo.installed();
    repo.sh("echo 'echo mine' >> .git/hooks/pre-commit").exits(0);
    let before = hooks(&repo);
    repo.run("install").exits(0).says("left as it is");
    repo.run("uninstall").exits(2).says("was edited");
    assert_eq!(hooks(&repo), before);
    repo.script(HOOK, "#!/bin/sh\n# second\n").run("install").exits(2).says("holds an earlier one");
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
    let mut repo = Repo::new().installed();
    repo.bin_dir = None;
    repo.write("code", "x").try_commit().exits(1).says("not on PATH").says("--no-verify");
    repo.run("install").says("not on PATH");
}

#[test]
fn scripts_of_the_first_released_format_are_still_ours() {
    let repo = Repo::new();
    for stage in ["pre-commit", "pre-merge-commit", "pre-push"] {
        let script = project_text(&format!("fixtures/formats/1/{stage}"));
        repo.script(&format!(".git/hooks/{stage}"), &script);
    }
    overflow(&repo).exits(1).says("error[overflow]");
    repo.run("uninstall").exits(0).says("Removed .git/hooks/pre-commit").says("Removed .git/hooks/pre-push");
    assert!(!repo.dir.join(".git/hooks/pre-merge-commit").exists());
}
