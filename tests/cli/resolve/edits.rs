//! Where each kind of edit goes.

use super::{GUIDE, MOVED, REFUNDS, RELEASES, branches, copies_merging, diverged, edited, merging, text};
use crate::support::snapshot;

type Edits<'a> = &'a [(&'a str, &'a str)];

/// Holds the three files of `MOVED` to exactly these edits.
#[track_caller]
fn resolves(edits: Edits<'_>, expected: [Edits<'_>; 3]) {
    let repo = merging(diverged(edits));
    repo.run("resolve").exits(0);
    for ((path, moved), edits) in MOVED.into_iter().zip(expected) {
        assert_eq!(text(&repo, path), edited(moved, edits), "{path}");
    }
    assert_eq!(repo.git("diff --name-only"), "");
    assert_eq!(repo.findings("check"), [""; 0]);
}

#[test]
fn each_edit_goes_to_the_file_that_has_its_lines() {
    let (kept, moved) = (("Use tabs.", "Use spaces."), ("twice.\n", "twice.\n- Log each refund.\n"));
    resolves(&[kept, moved, ("1. `make drop`\n", "")], [&[kept], &[moved], &[("1. `make drop`\n", "")]]);
    snapshot("resolve", &merging(diverged(&[kept, moved])).run("resolve").stdout);
}

#[test]
fn a_repeated_line_is_changed_only_where_it_was_meant() {
    let edit = ("twice.\n- Run the tests.", "twice.\n- Run all the tests.");
    resolves(&[edit], [&[], &[edit], &[]]);
}

#[test]
fn a_heading_and_a_lead_in_change_in_every_copy() {
    let (title, lead_in) = (("## Refunds", "## Paying back"), ("Never run these:", "Never run these,\nnot even once:"));
    let item = ("make drop", "make wipe");
    resolves(&[title, lead_in, item], [&[title, lead_in], &[title], &[lead_in, item]]);
}

#[test]
fn a_number_that_was_written_out_stays() {
    resolves(&[("make reset", "make wipe")], [&[], &[], &[("make reset", "make wipe")]]);
}

#[test]
fn text_at_the_edge_of_a_moved_part_goes_with_what_it_continues() {
    let (first, last) =
        (("Refunds follow", "Be careful.\n\nRefunds follow"), ("cent.\n", "cent.\n\n### Fees\n\nKeep them.\n"));
    let section = ("## Releases", "## Builds\n\nUse make.\n\n## Releases");
    let item = ("clean`\n", "clean`\n1. `make nuke`\n");
    resolves(&[first, last, section, item], [&[section, item], &[first, last], &[]]);
}

#[test]
fn links_are_rebased_and_follow_their_headings() {
    let into_moved = "cent. See [a](docs/policy.md#policy), [b](#style), [c](#refunds) and [d](https://example.com/).";
    let rebased = "cent. See [a](../docs/policy.md#policy), [b](../AGENTS.md#style), [c](#refunds) and [d](https://example.com/).";
    let edits = [("cent.", into_moved), ("tabs.", "tabs, see [e](#partial-refunds)."), ("Refunds follow", "We follow")];
    let kept = [("tabs.", "tabs, see [e](AGENTS.d/refunds.md#partial-refunds).")];
    resolves(&edits, [&kept, &[("cent.", rebased), ("Refunds follow", "We follow")], &[]]);
}

#[test]
fn a_link_to_the_top_does_not_stop_at_a_borrowed_title() {
    let titled = format!("# Guide\n\n{}", MOVED[1].1);
    let topic = edited(GUIDE, &[("cent.", "cent, as [the top](#guide) says.")]);
    let main = [MOVED[0], (REFUNDS, &titled), MOVED[2]];
    let repo = merging(branches(&[("AGENTS.md", GUIDE)], &[("AGENTS.md", &topic)], &main));
    repo.run("resolve").exits(0);
    assert_eq!(text(&repo, REFUNDS), edited(&titled, &[("cent.", "cent, as [the top](../AGENTS.md#guide) says.")]));
}

