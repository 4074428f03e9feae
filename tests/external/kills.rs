//! `install` and `uninstall`, killed by strace before each system call that changes a file.

use crate::support::{Repo, project_text};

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
            assert!(kills >= 10, "only {kills} kills of {killed}");
        }
    }
}
