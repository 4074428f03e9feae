//! What `fix` writes looks written by hand: titles, the levels of headings, and pointers.

use super::entry;
use crate::support::Repo;

const ADVICE: &str = "Read all of it before work on this topic.";
/// A line of prose that is too long for pointers to be wrapped.
const WIDE: &str = "This first paragraph is one long line of prose, which goes on and on, until it is well past column 100 of its file, and so is not wrapped.";

fn holding(sections: &str) -> Repo {
    Repo::holding(&[("AGENTS.md", &format!("# Guide\n\n{WIDE}\n\n{sections}"))])
}

impl Repo {
    fn sections(&self) -> String {
        self.text("AGENTS.md").split_once(&format!("{WIDE}\n\n")).unwrap().1.to_owned()
    }
}

#[test]
fn a_new_file_has_one_title_and_skips_no_level() {
    let repo = holding(
        "Cache\n-----\n\nText.\n\n#### `Keys` ####\n\n###### Deep [x](x.md)\n\n### Expiry\n\n```\n### code\n```\n",
    );
    let moved = "# Cache\n\nText.\n\n## `Keys` ####\n\n### Deep [x](../x.md)\n\n## Expiry\n\n```\n### code\n```\n";
    assert_eq!(repo.mend("--move AGENTS.md#cache").text("AGENTS.d/cache.md"), moved);
    let link = "[`AGENTS.d/cache.md`](AGENTS.d/cache.md)";
    assert_eq!(
        repo.sections(),
        format!("Cache\n-----\n\nThis section is in {link}. {ADVICE} It covers: `Keys`; Deep x; Expiry.\n")
    );
}

#[test]
fn a_pointer_lists_up_to_200_bytes_of_headings_and_leaves_out_the_deepest_first() {
    let sub = |n| format!("### Subsection {n}\n\n#### The details of subsection {n}\n\nText {n}.\n\n");
    for (count, ending) in [(9, "Subsection 7; Subsection 8.\n"), (30, "Subsection 12; Subsection 13; …\n")] {
        let repo = holding(&format!("## Many\n\n{}", (0..count).map(sub).collect::<String>()));
        let kept = repo.mend("--move AGENTS.md#many").sections();
        assert!(kept.ends_with(ending) && !kept.contains("details"), "{kept}");
    }
}

#[test]
fn a_pointer_is_wrapped_if_the_prose_is_and_the_plan_shows_it() {
    let repo = Repo::holding(&[("AGENTS.md", "# Guide\n\n## Release steps\n\nShort.\n\n### Tags\n\nShort too.\n")]);
    let lines = [
        "This section is in [`AGENTS.d/release-steps.md`](AGENTS.d/release-steps.md).",
        "Read all of it before work on this topic. It covers: Tags.",
    ];
    let plan =
        repo.run("fix --move AGENTS.md#release-steps").exits(0).says(&format!("> {}\n  > {}\n", lines[0], lines[1]));
    plan.says("Afterwards Codex's fullest chain is that of the root: 163 of 32,768 bytes");
    assert!(repo.mend("--move AGENTS.md#release-steps").text("AGENTS.md").ends_with(&(lines.join("\n") + "\n")));
}

#[test]
fn a_file_that_is_wrapped_at_88_columns_gets_no_longer_line() {
    let repo = Repo::holding(&[("AGENTS.md", &format!("# Guide\n\n{}\n\n## Release steps\n\nShort.\n", &WIDE[..88]))]);
    assert!(repo.mend("--move AGENTS.md#release-steps").text("AGENTS.md").lines().all(|line| line.len() <= 88));
}

#[test]
fn text_for_a_file_that_exists_becomes_a_top_level_section_with_its_line_ends() {
    for (old, marks) in [("# Notes\r\n\r\n### Old\r\n", "##"), ("# One\r\n\r\n# Two\r\n", "#"), ("Plain.\r\n", "##")] {
        let repo = holding("## Top\n\nStays.\n\n### Keys\n\nTwo\nlines.\n\n#### Sizes\n\nText.\n");
        repo.write("notes.md", old).commit().follow(&entry("keys", "move", "to = 'notes.md'"), "").exits(0);
        let added = format!("\n{marks} Keys\n\nTwo\nlines.\n\n{marks}# Sizes\n\nText.\n").replace('\n', "\r\n");
        assert_eq!(repo.text("notes.md"), old.to_owned() + &added);
    }
}

