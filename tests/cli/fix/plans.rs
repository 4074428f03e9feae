//! Plan files, and `--keep`.

use std::fs::File;

use serde_json::json;

use super::{PLAN, entry, guide, section};
use crate::support::{BINARY, Repo, Run, project_text, snapshot};

fn shop() -> Repo {
    let root = guide(&[("Layout", 10_000), ("Refunds", 6000), ("History", 10_000), ("Releases", 8000)]);
    Repo::holding(&[
        ("AGENTS.md", &root),
        ("payments/AGENTS.md", &guide(&[("Cards", 2000)])),
        ("docs/notes.md", "# Notes\n"),
    ])
}

#[test]
fn an_emitted_plan_gives_the_same_edits_also_from_stdin() {
    let repo = shop();
    let plan = repo.run("fix --emit-plan").exits(0).stdout;
    snapshot("fix-emitted-plan", &plan);
    repo.write(PLAN, plan);
    let stdin = File::open(repo.dir.join(PLAN)).unwrap();
    let followed = Run::of(repo.command(BINARY).args(["fix", "--patch", "--plan", "-"]).stdin(stdin)).exits(0).stdout;
    assert_eq!(followed, repo.run("fix --patch").exits(0).says("diff --git").stdout);
}

#[test]
fn a_plan_file_of_format_3_is_followed() {
    let repo = shop();
    repo.write(PLAN, project_text("fixtures/formats/3/plan.toml")).run(&format!("fix --write --plan {PLAN}")).exits(0);
    assert_eq!(repo.staged(), ["AGENTS.d/layout.md", "AGENTS.md", "docs/notes.md", "payments/AGENTS.md"]);
    let root = repo.text("AGENTS.md");
    assert!(root.contains("(payments/AGENTS.md): Read it before you change how refunds work.\n"));
    assert!(
        root.ends_with(&section("Releases", 8000))
            && root.contains("Note 9 on history")
            && !root.contains("\nNote 10 on history")
    );
    assert_eq!(
        repo.text("payments/AGENTS.md").trim_end(),
        (guide(&[("Cards", 2000)]) + &section("Refunds", 6000)).trim_end()
    );
    assert!(repo.text("docs/notes.md").starts_with("# Notes\n\n## History\n\nNote 10 on history"));
    repo.run("doctor").omits("overflow");
}

#[test]
fn a_kept_section_stays_and_fix_chooses_the_rest() {
    let repo = shop();
    assert_eq!(repo.destinations(""), json!(["AGENTS.d/releases.md"]));
    assert_eq!(repo.destinations("--keep AGENTS.md#Releases --keep AGENTS.md#layout"), json!(["AGENTS.d/history.md"]));
    let keep_all = ["layout", "refunds", "history", "releases"].map(|anchor| entry(anchor, "keep", "")).concat();
    repo.write(PLAN, keep_all).run(&format!("fix --write --plan {PLAN}")).exits(1).says("that you asked to keep");
    assert_eq!(repo.git("status --porcelain"), "");
}

#[test]
fn text_that_goes_to_a_file_on_a_chain_counts_there() {
    let repo = shop();
    repo.write(PLAN, entry("releases", "move", "to = 'payments/AGENTS.md'"))
        .run(&format!("fix --write --plan {PLAN}"))
        .exits(0);
    assert_eq!(repo.lost_bytes("payments"), 0);
    repo.run("show payments --text").says("Note 39 on releases");
}

#[test]
fn a_mistake_is_named_with_its_line_and_nothing_is_written() {
    let repo = shop();
    for (plan, message) in [
        (entry("refund", "move", ""), "plan.toml:3: AGENTS.md has no section with the anchor \"refund\""),
        (entry("refunds", "move", "").replace("AGENTS", "AGENT"), "plan.toml:2: AGENT.md is not a file in the index"),
        (entry("refunds", "drop", ""), "plan.toml:4: unknown variant `drop`"),
        (entry("refunds", "move", "too = 'x.md'"), "plan.toml:5: unknown field `too`"),
        (entry("refunds", "move", "to = '../x.md'"), "plan.toml:5: \"../x.md\" is outside the worktree"),
        (entry("refunds", "move", "to = '/tmp/x.md'"), "plan.toml:5: \"/tmp/x.md\" is outside the worktree"),
        (entry("refunds", "move", "to = 'a/.GIT/x.md'"), "plan.toml:5: \"a/.GIT/x.md\" is inside .git"),
        (entry("refunds", "move", "to = 'x.sh'"), "is not a Markdown file"),
        (
            entry("refunds", "move", "to = 'AGENTS.md'"),
            "plan.toml:5: text cannot go to AGENTS.md, since it is the file",
        ),
        (entry("refunds", "move", "to = 'docs/notes.md/x.md'"), "which is not a plain directory"),
        (entry("refunds", "move", "to = 'docs/NOTES.md'"), "would differ from docs/notes.md only in case"),
        (entry("refunds", "move", "lines = '1-4'"), "lines 1-4 are not all in this section"),
        (entry("refunds", "move", "lines = '9-3'"), "plan.toml:5: \"9-3\" is not a range of lines"),
        (entry("refunds", "move", "when = \"a\\nb\""), "plan.toml:5: `when` holds a line break"),
        (entry("refunds", "move", "through = 'layout'"), "plan.toml:5: \"Layout\" comes before \"Refunds\""),
        (entry("guide", "move", "through = 'layout'"), "plan.toml:5: \"Layout\" is not at the level of \"Guide\""),
        (entry("refunds", "move", "through = 'nowhere'"), "plan.toml:5: AGENTS.md has no section with the anchor"),
        (entry("refunds", "move", "title = '## Money'"), "plan.toml:5: `title` must be the words of a heading"),
        (
            entry("refunds", "move", "title = 'History'"),
            "plan.toml:5: AGENTS.md would have the heading \"History\" twice",
        ),
        (entry("refunds", "keep", "when = 'Always.'"), "plan.toml:5: this `when` would not be written"),
        (entry("refunds", "keep", "title = 'Money'"), "plan.toml:5: this `title` would not be written"),
        (
            entry("refunds", "move", "to = 'AGENTS.override.md'"),
            "plan.toml:5: text cannot go to AGENTS.override.md, since it would keep Codex from loading AGENTS.md",
        ),
        (entry("refunds", "move", "to = 'payments/AGENTS.override.md'"), "from loading payments/AGENTS.md"),
        (entry("refunds", "move", "to = 'CLAUDE.md'"), "would keep Claude Code from loading AGENTS.md"),
        (entry("refunds", "move", "") + &entry("refunds", "keep", ""), "both kept and moved"),
    ] {
        repo.write(PLAN, plan).run(&format!("fix --write --plan {PLAN}")).exits(2).says(message);
    }
    repo.run("fix --plan none.toml").exits(2).says("cannot read the plan none.toml");
    assert_eq!(repo.git("status --porcelain"), "");

    repo.write("AGENTS.md", "# Guide\n\n## Refunds\n\nOne line,\nand the next.\n").commit();
    let inside = repo.write(PLAN, entry("refunds", "move", "lines = '6-6'")).run(&format!("fix --plan {PLAN}"));
    inside.exits(2).says("begin or end inside a block").says("whole blocks are lines 5-6");
}

