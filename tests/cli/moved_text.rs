//! What watches text once it has moved or has a copy, and what `show` and `scan` say of it.

use serde_json::json;

use crate::support::{POLICY, Repo, column, text};

const POINTER: &str = "# Pay\n\nRead [`pay/AGENTS.d/refunds.md`](AGENTS.d/refunds.md).\n";
const MOVED: &str = "pay/AGENTS.d/refunds.md";
const NOTHING: [&str; 0] = [];

fn fixed() -> Repo {
    let repo = Repo::new();
    repo.write("AGENTS.md", "# Root\n").write("pay/AGENTS.md", POINTER).write("pay/code", "");
    repo.write(MOVED, "# Refunds\n\n## Fees\n\nNever refund twice.\n").commit();
    repo
}

#[test]
fn removing_the_last_pointer_is_an_error_once_and_a_note_afterwards() {
    let repo = fixed().installed();
    repo.write("pay/AGENTS.md", "# Pay\n").try_commit().exits(1).says("restore the pointer in pay/AGENTS.md");
    assert_eq!(repo.findings("check --worktree"), [format!("error orphaned-file {MOVED}")]);
    assert_eq!(repo.commit().findings("doctor"), [format!("note orphaned-file {MOVED}")]);
    repo.run("doctor --fail-on note").exits(1);
    assert_eq!(repo.write(MOVED, "More.\n").stage().findings("check"), NOTHING);
    repo.commit().git("mv pay billing");
    assert_eq!(repo.findings("check"), NOTHING);
    assert_eq!(
        repo.write("AGENTS.d/new.md", "New.\n").stage().findings("check"),
        ["note orphaned-file AGENTS.d/new.md"]
    );
}

#[test]
fn any_way_of_naming_the_file_or_its_folder_leads_to_it() {
    let repo = fixed();
    for (source, pointer, leads) in [
        ("pay/AGENTS.md", "[a](./AGENTS.d/refunds.md#fees)", true),
        ("pay/AGENTS.md", "@AGENTS.d/refunds.md", true),
        ("pay/AGENTS.md", "See pay/AGENTS.d/refunds.md.", true),
        ("pay/AGENTS.md", "请先阅读AGENTS.d/refunds.md再修改。", true),
        ("pay/AGENTS.md", "Read all of `AGENTS.d/`.", true),
        ("pay/AGENTS.md", "Read AGENTS.d/*.md", true),
        ("AGENTS.md", "[a](pay/AGENTS.d/refunds.md)", true),
        ("pay/CLAUDE.md", "@AGENTS.md @AGENTS.d/refunds.md", true),
        ("pay/AGENTS.md", "See `AGENTS.d/other.md` and `pay/`.", false),
        ("AGENTS.md", "Read AGENTS.d/refunds.md", false),
        ("pay/README.md", "[a](AGENTS.d/refunds.md)", false),
    ] {
        repo.write("pay/AGENTS.md", "# Pay\n").write(source, pointer).stage();
        assert_eq!(repo.run("check").code, i32::from(!leads), "{pointer} in {source}");
        repo.git("reset -q --hard");
    }
}

#[test]
fn moved_files_lead_to_each_other_only_while_one_of_them_is_reached() {
    let repo = fixed();
    repo.write(MOVED, "[Fees](fees.md)\n").write("pay/AGENTS.d/fees.md", "[Back](refunds.md)\n").commit();
    assert_eq!(repo.findings("doctor"), NOTHING);
    assert_eq!(repo.write(MOVED, "No fees.\n").stage().findings("check"), ["error orphaned-file pay/AGENTS.d/fees.md"]);
    repo.git("reset -q --hard");
    repo.git("rm -q pay/AGENTS.md");
    assert_eq!(repo.findings("check").len(), 2);
    repo.git("rm -rq pay/AGENTS.d");
    assert_eq!(repo.findings("check"), NOTHING);
}

#[test]
fn a_capped_file_is_a_source_since_fix_takes_text_from_it() {
    let repo = Repo::new();
    repo.write("docs/guide.md", "[a](AGENTS.d/a.md)\n").write("docs/AGENTS.d/a.md", "Text.\n");
    repo.write(POLICY, "[[budget]]\nfiles = ['guide.md']\nmax-lines = 9\n").commit();
    assert_eq!(repo.findings("doctor"), NOTHING);
    assert_eq!(repo.write("docs/guide.md", "").stage().findings("check"), ["error orphaned-file docs/AGENTS.d/a.md"]);
}

