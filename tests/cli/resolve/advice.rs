//! Each command in a help works as it is written, wherever `resolve` was run.

use super::{GUIDE, MOVED, REFUNDS, branches, diverged, edited, is_left, merging, text};
use crate::support::Repo;

const EDIT: (&str, &str) = ("the cent", "the euro");

/// The commands in the first help.
fn commands(repo: &Repo) -> Vec<String> {
    let report = repo.run("resolve --format json").exits(1).json();
    let help = report["files"][0]["obstacle"]["help"].as_str().unwrap();
    help.split('`').skip(1).step_by(2).map(str::to_owned).collect()
}

/// Runs them in order, and returns what they print.
#[track_caller]
pub fn follow(repo: &Repo) -> String {
    let commands = commands(repo);
    assert!(!commands.is_empty());
    commands.iter().map(|command| repo.sh(command).exits(0).stdout).collect()
}

#[test]
fn a_restored_conflict_is_resolved_whatever_its_markers() {
    let guide = |text: &str| edited(text, &[("Round down", "Refunds\n=======\n\n```\n>>> 1\n===\n```\n\nRound down")]);
    for (size, style) in [(3, "merge"), (7, "merge"), (1, "diff3"), (12, "zdiff3")] {
        let attributes = format!("*.md conflict-marker-size={size}\n");
        let base = [("AGENTS.md", &*guide(GUIDE)), (".gitattributes", &attributes), ("docs/policy.md", "")];
        let main = [MOVED[0], (REFUNDS, &guide(MOVED[1].1)), MOVED[2]];
        let repo = branches(&base, &[("AGENTS.md", &edited(base[0].1, &[EDIT]))], &main);
        repo.git(&format!("config merge.conflictStyle {style}"));
        repo.git("switch -q topic");
        repo.try_git("merge main").exits(1);
        is_left(repo.write("AGENTS.md", "Mine.\n"), "edited-in-worktree");
        follow(&repo.at("docs"));
        repo.run("resolve").exits(0);
        assert_eq!(text(&repo, REFUNDS), edited(main[1].1, &[EDIT]));
    }
}

#[test]
fn the_side_and_the_edits_are_named_for_any_path_and_from_any_directory() {
    let paths = ["AGENTS.md", "AGENTS.d/refunds.md", "AGENTS.d/releases.md"].map(|path| format!("it's [a]/{path}"));
    let rival = edited(MOVED[1].1, &[("the cent", "the dollar")]);
    let main = [(&*paths[0], MOVED[0].1), (&paths[1], &rival), (&paths[2], MOVED[2].1)];
    let repo = branches(&[(&paths[0], GUIDE), ("docs/a", "")], &[(&paths[0], &edited(GUIDE, &[EDIT]))], &main);
    let repo = merging(repo);
    for dir in ["docs", "."] {
        assert!(follow(&repo.at(dir)).contains("+Round down to the euro."));
        assert_eq!(text(&repo, &paths[0]), MOVED[0].1);
        // To start over would lead to no resolution, so the help no longer offers that.
        assert_eq!(commands(&repo).len(), 1);
        repo.git("checkout --merge .");
    }
}

#[test]
fn a_file_that_one_side_deleted_has_advice_of_its_own() {
    let deleted = diverged(&[]);
    deleted.git("switch -q topic");
    deleted.git("rm -q AGENTS.md");
    deleted.commit().git("switch -q main");
    for command in commands(&merging(deleted.clone())) {
        deleted.sh(&command).exits(0);
        deleted.run("resolve").exits(0);
        deleted.git("merge --abort");
        merging(deleted.clone());
    }

    // The mover took all of the file.
    let moved = diverged(&[EDIT]);
    moved.git("reset -q --hard HEAD^");
    moved.git("rm -q AGENTS.md");
    moved.write("guide.md", format!("{GUIDE}{}", crate::support::text("more", 2000))).commit();
    is_left(merging(moved.clone()).write("AGENTS.md", "Mine.\n"), "edited-in-worktree");
    follow(&moved);
    moved.run("resolve --dry-run").exits(0);
    moved.git("merge --abort");
    moved.write("guide.md", edited(&text(&moved, "guide.md"), &[("the cent", "the dollar")])).commit();
    assert!(follow(&merging(moved.clone())).contains("+Round down to the euro."));
    moved.run("resolve").exits(0);
}
