//! Which files give, and which of their text.

use serde_json::json;

use super::{guide, prose, section};
use crate::support::{BINARY, POLICY, Repo, Run, column, text};

#[test]
fn the_largest_files_give_down_to_equal_shares_and_others_are_not_touched() {
    let sized = |len: usize| guide(&["A", "B", "C", "D", "E", "F", "G", "H", "I", "J"].map(|title| (title, len / 10)));
    let files = [("AGENTS.md", 4000), ("a/AGENTS.md", 30_000), ("a/b/AGENTS.md", 20_000), ("c/AGENTS.md", 28_000)];
    let texts = files.map(|(path, len)| (path, sized(len)));
    let repo = Repo::holding(&texts.each_ref().map(|(path, text)| (*path, text.as_str())));
    let trims = &repo.json("doctor")["findings"][0]["remedies"][0]["files"];
    assert_eq!(column(trims, "path"), json!(["a/AGENTS.md", "a/b/AGENTS.md"]));

    let plan = repo.json("fix");
    assert_eq!(column(&plan["files"], "path"), column(trims, "path"));
    for after in column(&plan["files"], "bytes_after").as_array().unwrap() {
        assert!((10_500..15_000).contains(&after.as_u64().unwrap()), "{after}");
    }
    assert_eq!(column(&plan["directories"], "cwd"), json!(["a", "a/b"]));
    assert!(repo.mend("").json("show a/b")["headroom_bytes"].as_u64().unwrap() >= 3276);
}

#[test]
fn a_path_limits_the_scopes_and_a_spared_file_makes_the_others_give() {
    let big = guide(&[("One", 9000), ("Two", 9000)]);
    let repo = Repo::holding(&[("AGENTS.md", &big), ("a/AGENTS.md", &big), ("b/AGENTS.md", &big)]);
    repo.at("a").mend(". --spare /AGENTS.md");
    assert_eq!(repo.staged(), ["a/AGENTS.d/two.md", "a/AGENTS.md"]);
    repo.run("fix --spare AGENTS.md").exits(1).says("b stays").says("b/AGENTS.md is left alone, since it is named by");
    repo.run("fix nowhere").exits(2).says("nowhere is not in the index");
}

#[test]
fn a_file_stands_for_its_directory_and_a_plain_directory_for_its_scope() {
    let big = guide(&[("Rules", 27_000), ("Examples", 6400)]);
    let repo = Repo::holding(&[("a/AGENTS.md", &big), ("a/src/main.c", ""), ("b/AGENTS.md", &big), ("c/x", "")]);
    for path in ["a/AGENTS.md", "a/src", "a/src/main.c"] {
        assert_eq!(repo.destinations(path), json!(["a/AGENTS.d/examples.md"]), "{path}");
    }
    assert_eq!(repo.destinations("c"), json!([]));
    repo.run("fix a --spare AGENT.md --spare b").says("--spare AGENT.md matches no").omits("--spare b matches");
}

#[test]
fn lookup_material_and_lost_text_go_before_rules() {
    let table =
        format!("## Options\n\n| Name | Use |\n|---|---|\n{}\n", "| some option | what it is for |\n".repeat(170));
    let rules = format!("## Working here\n\n{}\n", "- You must never skip a step.\n".repeat(230));
    let root = format!("# Guide\n\n{table}{}{rules}", section("Layout", 20_600));
    assert_eq!(Repo::holding(&[("AGENTS.md", &root)]).destinations(""), json!(["AGENTS.d/options.md"]));

    let repo = Repo::holding(&[("AGENTS.md", &guide(&[("One", 16_000), ("Two", 17_000), ("Three", 16_000)]))]);
    repo.write(POLICY, "headroom = 0\n").commit();
    let moves = &repo.json("fix")["moves"];
    assert_eq!(
        moves[moves.as_array().unwrap().len() - 1]["scopes"],
        json!([{"harness": "codex", "loaded": 0, "cut": 0, "lost": 1}])
    );
}

#[test]
fn a_section_that_is_too_large_gives_whole_items_and_keeps_its_opening() {
    let item =
        |n| format!("{n}. **Step {n}** {}\n   - detail {n}\n\n   ```sh\n   # run {n}\n   ```\n", "word ".repeat(180));
    let root = format!("### Chain\n\nHow it is built.\n\n{}", (1..=42).map(item).collect::<String>());
    let repo = Repo::holding(&[("AGENTS.md", &root)]);
    let (kept, moved) = (repo.mend("").text("AGENTS.md"), repo.text("AGENTS.d/chain.md"));
    assert!((1..=42).map(item).all(|item| kept.contains(&item) != moved.contains(&item)));
    assert!(kept.starts_with("### Chain\n\nHow it is built.\n\n1. ") && moved.len() < 14_000);
    assert!(kept.contains("More of this section is in") && kept.contains("Step 41; Step 42."), "{kept}");
}

