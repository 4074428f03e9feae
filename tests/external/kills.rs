//! The commands that change files, killed by strace before each system call that does.

use crate::support::{Repo, project_text, text};

const CALLS: [&str; 7] = ["flock", "write", "fsync", "/chmod", "/^link", "/^rename", "/^unlink"];

fn hooks(repo: &Repo) -> String {
    repo.sh("cd .git/hooks; stat -c '%n %a' *; cksum *").exits(0).stdout
}

#[test]
#[ignore = "needs strace"]
fn no_kill_stops_the_earlier_hook_and_the_next_run_ends_the_job() {
    let twin = project_text("fixtures/formats/1/pre-merge-commit");
    for (earlier, script) in [("echo ran", None), ("echo ran; : $0", None), ("echo ran; : $0", Some(&twin))] {
        let repo = Repo::new();
        repo.sh("rm .git/hooks/*").exits(0);
        repo.script(".git/hooks/pre-merge-commit", &format!("#!/bin/sh\n{earlier}\n"));
        let bare = hooks(&repo);
        if let Some(script) = script {
            repo.sh("mv .git/hooks/pre-merge-commit .git/hooks/pre-merge-commit.before-codex-budget").exits(0);
            repo.script(".git/hooks/pre-merge-commit", script);
        }
        repo.sh("cp -a .git/hooks ../install; git-codex-budget install; cp -a .git/hooks ../uninstall").exits(0);
        let installed = hooks(&repo);

        for killed in ["install", "uninstall"] {
            let mut kills = 0;
            for (next, expected) in [("install", &installed), ("uninstall", &bare)] {
                for call in CALLS {
                    for nth in 1.. {
                        let run = repo.sh(&format!(
                            "rm -r .git/hooks; cp -a ../{killed} .git/hooks
                            strace -o /dev/null -e inject={call}:signal=KILL:when={nth} git-codex-budget {killed} || exit"
                        ));
                        if run.code == 0 {
                            break;
                        }
                        run.exits(137);
                        kills += 1;
                        let moment = format!("{killed} killed at {call} {nth}, then {next}");
                        assert_eq!(repo.try_git("hook run pre-merge-commit").exits(0).stderr, "ran\n", "{moment}");
                        repo.run(next).exits(0);
                        assert_eq!(&hooks(&repo), expected, "{moment}");
                    }
                }
            }
            // Every such call of an undisturbed run was a moment to kill at, once for each next command.
            let trace = format!("strace -qq -o ../trace -e trace={} git-codex-budget {killed}", CALLS.join(","));
            repo.sh(&format!("rm -r .git/hooks; cp -a ../{killed} .git/hooks; {trace}")).exits(0);
            let trace = String::from_utf8(repo.read("../trace")).unwrap();
            assert!(trace.contains("rename"), "{trace}");
            assert_eq!(kills, 2 * trace.lines().filter(|line| !line.starts_with("---")).count(), "{trace}");
        }
    }
}

/// The index and the worktree, with any folder that a write has left.
fn state(repo: &Repo) -> String {
    let files = "git ls-files -s; git status --porcelain -uall; git diff; git ls-files -oz | xargs -0r cksum";
    repo.sh(&format!("{files}; find . -name '*codex-budget*'")).stdout
}

/// Kills `command` at each moment, each time after `reset`. Running it again, and then `finish`, must end the job.
fn is_finished_by_a_second_run(repo: &Repo, reset: &str, command: &str, finish: &str) {
    let whole = format!("git-codex-budget {command} >../report; {finish}");
    repo.sh(&format!("{reset}; {whole}")).exits(0);
    let (after, mut kills) = (state(repo), 0);
    for call in ["fsync", "/^mkdir", "/^rename", "/^unlink"] {
        for nth in 1.. {
            let killed =
                format!("strace -o ../trace -e inject={call}:signal=KILL:when={nth} git-codex-budget {command}");
            repo.sh(&format!("{reset}; {killed} 9>&1 | cat")).exits(0);
            if !String::from_utf8_lossy(&repo.read("../trace")).contains("killed by SIGKILL") {
                break;
            }
            kills += 1;
            let second = repo.sh(&whole);
            assert_eq!((second.code, state(repo)), (0, after.clone()), "killed at {call} {nth}: {}", second.both());
        }
    }
    assert!(kills >= 10, "only {kills} kills");
}

#[test]
#[ignore = "needs strace"]
fn a_killed_fix_in_the_worktree_still_names_every_file_to_add() {
    let add = "eval \"$(sed -n 's/.*run: git add/git add/p' ../report)\"";
    is_finished_by_a_second_run(&two_guides(), "git reset -q --hard; git clean -qffdx", "fix --write --worktree", add);
}

#[test]
#[ignore = "needs strace"]
fn a_killed_resolve_is_finished_by_the_next() {
    let repo = two_guides();
    repo.git("switch -qc topic");
    repo.sh("sed -i 's/rule 7 must/rule 7 may/' a/AGENTS.md b/AGENTS.md").exits(0);
    repo.commit().git("switch -q main");
    repo.run("fix --write").exits(0);
    repo.commit();
    is_finished_by_a_second_run(&repo, "git reset -q --hard; git clean -qffdx; ! git merge topic", "resolve", ":");
}

fn two_guides() -> Repo {
    let repo = Repo::new();
    for dir in ["a", "b"] {
        let guide = format!("# Guide\n\n## Rules\n\n{}\n## Examples\n\n{}", text(dir, 28_000), text("more", 6000));
        repo.write(format!("{dir}/AGENTS.md"), guide);
    }
    repo.commit();
    repo
}

#[test]
#[ignore = "needs strace"]
fn a_killed_fix_leaves_every_file_whole_and_the_next_run_ends_the_job() {
    let repo = two_guides();
    let state = || state(&repo);
    let before = state();
    repo.run("fix --write").exits(0);
    let (after, new) = (state(), repo.git("write-tree"));

    for (signal, sign) in [("TERM", "--- SIGTERM"), ("KILL", "killed by SIGKILL")] {
        let mut kills = 0;
        for call in ["fsync", "/^mkdir", "/^link", "/^rename", "wait4"] {
            for nth in 1.. {
                let moment = format!("{signal} at {call} {nth}");
                repo.sh(&format!(
                    "git reset -q --hard; git clean -qffdx
                    # The pipe stays open until any git that was started has ended too.
                    strace -o ../trace -e inject={call}:signal={signal}:when={nth} git-codex-budget fix --write 9>&1 | cat"
                ));
                if !String::from_utf8_lossy(&repo.read("../trace")).contains(sign) {
                    break;
                }
                kills += 1;
                if signal == "TERM" {
                    assert!([&before, &after].contains(&&state()), "{moment}: {}", state());
                }
                for dir in ["a", "b"] {
                    let is_as_in = |tree: &str, paths: &str| {
                        repo.sh(&format!(
                            "export GIT_INDEX_FILE=../index; git read-tree {tree}; git diff --quiet -- {paths}"
                        ))
                        .code
                            == 0
                    };
                    // Text may leave its file only once it has arrived in the new one.
                    assert!(is_as_in("HEAD", &format!("{dir}/AGENTS.md")) || is_as_in(&new, dir), "{moment}");
                }
                repo.run("fix --write").exits(0);
                assert_eq!(state(), after, "{moment}");
            }
        }
        assert!(kills >= 15, "only {kills} kills");
    }
}
