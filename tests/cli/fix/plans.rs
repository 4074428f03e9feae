//! Plan files, and `--keep`.

use std::fs::File;

use serde_json::json;

use super::{guide, section};
use crate::support::{BINARY, Repo, Run, project_text, snapshot};

const PLAN: &str = ".git/plan.toml";

fn shop() -> Repo {
    let root = guide(&[("Layout", 10_000), ("Refunds", 6000), ("History", 10_000), ("Releases", 8000)]);
    Repo::holding(&[
        ("AGENTS.md", &root),
        ("payments/AGENTS.md", &guide(&[("Cards", 2000)])),
        ("docs/notes.md", "# Notes\n"),
    ])
}

fn entry(anchor: &str, action: &str, more: &str) -> String {
    format!("[[section]]\nfile = 'AGENTS.md'\nanchor = '{anchor}'\naction = '{action}'\n{more}\n")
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
    assert!(root.contains("(payments/AGENTS.md). Read it before you change how refunds work.\n"));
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
    assert_eq!(repo.destinations("--keep AGENTS.md#Releases"), json!(["AGENTS.d/history.md"]));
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