#[test]
fn a_list_goes_with_its_label_and_none_of_it_is_left_without_one() {
    let group = |label: &str, items: usize| {
        let item = |n| format!("- Item {n} of the {label} {}\n", "has some words ".repeat(30));
        format!("**{label}**:\n{}\n", (0..items).map(item).collect::<String>())
    };
    let groups = [group("Routes", 26), group("Storage", 30), group("Contract", 34), group("Limits", 28)];
    let repo = Repo::holding(&[("AGENTS.md", &format!("### Gateway\n\nWhat it is.\n\n{}", groups.concat()))]);
    let (kept, moved) = (repo.mend("").text("AGENTS.md"), repo.text("AGENTS.d/gateway.md"));
    assert!(groups.iter().all(|group| kept.contains(group.trim_end()) != moved.contains(group.trim_end())), "{kept}");
}

#[test]
fn a_pointer_says_when_to_read_in_the_words_of_the_text() {
    let cache = "## Cache\n\nAn `internal` store, whose `CacheKey` must be stable.\n\n";
    let root = format!("# Guide\n\n## Key conventions\n\n- **Naming**: short.\n- **Errors**: typed.\n\n{cache}");
    let repo = Repo::holding(&[("AGENTS.md", &(root + "### Rules\n\n- **Expiry**: an hour.\n"))]);
    let pointer = |anchor: &str| {
        let patch = repo.run(&format!("fix --patch --move AGENTS.md#{anchor}")).exits(0).stdout;
        patch.lines().find_map(|line| Some(line.split_once(".md). ")?.1.to_owned())).unwrap()
    };
    assert_eq!(pointer("key-conventions"), "Read it before any change. It covers: Naming; Errors.");
    assert_eq!(pointer("rules"), "Read it before work on this topic or on: Expiry.");
    let topics = "`CacheKey`; Rules; Expiry";
    assert_eq!(pointer("cache"), format!("Read and follow it before work on this topic or on: {topics}."));
}

#[test]
fn sections_smaller_than_a_pointer_move_together() {
    let root: String = (0..900).map(|n| format!("## Flag {n}\n\nTurns on the feature numbered {n}.\n\n")).collect();
    let repo = Repo::holding(&[("AGENTS.md", &root)]);
    assert_eq!(repo.mend("").lost_bytes("."), 0);
    assert!(repo.staged().len() < 12);
}

#[test]
fn what_must_stay_does_and_is_named_when_it_cannot_fit() {
    let stays = [
        format!("---\nname: {}\n---\n# Guide\n\n", "x".repeat(2000)),
        format!("## Security rules\n\n{}### Keys\n\n{}", prose("security", 9000), prose("keys", 9000)),
        format!("## Imports\n\n{} @docs/more.md\n\n", "word ".repeat(1000)),
    ];
    let root = stays.concat() + &section("Rest", 9000);
    let repo = Repo::holding(&[("AGENTS.md", &root), (POLICY, "protect = ['security*']\n"), ("docs/more.md", "x")]);
    assert!(repo.mend("").text("AGENTS.md").starts_with(&stays.concat()));
    repo.run("fix --max-bytes 20000").exits(1).says("front matter, protected or generated blocks");
}

#[test]
fn generated_and_foreign_files_are_left_alone_and_the_plan_says_so() {
    let big = guide(&[("One", 10_000), ("Two", 10_000)]);
    let generated = format!("<!-- Generated by ruler. Do not edit. -->\n{big}").into_bytes();
    for (root, why) in
        [(generated, "says on line 1 that it is generated"), ([b"\xe9", big.as_bytes()].concat(), "UTF-8")]
    {
        let repo = Repo::holding(&[("a/AGENTS.md", &big)]);
        repo.write("AGENTS.md", &root).commit().run("fix").exits(0).says("AGENTS.md is left alone").says(why);
        assert_eq!(repo.mend("").read("AGENTS.md"), root);
    }
}

#[test]
fn headroom_is_given_up_before_the_plan_is() {
    let root = format!("# Guide\n\n{}\n{}", text("one", 32_000), section("Rest", 2000));
    let repo = Repo::holding(&[("AGENTS.md", &root), (POLICY, "protect = ['Fixed']\n")]);
    repo.write("AGENTS.md", root.replace("# Guide\n", "# Guide\n## Fixed\n")).commit();
    repo.run("fix").exits(0).says("too little can move for the root to have the headroom");
    assert_eq!(repo.mend("").lost_bytes("."), 0);
}