#[test]
fn a_title_follows_its_heading_although_the_mover_added_text_below_it() {
    let added = edited(MOVED[1].1, &[("## Refunds\n", "# Refunds\n\nAsk first.\n"), ("### Partial", "## Partial")]);
    let edits = [("# Refunds\n", "# Paying back\n"), ("cent.", "penny.")];
    let main = [MOVED[0], (REFUNDS, &added), MOVED[2]];
    let repo = merging(branches(&[("AGENTS.md", GUIDE)], &[("AGENTS.md", &edited(GUIDE, &edits))], &main));
    repo.run("resolve").exits(0);
    assert_eq!(text(&repo, "AGENTS.md"), edited(MOVED[0].1, &edits[..1]));
    assert_eq!(text(&repo, REFUNDS), edited(&added, &edits));
}

#[test]
fn a_definition_goes_where_it_is_used() {
    let definition = ("tabs.\n- Run the tests.\n", "tabs.\n- Run the tests.\n\n[rules]: docs/policy.md\n");
    let moved = [("cent.\n", "cent, by the [rules].\n\n[rules]: ../docs/policy.md\n")];
    resolves(&[("cent.", "cent, by the [rules]."), definition], [&[definition], &moved, &[]]);
}

#[test]
fn a_deleted_section_takes_its_file_and_its_pointer_along() {
    let section = &GUIDE[GUIDE.find("## Refunds").unwrap()..GUIDE.find("## Releases").unwrap()];
    let repo = merging(diverged(&[(section, "")]));
    repo.run("resolve").exits(0).says("deleted, since none of its text is left");
    let pointer = "## Refunds\n\nThis section is in [`AGENTS.d/refunds.md`](AGENTS.d/refunds.md).\n\n";
    assert_eq!(text(&repo, "AGENTS.md"), edited(MOVED[0].1, &[(pointer, "")]));
    assert_eq!(repo.git("status --porcelain"), format!("D  {REFUNDS}\nM  AGENTS.md"));
    repo.git("merge --abort");
    assert_eq!(text(&repo, REFUNDS), MOVED[1].1);
}

/// Resolves a merge of these texts of `AGENTS.md`, where `main` has also moved text to `a.md` and `b.md`.
#[track_caller]
fn merged(base: &str, topic: &str, [kept, a, b]: [&str; 3]) -> [String; 3] {
    let main = [("AGENTS.md", kept), ("AGENTS.d/a.md", a), ("AGENTS.d/b.md", b)];
    let repo = merging(branches(&[("AGENTS.md", base)], &[("AGENTS.md", topic)], &main));
    repo.run("resolve").exits(0);
    main.map(|(path, _)| std::fs::read_to_string(repo.dir.join(path)).unwrap_or_default())
}

#[test]
fn renumbered_items_stay_in_their_files() {
    let main = ["# T\n\n1. a\n\n[p](AGENTS.d/a.md)\n", "2. b\n3. c\n", ""];
    let [kept, moved, _] = merged("# T\n\n1. a\n2. b\n3. c\n", "# T\n\n1. z\n2. a\n3. b\n4. c\n", main);
    assert_eq!([kept, moved], ["# T\n\n1. z\n2. a\n\n[p](AGENTS.d/a.md)\n", "3. b\n4. c\n"]);
}

#[test]
fn a_section_that_the_branch_puts_elsewhere_comes_back_into_the_file() {
    let (a, b) = ("## A\n\nOne.\n", "## B\n\nTwo.\n");
    let [to_a, to_b] =
        ["a", "b"].map(|name| format!("This section is in [`AGENTS.d/{name}.md`](AGENTS.d/{name}.md).\n"));
    let kept = format!("# T\n\n## A\n\n{to_a}\n## B\n\n{to_b}");
    let [kept, moved_a, moved_b] = merged(&format!("# T\n\n{a}\n{b}"), &format!("# T\n\n{b}\n{a}"), [&kept, a, b]);
    let put_back = kept.replace(&format!("## A\n\n{to_a}"), &moved_a).replace(&format!("## B\n\n{to_b}"), &moved_b);
    assert_eq!(put_back, format!("# T\n\n{b}\n{a}"));
}

