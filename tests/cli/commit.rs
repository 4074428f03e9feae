//! The gate, through real commits.

use serde_json::json;

use crate::support::{BINARY, LIMIT, Repo, Run, column, snapshot};

fn nearly_full() -> Repo {
    Repo::with(&[("AGENTS.md", 12_000), ("pay/AGENTS.md", 16_000), ("pay/main.rs", 10), ("web/app.js", 10)])
}

#[test]
fn growth_at_the_root_is_blocked_for_cutting_an_untouched_file() {
    let repo = nearly_full().installed();
    let run = repo.sized(&[("AGENTS.md", 18_000)]).try_commit().exits(1);
    snapshot("blocked-commit", &run.stderr);
    assert_eq!(repo.git("rev-list --count HEAD"), "1");
    snapshot("diff", &repo.run("diff").exits(0).stdout);
}

#[test]
fn an_ordinary_commit_passes_in_silence_even_with_old_overflow() {
    let repo = Repo::with(&[("AGENTS.md", 40_000)]).installed();
    repo.write("main.rs", "new").try_commit().passes_in_silence();
}

#[test]
fn exactly_the_limit_passes_and_one_more_byte_does_not() {
    let repo = Repo::new().installed();
    repo.sized(&[("AGENTS.md", LIMIT + 1)]).try_commit().exits(1).says("the last byte").says("trim 1 byte from");
    repo.sized(&[("AGENTS.md", LIMIT)]).try_commit().exits(0).says("has no bytes of 32,768 left");
}

#[test]
fn only_what_is_being_committed_counts() {
    let repo = nearly_full().installed();
    repo.write("web/app.js", "staged").stage().sized(&[("AGENTS.md", 30_000)]);
    repo.try_git("commit -q -a -m all").exits(1);
    repo.try_git("commit -q -m path -- AGENTS.md").exits(1);
    repo.try_git("commit -q -m staged").passes_in_silence();

    repo.stage().sized(&[("AGENTS.md", 100)]).write("web/app.js", "again");
    repo.try_git("commit -q -m staged").exits(1);
    repo.try_git("commit -q -m path -- web/app.js").passes_in_silence();
}

#[test]
fn a_relative_index_file_is_taken_from_the_top_of_the_worktree() {
    let repo = nearly_full();
    repo.sized(&[("AGENTS.md", 18_000)]).stage();
    Run::of(repo.at("web").command(BINARY).arg("hook").env("GIT_INDEX_FILE", ".git/index")).exits(1);
    Run::of(repo.command(BINARY).arg("hook").env("GIT_INDEX_FILE", "gone")).exits(2).says("gone");
}

#[test]
fn block_on_chooses_which_loss_blocks() {
    let repo = Repo::with(&[("old/AGENTS.md", 40_000), ("new/AGENTS.md", 100)]);
    let codes = || ["new", "worse", "any"].map(|loss| repo.run(&format!("check --block-on {loss}")).code);
    repo.write("readme", "x").stage();
    assert_eq!(codes(), [0, 0, 1]);
    repo.sized(&[("old/AGENTS.md", 40_001)]).stage();
    assert_eq!(codes(), [0, 1, 1]);
    repo.sized(&[("new/AGENTS.md", 33_000)]).stage();
    assert_eq!(codes(), [1, 1, 1]);
}

#[test]
fn a_clean_up_must_recover_ten_times_what_it_loses_and_cut_nothing_that_fitted() {
    let repo = Repo::with(&[("a/AGENTS.md", 50_000), ("b/AGENTS.md", 40_000), ("c/AGENTS.md", 100)]);
    repo.sized(&[("a/AGENTS.md", 49_000), ("b/AGENTS.md", 40_100)]).stage();
    repo.run("check").exits(0).says("warning[overflow]").says("cuts 1,000 bytes less and newly loses 100");
    repo.run("check --strict").exits(1);
    repo.sized(&[("b/AGENTS.md", 40_101)]).stage().run("check").exits(1);
    repo.sized(&[("b/AGENTS.md", 40_000), ("c/AGENTS.md", LIMIT + 1)]).stage().run("check").exits(1);
}

#[test]
fn deleting_or_breaking_a_directory_recovers_nothing() {
    let repo = Repo::with(&[("a/AGENTS.md", 90_000), ("b/AGENTS.md", 40_000)]);
    repo.sized(&[("b/AGENTS.md", 40_001)]).write("a/.codex/config.toml", "oops").stage();
    assert!(repo.findings("check").contains(&"error overflow b/AGENTS.md".to_owned()));
    repo.git("rm -rqf a");
    assert_eq!(repo.findings("check"), ["error overflow b/AGENTS.md"]);
    assert_eq!(repo.json("diff")["directories"][0]["after"], json!(null));
}

#[test]
fn a_moved_directory_keeps_its_baseline_and_a_new_one_takes_its_ancestors() {
    let repo = Repo::with(&[("old/AGENTS.md", 40_000), ("old/deep/AGENTS.md", 100), ("kept/AGENTS.md", 34_000)]);
    repo.git("mv old new");
    repo.sized(&[("kept/fresh/AGENTS.md", 50), ("kept/fresh/code", 1)]).stage();
    let report = repo.json("check");
    assert_eq!(column(&report["directories"], "baseline_cwd"), json!(["kept", "old", "old/deep"]));
    assert_eq!(column(&report["findings"], "directories"), json!([["kept/fresh"]]));
    assert_eq!(column(&report["directories"][1]["files"], "lost_delta"), json!([0]));
}

