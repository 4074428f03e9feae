//! Every released form of the scripts works, is recognised, and can be removed.

use super::{HOOK, KEPT, both_run_once, hooks, overflow};
use crate::support::{Repo, matches_file, project_text};

const STAGES: &str = "pre-commit,pre-merge-commit,pre-push,pre-receive";
const DISPATCHER: &str =
    "#!/bin/sh\nfor part in \"$0\".d/*; do\n    [ ! -x \"$part\" ] || \"$part\" \"$@\" || exit\ndone\n";

fn sample(format: u8, name: &str) -> String {
    project_text(&format!("fixtures/formats/{format}/{name}"))
}

/// The sample for `pre-merge-commit` is the form with a twin directory.
fn twin_script() -> String {
    sample(1, "pre-merge-commit").replace("pre-merge-commit", "pre-commit")
}

#[test]
fn the_samples_of_format_2_are_what_install_writes() {
    for (earlier, suffix) in [(None, ""), (Some(DISPATCHER), ".marked")] {
        let repo = Repo::new();
        for (stage, earlier) in STAGES.split(',').zip(earlier.into_iter().cycle()) {
            repo.script(&format!(".git/hooks/{stage}"), earlier);
        }
        repo.run(&format!("install --stage {STAGES}")).exits(0);
        for stage in STAGES.split(',') {
            let written = String::from_utf8(repo.read(&format!(".git/hooks/{stage}"))).unwrap();
            matches_file(&format!("fixtures/formats/2/{stage}{suffix}"), &written);
        }
    }
}

#[test]
fn format_2_stays_recognised_with_either_line_end() {
    for (stage, line_end) in STAGES.split(',').flat_map(|stage| [(stage, "\n"), (stage, "\r\n")]) {
        let (repo, hook) = (Repo::new(), format!(".git/hooks/{stage}"));
        for suffix in ["", ".marked"] {
            assert!(!repo.dir.join(&hook).exists());
            repo.script(&hook, &sample(2, &format!("{stage}{suffix}")).replace('\n', line_end));
            repo.run(&format!("install --stage {stage}")).exits(0).says("installed already");
            repo.run("uninstall").exits(0).says("Removed");
        }
        assert_eq!(repo.read(&hook), DISPATCHER.replace('\n', line_end).as_bytes());
    }
}

fn with_format_1() -> Repo {
    let repo = Repo::new();
    for stage in ["pre-commit", "pre-merge-commit", "pre-push"] {
        repo.script(&format!(".git/hooks/{stage}"), &sample(1, stage));
    }
    repo
}

#[test]
fn format_1_works_and_is_removed() {
    let repo = with_format_1();
    overflow(&repo).exits(1).says("error[overflow]");
    repo.run("install --check --stage pre-commit,pre-merge-commit,pre-push").exits(0);
    repo.run("uninstall").exits(0).says("Removed .git/hooks/pre-commit").says("Removed .git/hooks/pre-push");
    assert_eq!(hooks(&repo), hooks(&Repo::new()));
}

#[test]
fn format_1_is_upgraded() {
    let repo = with_format_1();
    repo.script(KEPT, "#!/bin/sh\necho ran\n").run("install --dry-run").exits(0).says("Would upgrade");
    repo.run("install").exits(0).says("Upgraded .git/hooks/pre-commit");
    // A stage that was not asked for is upgraded too, but none is added.
    for stage in ["pre-commit", "pre-merge-commit", "pre-push"] {
        assert_eq!(repo.read(&format!(".git/hooks/{stage}")), sample(2, stage).as_bytes(), "{stage}");
    }
    assert!(!repo.dir.join(".git/hooks/pre-receive").exists());
    both_run_once(&repo);
}

#[test]
fn an_upgrade_revives_the_checks_that_the_twin_had_disabled() {
    let (repo, earlier) = (Repo::new(), "#!/bin/sh\nfor h in $(find \"$0.d\" -type f); do \"$h\" || exit; done\n");
    repo.script(".git/hooks/pre-commit.d/lint", "#!/bin/sh\necho ran\n");
    repo.script(HOOK, &twin_script()).script(KEPT, earlier);
    overflow(&repo).exits(1).omits("ran\n");
    repo.run("install").exits(0).says("Upgraded .git/hooks/pre-commit, as marked lines");
    both_run_once(&repo);
    repo.run("uninstall").exits(0);
    assert_eq!((repo.read(HOOK), repo.dir.join(KEPT).exists()), (earlier.into(), false));
}

#[test]
fn a_twin_that_nothing_can_replace_goes_on_working() {
    let (repo, earlier) = (Repo::new(), "#!/usr/bin/env perl\nprint \"ran\\n\" if $0 =~ /pre-commit$/;\n");
    let before = hooks(repo.script(HOOK, &twin_script()).script(KEPT, earlier));
    repo.run("install").exits(1).says("is not a shell script").says("uninstall --stage pre-commit");
    assert_eq!(hooks(&repo), before);
    both_run_once(&repo);
    repo.run("uninstall --stage pre-commit").exits(0);
    assert_eq!(repo.read(HOOK), earlier.as_bytes());
}

#[test]
fn a_script_that_a_race_left_calling_itself_is_mended() {
    for command in ["install", "uninstall"] {
        let (repo, script) = (Repo::new(), sample(1, "pre-commit"));
        repo.script(HOOK, &script).script(KEPT, &script).run(command).exits(0);
        assert!(!repo.dir.join(KEPT).exists());
        assert_eq!(overflow(&repo).code, i32::from(command == "install"));
    }
}