#[test]
fn a_line_that_the_mover_happens_to_repeat_is_no_copy() {
    let kept = "# T\n\nMine.\nBe brief.\n\n## A\n\n[p](AGENTS.d/a.md)\n";
    for below in ["Two.\n", "- Two.\n"] {
        let section = |more: &str| format!("## A\n\nOne.\nBe brief.\n{more}\n{below}");
        let [base, topic] = ["", "Be kind.\n"].map(|more| format!("# T\n\n{}", section(more)));
        assert_eq!(merged(&base, &topic, [kept, &section(""), ""])[..2], [kept, &section("Be kind.\n")]);
    }
}

#[test]
fn a_part_made_of_one_repeated_line_is_found_by_its_length() {
    let lines = |count| "- Again.\n".repeat(count);
    let main = [&*format!("# T\n\n{}\n[p](AGENTS.d/a.md)\n", lines(300)), &lines(300), ""];
    let topic = format!("# T\n\n{}- New.\n{}", lines(450), lines(150));
    assert_eq!(merged(&format!("# T\n\n{}", lines(600)), &topic, main)[1], format!("{0}- New.\n{0}", lines(150)));
}

#[test]
fn a_new_column_reaches_each_part_of_a_table() {
    let table = |rows: &[&str]| rows.iter().map(|row| format!("|{row}|\n")).collect::<String>();
    let base = format!("# Tools\n\n{}", table(&["name", "-", "awk", "sed", "cut"]));
    let topic =
        format!("# Tools\n\n{}", table(&["name|use", "-|-", "awk|fields", "sed|streams", "tr|letters", "cut|columns"]));
    let kept = |rows| format!("# Tools\n\n{}\n[More](AGENTS.d/tools.md)\n", table(rows));
    let main =
        [("AGENTS.md", &*kept(&["name", "-", "awk"])), ("AGENTS.d/tools.md", &table(&["name", "-", "sed", "cut"]))];
    let repo = merging(branches(&[("AGENTS.md", &base)], &[("AGENTS.md", &topic)], &main));
    repo.run("resolve").exits(0);
    assert_eq!(text(&repo, "AGENTS.md"), kept(&["name|use", "-|-", "awk|fields"]));
    assert_eq!(
        text(&repo, "AGENTS.d/tools.md"),
        table(&["name|use", "-|-", "sed|streams", "tr|letters", "cut|columns"])
    );
}

#[test]
fn a_split_by_hand_needs_no_pointer_and_may_raise_the_headings() {
    let section = &GUIDE[GUIDE.find("## Refunds").unwrap()..GUIDE.find("## Releases").unwrap()];
    let nested = edited(section, &[("## Refunds", "# Refunds"), ("### Partial", "## Partial"), ("(docs", "(../docs")]);
    let topic = edited(GUIDE, &[("### Partial", "### Fees\n\nKeep them.\n\n### Partial")]);
    let main = [("AGENTS.md", &*edited(GUIDE, &[(section, "")])), ("payments/AGENTS.md", &nested)];
    let repo = merging(branches(&[("AGENTS.md", GUIDE)], &[("AGENTS.md", &topic)], &main));
    repo.run("resolve").exits(0);
    assert_eq!(
        text(&repo, "payments/AGENTS.md"),
        edited(&nested, &[("## Partial", "## Fees\n\nKeep them.\n\n## Partial")])
    );
    assert_eq!(text(&repo, "AGENTS.md"), main[0].1);
}

