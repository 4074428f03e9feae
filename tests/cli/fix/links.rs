//! Links keep leading where they did.

use super::{guide, overflowing, prose, section};
use crate::support::{POLICY, Repo};

fn with_example(lines: &str) -> String {
    format!("{}{lines}\n\n", overflowing())
}

#[test]
fn relative_destinations_are_rebased_and_nothing_else_changes() {
    let line = |up: &str, own: &str| {
        format!(
            "[a]({up}x.md#y \"t\") ![b](<{up}my pic.png>) <img src='{up}../p.png'> [c]({own}#rules) [d](#examples) \
             [e](/x.md) [f](https://x/y.md) [g]({up}../../issues) `[h](x.md)` [i]({up}gone.md) \
             <video poster={up}x.md></video> <img srcset='{up}x.md 1x, {up}../p.png 2x'>"
        )
    };
    let repo = Repo::holding(&[("a/AGENTS.md", &with_example(&line("", ""))), ("a/x.md", "# Y"), ("x.md", "")]);
    repo.write("a/my pic.png", "").write("p.png", "").commit();
    assert!(repo.mend("").text("a/AGENTS.d/examples.md").contains(&line("../", "../AGENTS.md")));
}

#[test]
fn definitions_and_footnotes_follow_their_uses() {
    let root = with_example("[both] [moved][] and a note[^n].").replace("What this is.", "[both] [kept]")
        + "## Never\n\nStop.\n\n[^n]: See [inner].\n\n[both]: b.md\n[moved]: m.md\n[kept]: k.md\n[inner]: i.md\n[unused]: u.md\n";
    let repo = Repo::holding(&[("AGENTS.md", &root)]);
    assert!(repo.mend("").text("AGENTS.md").ends_with("Stop.\n\n[both]: b.md\n\n[kept]: k.md\n\n[unused]: u.md\n"));
    let moved = repo.text("AGENTS.d/examples.md");
    assert!(
        moved.ends_with("[^n]: See [inner].\n\n[both]: ../b.md\n[moved]: ../m.md\n\n[inner]: ../i.md\n"),
        "{moved}"
    );
}

#[test]
#[cfg(unix)]
fn a_repeated_title_is_found_under_its_new_number() {
    let root = with_example("") + "### Notes\n\nFirst.\n\n## Never\n\n### Notes\n\nSecond.\n";
    let links = "[1](../AGENTS.md#notes) [2](/AGENTS.md#notes-1) [3](../CLAUDE.md#Notes) [4](../AGENTS.md#rules)";
    let repo = Repo::holding(&[("AGENTS.md", &root), ("docs/x.MDX", links)]);
    repo.link("CLAUDE.md", "AGENTS.md")
        .commit()
        .run("fix")
        .says("Claude Code reads this text whole today, through CLAUDE.md");
    let moved = "../AGENTS.d/examples.md";
    let expected = format!("[1]({moved}#notes) [2](/AGENTS.md#notes) [3]({moved}#Notes) [4](../AGENTS.md#rules)");
    assert_eq!(repo.mend("").text("docs/x.MDX"), expected);
}

#[test]
fn a_heading_stays_if_a_link_to_it_cannot_be_changed() {
    let root = guide(&[("Rules", 27_000)]) + "## Examples\n\n### Wanted\n\n" + &prose("examples", 6400);
    let repo = Repo::holding(&[("AGENTS.md", &root), ("README.md", "[x](AGENTS.md#wanted)\n")]);
    assert!(repo.mend("--spare README.md").text("AGENTS.md").contains("## Examples\n\n### Wanted\n"));
    assert_eq!(repo.staged(), ["AGENTS.d/wanted.md", "AGENTS.md"]);
}

#[test]
fn a_longer_link_never_pushes_another_scope_over() {
    let link = "[x](../a/AGENTS.md#examples)\n";
    let full = format!("{link}{}", "x".repeat(32_768 - link.len()));
    let repo = Repo::holding(&[("a/AGENTS.md", &with_example("")), ("b/AGENTS.md", &full)]);
    assert_eq!(repo.mend("").staged(), ["a/AGENTS.d/examples.md", "a/AGENTS.md"]);
}

#[test]
fn links_that_grow_are_paid_for() {
    let contents: String = (0..40).map(|n| format!("- [{n}](#part-{n}) [again](#part-{n})\n")).collect();
    let parts: String = (0..40).map(|n| section(&format!("Part {n}"), 1600)).collect();
    let root = format!("# Guide\n\n## Never\n\n{contents}\n{parts}");
    let repo = Repo::holding(&[("AGENTS.md", &root), (POLICY, "headroom = 0\n")]);
    assert_eq!(repo.mend("--keep AGENTS.md#never").lost_bytes("."), 0);
    assert!(repo.text("AGENTS.md").contains(".md#part-39)"));
}

#[test]
#[cfg(unix)]
fn for_a_link_the_real_file_is_edited_and_gets_the_folder() {
    let repo = Repo::holding(&[("docs/guide.md", &with_example("[x](x.md)")), ("docs/x.md", "")]);
    repo.link("AGENTS.md", "docs/guide.md").commit();
    assert_eq!(repo.mend("").staged(), ["docs/AGENTS.d/examples.md", "docs/guide.md"]);
    assert!(repo.dir.join("AGENTS.md").is_symlink());
    repo.run("show --text").says("[`docs/AGENTS.d/examples.md`](AGENTS.d/examples.md)");
    assert_eq!(repo.findings("doctor"), [""; 0]);
}

#[test]
fn a_markdown_file_in_git_lfs_is_skipped_with_a_note() {
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 12345\n", "a".repeat(64));
    let repo = Repo::holding(&[("AGENTS.md", &with_example("")), ("docs/large.md", &pointer)]);
    repo.run("fix --write").exits(0).says("Git LFS holds docs/large.md");
    assert_eq!(repo.staged(), ["AGENTS.d/examples.md", "AGENTS.md"]);
}
