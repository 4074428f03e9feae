//! Which files give, and what the plan says of the cost.

use serde_json::{Value, json};

use super::{guide, sized};
use crate::support::{LIMIT, POLICY, Repo, column, snapshot};

const HEADROOM: usize = 3277;

fn with_sizes(files: &[(&str, usize)]) -> Repo {
    let texts: Vec<_> = files.iter().map(|&(path, len)| (path, sized(len))).collect();
    Repo::holding(&texts.iter().map(|(path, text)| (*path, text.as_str())).collect::<Vec<_>>())
}

fn givers(repo: &Repo, arguments: &str) -> Value {
    column(&repo.run(&format!("fix --format json {arguments}")).exits(0).json()["files"], "path")
}

fn trimmed_by_doctor(repo: &Repo) -> Value {
    let findings = repo.json("doctor")["findings"].clone();
    let mut paths: Vec<_> =
        findings[0]["remedies"][0]["files"].as_array().unwrap().iter().map(|t| t["path"].clone()).collect();
    paths.sort_by_key(Value::to_string);
    paths.into()
}

fn headroom(repo: &Repo, dir: &str) -> usize {
    repo.json(&format!("show {dir}"))["headroom_bytes"].as_u64().unwrap() as usize
}

#[test]
fn below_the_root_the_largest_files_give_down_to_equal_shares() {
    let repo =
        with_sizes(&[("AGENTS.md", 4000), ("a/AGENTS.md", 30_000), ("a/b/AGENTS.md", 20_000), ("c/AGENTS.md", 28_000)]);
    let plan = repo.json("fix");
    assert_eq!(column(&plan["files"], "path"), json!(["a/AGENTS.md", "a/b/AGENTS.md"]));
    assert_eq!(column(&plan["files"], "path"), trimmed_by_doctor(&repo));
    for after in column(&plan["files"], "bytes_after").as_array().unwrap() {
        assert!((12_745 - 3000..12_745 + 3000).contains(&after.as_u64().unwrap()), "{after}");
    }
    assert_eq!(column(&plan["directories"], "cwd"), json!(["a", "a/b"]));
    assert!(headroom(repo.mend(""), "a/b") >= HEADROOM);
}

#[test]
fn a_root_that_fits_gives_nothing_unless_shares_are_equal() {
    let repo = with_sizes(&[("AGENTS.md", 30_000), ("a/AGENTS.md", 20_000), ("b/AGENTS.md", 10_000)]);
    assert_eq!(givers(&repo, ""), json!(["a/AGENTS.md", "b/AGENTS.md"]));
    assert_eq!(trimmed_by_doctor(&repo), json!(["a/AGENTS.md"]));
    assert_eq!(givers(&repo, "--shares equal"), json!(["AGENTS.md", "a/AGENTS.md"]));
    repo.write(POLICY, "fix-shares = 'equal'\n").stage();
    assert_eq!(trimmed_by_doctor(&repo)[0], "AGENTS.md");
    assert_eq!(givers(&repo, ""), json!(["AGENTS.md", "a/AGENTS.md"]));
    assert_eq!(givers(&repo, "--shares root"), json!(["a/AGENTS.md", "b/AGENTS.md"]));
}

#[test]
fn a_root_that_fits_gives_a_topic_where_there_is_no_plan_without_it() {
    let repo = Repo::holding(&[
        ("AGENTS.md", &guide(&[("One", 30_000), ("Two", 2700)])[..32_700]),
        ("a/AGENTS.md", &sized(9000)),
    ]);
    assert_eq!(repo.mend("").git("ls-files AGENTS.d"), "AGENTS.d/two.md");
    assert_eq!(repo.lost_bytes("a"), 0);
}

#[test]
fn a_root_that_must_shrink_leaves_the_headroom_and_up_to_a_quarter() {
    for (below, left) in [(2000, 2090), (20_000, LIMIT / 4)] {
        let repo = with_sizes(&[("AGENTS.md", 60_000), ("a/AGENTS.md", below)]);
        let share = LIMIT - HEADROOM - left;
        assert!((share - 6000..=share).contains(&repo.mend("").read("AGENTS.md").len()));
        assert!(headroom(&repo, "a") >= HEADROOM);
    }
}

#[test]
fn the_headroom_yields_to_the_quarter_and_a_flag_sets_it() {
    let repo = with_sizes(&[("AGENTS.md", 24_000), ("a/AGENTS.md", 20_000)]);
    assert!((LIMIT / 4 - 2000..=LIMIT / 4).contains(&repo.mend("").read("a/AGENTS.md").len()));

    let repo = with_sizes(&[("AGENTS.md", 40_000)]);
    repo.run("fix --headroom lots").exits(2).says("give a size such as 2KiB");
    assert!((8192..8192 + 4000).contains(&headroom(repo.mend("--headroom 25%"), ".")));
}

#[test]
fn given_the_headroom_it_makes_that_room_in_chains_that_fit() {
    for (root, below, giver) in [(20_000, 10_000, "a/AGENTS.md"), (30_000, 2000, "AGENTS.md")] {
        let repo = with_sizes(&[("AGENTS.md", root), ("a/AGENTS.md", below)]);
        assert_eq!(givers(&repo, "--headroom 4000"), json!([giver]));
        repo.run("fix").exits(0).says("Nothing to move");
        repo.mend("--headroom 4000").run("doctor").omits("low-headroom");
        assert!(headroom(&repo, "a") >= 4000);
    }
}