#[test]
fn a_protected_section_does_not_use_up_the_share_of_its_file() {
    let root = guide(&[("Router", 16_000), ("Rules", 4000)]);
    let nested = guide(&[("One", 5000), ("Two", 5000), ("Three", 5000), ("Four", 5000)]);
    let repo = Repo::holding(&[("AGENTS.md", &root), ("a/AGENTS.md", &nested), (POLICY, "protect = ['Router']")]);
    assert_eq!(repo.mend("").text("AGENTS.md"), root);
    assert_eq!(repo.lost_bytes("a"), 0);
}

#[test]
fn move_takes_a_title_or_an_anchor_and_needs_no_overflow() {
    let repo = Repo::holding(&[("a/AGENTS.md", &guide(&[("C# notes", 400), ("Notes", 400), ("Notes", 600)]))]);
    let run = |section: &str| Run::of(repo.at("a").command(BINARY).args(["fix", "--write", "--move", section]));
    run("AGENTS.md#Notes").exits(2).says("has 2 sections").says("#notes or #notes-1");
    run("AGENTS.md#C# note").exits(2).says("did you mean \"C# notes\"?");
    run("AGENTS.md#Zip").exits(2).says("it has \"Guide\", \"C# notes\", ");
    run("AGENTS.md").exits(2).says("names no section");
    run("NONE.md#Notes").exits(2).says("a/NONE.md is not a file in the index");
    run("AGENTS.md#c# NOTES").exits(0).says("the rest in a/AGENTS.d/").says("-> c-notes.md");
    run("AGENTS.md#c# NOTES").exits(0).says("Nothing to move");
    run("AGENTS.md#notes-1").exits(0).says("603");
}

#[test]
fn later_runs_add_to_the_same_file_under_the_same_pointer() {
    let repo = Repo::holding(&[("AGENTS.md", &guide(&[("Rules", 27_000), ("Examples", 6400)]))]);
    repo.mend("").commit();
    for round in 0..4 {
        let added = format!("\n**Round {round}** of examples.\n\n{}", prose(&format!("round {round}"), 9000));
        repo.write("AGENTS.md", repo.text("AGENTS.md") + &added).commit();
        assert_eq!(repo.mend("").staged(), ["AGENTS.d/examples.md", "AGENTS.md"]);
        repo.commit();
    }
    assert_eq!(repo.text("AGENTS.md").matches("(AGENTS.d/examples.md)").count(), 1);
    assert!(repo.text("AGENTS.md").contains("Round 2") && repo.text("AGENTS.d/examples.md").contains("**Round 2**"));
}

#[test]
fn a_file_that_is_there_is_never_reused_by_accident_and_the_folder_can_be_renamed() {
    let root = guide(&[("Rules", 27_000), ("Examples", 6400)]);
    let repo = Repo::holding(&[("AGENTS.md", &root), ("AGENTS.d/EXAMPLES.md", "Ours.\n")]);
    assert_eq!(repo.destinations(""), json!(["AGENTS.d/examples-2.md"]));
    repo.write(POLICY, "fix-dir = 'more-notes'\n").commit();
    assert!(repo.mend("").text("AGENTS.md").contains("[`more-notes/examples.md`](more-notes/examples.md)"));
}

#[test]
fn the_cost_is_given_for_each_harness_and_a_copy_is_named() {
    let big = guide(&[("Rules", 27_000), ("Examples", 6400)]);
    let repo = Repo::holding(&[("a/AGENTS.md", &big), ("a/CLAUDE.md", "@AGENTS.md\n"), ("a/b/CLAUDE.md", "Own.\n")]);
    repo.write("c/AGENTS.md", &big).write("c/CLAUDE.md", &big).commit();
    repo.run("fix").exits(0).says("c/CLAUDE.md is a copy of this file");
    let files = &repo.json("fix")["files"];
    assert_eq!(column(files, "imported_by"), json!([["a/CLAUDE.md"], []]));
    assert_eq!(column(files, "copies"), json!([[], ["c/CLAUDE.md"]]));

    repo.write(POLICY, "harnesses = ['codex', 'claude-code']\n").commit();
    repo.run("fix a").exits(0).says("Codex: partly loaded today in 1 scope; Claude Code: loaded today in 2 scopes");
    repo.run("fix c").exits(1).says("hidden-agents-md");
}

#[test]
fn a_scope_that_cannot_be_read_is_no_complete_plan() {
    let repo = Repo::holding(&[("a/AGENTS.md", &guide(&[("One", 20_000), ("Two", 20_000)]))]);
    repo.link("b/AGENTS.md", "../../outside.md").commit();
    repo.run("fix --write").exits(1).says("b/AGENTS.md").says("nothing was changed");
    repo.run("fix a").exits(0).says("every scope fits in a");
}
