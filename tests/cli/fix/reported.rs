//! Clean-ups of the kind that people have done by hand.

use serde_json::json;

use super::{guide, prose, section};
use crate::support::{Repo, snapshot, text};

#[test]
fn a_few_bytes_in_a_full_root_land_after_one_small_move_of_loaded_text() {
    let repo = Repo::new().installed();
    let root = guide(&[("Layout", 14_000), ("Tooling", 800), ("Reviews", 15_800)]);
    repo.write("AGENTS.md", &root);
    for package in 0..18 {
        repo.write(format!("p{package}/AGENTS.md"), guide(&[("Own", 3000 + package * 3000)]));
    }
    repo.commit().write("AGENTS.md", root + "Twenty-six bytes of rule.\n");
    repo.try_commit().exits(1).says("git codex-budget fix --mode change");

    assert_eq!(repo.destinations("--mode change"), json!(["AGENTS.d/tooling.md"]));
    repo.mend("--mode change").try_commit().exits(0);
    repo.run("show p17 --text").says("[`AGENTS.d/tooling.md`](AGENTS.d/tooling.md)");
    repo.run("fix --mode change").exits(0).says("Nothing to move").says("older loss in 18 scopes");
}

#[test]
fn a_change_to_text_that_is_lost_is_paid_for_with_text_that_is_loaded() {
    let own = guide(&[("Early", 1000), ("Middle", 20_000), ("Reference", 1000)]);
    let repo = Repo::holding(&[("AGENTS.md", &text("root", 20_000)), ("a/AGENTS.md", &own)]);
    repo.write("a/AGENTS.md", own + "One more line.\n").stage();
    assert_eq!(repo.destinations("--mode change"), json!(["a/AGENTS.d/early.md"]));
    repo.mend("--mode change").run("show a --text").says("a/AGENTS.d/early.md");
}

#[test]
fn a_change_that_adds_more_than_is_loaded_still_gets_loaded_pointers() {
    let repo = Repo::holding(&[("AGENTS.md", &guide(&[("Old", 2000)]))]);
    let titles: Vec<_> = (0..20).map(|n| format!("Part {n}")).collect();
    repo.write("AGENTS.md", guide(&titles.iter().map(|title| (title.as_str(), 5000)).collect::<Vec<_>>())).stage();
    assert_eq!(repo.mend("--mode change").lost_bytes("."), 0);
}

#[test]
fn a_root_of_four_times_the_limit_keeps_every_line_and_its_own_links() {
    let mut root = "# Guide\n\nSee [the traps](#gotchas) and [the last](#part-24-detail).\n\n".to_owned();
    root += &section("Gotchas", 26_000);
    for n in 0..25 {
        root +=
            &format!("{}### Part {n} detail\n\nBack to [the top](#guide).\n\n", section(&format!("Part {n}"), 4000));
    }
    let repo = Repo::holding(&[("AGENTS.md", &root)]);
    assert_eq!(repo.mend("").lost_bytes("."), 0);
    let all: String = repo.staged().iter().map(|path| repo.text(path)).collect();
    assert_eq!(root.lines().filter(|line| !line.contains("](") && !all.contains(line)).count(), 0);
    assert!(all.contains("See [the traps](#gotchas) and [the last](AGENTS.d/part-24.md#part-24-detail)."));
    assert!(repo.text("AGENTS.d/part-24.md").contains("### Part 24 detail\n\nBack to [the top](../AGENTS.md#guide)."));
    assert_eq!(repo.findings("doctor"), [""; 0]);
}

#[test]
fn a_link_from_another_file_leads_to_the_moved_section() {
    let root = guide(&[("Rules", 27_000), ("Examples", 6400)]);
    let repo = Repo::holding(&[("AGENTS.md", &root), ("CONTRIBUTING.md", "[How](AGENTS.md#examples)\n")]);
    repo.write("CLAUDE.md", "@AGENTS.md\n").commit();
    snapshot("fix-plan", &repo.run("fix").exits(0).stdout);
    assert_eq!(repo.mend("").text("CONTRIBUTING.md"), "[How](AGENTS.d/examples.md#examples)\n");
    assert_eq!(repo.text("AGENTS.d/examples.md"), section("Examples", 6400).trim_end().to_owned() + "\n");
}

#[test]
fn a_generated_block_stays_and_an_unpaired_marker_keeps_the_whole_file() {
    let block = format!("<!-- BEGIN:docs -->\n## Reference\n\n{}<!-- END:docs -->\n", prose("docs", 24_000));
    let root = guide(&[("One", 6000), ("Two", 6000)]) + &block;
    let repo = Repo::holding(&[("AGENTS.md", &root)]);
    assert!(repo.mend("").text("AGENTS.md").ends_with(&block));

    repo.git("reset -q --hard");
    repo.write("AGENTS.md", root.replace("<!-- END:docs -->\n", "")).commit();
    let line = root.lines().position(|line| line.contains("BEGIN")).unwrap() + 1;
    let refusal = repo.run("fix --write").exits(1).says(&format!("without its partner on line {line}"));
    snapshot("fix-cannot-fit", &refusal.stdout);
    assert_eq!(repo.git("status --porcelain"), "");
}
