//! The commands that can stop on a conflict, and what git can still do afterwards.

use serde_json::json;

use super::{GUIDE, MOVED, REFUNDS, branches, diverged, edited, merging, state, text};
use crate::support::Repo;

const EDIT: (&str, &str) = ("the cent", "the euro");

#[track_caller]
fn has_the_edit(repo: &Repo) {
    assert_eq!([text(repo, "AGENTS.md"), text(repo, REFUNDS)], [MOVED[0].1.to_owned(), edited(MOVED[1].1, &[EDIT])]);
}

#[test]
fn each_command_can_be_aborted_or_continued_in_either_direction() {
    for command in ["merge", "rebase", "cherry-pick"] {
        for (own, other) in [("main", "topic"), ("topic", "main")] {
            let repo = diverged(&[EDIT]).installed();
            repo.git(&format!("switch -q {own}"));
            let before = (state(&repo), repo.git("rev-parse HEAD"));
            let stop_and_resolve = || {
                repo.try_git(&format!("{command} {other}")).exits(1);
                repo.at("docs").run("resolve").exits(0).says(&format!("git {command} --continue"));
            };
            stop_and_resolve();
            repo.git(&format!("{command} --abort"));
            assert_eq!((state(&repo), repo.git("rev-parse HEAD")), before, "{command} {other}");

            stop_and_resolve();
            repo.git(&format!("{command} --continue"));
            assert_eq!(repo.git("status --porcelain"), "");
            has_the_edit(&repo);
        }
    }
}

#[test]
fn commands_that_record_no_commit_are_served_too() {
    let (squashed, stashed, applied) = (diverged(&[EDIT]), diverged(&[]), diverged(&[EDIT]));
    squashed.try_git("merge --squash topic").exits(1);
    stashed.git("switch -q topic");
    stashed.write("AGENTS.md", edited(GUIDE, &[EDIT])).git("stash");
    stashed.git("switch -q main");
    stashed.try_git("stash pop").exits(1);
    applied.git("switch -q topic");
    applied.try_git("rebase --apply main").exits(1);
    for repo in [squashed, stashed, applied] {
        repo.run("resolve").exits(0);
        has_the_edit(&repo);
    }
}

#[test]
fn a_rebase_of_several_commits_is_resolved_at_each_stop() {
    let (repo, again) = (diverged(&[EDIT]), ("the euro", "the pound"));
    repo.git("switch -q topic");
    repo.write("AGENTS.md", edited(GUIDE, &[EDIT, again])).commit().try_git("rebase main").exits(1);
    for code in [1, 0] {
        repo.run("resolve").exits(0);
        repo.try_git("rebase --continue").exits(code);
    }
    assert_eq!(text(&repo, REFUNDS), edited(MOVED[1].1, &[EDIT, again]));
}

#[test]
fn a_dry_run_reports_the_same_and_writes_nothing() {
    let repo = merging(diverged(&[EDIT]));
    let before = state(&repo);
    repo.run("resolve --dry-run").exits(0).says("would resolve AGENTS.md");
    let planned = repo.json("resolve --dry-run");
    assert_eq!(state(&repo), before);
    let edits = json!([{ "path": REFUNDS, "lines_added": 1, "lines_removed": 1, "deleted": false }]);
    let file = json!({ "path": "AGENTS.md", "resolved": true, "moved_by": "ours", "edits": edits, "obstacle": null });
    assert_eq!(planned["files"], json!([file]));
    assert_eq!(repo.json("resolve")["files"], planned["files"]);
    repo.run("resolve").exits(0).says("No instruction file is in conflict.");
}

#[test]
fn other_conflicts_are_not_touched() {
    let topic = edited(GUIDE, &[EDIT]);
    let both = |text| [("AGENTS.md", text), ("README.md", text)];
    let repo = merging(branches(&both(GUIDE), &both(&topic), &[&MOVED[1..], &both(MOVED[0].1)].concat()));
    let before = (repo.read("README.md"), repo.git("ls-files --unmerged README.md"));
    repo.run("resolve").exits(0).says("README.md is still in conflict.").omits("--continue");
    assert_eq!((repo.read("README.md"), repo.git("ls-files --unmerged")), before);
    has_the_edit(&repo);
}

#[test]
fn a_checkout_with_crlf_keeps_its_line_ends() {
    let repo = diverged(&[EDIT]);
    repo.git("config core.autocrlf true");
    repo.git("rm -rq .");
    repo.git("reset -q --hard");
    let repo = merging(repo);
    repo.run("resolve").exits(0);
    assert_eq!(text(&repo, REFUNDS), edited(MOVED[1].1, &[EDIT]).replace('\n', "\r\n"));
    assert_eq!(repo.git(&format!("show :{REFUNDS}")), edited(MOVED[1].1, &[EDIT]).trim_end());
    assert_eq!(repo.git("diff --name-only"), "");
}

#[test]
fn nothing_is_written_while_the_index_is_locked() {
    let repo = merging(diverged(&[EDIT]));
    let before = state(&repo);
    repo.write(".git/index.lock", "").run("resolve").exits(2).says("index.lock");
    assert_eq!(state(&repo), before);
}

#[cfg(unix)]
#[test]
fn the_real_file_behind_a_link_is_an_instruction_file() {
    let topic = edited(GUIDE, &[EDIT]);
    let repo =
        branches(&[("guide.md", GUIDE)], &[("guide.md", &topic)], &[("guide.md", MOVED[0].1), MOVED[1], MOVED[2]]);
    repo.link("AGENTS.md", "guide.md").commit();
    let repo = merging(repo);
    repo.run("resolve").exits(0);
    has_the_edit(&repo);
}

#[test]
fn a_run_that_was_killed_between_its_files_is_finished_by_the_next() {
    let resolved = [("AGENTS.md", MOVED[0].1.to_owned()), (REFUNDS, edited(MOVED[1].1, &[EDIT]))];
    for written in [&resolved[..1], &resolved[1..], &resolved] {
        let repo = merging(diverged(&[EDIT]));
        written.iter().for_each(|(path, text)| _ = repo.write(path, text));
        repo.run("resolve").exits(0);
        has_the_edit(&repo);
        assert_eq!(repo.git("status --porcelain"), format!("M  {REFUNDS}"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_cannot_be_printed_is_an_error_only_if_nothing_was_written() {
    let repo = merging(diverged(&[EDIT]));
    repo.sh("git codex-budget resolve --dry-run >/dev/full").exits(2).says("cannot write the report");
    repo.sh("git codex-budget resolve >/dev/full").exits(0).says("warning: cannot write the report");
    has_the_edit(&repo);
}
