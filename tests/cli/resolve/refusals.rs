//! What is left for a person to resolve.

use super::{GUIDE, MOVED, REFUNDS, branches, copies_merging, diverged, edited, is_left, merging};
use crate::support::{Repo, snapshot};

const EDIT: (&str, &str) = ("the cent", "the euro");

/// `main` edits the moved text too.
fn with_rival(edits: &[(&str, &str)], rival: (&str, &str)) -> Repo {
    let repo = diverged(edits);
    repo.write(REFUNDS, edited(MOVED[1].1, &[rival])).commit();
    merging(repo)
}

#[test]
fn one_line_that_both_sides_changed_leaves_the_whole_file() {
    let repo =
        with_rival(&[("Use tabs.", "Use spaces."), ("make drop", "make wipe"), EDIT], ("the cent", "the dollar"));
    is_left(&repo, "changed-by-both");
    snapshot("resolve-refused", &repo.run("resolve").stdout);
}

#[test]
fn other_clashes_with_the_movers_edits_are_left_too() {
    let last_part = "### Partial refunds\n\nRound down to the cent.\n\n";
    for (edit, rival) in [
        (("twice.\n", "twice.\n- Log it.\n"), ("twice.\n", "twice.\n- Do not log it.\n")),
        (("cent.\n", "cent.\n\nLog it.\n"), ("cent.\n", "cent.\n\nDo not log it.\n")),
        (("Refunds follow", "We follow"), ("docs/policy.md", "docs/other.md")),
        ((last_part, ""), ("cent.\n", "cent.\nNever round up.\n")),
        (("cent.\n", "cent.\n\nLog it.\n"), (last_part.trim_end(), "")),
    ] {
        is_left(&with_rival(&[edit, ("make drop", "make wipe")], rival), "changed-by-both");
    }
}

#[test]
fn a_title_that_the_mover_changed_in_either_copy_is_not_overwritten() {
    for copies in [&MOVED[..1], &MOVED[..2]] {
        let repo = diverged(&[("## Refunds", "## Paying back"), EDIT]);
        for (path, text) in copies {
            repo.write(path, edited(text, &[("## Refunds", "## Returns")]));
        }
        repo.commit();
        is_left(&merging(repo), "changed-by-both");
    }
}

#[test]
fn text_that_is_now_in_two_files_has_no_certain_place() {
    let repo = diverged(&[EDIT]);
    repo.write("AGENTS.d/twin.md", MOVED[1].1)
        .write("AGENTS.md", format!("{}\n[Twin](AGENTS.d/twin.md)\n", MOVED[0].1));
    repo.commit();
    is_left(&merging(repo), "ambiguous");
}

#[test]
fn a_block_or_a_pair_of_tags_is_never_spread_over_two_files() {
    for (open, close) in [("```\n", "```\n"), ("<details>\n\n", "\n</details>\n")] {
        let edits = [("Round down", &*format!("{open}Round down")), ("clean`\n", &format!("clean`\n{close}"))];
        is_left(&merging(diverged(&edits)), "spans-files");
    }
}

#[test]
fn an_import_is_not_carried_to_where_it_would_stop_working() {
    is_left(&merging(diverged(&[("cent.\n", "cent.\n@docs/policy.md\n")])), "adds-import");
}

#[test]
fn a_file_that_the_user_has_begun_on_is_left_until_the_conflict_is_restored() {
    let repo = merging(diverged(&[EDIT]));
    let conflict = super::text(&repo, "AGENTS.md");
    for text in [
        edited(&conflict, &[("- Use tabs.\n", "")]),
        edited(&conflict, &[("euro", "pound")]),
        format!("{}Mine.\n", MOVED[0].1),
    ] {
        is_left(repo.write("AGENTS.md", text), "edited-in-worktree");
    }
    repo.run("resolve").says("git checkout --merge -- AGENTS.md");
    repo.git("checkout --conflict=diff3 -- AGENTS.md");
    repo.run("resolve").exits(0);
}

#[test]
fn unstaged_work_in_the_moved_file_is_kept() {
    is_left(merging(diverged(&[EDIT])).write(REFUNDS, format!("{}Mine.\n", MOVED[1].1)), "destination-unstaged");
}

#[test]
fn a_moved_file_with_a_conflict_of_its_own_gets_no_edit() {
    let repo = diverged(&[EDIT]);
    repo.git("switch -q topic");
    repo.write(REFUNDS, "Another file of that name.\n").commit().git("switch -q main");
    is_left(&merging(repo), "destination-in-conflict");
}

#[test]
fn the_second_of_two_copies_that_change_one_moved_line_differently_is_left() {
    for rival in [("the cent", "the dollar"), ("cent.\n", "cent.\nNever round up.\n")] {
        let repo = copies_merging([&[EDIT], &[rival]]);
        let report = repo.run("resolve --format json").exits(1).json();
        assert_eq!(report["files"][1]["obstacle"]["kind"], "destination-contested", "{report}");
        assert_eq!(super::text(&repo, REFUNDS), edited(MOVED[1].1, &[EDIT]));
        assert_eq!(repo.git("diff --name-only --diff-filter=U"), "CLAUDE.md");
    }
}

#[test]
fn a_conflict_that_no_move_caused_is_not_guessed_at() {
    let version = |edit| edited(GUIDE, &[edit]);
    let (topic, main) = (version(("Use tabs.", "Use spaces.")), version(("tabs.\n- Run the", "tabs.\n- Run all")));
    is_left(
        &merging(branches(&[("AGENTS.md", GUIDE)], &[("AGENTS.md", &topic)], &[("AGENTS.md", &main)])),
        "nothing-moved",
    );
    is_left(&merging(branches(&[("x", "")], &[("AGENTS.md", &topic)], &[("AGENTS.md", &main)])), "no-base");
}

#[test]
fn a_branch_that_deletes_the_file_or_changes_its_encoding_or_line_ends_is_left() {
    let latin = [edited(GUIDE, &[EDIT]).as_bytes(), b"caf\xe9\n"].concat();
    for (text, kind) in
        [(None, "deleted"), (Some(latin), "not-text"), (Some(GUIDE.replace('\n', "\r\n").into()), "line-ends-changed")]
    {
        let repo = diverged(&[]);
        repo.git("switch -q topic");
        match text {
            Some(text) => _ = repo.write("AGENTS.md", text),
            None => _ = repo.git("rm -q AGENTS.md"),
        }
        repo.commit().git("switch -q main");
        repo.try_git("merge topic").exits(1);
        is_left(&repo, kind);
    }
}
