//! Runs that overlap, and what a killed one leaves. `tests/external` kills real ones at every system call.

use std::process::Stdio;

use super::{HOOK, KEPT, both_run_once, hooks};
use crate::support::{BINARY, Repo};

const EARLIER: [&str; 2] = ["#!/bin/sh\necho ran\n", "#!/bin/sh\n: $0\necho ran\n"];

fn at_once(repo: &Repo, commands: &[&str]) {
    let start = |command| repo.command(BINARY).arg(command).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    for run in commands.iter().map(start).collect::<Vec<_>>() {
        let output = run.unwrap().wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn runs_at_once_end_as_one_would() {
    for earlier in EARLIER {
        let repo = Repo::new();
        let before = hooks(repo.script(HOOK, earlier));
        let installed = hooks(&repo.clone().installed());
        for _ in 0..10 {
            at_once(&repo, &["uninstall"; 3]);
            assert_eq!(hooks(&repo), before);
            at_once(&repo, &["install"; 4]);
            assert_eq!(hooks(&repo), installed);
            at_once(&repo, &["uninstall", "install", "uninstall", "install"]);
            assert!([&before, &installed].contains(&&hooks(&repo)), "{}", hooks(&repo));
        }
        both_run_once(&repo.installed());
    }
}

#[test]
fn the_next_run_finishes_or_undoes_what_a_killed_one_began() {
    let litter = "echo half > .git/hooks/pre-commit.codex-budget-77.tmp";
    let beginnings = [
        ":".to_owned(),
        format!("ln {HOOK} {KEPT}"),
        format!("mv {HOOK} {KEPT}"),
        format!("cp -p {HOOK} saved; git-codex-budget install; mv saved {KEPT}"),
    ];
    for (earlier, beginning) in EARLIER.iter().flat_map(|earlier| beginnings.iter().map(move |each| (earlier, each))) {
        for command in ["install", "uninstall"] {
            let [whole, killed] = [(); 2].map(|()| Repo::new().script(HOOK, earlier).clone());
            whole.run(command).exits(0);
            killed.sh(&format!("{beginning}; {litter}")).exits(0);
            killed.run(command).exits(0);
            assert_eq!(hooks(&killed), hooks(&whole), "{command} after {beginning}");
        }
    }
}