#[test]
fn a_merge_that_takes_the_side_without_the_pointer_is_blocked() {
    let repo = Repo::new();
    repo.write("pay/AGENTS.md", "# Pay\n\nNever refund twice.\n").write("pay/code", "").commit().git("branch topic");
    repo.write("pay/AGENTS.md", POINTER).write(MOVED, "Never refund twice.\n").commit().git("switch -q topic");
    repo.write("pay/AGENTS.md", "# Pay\n\nNever refund thrice.\n").commit().try_git("merge main").exits(1);
    repo.git("checkout --ours pay/AGENTS.md");
    assert_eq!(repo.stage().findings("check"), [format!("error orphaned-file {MOVED}")]);
}

#[test]
fn a_pointer_that_a_rename_left_stale_is_seen_then_and_later() {
    let repo = fixed();
    repo.git("mv pay billing");
    let said = format!("tells the agent to read {MOVED}, but that file is now billing/AGENTS.d/refunds.md");
    repo.run("check").exits(1).says(&said).says("git codex-budget fix");
    repo.commit().run("doctor").exits(1).says(&said);
    repo.write("billing/AGENTS.md", format!("{POINTER}\nName new files like `AGENTS.d/TITLE.md`.\n")).stage();
    repo.run("check").exits(0);
    assert_eq!(repo.findings("doctor"), ["error dead-pointer billing/AGENTS.md"]);
}

#[cfg(unix)]
#[test]
fn a_path_that_cannot_be_written_as_it_is_is_not_stale() {
    let repo = Repo::new();
    repo.write("p\ty/AGENTS.md", POINTER.replace("pay", "p?y")).write(MOVED.replace("pay", "p\ty"), "Text.\n");
    assert_eq!(repo.commit().findings("doctor"), NOTHING);
}

#[test]
fn the_help_says_where_a_heading_went() {
    let repo = fixed();
    repo.write("AGENTS.md", "[a](pay/AGENTS.md#fees)\n").stage().run("check").says(&format!("has moved to {MOVED}"));
    repo.write("AGENTS.md", "[a](pay/AGENTS.md#taxes)\n").stage().run("check").says("correct the anchor");
}

#[test]
fn show_and_scan_give_the_bytes_behind_pointers() {
    let repo = fixed();
    let shown = repo.json("show pay");
    assert_eq!((&shown["moved_bytes"], &shown["moved_files"]), (&json!(40), &json!([{ "path": MOVED, "bytes": 40 }])));
    assert_eq!(column(&repo.json("scan")["files"], "moved_bytes"), json!([0, 40]));
    repo.run("show pay").says("Behind pointers, and read only on demand: 40 bytes");
    repo.run("scan").says("+ 40 behind pointers");
    repo.run("show").omits("Behind pointers");
}

#[test]
fn show_at_the_root_counts_the_files_that_a_start_there_misses() {
    let repo = Repo::with(&[("AGENTS.md", 40), ("a/AGENTS.md", 40), ("a/b/AGENTS.md", 40), ("c/AGENTS.md", 0)]);
    repo.run("show").says("Started here, Codex does not load the 2 instruction files in the directories below.");
    assert_eq!([&repo.json("show")["nested_files"], &repo.json("show a")["nested_files"]], [&json!(2), &json!(null)]);
}

#[test]
fn a_bar_has_a_pattern_for_each_file() {
    let repo = Repo::with(&[("AGENTS.md", 200), ("a/AGENTS.md", 80), ("a/b/AGENTS.md", 40)]);
    repo.limit("", 400).stage().run("scan").says("██████████▒▒▒▒▓▓····  320 of 400").says("▓ third");
    repo.run("show a/b").says("▒ a/AGENTS.md");
}

#[test]
fn a_copy_that_differs_only_in_its_title_is_held_to_the_original() {
    let body = text("rule", 120);
    let repo = Repo::new();
    for name in ["AGENTS.md", "CLAUDE.md", "GEMINI.md"] {
        repo.write(format!("p/{name}"), format!("# {name}\n\n{body}"));
    }
    repo.write("p/code", "").commit().write("p/GEMINI.md", format!("# Gemini\n\n{body}Never push.\n")).stage();
    assert_eq!(repo.findings("check"), ["note diverged-copy p/GEMINI.md"]);
    repo.run("check --fail-on note").exits(1).says("p/AGENTS.md lacks \"Never push.\" (p/GEMINI.md:6)");

    repo.write("p/AGENTS.md", format!("{body}Never push.\r\n")).stage();
    assert_eq!(repo.findings("check --worktree"), ["note diverged-copy p/AGENTS.md"]);
    repo.run("check").says("p/CLAUDE.md lacks").omits("GEMINI");
    repo.commit().write("p/CLAUDE.md", "Something else.\n").git("rm -q p/GEMINI.md");
    assert_eq!(repo.stage().findings("check"), NOTHING);
}