#[test]
fn a_move_is_recognised_by_half_of_its_text_but_not_by_empty_files() {
    let repo = Repo::with(&[("old/AGENTS.md", 40_000), ("old/__init__.py", 0)]);
    repo.git("mv old new");
    repo.write("new/AGENTS.md", crate::support::text("old", 39_000)).stage().run("check").exits(0);
    repo.sized(&[("new/AGENTS.md", 39_000)]).stage().run("check").exits(1);
}

#[test]
fn loss_behind_a_repaired_config_only_warns() {
    let repo = Repo::new();
    repo.sized(&[("AGENTS.md", 40_000)]).write(".codex/config.toml", "oops").commit();
    repo.write(".codex/config.toml", "").stage();
    assert_eq!(repo.findings("check"), ["warning overflow AGENTS.md"]);
}

#[test]
fn every_form_of_change_names_the_right_two_ends() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    repo.git("checkout -qb side");
    repo.sized(&[("AGENTS.md", 200)]).commit().git("checkout -q main");
    repo.sized(&[("AGENTS.md", 300)]).commit().sized(&[("AGENTS.md", 400)]).stage();
    for (change, before, after) in [
        ("", 300, 400),
        ("HEAD~1", 100, 400),
        ("main side", 300, 200),
        ("main..side", 300, 200),
        ("main...side", 100, 200),
        ("side..", 200, 300),
    ] {
        let directory = &repo.json(&format!("diff {change}"))["directories"][0];
        assert_eq!(
            [&directory["before"]["charged_bytes"], &directory["after"]["charged_bytes"]],
            [before, after],
            "{change}"
        );
    }
    repo.run("diff --exit-code").exits(1);
    repo.run("diff --exit-code HEAD HEAD").exits(0);
}

#[test]
fn a_root_edit_that_hits_500_scopes_fits_on_a_screen() {
    let repo = Repo::new();
    for scope in 0..500 {
        repo.sized(&[(&format!("s{scope}/AGENTS.md"), 2000 + scope), (&format!("s{scope}/code"), 1)]);
    }
    repo.sized(&[("AGENTS.md", 20_000)]).commit().sized(&[("AGENTS.md", 31_000)]).stage();
    let run = repo.run("check").exits(1).says("up to 731 bytes in each of 500 directories").says("worst: s499\n");
    let run = run.says("trim 731 bytes from AGENTS.md,\n");
    assert!(run.stdout.lines().count() <= 25 && run.stdout.matches("error[").count() == 1, "{}", run.stdout);
    repo.run("check --all").says("trimming 731 bytes from AGENTS.md clears all 500 overflow errors");
    assert!(repo.run("diff").stdout.lines().count() <= 35);
    assert_eq!(repo.run("check --all").stdout.matches("error[overflow]").count(), 500);

    repo.sized(&[("AGENTS.md", 33_000)]).stage();
    assert_eq!(repo.findings("check"), ["error overflow AGENTS.md"]);
}

#[test]
fn diff_calls_a_file_edited_only_if_its_text_changed() {
    let repo = Repo::with(&[("a/AGENTS.md", 100), ("b/AGENTS.md", 100)]);
    repo.git("mv a moved");
    repo.write("b/AGENTS.md", "x".repeat(100)).write("c/AGENTS.md", "").stage();
    let report = repo.run("diff").exits(0).stdout;
    let rows = report.lines().filter(|row| row.starts_with("  ")).map(|row| row.split_whitespace().collect::<Vec<_>>());
    let mut remarks: Vec<_> = rows.map(|words| (words[0], words[words.len() - 1])).collect();
    remarks.sort_unstable();
    assert_eq!(remarks, [("b/AGENTS.md", "edited"), ("c/AGENTS.md", "blank"), ("moved/AGENTS.md", "moved")]);
}

#[test]
fn a_rule_that_fell_off_the_end_is_a_deletion_in_the_patch() {
    let repo = Repo::new();
    repo.limit("", 20).write("AGENTS.md", "root\n").write("a/AGENTS.md", "first\nsecond\n").commit();
    repo.write("AGENTS.md", "root\nand more\n").stage();
    snapshot("patch", &repo.run("diff --patch").stdout);
}

#[test]
fn hook_tells_the_modes_of_pre_commit_run_apart() {
    let repo = Repo::with(&[("AGENTS.md", 40_000)]);
    let hook = |flags: &[&str]| Run::of(repo.command(BINARY).arg("hook").args(flags).env("PRE_COMMIT", "1"));
    hook(&[]).exits(1).says("the whole snapshot was judged").says("--mode, change");
    hook(&["--mode=change"]).passes_in_silence();
    Run::of(repo.command(BINARY).arg("check").env("PRE_COMMIT", "1")).exits(0);
    repo.write("other", "x").stage();
    hook(&[]).exits(0).says("the staged change was judged");
    hook(&["--mode=snapshot"]).exits(1);
}