#[test]
fn a_move_by_hand_wins_over_the_same_move_by_fix_but_not_over_another_fix() {
    let section = &GUIDE[GUIDE.find("## Refunds").unwrap()..GUIDE.find("## Releases").unwrap()];
    let moving_to = |path: &str| {
        let pointer = format!("## Refunds\n\nRead [the rules]({path}).\n\n");
        let topic = [("AGENTS.md", &*edited(GUIDE, &[(section, &pointer)])), (path, section)];
        merging(branches(&[("AGENTS.md", GUIDE)], &topic, &MOVED))
    };
    let repo = moving_to("refunds.md");
    repo.run("resolve").exits(0);
    let pointer = ("This section is in [`AGENTS.d/refunds.md`](AGENTS.d/refunds.md).", "Read [the rules](refunds.md).");
    let whole = [text(&repo, "AGENTS.md"), repo.git("ls-files")];
    assert_eq!(whole, [edited(MOVED[0].1, &[pointer]), format!("{RELEASES}\nAGENTS.md\nrefunds.md")]);
    moving_to("AGENTS.d/other.md").run("resolve").exits(1).says("both sides moved the same text");
}

#[test]
fn the_movers_own_edits_stay_and_an_edit_that_both_made_is_made_once() {
    let (shared, own) = (("twice.\n", "twice.\n- Log each refund.\n"), ("the cent", "the euro"));
    let repo = diverged(&[shared, ("Refunds follow", "We follow")]);
    repo.write(REFUNDS, edited(MOVED[1].1, &[shared, own])).commit();
    let repo = merging(repo);
    repo.run("resolve").exits(0);
    assert_eq!(text(&repo, REFUNDS), edited(MOVED[1].1, &[shared, own, ("Refunds follow", "We follow")]));
}

#[test]
fn text_can_be_added_next_to_a_heading_that_the_mover_retitled() {
    let (section, first) =
        (("## Re", "## Builds\n\nUse make.\n\n## Re"), ("Refunds follow", "Be careful.\n\nRefunds follow"));
    let (repo, title) = (diverged(&[section, first]), ("## Refunds", "## Returns"));
    repo.write("AGENTS.md", edited(MOVED[0].1, &[title])).write(REFUNDS, edited(MOVED[1].1, &[title])).commit();
    let repo = merging(repo);
    repo.run("resolve").exits(0);
    assert_eq!(text(&repo, "AGENTS.md"), edited(MOVED[0].1, &[title, section]));
    assert_eq!(text(&repo, REFUNDS), edited(MOVED[1].1, &[title, first]));
}

#[test]
fn a_copy_of_the_file_brings_its_edit_only_once() {
    let edit = ("twice.\n", "twice.\n- Log each refund.\n");
    let repo = copies_merging([&[edit], &[edit]]);
    repo.run("resolve").exits(0).says("resolved CLAUDE.md");
    assert_eq!([text(&repo, "CLAUDE.md"), text(&repo, REFUNDS)], [MOVED[0].1.to_owned(), edited(MOVED[1].1, &[edit])]);
}

#[test]
fn two_copies_can_bring_different_edits_to_one_file() {
    let (shared, own) = (("twice.\n", "twice.\n- Log each refund.\n"), ("the cent", "the euro"));
    let repo = copies_merging([&[shared], &[shared, own]]);
    repo.run("resolve").exits(0);
    assert_eq!(text(&repo, REFUNDS), edited(MOVED[1].1, &[shared, own]));
}

#[test]
fn an_edit_to_moved_text_can_be_picked_onto_a_branch_from_before_the_move() {
    let (repo, edit) = (diverged(&[("Use tabs.", "Use spaces.")]), ("make drop", "make wipe"));
    repo.write(RELEASES, edited(MOVED[2].1, &[edit])).commit().git("switch -q topic");
    repo.try_git("cherry-pick main").exits(1);
    repo.run("resolve").exits(0);
    assert_eq!(text(&repo, "AGENTS.md"), edited(GUIDE, &[("Use tabs.", "Use spaces."), edit]));
    assert_eq!(repo.git("status --porcelain"), "M  AGENTS.md");
}