#[test]
fn a_file_that_git_ignores_takes_no_text_and_an_emitted_plan_names_none() {
    let repo = shop();
    repo.write(".gitignore", "/local/\n*.d\n").commit().write("local/there.md", "# There\n");
    for (to, arguments) in [("local/new.md", ""), ("local/new.md", "--worktree"), ("local/there.md", "--worktree")] {
        let refusal = repo.follow(&entry("refunds", "move", &format!("to = '{to}'")), arguments).exits(2);
        refusal.says(&format!("plan.toml:5: text cannot go to {to}, since it is ignored by git"));
    }
    assert_eq!(repo.git("status --porcelain"), "");
    repo.write(PLAN, repo.run("fix --emit-plan").exits(0).stdout);
    assert_eq!(repo.run(&format!("fix --patch --plan {PLAN}")).exits(0).stdout, repo.run("fix --patch").stdout);
}

#[test]
fn a_format_3_entry_that_was_turned_to_keep_may_still_have_our_sentence() {
    let kept = entry("releases", "keep", "to = 'AGENTS.d/releases.md'\nwhen = 'Read it before work on this topic.'");
    assert!(shop().follow(&kept, "").exits(0).omits("releases.md").stdout.contains("Moved"));
}

#[test]
fn a_plan_file_of_format_4_is_followed() {
    let repo = shop();
    repo.follow(&project_text("fixtures/formats/4/plan.toml"), "").exits(0).omits("(chosen)");
    let pointer =
        "## Payments\n\n[`docs/payments.md`](docs/payments.md): Read it before you change how money moves.\n\n";
    assert!(repo.text("AGENTS.md").ends_with(&(pointer.to_owned() + &section("Releases", 8000))));
    let moved = format!("# Payments\n\n{}{}", section("Refunds", 6000), section("History", 10_000));
    assert_eq!(repo.text("docs/payments.md"), moved.trim_end().to_owned() + "\n");
}

#[test]
fn what_fix_adds_to_a_plan_is_marked() {
    let repo = Repo::holding(&[("AGENTS.md", &guide(&[("Tiny", 600), ("One", 20_000), ("Two", 14_000)]))]);
    let report = repo.follow(&entry("tiny", "move", ""), "").exits(0);
    report
        .says("\"Two\" (chosen)")
        .omits("\"Tiny\" (chosen)")
        .says("Your moves are not enough, so `fix` chose 1 more move");
}

#[test]
fn a_long_file_gets_a_note_and_only_a_new_file_is_imported() {
    let repo = shop();
    repo.write("CLAUDE.md", "@AGENTS.md\n").write("docs/notes.md", guide(&[("Older", 25_000)])).commit();
    let plan = entry("refunds", "move", "to = 'docs/refunds.md'") + &entry("history", "move", "to = 'docs/notes.md'");
    let report = repo.follow(&plan, "--import").exits(0).says("docs/notes.md will have 35,");
    report
        .says("It stops loading what goes to docs/notes.md")
        .omits("It keeps")
        .says("Codex: 2 scopes stop loading it");
    let loaded = repo.run("show --harness claude-code --text");
    loaded.says("Note 0 on refunds").omits("Note 0 on history").omits("Note 0 on older");
}

#[test]
fn an_emitted_plan_outlines_every_file_on_the_chains_even_if_nothing_can_fit() {
    let nested = guide(&[("Cards", 9000)]) + "### Fees\n\nNone.\n" + &section("Limits", 20_000);
    let repo =
        Repo::holding(&[("AGENTS.md", &guide(&[("Layout", 9000)])), ("a/AGENTS.md", &nested), ("b/AGENTS.md", "x")]);
    for (arguments, code) in [("", 0), ("--spare a --keep AGENTS.md#guide", 1)] {
        let plan = repo.run(&format!("fix --emit-plan {arguments}")).exits(code);
        plan.says("# file \"AGENTS.md\"").says("#layout \"Layout\": 9,056 bytes").omits("b/AGENTS.md");
    }
    repo.run("fix --emit-plan").says("#cards \"Cards\": 9,071 bytes").says("#fees \"Fees\": 16 bytes");
}
