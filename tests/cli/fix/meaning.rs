//! Moved text means what it meant.

use super::{guide, prose, section};
use crate::support::{POLICY, Repo};

fn steps(count: usize, marker: impl Fn(usize) -> String) -> String {
    (1..=count)
        .map(|n| format!("{} Step {n} uses [the guide][g] and {}\n", marker(n), "more words ".repeat(80)))
        .collect()
}

#[test]
fn a_pair_of_tags_stays_with_all_that_it_holds_and_html_moves_whole() {
    for (open, close, stays) in
        [("<forbidden>", "</forbidden>", true), (":::danger", ":::", true), ("<aside>", "</aside>", false)]
    {
        let pair = format!("{open}\n\n{}{}{close}\n", prose("bad", 4000), section("Inner", 4000));
        let repo = Repo::holding(&[("AGENTS.md", &(guide(&[("One", 16_000), ("Two", 10_000)]) + &pair))]);
        let (kept, moved) = (repo.mend("--move AGENTS.md#two").text("AGENTS.md"), repo.text("AGENTS.d/two.md"));
        assert_eq!((kept.contains(&pair), moved.contains(&pair)), (stays, !stays), "{open}");
    }
}

#[test]
fn a_whole_section_leaves_a_pair_when_it_is_named_or_the_pair_encloses_the_file() {
    let pair = format!(
        "<rules>\n\n{}{}</rules>\n",
        section("One", 20_000),
        section("Two", 14_000).trim_end().to_owned() + "\n"
    );
    for (after, arguments) in [("", ""), ("\nMore.\n", "--move AGENTS.md#two")] {
        let repo = Repo::holding(&[("AGENTS.md", &format!("{pair}{after}"))]);
        assert_eq!(repo.run("fix").code, i32::from(!after.is_empty()));
        assert!(repo.mend(arguments).text("AGENTS.md").ends_with(&format!("\n\n</rules>\n{after}")));
        assert_eq!(repo.text("AGENTS.d/two.md").trim_end(), section("Two", 14_000)[1..].trim_end());
    }
}

#[test]
fn part_of_a_list_takes_its_lead_in_and_its_number_along_in_every_run() {
    let root =
        format!("# Guide\n\n## Steps\n\nNever run any of these:\n\n{}\n[g]: guide.md\n", steps(40, |_| "1.".into()));
    let repo = Repo::holding(&[("AGENTS.md", &root), ("guide.md", "")]);
    for limit in [32_768, 25_000, 20_000] {
        repo.write(POLICY, format!("max-bytes = {limit}\n")).commit().mend("");
        let (kept, moved) = (repo.text("AGENTS.md"), repo.text("AGENTS.d/steps.md"));
        let first = kept.matches("uses [the guide]").count() + 1;
        assert!(moved.starts_with(&format!("# Steps\n\nNever run any of these:\n\n{first}. Step {first} ")), "{moved}");
        let numbers =
            moved.split(". Step ").skip(1).map(|rest| rest.split(' ').next().unwrap().parse::<usize>().unwrap());
        assert!(numbers.eq(first..=40));
        assert_eq!((moved.matches("Never run").count(), moved.matches("[g]: ../guide.md").count()), (1, 1));
    }
}

#[test]
fn a_table_is_split_between_rows_and_each_part_has_the_header() {
    let head = "| Name | Use |\n|---|---|\n";
    let rows: Vec<_> = (0..500).map(|n| format!("| `option_{n}` | {}|\n", "what it is for ".repeat(12))).collect();
    let repo = Repo::holding(&[("AGENTS.md", &format!("# Guide\n\n## Options\n\n{head}{}", rows.concat()))]);
    repo.mend("").write(POLICY, "max-bytes = 30000\nheadroom = 2000\n").commit();
    repo.write(POLICY, "max-bytes = 28000\n").commit().mend("");
    let texts = ["AGENTS.md", "AGENTS.d/options.md", "AGENTS.d/options-2.md", "AGENTS.d/options-3.md"]
        .map(|path| repo.text(path));
    assert!(texts.iter().all(|text| text.len() <= 30_000 && text.matches(head).count() == 1));
    let parts = texts.iter().map(|text| text.split_once(head).unwrap().1.split("\n\n").next().unwrap().trim_end());
    assert_eq!(parts.collect::<Vec<_>>().join("\n"), rows.concat().trim_end());
}

