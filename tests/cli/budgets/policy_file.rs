//! The keys of a team's own budgets, sizes with units, and what a refusal says.

use super::adopted;
use crate::support::{POLICY, Repo, project_text};

#[test]
fn a_refusal_names_the_cause_and_the_cure() {
    let repo = Repo::new();
    for (text, cause, cure) in [
        ("[rules]\nexclude = ['a']", ":2: `exclude` stands under [rules], but belongs at the top", "above the first"),
        ("[[budget]]\nfiles = ['a']\nprotect = ['b']", ":3: `protect` stands under a [[budget]]", "above the first"),
        ("[rules]\nmax-lines = 1", ":2: `max-lines` stands under [rules]", "says [[budget]]"),
        ("files = ['a']", ":1: `files` stands at the top", "says [[budget]]"),
        ("dead_pointer = 'off'", ":1: `dead_pointer` stands at the top", "says [rules]"),
        ("[settings]\neol = 'lf'", ":1: unknown key `settings`", "the only tables are"),
        ("[[budgets]]", ":1: unknown key `budgets`", "did you mean `budget`"),
        ("[[budget]]\nmax_lines = 1", ":2: unknown key `max_lines`", "did you mean `max-lines`"),
        ("[budget]\nfiles = ['a']", ":1: `budget` must be a list", "two brackets"),
        ("[[rules]]", ":1: `rules` must be one table", "write [rules]"),
        ("project_doc_max_bytes = 1", ":1: `project_doc_max_bytes` is a key of Codex's", "set `max-bytes`"),
        ("[rules]\nproject-root-markers = []", ":2: `project-root-markers` is a key of Codex's", ".codex/config.toml"),
        ("[rules]\noverflow = false", ":2: `overflow` must be \"error\", ", "overflow = \"off\""),
        ("[rules.overflow]\nlevel = 'off'", ":2: `overflow` must be \"error\", ", "not a table"),
        ("fail-on = true", ":1: `fail-on` must be \"note\", \"warning\" or \"error\", not a boolean", "write fail-on"),
        ("[[budget]]\nseverity = 1", ":2: `severity` must be", "not an integer"),
        ("exclude = [\"web\\app\"]", ":1: between double quotes, a backslash", "with `/`"),
        ("[[budget]]\nfiles = [\n\"c:\\users\"]", ":3: between double quotes, a backslash", "with `/`"),
        ("max-bytes = 32KiB", ":1: ", "in quotes: \"32KiB\""),
        ("max-bytes = 32,768", ":1: ", "write 32768"),
        ("max-bytes: 1", ":1: ", "`key = value`"),
        ("eol = “lf”", ":1: ", "straight quotes"),
        ("waivers = 'no'", ":1: invalid type", "waivers = true or false"),
        ("max-bytes = '32 kilo'", ":1: \"32 kilo\" is not a size", "\"32KiB\""),
        ("[[budget]]\nfiles = 'a'", ":2: invalid type", "files = [\"a\"]"),
        ("\n[[budget]]\nfiles = ['a']", ":2: this [[budget]] has no cap", "add `max-bytes`"),
        ("[[budget]]\nmax-bytes = 1", ":1: this [[budget]] has neither", "files = "),
        ("[[budget]]\nfiles = ['a']\nchains = ['b']", ":1: this [[budget]] has both", "of its own"),
        ("[[budget]]\nfiles = ['!a']\nmax-bytes = 1", ":1: this [[budget]] has no pattern", "add a pattern"),
        ("protect = [' ']", ":1: a title in `protect` is blank", "remove it"),
    ] {
        repo.write(POLICY, text).stage().run("check").exits(2).says(&format!("{POLICY}{cause}")).says(cure);
    }
    for name in ["", "..", "a/b", "a\\b", ".GIT", "a b"] {
        repo.write(POLICY, format!("fix-dir = '{name}'")).stage().run("check").exits(2).says("one plain folder name");
    }
}

#[test]
fn a_backslash_that_toml_accepts_is_still_named() {
    for pattern in ["'web\\tests'", "\"web\\tests\""] {
        adopted(&format!("exclude = [{pattern}]"), &[("web/tests/a", 1)]).run("doctor").says("separate names with `/`");
    }
}

#[test]
fn a_size_may_have_a_unit_in_a_key_or_a_flag() {
    let repo = adopted("max-bytes = '2 kB'\nmax-file-bytes = '1k'\nheadroom = '1KiB'", &[("AGENTS.md", 1025)]);
    assert_eq!(repo.json("show")["max_bytes"], 2000);
    assert_eq!(repo.json("show --max-bytes 32KiB")["max_bytes"], 32_768);
    assert_eq!(repo.findings("doctor"), ["warning low-headroom AGENTS.md", "warning oversized-file AGENTS.md"]);
    repo.run("show --max-bytes 3x").exits(2).says("\"32KiB\"");
}

#[test]
fn the_second_format_opens_whole() {
    let files = [("AGENTS.md", 24_577), ("packages/a/CLAUDE.md", 20_001), ("backend/code", 1)];
    let repo = adopted(&project_text("fixtures/formats/2/codex-budget.toml"), &files);
    repo.write("backend/AGENTS.md", "# Never\n# Security\n[a](agent-notes/a.md)\n".to_owned() + &"x".repeat(4000))
        .stage();
    assert_eq!(repo.json("show")["max_bytes"], 40_000);
    let soft = "warning over-budget packages/a/CLAUDE.md";
    let over = ["error over-budget backend/AGENTS.md", "error over-budget AGENTS.md", soft, soft];
    let findings = repo.findings("doctor");
    assert_eq!(findings[..4], over);
    assert_eq!(findings[4], "warning dead-pointer backend/AGENTS.md");
}
