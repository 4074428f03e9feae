//! Clean-ups of the kind that people have done by hand.

use super::{examples, guide, overflowing, prose, section, sized};
use crate::support::{POLICY, Repo, snapshot, text};

fn moved_bytes(repo: &Repo) -> u64 {
    let plan = repo.run("fix --mode change --format json").exits(0).json();
    plan["moves"].as_array().unwrap().iter().map(|moved| moved["bytes"].as_u64().unwrap()).sum()
}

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

    assert!(moved_bytes(&repo) < 800);
    repo.mend("--mode change").try_commit().exits(0);
    repo.run("show p17 --text").says("[`AGENTS.d/reviews.md`](AGENTS.d/reviews.md)");
    repo.run("fix --mode change").exits(0).says("Nothing to move").says("older loss in 18 scopes");
}

#[test]
fn a_change_to_text_that_is_lost_is_paid_for_with_text_that_is_loaded() {
    let own = guide(&[("Early", 1000), ("Middle", 20_000), ("Reference", 1000)]);
    let repo = Repo::holding(&[("AGENTS.md", &text("root", 20_000)), ("a/AGENTS.md", &own)]);
    repo.write("a/AGENTS.md", own + "One more line.\n").stage();
    assert!(moved_bytes(&repo) < 800);
    repo.mend("--mode change").run("show a --text").says("(AGENTS.d/middle.md). Read all of it before");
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
    assert_eq!(
        root.lines().filter(|line| !line.contains("](") && !all.contains(line.trim_start_matches('#'))).count(),
        0
    );
    let last = all.split_once("#gotchas) and [the last](").unwrap().1.split_once("#part-24-detail).").unwrap().0;
    assert!(repo.text(last).contains("## Part 24 detail\n\nBack to [the top](../AGENTS.md#guide)."));
    assert_eq!(repo.findings("doctor"), [""; 0]);
}

#[test]
fn a_link_from_another_file_leads_to_the_moved_section() {
    let root = overflowing();
    let repo = Repo::holding(&[("AGENTS.md", &root), ("CONTRIBUTING.md", "[How](AGENTS.md#examples)\n")]);
    repo.write("CLAUDE.md", "@AGENTS.md\n").commit();
    snapshot("fix-plan", &repo.run("fix").exits(0).stdout);
    assert_eq!(repo.mend("").text("CONTRIBUTING.md"), "[How](AGENTS.d/examples.md#examples)\n");
    assert_eq!(repo.text("AGENTS.d/examples.md"), examples()[1..].trim_end().to_owned() + "\n");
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

#[test]
fn a_generators_tags_stay_byte_for_byte_and_the_teams_sections_give() {
    let sections =
        |name: &str, count, len| (0..count).map(|n| section(&format!("{name} {n}"), len)).collect::<String>();
    let block = format!("<laravel-boost-guidelines>\n\n{}</laravel-boost-guidelines>\n\n", sections("Boost", 5, 5000));
    let repo = Repo::holding(&[("AGENTS.md", &(block.clone() + &sections("Team", 4, 2500)))]);
    assert!(repo.mend("").text("AGENTS.md").starts_with(&block));
    assert_eq!(repo.lost_bytes("."), 0);
}

#[test]
fn a_claude_md_of_50_000_characters_gets_a_plan_to_40_000() {
    let repo = Repo::holding(&[("CLAUDE.md", &sized(50_000)), (POLICY, "harnesses = ['claude-code']\n")]);
    repo.run("doctor").says("oversized-file");
    assert!((35_000..=40_000).contains(&repo.mend("").text("CLAUDE.md").chars().count()));
    repo.run("doctor").omits("oversized-file");
}