#[test]
fn a_budget_on_the_folder_caps_each_moved_file() {
    let policy = "[[budget]]\nfiles = ['AGENTS.d/*']\nmax-lines = 40\n";
    let repo = Repo::holding(&[("AGENTS.md", &guide(&[("One", 40_000)])), (POLICY, policy)]);
    assert!(repo.mend("").staged().len() >= 4);
    repo.run("doctor").exits(0).omits("over-budget");
}

#[test]
fn text_from_a_rule_with_paths_lands_where_it_does_not_always_load() {
    let rule = format!("---\npaths: ['src/**']\n---\n{}", guide(&[("One", 25_000), ("Two", 25_000)]));
    let repo = Repo::holding(&[
        ("CLAUDE.md", "Own.\n"),
        (".claude/rules/api.md", &rule),
        (POLICY, "harnesses = ['claude-code']"),
    ]);
    assert_eq!(repo.mend("").staged(), [".claude/rules/api.md", "AGENTS.d/two.md"]);
    assert!(repo.text(".claude/rules/api.md").contains("[`AGENTS.d/two.md`](../../AGENTS.d/two.md)"));
    repo.run("show --text").omits("on two");
}

#[test]
fn a_remark_in_a_comment_is_no_marker() {
    let remarks = "<!-- Front end -->\n\n<!-- Do not edit files under gen/ -->\n\n";
    let repo = Repo::holding(&[("AGENTS.md", &format!("{remarks}{}", guide(&[("One", 20_000), ("Two", 20_000)])))]);
    assert!(repo.mend("").text("AGENTS.md").starts_with(remarks));
}

#[test]
fn another_programs_text_stays_between_its_markers_and_the_rest_can_move() {
    for (begin, end) in [
        ("context7", "context7"),
        ("rtk-instructions v2", "/rtk-instructions"),
        ("bv-agent-instructions-v4", "end-bv-agent-instructions"),
    ] {
        let block = format!("<!-- {begin} -->\n\n{}<!-- {end} -->\n", section("Theirs", 8000));
        let repo = Repo::holding(&[("AGENTS.md", &(guide(&[("One", 13_000), ("Two", 13_000)]) + &block))]);
        assert!(repo.mend("").text("AGENTS.md").ends_with(&block), "{begin}");
    }
}

#[test]
fn a_step_that_ends_in_a_colon_is_never_parted_from_its_code() {
    let step = |n| format!("{n}. Run step {n}:\n\n```sh\n{}```\n", format!("make part-{n}\n").repeat(100));
    let steps: Vec<_> = (1..=26).map(step).collect();
    let repo = Repo::holding(&[("AGENTS.md", &format!("# Guide\n\n## Steps\n\n{}", steps.join("\n")))]);
    let (kept, moved) = (repo.mend("").text("AGENTS.md"), repo.text("AGENTS.d/steps.md"));
    assert!(steps.iter().all(|step| kept.contains(step) != moved.contains(step)));
}

#[test]
fn a_second_definition_stays_without_effect_and_a_footnote_keeps_two_lists_apart() {
    let stays = "## Lists\n\n1. One.\n2. Two.\n\n[^n]: A note.\n\n1. Again one.\n\nSee [x].\n\n[x]: first.md\n\n";
    let root = format!("# Guide\n\n{stays}## Uses\n\nBoth [x] and this[^n].\n\nMore.\n\n[X]: second.md\n");
    let repo = Repo::holding(&[("AGENTS.md", &root), ("first.md", "")]);
    let kept = repo.mend("--move AGENTS.md#uses").text("AGENTS.md");
    assert!(kept.contains(stays) && kept.ends_with("[X]: second.md\n"), "{kept}");
    assert_eq!(
        repo.text("AGENTS.d/uses.md"),
        "# Uses\n\nBoth [x] and this[^n].\n\n[^n]: A note.\n\n[x]: ../first.md\n"
    );
}
