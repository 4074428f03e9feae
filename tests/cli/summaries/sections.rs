//! The sections of a chain.

use serde_json::json;

use crate::support::{Repo, column};

#[test]
fn json_gives_every_section_with_its_loss() {
    let repo = Repo::new();
    repo.write("AGENTS.md", "intro\n# One\ntext\n").write("a/AGENTS.md", "## Two\n12345\n\n### Three\n").stage();
    let section = |title, level, path, line, bytes, lost| json!({"title": title, "level": level, "path": path, "line": line, "bytes": bytes, "lost_bytes": lost});
    assert_eq!(
        repo.json("show a --max-bytes 27")["sections"],
        json!([
            section("One", 1, "AGENTS.md", 2, 11, 0),
            section("Two", 2, "a/AGENTS.md", 1, 14, 4),
            section("Three", 3, "a/AGENTS.md", 4, 10, 10),
        ])
    );
}

#[test]
fn all_lists_every_section_in_order() {
    let repo = Repo::new();
    repo.write("AGENTS.md", (1..=12).map(|number| format!("## Part {number}\n")).collect::<String>()).stage();
    let places = |arguments| {
        let report = repo.run(arguments).stdout;
        report.split_whitespace().filter_map(|word| word.strip_prefix("AGENTS.md:")?.parse().ok()).collect::<Vec<u32>>()
    };
    assert_eq!(places("show").len(), 5);
    assert_eq!(places("show --all"), (1..=12).collect::<Vec<_>>());
}

#[test]
fn titles_drop_tags_and_comments_and_an_html_heading_counts() {
    let repo = Repo::new();
    let text = "x\n\n## <a id=\"n\"></a>Never <!-- why -->\n\n<h2 align=\"center\">Team <b>rules</b></h2>\n";
    repo.write("AGENTS.md", text).stage();
    let sections = &repo.json("show")["sections"];
    assert_eq!([column(sections, "title"), column(sections, "level")], [json!(["Never", "Team rules"]), json!([2, 2])]);
    repo.run("doctor --max-bytes 1").says("the sections \"Never\" and \"Team rules\"");
}
