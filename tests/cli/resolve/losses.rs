//! Ways in which text could vanish, or stop loading, in a resolution that looks complete. `fix` makes each move.

use super::{edited, fixed, is_left, merging, text};
use crate::support::Repo;

const A: &str = "# Guide\n\n## A\n\nApples stay.\n\n";
const B: &str = "## B\n\nBees fly.\n\n```sh\nmake bees\n```\n\n### Hives\n\nHives hum.\n";
const MOVED: &str = "AGENTS.d/b.md";
const EDIT: (&str, &str) = ("Bees fly.", "Bees sting.");

/// `topic` puts this text in the place of B, which `main` moves.
fn replacing_b(text: &str) -> Repo {
    fixed("AGENTS.md", &format!("{A}{B}"), &format!("{A}{text}"), "--move AGENTS.md#B")
}

#[test]
fn a_pointer_goes_with_its_section_only_if_fix_wrote_all_of_it() {
    let repo = merging(replacing_b(""));
    repo.run("resolve").exits(0);
    assert_eq!([text(&repo, "AGENTS.md").trim_end(), &repo.git("ls-files")], [A.trim_end(), "AGENTS.md"]);
    repo.git("merge --abort");

    let fixed = text(&repo, "AGENTS.md");
    let rules = "Never push.\nRead [the bees](AGENTS.d/b.md) first.\nNever force.\n\n";
    for (main, kind) in [
        (edited(&fixed, &[("Apples", &format!("{rules}Apples"))]), "reworded-pointer"),
        (edited(&fixed, &[("Apples", "- Keep AGENTS.d/b.md sorted.\n\nApples")]), "reworded-pointer"),
        (edited(&fixed, &[("This section", "Never push. This section")]), "reworded-pointer"),
        (format!("{fixed}Never push.\n"), "reworded-pointer"),
        (format!("{} Never push.\n", fixed.trim_end()), "reworded-pointer"),
        (format!("{fixed}\nNever push.\n"), "changed-by-both"),
    ] {
        repo.write("AGENTS.md", main).commit();
        is_left(&merging(repo.clone()), kind);
        repo.git("merge --abort");
    }
}

fn with_rerere(auto_update: bool) -> Repo {
    let repo = replacing_b(&edited(B, &[EDIT]));
    repo.git("config rerere.enabled true");
    repo.git(&format!("config rerere.autoUpdate {auto_update}"));
    repo
}

/// Takes back the merge commit, and runs `command` on `topic`.
fn again(repo: &Repo, command: &str) -> String {
    repo.git("commit -qm merged");
    repo.git("reset -q --hard HEAD^");
    repo.git("switch -q topic");
    repo.try_git(command).exits(1).both()
}

#[test]
fn rerere_learns_nothing_from_a_resolution_in_two_files() {
    for command in ["merge main", "rebase main"] {
        let repo = merging(with_rerere(true));
        repo.run("resolve").exits(0);
        assert!(!again(&repo, command).contains("previous resolution"));
        repo.run("resolve").exits(0);
        assert!(text(&repo, MOVED).contains(EDIT.1));
    }
}

#[test]
fn rerere_still_learns_other_files_but_not_one_that_is_finished_by_hand() {
    let repo = with_rerere(false);
    repo.write("notes.txt", "main\n").write(MOVED, edited(&text(&repo, MOVED), &[(EDIT.0, "Bees buzz.")])).commit();
    repo.git("switch -q topic");
    repo.write("notes.txt", "topic\n").commit().git("switch -q main");
    merging(repo.clone()).run("resolve").exits(1);
    repo.git("checkout --ours AGENTS.md notes.txt");
    let output = again(repo.stage(), "merge main");
    assert!(output.contains("Resolved 'notes.txt'") && !output.contains("Resolved 'AGENTS.md'"), "{output}");
}

#[test]
fn the_edit_is_carried_where_rerere_has_learnt_half_already() {
    for (auto_update, command) in [(false, "merge"), (true, "merge"), (true, "rebase")] {
        let repo = merging(with_rerere(auto_update));
        repo.git("checkout --ours AGENTS.md");
        assert!(again(repo.stage(), &format!("{command} main")).contains("previous resolution"));
        repo.run("resolve").exits(0).says("resolved AGENTS.md");
        assert!(repo.git(&format!("show :{MOVED}")).contains(EDIT.1));
        repo.run("resolve").exits(0).says("No instruction file is in conflict.");
        repo.git(&format!("{command} --abort"));
        repo.try_git(&format!("{command} main")).exits(1).omits("previous resolution");
    }
}

