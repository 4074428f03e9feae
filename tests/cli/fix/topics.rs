//! Which topics of a file move.

use serde_json::{Value, json};

use super::{guide, prose, section};
use crate::support::{POLICY, Repo, column};

/// The names of the files that take text when `text` must shrink by `need` bytes.
fn chosen(text: &str, need: usize) -> Value {
    let policy = format!("max-bytes = {}\nheadroom = 0\n", text.len() - need);
    let names = Repo::holding(&[("AGENTS.md", text), (POLICY, &policy)]).destinations("").to_string();
    serde_json::from_str(&names.replace("AGENTS.d/", "").replace(".md", "")).unwrap()
}

fn subsection(title: &str, len: usize) -> String {
    format!("#{}", section(title, len))
}

#[test]
fn the_largest_move_first_until_one_is_enough_and_then_the_smallest_such_one() {
    let text = guide(&[("Six", 6000), ("Fourteen", 14_000), ("Three", 3000), ("Nine", 9000)]);
    assert_eq!(chosen(&text, 18_000), json!(["six", "fourteen"]));
    assert_eq!(chosen(&text, 8000), json!(["nine"]));
    // The heading and the pointer stay, so 6,000 bytes are not enough for 6,000.
    assert_eq!(chosen(&text, 6000), json!(["nine"]));
}

#[test]
fn a_topic_of_over_three_times_the_need_is_passed_over_if_smaller_ones_are_enough() {
    let text = guide(&[("Large", 12_000), ("Two", 2000), ("Other", 13_000), ("Three", 3000)]);
    assert_eq!(chosen(&text, 3500), json!(["two", "three"]));
    assert_eq!(chosen(&text, 4200), json!(["large"]));
}

#[test]
fn with_several_titles_each_later_one_is_a_topic_with_its_subsections() {
    let text = guide(&[("One", 6000), ("Two", 5000)]) + "# Appendix\n\n" + &section("A", 4000) + &section("B", 4000);
    assert_eq!(chosen(&text, 4500), json!(["two"]));
    assert_eq!(chosen(&text, 7000), json!(["appendix"]));
}

#[test]
fn the_subsections_and_the_own_text_of_too_large_a_topic_are_topics() {
    let parts = section("Design", 5000) + &subsection("Store", 9000) + &subsection("Cache", 7000);
    let three_quarters = guide(&[("Intro", 2000)]) + &parts;
    assert_eq!(chosen(&three_quarters, 6000), json!(["cache"]));
    assert_eq!(chosen(&three_quarters, 13_000), json!(["design", "store"]));
    let over_30_000 = guide(&[("Intro", 29_000)]) + &parts + &subsection("Queue", 12_000);
    assert_eq!(chosen(&over_30_000, 10_000), json!(["queue"]));
}

#[test]
fn long_text_without_subheadings_gives_only_its_end_in_files_that_can_be_read_at_once() {
    let repo = Repo::holding(&[("AGENTS.md", &guide(&[("Log", 100_000)]))]);
    assert_eq!(repo.destinations(""), json!(["AGENTS.d/log.md", "AGENTS.d/log-2.md", "AGENTS.d/log-3.md"]));
    let kept = repo.mend("").text("AGENTS.md");
    assert!((29_000..=29_491).contains(&kept.len()) && kept.contains("Note 0 on log"));
    assert!(repo.staged().iter().all(|path| repo.read(path).len() <= 30_000));
}

#[test]
fn the_text_above_the_first_topic_moves_last_and_gives_its_end() {
    let text = format!("# Guide\n\n{}{}", prose("top", 20_000), section("One", 4000));
    assert_eq!(chosen(&text, 3000), json!(["one"]));
    assert_eq!(chosen(&text, 6000), json!(["guide", "one"]));
    let repo = Repo::holding(&[("AGENTS.md", &prose("top", 34_000))]);
    assert!((29_000..=29_491).contains(&repo.mend("").read("AGENTS.md").len()));
    assert!(repo.text("AGENTS.d/notes.md").starts_with("# `AGENTS.md`\n\nNote 1"));
}

#[test]
fn small_neighbours_move_as_one_run_that_is_titled_after_their_file() {
    let text = guide(&[("Big", 20_000), ("A", 800), ("B", 800), ("C", 800), ("D", 800), ("Other", 11_000)]);
    let repo = Repo::holding(&[("AGENTS.md", &text), (POLICY, "headroom = 0\n")]);
    assert_eq!(column(&repo.json("fix")["moves"], "titles"), json!([["B", "C", "D"]]));
    let pointer = "## B\n\nThis section and the next ones are in [`AGENTS.d/guide.md`](AGENTS.d/guide.md). \
                   Read all of it before work on this topic. It covers: C; D.\n\n## Other\n";
    assert!(repo.mend("").text("AGENTS.md").contains(pointer));
    assert!(repo.text("AGENTS.d/guide.md").starts_with("# Guide\n\n## B\n\nNote 0 on b"));
}

#[test]
fn where_room_is_short_pointers_list_nothing_and_then_are_shared() {
    let topic = |n| section(&format!("Part {n}"), 1000) + &subsection(&format!("The finer points of part {n}"), 1000);
    let text = "# Guide\n\nWhat this is.\n\n".to_owned() + &(0..10).map(topic).collect::<String>();
    for (limit, pointers, lists) in [(2000, 10, 10), (1400, 10, 0), (1000, 1, 1)] {
        let repo = Repo::holding(&[("AGENTS.md", &text), (POLICY, &format!("max-bytes = {limit}\nheadroom = 0\n"))]);
        repo.write(super::PLAN, repo.run("fix --emit-plan").exits(0).stdout);
        assert_eq!(repo.run("fix --patch --plan .git/plan.toml").stdout, repo.run("fix --patch").stdout);
        let kept = repo.mend("").text("AGENTS.md");
        assert_eq!((kept.matches("](").count(), kept.matches("It covers").count()), (pointers, lists), "{kept}");
        assert!(kept.contains("What this is."));
    }
}

#[test]
fn a_topic_moves_around_what_must_stay() {
    let held = "<!-- BEGIN x -->\nTheirs.\n<!-- END x -->\n\n";
    let text = guide(&[("Keep", 16_000), ("Mixed", 4000)]) + held + &prose("rest", 4000) + &subsection("Sub", 3000);
    assert_eq!(chosen(&text, 9000), json!(["mixed", "mixed-2"]));
}