#[test]
fn a_protected_section_does_not_use_up_the_share_of_its_file() {
    let upper = guide(&[("Router", 16_000), ("Notes", 4000)]);
    let repo =
        Repo::holding(&[("a/AGENTS.md", &upper), ("a/b/AGENTS.md", &sized(20_000)), (POLICY, "protect = ['Router']")]);
    assert_eq!(repo.mend("").text("a/AGENTS.md"), upper);
    assert_eq!(repo.lost_bytes("a/b"), 0);
}

#[test]
fn a_change_is_paid_for_by_the_file_that_grew_then_by_others_and_never_by_a_root_that_did_not() {
    let repo = with_sizes(&[("AGENTS.md", 20_000), ("a/AGENTS.md", 14_000), ("a/b/AGENTS.md", 2000)]);
    let grow = |path: &str| _ = repo.write(path, repo.text(path) + "One more line.\n").stage();
    grow("a/b/AGENTS.md");
    assert_eq!(givers(&repo, "--mode change"), json!(["a/AGENTS.md"]));
    repo.mend("--mode change").run("show a/b --text").says("[`a/AGENTS.d/");

    repo.git("reset -q --hard");
    repo.write("AGENTS.md", sized(34_000)).commit();
    grow("a/AGENTS.md");
    let refusal = repo.run("fix --mode change --write").exits(1).says("this change did not make it larger");
    refusal.says("run `git codex-budget fix --write`").says("git codex-budget waive");
}

#[test]
fn a_plan_leads_with_its_cost_and_says_when_none_is_harmless() {
    let repo = with_sizes(&[("AGENTS.md", 30_000), ("a/AGENTS.md", 20_000), ("b/AGENTS.md", 10_000)]);
    snapshot("fix-no-harmless-plan", &repo.run("fix").exits(0).stdout);
    snapshot("fix-markdown", &repo.run("fix --format markdown").exits(0).stdout);

    let (cost, root) = (repo.json("fix")["cost"].clone(), repo.read("AGENTS.md").len());
    assert_eq!(cost["harnesses"][0]["root"], json!({"bytes_before": root, "bytes_after": root}));
    assert_eq!(cost["other_ways"]["room_below_root"], LIMIT - root);
    let equal = &repo.json("fix --shares equal")["cost"]["harnesses"][0];
    let [estimate, real] = [&cost["other_ways"]["equal_shares"]["root_bytes"], &equal["root"]["bytes_after"]];
    assert!(estimate.as_u64().unwrap().abs_diff(real.as_u64().unwrap()) < 100);
    repo.limit(".", cost["other_ways"]["raise_limit"]["max_bytes"].as_u64().unwrap() as usize).stage();
    repo.run("fix").exits(0).says("Nothing to move");
}

#[test]
fn the_cost_is_given_for_each_harness_and_an_import_spares_claude_code() {
    let big = guide(&[("Rules", 27_000), ("Examples", 6400)]);
    let repo = Repo::holding(&[("a/AGENTS.md", &big), ("a/CLAUDE.md", "@AGENTS.md\n"), ("a/b/CLAUDE.md", "Own.\n")]);
    repo.write("c/AGENTS.md", &big).write("c/CLAUDE.md", "Not this one, but @/AGENTS.md\n").commit();
    assert_eq!(column(&repo.json("fix")["files"], "imported_by"), json!([["a/CLAUDE.md"], []]));
    let both = "--harness codex --harness claude-code";
    repo.run(&format!("fix a {both}")).exits(0).says("Claude Code: 2 scopes stop loading it").says("`--import`");

    repo.write(POLICY, "fix-import = true\n").commit().mend("");
    assert!(repo.text("a/AGENTS.md").ends_with("\n@AGENTS.d/examples.md\n") && !repo.text("c/AGENTS.md").contains('@'));
    repo.run("show a --harness claude-code --text").says("Note 31 on examples");
    repo.run("doctor").omits("unexpanded-import");
}

#[test]
fn a_plan_names_the_scope_that_gives_up_the_most() {
    let repo = with_sizes(&[("a/AGENTS.md", 30_000), ("a/b/AGENTS.md", 20_000), ("a/c/AGENTS.md", 9000)]);
    let before = repo.read("a/AGENTS.md").len();
    let worst = repo.json("fix")["cost"]["harnesses"][0]["worst"].clone();
    repo.run("fix").exits(0).says("(gives up the most)");
    let after = repo.mend("").read("a/AGENTS.md").len();
    assert_eq!(worst, json!({ "cwd": "a", "bytes_before": before, "bytes_after": after }));
}

#[test]
fn a_plan_says_when_most_of_it_is_for_the_headroom() {
    let repo = Repo::holding(&[("AGENTS.md", &sized(36_000)[..LIMIT + 1000])]);
    repo.run("fix").exits(0).says("shrink by 1,000 bytes to fit, and by 3,277 more").says("`--headroom 0`");
    repo.run("fix --headroom 0").exits(0).says("every scope fits").omits("leave room");
    with_sizes(&[("AGENTS.md", 40_000)]).run("fix").exits(0).says("every scope fits").omits("leave room");
}

#[cfg(unix)]
#[test]
fn claude_code_is_named_when_its_own_file_is_the_one_that_gives() {
    let repo = with_sizes(&[("CLAUDE.md", 36_000)]);
    repo.link("AGENTS.md", "CLAUDE.md").commit();
    repo.run("fix").exits(0).says("Claude Code reads this text whole today, through CLAUDE.md. It stops loading");
    assert_eq!(column(&repo.json("fix")["files"], "imported_by"), json!([[]]));
}
