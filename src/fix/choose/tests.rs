//! Which text leaves one file, and how it is grouped.

use std::collections::HashMap;
use std::rc::Rc;

use super::select::{Need, Selection, select};
use crate::fix::divide::source::{LARGEST_MOVED_FILE_BYTES, Source, Surroundings};
use crate::fix::pointer::{self, Shape};
use crate::fix::read::page::Page;
use crate::fix::read::size::Size;
use crate::text::RepoPath;

const PLAIN: &str = "tells how it works";
const SOME_RULES: &str = "tells how it works, and why. Never guess. It has more to tell about the parts and their uses";
const RULES: &str = "must always be done";

/// A section of paragraphs of 200 bytes each.
fn section(title: &str, bytes: usize, words: &str) -> String {
    let paragraph = |number| format!("{:.<198}\n\n", format!("{title} {number} {words}").replace("  ", " "));
    format!("## {title}\n\n{}", (0..bytes / 200).map(paragraph).collect::<String>())
}

fn source(sections: &[String], cut_at: usize) -> Source {
    let text = format!("# Guide\n\nWhat this is.\n\n{}", sections.concat());
    let page = Rc::new(Page::new(RepoPath::new("AGENTS.md"), text.as_bytes()));
    let surroundings = Surroundings {
        folder: RepoPath::new("AGENTS.d"),
        largest_file: Size([LARGEST_MOVED_FILE_BYTES, i64::MAX, i64::MAX]),
        cut_at,
        pins: Vec::new(),
        moved_files: HashMap::new(),
        writes_imports: false,
    };
    Source::new(page.clone(), pointer::find(&page.path, &page.text, &page.structure, "AGENTS.d"), surroundings)
}

fn need(bytes: i64) -> Need {
    Need { size: Size([bytes, 0, 0]), loaded_bytes: None }
}

/// The title of each move, with a `~` for a part.
fn moved(source: &Source, selection: &Selection) -> Vec<String> {
    let name = |moved: &super::moves::Move| {
        format!("{}{}", if moved.shape.is_partial() { "~" } else { "" }, source.title(moved.section).unwrap())
    };
    selection.moves.iter().map(name).collect()
}

fn chosen(sections: &[String], cut_at: usize, bytes: i64) -> Vec<String> {
    let source = source(sections, cut_at);
    let selection = select(&source, need(bytes));
    assert!((bytes..bytes + 1000).contains(&selection.gain.bytes()), "{:?}", selection.gain);
    moved(&source, &selection)
}

#[test]
fn a_file_gives_from_its_end_even_if_that_takes_part_of_a_section() {
    let sections =
        [section("One", 10_000, PLAIN), section("Two", 20_000, SOME_RULES), section("Three", 4000, SOME_RULES)];
    assert_eq!(chosen(&sections, 32_000, 2000), ["~Three"]);
    assert_eq!(chosen(&sections, 28_000, 6000), ["~Two", "Three"]);
}

#[test]
fn cut_rules_come_back_and_text_without_a_rule_makes_way_first() {
    for last in [section("Limits", 3000, RULES), section("Security", 3000, PLAIN)] {
        let sections = [section("One", 10_000, PLAIN), section("Two", 20_000, SOME_RULES), last];
        assert_eq!(chosen(&sections, 30_000, 2500), ["~One"]);
    }
}

#[test]
fn cut_rules_displace_no_loaded_rules_and_at_most_half_of_the_other_text() {
    assert_eq!(chosen(&[section("One", 30_000, RULES), section("Two", 6000, RULES)], 30_100, 5000), ["~Two"]);
    assert_eq!(chosen(&[section("Build", 30_000, PLAIN), section("Two", 6000, RULES)], 30_100, 5000), ["~Two"]);

    let source = source(&[section("One", 30_000, SOME_RULES), section("Two", 30_000, RULES)], 30_100);
    let selection = select(&source, need(30_000));
    assert_eq!(moved(&source, &selection), ["~One", "~Two"]);
    assert!((14_000..16_000).contains(&source.size(&selection.moves[0].passages).bytes()));
}

#[test]
fn loaded_rules_outlast_the_text_above_them() {
    assert_eq!(
        chosen(&[section("One", 20_000, SOME_RULES), section("Never", 3000, PLAIN)], usize::MAX, 2000),
        ["~One"]
    );
}

#[test]
fn no_file_gets_more_than_an_agent_reads_at_once() {
    let source = source(&[section("One", 1000, PLAIN), section("Huge", 100_000, PLAIN)], 32_768);
    let selection = select(&source, need(75_000));
    let sizes: Vec<_> = selection.moves.iter().map(|moved| source.size_when_moved(&moved.passages).bytes()).collect();
    assert!(sizes.len() == 3 && sizes.iter().all(|size| (20_000..=30_000).contains(size)), "{sizes:?}");
}

#[test]
fn where_little_can_stay_few_pointers_stand_for_much() {
    let sections: Vec<_> = (0..20).map(|number| section(&format!("Part {number}"), 2000, PLAIN)).collect();
    let source = source(&sections, 2000);
    let selection = select(&source, need(source.page.text.len() as i64 - 1200));
    assert_eq!(
        selection.moves.iter().map(|moved| moved.shape).collect::<Vec<_>>(),
        [Shape::PartAndSections, Shape::Sections]
    );
}

#[test]
fn a_pointer_that_must_load_is_put_before_the_cut() {
    let source = source(&[section("One", 10_000, PLAIN), section("Two", 30_000, PLAIN)], 8000);
    let selection = select(&source, Need { loaded_bytes: Some(8000), ..need(5000) });
    assert_eq!(moved(&source, &selection), ["~One", "~Two"]);
    let end = source.parts.bytes(&selection.moves[1].passages).end as i64;
    assert!(end - selection.gain.bytes() <= 8000 && selection.gain.bytes() >= 5000);
    assert!(select(&source, Need { loaded_bytes: Some(0), ..need(5000) }).moves.is_empty());
}

#[test]
fn a_file_that_cannot_give_enough_gives_all_that_it_can() {
    let held = format!("<rules>\n\n{}</rules>\n\n", section("Held", 8000, PLAIN));
    let source = source(&[held, section("Free", 2000, PLAIN)], 5000);
    let selection = select(&source, need(5000));
    assert_eq!(moved(&source, &selection), ["Free"]);
    assert!((1800..2000).contains(&selection.gain.bytes()));
}

#[test]
fn a_pointer_says_whether_its_rules_always_apply() {
    let when = |title: &str, words| {
        let source = source(&[section("Never", 20_000, RULES), section(title, 3000, words)], 20_100);
        select(&source, need(2400)).moves[0].when.split([':', '.']).next().unwrap().to_owned()
    };
    assert_eq!(when("Code quality", PLAIN), "It holds rules that always apply");
    assert_eq!(when("Refunds", RULES), "Read and follow it before work on this topic or on");
    assert_eq!(when("Refunds", PLAIN), "Read it before work on this topic or on");
}
