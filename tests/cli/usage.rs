//! Bad input, paths as typed, and the shape of the JSON.

use serde_json::json;

use crate::support::{CONFIG, Repo, column, snapshot, text};

#[test]
fn what_cannot_run_exits_2_and_names_the_cause() {
    Repo::plain().run("check").exits(2).says("not a git repository");
    let repo = Repo::with(&[("AGENTS.md", 10)]);
    for (arguments, cause) in [
        ("diff nope", "unknown revision 'nope'"),
        ("check HEAD..nope", "unknown revision 'nope'"),
        ("show --rev HEAD:AGENTS.md", "names a file"),
        ("log HEAD^{tree}", "is not a commit"),
        ("check --nope", "--nope"),
        ("shwo", "'show'"),
        ("show --max-bytes=-1", "--max-bytes"),
        ("scan --format sarif", "use human or json"),
        ("doctor --harness windsurf", "codex, shipfox-pi, shipfox-claude"),
        ("explain overflwo", "did you mean `overflow`"),
        ("check --worktree HEAD HEAD", "both ends"),
    ] {
        assert_eq!(repo.run(arguments).exits(2).says(cause).stdout, "", "{arguments}");
    }
}

#[test]
fn no_command_is_check() {
    let repo = Repo::with(&[("AGENTS.md", 10)]);
    repo.run("").exits(0).says("Nothing is lost");
    repo.sized(&[("AGENTS.md", 11)]).stage().run("--max-bytes 10 HEAD").exits(1);
}

#[test]
fn paths_are_typed_from_the_current_directory_and_reported_from_the_root() {
    let repo = Repo::with(&[("AGENTS.md", 10), ("a/AGENTS.md", 20), ("a/b/code.rs", 1)]);
    for (typed, cwd) in [("", "a"), ("b", "a/b"), ("b/code.rs", "a/b"), ("..", "."), ("../a/./b/", "a/b")] {
        assert_eq!(repo.at("a").json(&format!("show {typed}"))["cwd"], cwd, "{typed}");
    }
    assert_eq!(repo.at("a").json("explain b")["cwd"], "a/b");
    for typed in ["gone", "../.."] {
        let chain = repo.run(&format!("show {typed} --format json")).exits(1).json();
        assert_eq!(
            [&chain["cwd"], &chain["lost_bytes"], &chain["complete"]],
            [&json!(null), &json!(null), &json!(false)]
        );
        assert_eq!(column(&chain["problems"], "rule"), json!(["incomplete"]));
    }
}

#[test]
fn project_root_begins_chains_below_the_top() {
    let repo = Repo::with(&[("AGENTS.md", 40_000), ("a/AGENTS.md", 20), ("a/b/AGENTS.md", 5)]);
    assert_eq!(column(&repo.json("scan --project-root a")["directories"], "charged_bytes"), json!([25, 20]));
}

#[test]
fn show_scan_and_json_keep_their_shape() {
    let repo = Repo::new();
    repo.write(".codex/config.toml", "project_doc_max_bytes = 300\nproject_doc_fallback_filenames = ['TEAM.md']\n");
    repo.write("AGENTS.md", format!("# Root\n{}", text("root", 120))).sized(&[("TEAM.md", 40), ("b/TEAM.md", 80)]);
    repo.write("a/AGENTS.md", format!("# A\n{}## Late\nrule\n", text("a", 200))).commit();
    snapshot("show", &repo.run("show a").exits(0).stdout);
    snapshot("scan", &repo.run("scan").exits(0).stdout);
    snapshot("show-json", &repo.run("show a --format json").stdout);
    let scan = repo.json("scan");
    assert_eq!(column(&scan["files"], "shadowed_by"), json!([null, "AGENTS.md", null, null]));
    assert_eq!(column(&scan["directories"], "cwd"), json!(["a", "b", "."]));
}

#[test]
fn show_does_not_credit_a_broken_setting_with_the_default() {
    let repo = Repo::new();
    repo.write(CONFIG, "project_doc_max_bytes = '1'\nproject_doc_fallback_filenames = 1\n").stage();
    let report = repo.run("show").exits(1).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(report.contains("limit invalid .codex/config.toml:1 fallbacks invalid .codex/config.toml:2"), "{report}");
}

#[test]
fn colour_is_used_only_when_asked_for() {
    let repo = Repo::with(&[("AGENTS.md", 40_000)]);
    repo.run("doctor").omits("\x1b");
    repo.run("doctor --color always").says("\x1b[");
    repo.run("doctor --color always --format json").omits("\x1b");
}

#[test]
fn reading_changes_neither_the_index_nor_the_worktree() {
    let repo = Repo::with(&[("AGENTS.md", 10)]);
    repo.sized(&[("AGENTS.md", 40_000)]).stage().write("AGENTS.md", "unstaged");
    let before = (repo.read(".git/index"), repo.read("AGENTS.md"));
    for command in ["check", "hook", "diff --patch", "show", "scan --worktree", "doctor", "log"] {
        assert!(repo.run(command).code < 2, "{command}");
    }
    assert_eq!((repo.read(".git/index"), repo.read("AGENTS.md")), before);
}

#[test]
fn the_short_help_has_the_flags_that_most_people_need() {
    let repo = Repo::plain();
    repo.run("waive -h").says("--reason").says("--harness").omits("--root-marker");
    repo.run("fix -h").says("--write").says("--plan").omits("--policy-rev");
    repo.run("check --help").says("--root-marker").says("--policy-rev").says("--no-waivers");
}

#[test]
fn the_man_page_and_completions_cover_the_commands() {
    let repo = Repo::plain();
    repo.run("man").exits(0).says(".SH DOCTOR").says(r"\-\-block\-on");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        repo.run(&format!("completions {shell}")).exits(0).says("doctor").says("block-on");
    }
}

#[test]
fn the_help_of_each_command_opens_with_its_line_in_the_overview() {
    let repo = Repo::plain();
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let overview = repo.run("-h").exits(0).stdout;
    let listed = overview.split("Commands:\n").nth(1).unwrap().split("\n  help ").next().unwrap();
    let commands = listed.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut opened = String::new();
    for command in commands.filter(|word| !word.is_empty()) {
        let help = repo.run(&format!("help {command}")).exits(0).stdout;
        opened += &format!("{command} {} ", help.split("Usage:").next().unwrap());
    }
    assert_eq!(words(&opened), words(listed));
}