#[test]
fn a_heading_with_only_subsections_keeps_its_when_and_repeats_none() {
    let repo = holding("## Ops\n\n### Deploy\n\nShip.\n\n### Rollback\n\nUndo.\n");
    repo.follow(&entry("ops", "move", "to = 'ops.md'\nwhen = 'Vor dem Ausrollen lesen.'"), "").exits(0);
    assert_eq!(repo.sections(), "## Ops\n\n[`ops.md`](ops.md): Vor dem Ausrollen lesen.\n");
    assert_eq!(repo.text("ops.md"), "# Ops\n\n## Deploy\n\nShip.\n\n## Rollback\n\nUndo.\n");

    repo.git("reset -q --hard");
    let apart =
        entry("ops", "move", "when = 'Read it.'") + &entry("deploy", "keep", "") + &entry("rollback", "keep", "");
    repo.follow(&apart, "").exits(2).says("plan.toml:5: this `when` would not be written");
}

#[test]
fn a_title_replaces_the_heading_above_the_pointer_and_is_never_written_twice() {
    let sections = "## Refunds\n\nOne.\n\n## Disputes\n\nTwo.\n\n## Rest\n\nSee [it](#refunds).\n";
    for (title, moved) in [("Money", "# Money\n\n## Refunds\n\n"), ("Refunds", "# Refunds\n\n")] {
        let repo = holding(sections);
        repo.follow(&entry("refunds", "move", &format!("through = 'disputes'\ntitle = '{title}'\nwhen = 'Read.'")), "")
            .exits(0);
        let to = format!("AGENTS.d/{}.md", title.to_lowercase());
        assert_eq!(
            repo.sections(),
            format!("## {title}\n\n[`{to}`]({to}): Read.\n\n## Rest\n\nSee [it]({to}#refunds).\n")
        );
        assert_eq!(repo.text(&to), format!("{moved}One.\n\n## Disputes\n\nTwo.\n"));
    }
}

#[test]
fn a_pointer_never_stands_twice() {
    let repo = holding("## Steps\n\n1. One.\n\n> Kept.\n\n1. Other.\n\n## Between\n\nStays.\n\n## Last\n\nThree.\n");
    let to = "to = 'x.md'\nwhen = 'Read it.'";
    repo.follow(
        &(entry("steps", "move", to) + &entry("steps", "keep", "lines = '9'") + &entry("last", "move", to)),
        "",
    )
    .exits(0);
    let kept = "## Steps\n\n[`x.md`](x.md): Read it.\n\n> Kept.\n\n## Between\n\nStays.\n\n## Last\n\n[`x.md`](x.md#last): Read it.\n";
    assert_eq!(repo.sections(), kept);
    assert_eq!(repo.text("x.md"), "# Guide\n\n## Steps\n\n1. One.\n\n<!-- -->\n\n1. Other.\n\n## Last\n\nThree.\n");
}

#[test]
fn a_link_to_a_heading_with_a_superscript_follows_it() {
    let repo = holding("## Avoid O(n²) loops\n\nText.\n\n## Rest\n\n[Why](#avoid-on-loops)\n");
    let kept = repo.mend("--move AGENTS.md#avoid-on-loops").sections();
    assert!(kept.ends_with("[Why](AGENTS.d/avoid-on-loops.md#avoid-on-loops)\n"), "{kept}");
}

#[test]
fn a_lead_in_that_is_kept_stays_and_its_list_takes_a_copy() {
    let repo = holding("## Steps\n\nNever run:\n\n- one\n- two\n");
    repo.follow(&(entry("steps", "move", "to = 'x.md'") + &entry("steps", "keep", "lines = '7'")), "").exits(0);
    assert_eq!(
        repo.sections(),
        format!("## Steps\n\nNever run:\n\nPart of this section is in [`x.md`](x.md). {ADVICE}\n")
    );
    assert_eq!(repo.text("x.md"), "# Steps\n\nNever run:\n\n- one\n- two\n");
}
