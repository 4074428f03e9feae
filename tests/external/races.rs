//! What a second `install` or `uninstall` can do to a run, made certain with strace.

use crate::support::Repo;

#[test]
#[ignore = "needs strace"]
fn a_hook_that_is_removed_just_before_it_is_opened_counts_as_missing() {
    let repo = Repo::new();
    repo.run("install").exits(0);
    for (command, code) in [("install --check", 1), ("install --dry-run", 0), ("uninstall --dry-run", 0)] {
        let vanish = "strace -o ../trace -P \"$(pwd -P)/.git/hooks/pre-commit\" -e inject=/^open:error=ENOENT";
        let run = repo.sh(&format!("{vanish} git-codex-budget {command}"));
        assert!(String::from_utf8_lossy(&repo.read("../trace")).contains("INJECTED"), "{command}");
        assert!(!run.stderr.contains("cannot read"), "{command}: {}", run.stderr);
        run.exits(code);
    }
}

#[test]
#[ignore = "needs strace"]
fn a_run_reads_what_it_reports_before_it_lets_the_next_one_in() {
    let repo = Repo::new();
    repo.script(".git/hooks/pre-commit", "#!/bin/sh\necho ran\n");
    for command in ["install", "uninstall"] {
        repo.sh(&format!("strace -o ../trace -e trace=flock,close,/^open git-codex-budget {command}")).exits(0);
        let trace = String::from_utf8(repo.read("../trace")).unwrap();
        let (_, locked) = trace.split_once("flock(").unwrap();
        let (descriptor, locked) = locked.split_once(',').unwrap();
        let (_, unlocked) = locked.split_once(&format!("close({descriptor})")).unwrap();
        assert!(!unlocked.contains("hooks/pre-commit"), "{command}: {unlocked}");
    }
}