#[test]
fn a_replay_with_other_text_is_left_until_the_conflict_is_restored() {
    for auto_update in [false, true] {
        let repo = merging(with_rerere(auto_update));
        again(repo.write("AGENTS.md", repo.git("show :2:AGENTS.md") + "\n\nMine.\n").stage(), "merge main");
        is_left(&repo, "replayed");
        super::advice::follow(&repo);
        repo.run("resolve").exits(0);
        assert!(text(&repo, MOVED).contains(EDIT.1));
    }
}

#[test]
fn a_new_block_between_marks_stays_whole_and_loaded() {
    for block in [
        "<!-- BEGIN:x -->\n## Tool\n\nUse it.\n<!-- END:x -->\n",
        "<!-- BEGIN:x -->\nFirst.\n\n# Tool\n\nUse it.\n\n<!-- END:x -->\n",
        "<!-- context7 -->\nUse it.\n<!-- context7 -->\n",
        ":::danger\n\n## Tool\n\nUse it.\n\n:::\n",
        "<rules>\nFirst.\n\n## Tool\n\nUse it.\n</rules>\n",
        "<!-- prettier-ignore -->\n## Tool\n\nUse it.\n",
    ] {
        let repo = replacing_b(&format!("{B}\n{block}"));
        let before = [text(&repo, "AGENTS.md"), text(&repo, MOVED)];
        merging(repo.clone()).run("resolve").exits(0);
        assert_eq!(
            [text(&repo, "AGENTS.md"), text(&repo, MOVED)],
            [format!("{}\n{block}", before[0]), before[1].clone()]
        );
    }
}

#[test]
fn new_marks_around_text_that_is_in_two_files_are_left() {
    for (open, close) in [("<!-- BEGIN:x -->", "<!-- END:x -->"), (":::danger", ":::")] {
        let topic = edited(&format!("{A}{B}\n{close}\n"), &[("Apples", &format!("{open}\n\nApples"))]);
        is_left(&merging(fixed("AGENTS.md", &format!("{A}{B}"), &topic, "--move AGENTS.md#B")), "spans-files");
    }
}

#[test]
fn a_section_that_replaces_a_moved_one_is_loaded() {
    let security = "## Security\n\nNever log a secret.\n\n```sh\nmake audit\n```\n";
    let repo = merging(replacing_b(security));
    repo.run("resolve").exits(0);
    assert_eq!([text(&repo, "AGENTS.md"), repo.git("ls-files")], [format!("{A}{security}"), "AGENTS.md".into()]);

    let repo = merging(replacing_b(&edited(B, &[("## B", "## Insects"), EDIT])));
    repo.run("resolve").exits(0);
    assert!(text(&repo, "AGENTS.md").contains("## Insects\n\nThis section is in"));
    assert!(text(&repo, MOVED).contains("# Insects\n\nBees sting."));
}

fn renaming(options: &str) -> Repo {
    let base = format!("{A}{B}");
    let repo = fixed("old/AGENTS.md", &base, &edited(&base, &[EDIT]), options);
    repo.git("switch -q topic");
    repo.git("mv old new");
    repo.git("commit -q --amend -m renamed");
    repo
}

#[test]
fn moved_text_follows_a_directory_that_the_branch_renames() {
    for command in ["merge main", "rebase main", "merge --squash main"] {
        let repo = renaming("--move old/AGENTS.md#B");
        repo.try_git(command).exits(1);
        repo.run("resolve").exits(0).says("renamed from old/AGENTS.d/b.md");
        assert_eq!(repo.git("ls-files"), "new/AGENTS.d/b.md\nnew/AGENTS.md");
        assert!(text(&repo, "new/AGENTS.d/b.md").contains(EDIT.1) && !repo.dir.join("old").exists());
        assert!(text(&repo, "new/AGENTS.md").contains("[`new/AGENTS.d/b.md`](AGENTS.d/b.md)"));
        assert_eq!(repo.findings("doctor"), [""; 0]);
    }
}

#[test]
fn a_file_that_a_person_chose_is_not_renamed() {
    let base = format!("{A}{B}");
    let kept = format!("{A}## B\n\nSee [`old/bees.md`](bees.md).\n");
    let main = [("old/AGENTS.md", &*kept), ("old/bees.md", B)];
    let repo = super::branches(&[("old/AGENTS.md", &base)], &[("old/AGENTS.md", &edited(&base, &[EDIT]))], &main);
    repo.git("switch -q topic");
    repo.git("mv old new");
    repo.commit().try_git("-c merge.directoryRenames=false merge main").exits(1);
    assert_eq!(repo.run("resolve --format json").exits(1).json()["files"][0]["obstacle"]["kind"], "dead-pointer");
}
