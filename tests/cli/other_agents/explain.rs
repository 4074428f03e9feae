//! `explain PATH`.

use serde_json::{Value, json};

use super::repository;
use crate::support::{CONFIG, Repo, column, snapshot, text};

fn three_agents() -> Repo {
    let api = text("api", 22_000) + "Refunds need a ticket.\n" + &text("rest", 1069);
    repository(&[
        ("AGENTS.md", &("REFUNDS are final.\n".to_owned() + &text("root", 13_760))),
        ("CLAUDE.md", "@AGENTS.md\n\n<!-- refunds: ask first -->\n"),
        ("api/AGENTS.md", &api),
        ("api/pay.py", ""),
        (".claude/rules/py.md", "---\npaths: '*.py'\n---\nType the refunds.\n"),
        (".claude/rules/ts.md", "---\npaths: '*.ts'\n---\nBe strict.\n"),
        (".cursor/rules/py.mdc", "---\nglobs: **/*.py\n---\nType it.\n"),
        (".cursor/rules/ask.mdc", "---\ndescription: Refunds\n---\nAsk.\n"),
    ])
}

/// Each file of one column, as `arrives path`.
fn arrivals(explained: &Value, column: usize) -> Vec<String> {
    let files = explained["agents"][column]["files"].as_array().unwrap().iter();
    files.map(|file| format!("{} {}", file["arrives"].as_str().unwrap(), file["path"].as_str().unwrap())).collect()
}

#[test]
fn each_agent_that_is_used_has_a_column() {
    let repo = three_agents();
    snapshot("explain-path", &repo.run("explain api/pay.py").exits(0).stdout);
    repo.run("explain api/pay.py --all").says(".claude/rules/ts.md");
    let mut explained = repo.json("explain api/pay.py");
    assert_eq!(column(&explained["agents"], "harness"), json!(["codex", "codex", "claude-code", "cursor"]));
    assert_eq!(column(&explained["agents"], "cwd"), json!([".", "api", ".", "."]));
    assert_eq!(arrivals(&explained, 0), ["start AGENTS.md", "never api/AGENTS.md"]);
    assert_eq!(arrivals(&explained, 1), ["start AGENTS.md", "cut api/AGENTS.md"]);
    assert_eq!(explained["agents"][2]["files"][1]["reason"], "CLAUDE.md hides it");

    let mut shown = repo.json("show api/pay.py");
    (explained["agents"], explained["notes"], shown["agents"], shown["notes"]) = Default::default();
    assert_eq!(explained, shown);
}

#[test]
fn find_gives_the_fate_of_each_line() {
    let repo = three_agents();
    snapshot("explain-find", &repo.run("explain api/pay.py --find refunds").exits(0).stdout);
    let found = repo.json("explain api/pay.py --find refunds");
    assert_eq!(
        found["agents"][1]["files"][1]["lines"],
        json!([{ "line": 551, "text": "Refunds need a ticket.", "arrives": "cut" }])
    );
    let early = repo.json("explain api/pay.py --find api");
    assert_eq!(early["agents"][1]["files"][0]["lines"][0]["arrives"], "start");
    repo.run("explain api/pay.py --find zebra").exits(1).says("No line holds \"zebra\"");
    repo.run("explain --find refunds").exits(0).says("AGENTS.md:1").omits("api/");
    repo.run("explain api --find=").exits(2);
}

#[test]
fn find_follows_pointers_and_prints_text_as_text() {
    let pointer = |name| format!("\nSee [it](AGENTS.d/{name}.md).\n\n");
    let repo = repository(&[
        ("AGENTS.md", &(pointer("early") + &text("root", 40_000) + &pointer("late"))),
        ("AGENTS.d/early.md", "A \u{1b}[31mZEBRA\n"),
        ("AGENTS.d/late.md", "zebra\n"),
    ]);
    repo.run("explain . --find zebra").exits(0).says("| A \\x1b[31mZEBRA").omits("\u{1b}");
    let found = repo.json("explain . --find zebra");
    assert_eq!(arrivals(&found, 0), ["request AGENTS.d/early.md", "never AGENTS.d/late.md"]);
}

#[test]
fn a_path_need_not_exist() {
    let repo = three_agents();
    let explained = repo.run("explain api/new/deep/x.ts --format json").exits(0).json();
    assert_eq!([&explained["requested_cwd"], &explained["cwd"]], ["api/new/deep/x.ts", "api"]);
    assert!(arrivals(&explained, 2).contains(&"read .claude/rules/ts.md".to_owned()));
    repo.run("explain ./overflow").exits(0).says("overflow is not tracked");
    repo.run("explain no-such-rule").exits(2).says("write `./no-such-rule`");
    for outside in ["../x.py", "api/pay.py/x"] {
        repo.run(&format!("explain {outside}")).exits(1).says("is not a directory of the project");
    }
}

#[test]
fn a_directory_gets_the_rules_for_its_files() {
    let repo = three_agents();
    repo.write(".claude/rules/api.md", "---\npaths: api/**\n---\nAll.\n").stage();
    let shown = repo.run("explain api --harness claude-code").exits(0).omits("ts.md").stdout;
    let row = |name: &str| shown.lines().find(|line| line.contains(name)).unwrap();
    assert!(row("api.md").ends_with("by its pattern") && row("py.md").ends_with("for some files"), "{shown}");
}

#[test]
fn cursors_globs_are_read_as_documented_and_doubt_is_said() {
    let rule = |globs| format!("---\nglobs: {globs}\n---\nText.\n");
    let repo = repository(&[("api/pay.py", "")]);
    for (globs, cell) in
        [("api/*.{py,ts}", "by its pattern"), ("*.py", "perhaps by pattern"), ("web/**", "no: other files")]
    {
        repo.write(".cursor/rules/r.mdc", rule(globs)).stage();
        repo.run("explain api/pay.py --all").says(cell).says("comes from its documentation");
    }
}

#[test]
fn a_table_that_would_be_too_wide_is_a_list() {
    let (repo, dir) = (three_agents(), "services/payments/providers/card-networks");
    repo.write(format!("{dir}/AGENTS.md"), "Long. ".repeat(40) + &"x".repeat(300)).stage();
    for find in ["", "--find long"] {
        let shown = repo.run(&format!("explain {dir}/x.py {find}")).exits(0).says("\n  Codex at .").stdout;
        assert!(shown.lines().all(|line| line.len() <= 100 || line.starts_with("note")), "{shown}");
    }
}

#[test]
fn what_codex_passes_over_is_named_and_a_refusal_is_no_pass() {
    let repo = repository(&[("AGENTS.md", "Old.\n"), ("AGENTS.override.md", "New.\n")]);
    repo.run("explain x.py").exits(0).says("no: AGENTS.override.md hides");
    repo.write(CONFIG, "oops").stage().run("explain x.py").exits(1).says("invalid-config").omits("No instruction");
}

#[test]
fn claude_code_cuts_a_long_file_that_it_loads_later() {
    let repo = repository(&[("a/CLAUDE.md", &text("a", 160_000)), ("a/b/AGENTS.md", &text("b", 101_000))]);
    repo.run("explain a/b/x.py --harness claude-code").says("cut at :3751").says("cut at :51");
}
