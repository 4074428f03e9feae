//! Faults from public reports, each found with no flag and no config.

use super::{NOTHING, repository};
use crate::support::Repo;

fn staged(files: &[(&str, &str)]) -> Repo {
    let repo = repository(&[("src/x.py", "")]);
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.stage();
    repo
}

#[test]
fn a_cursor_rule_with_the_wrong_extension() {
    let repo = staged(&[(".cursor/rules/style.md", "Be brief.\n")]);
    assert_eq!(repo.findings("check"), ["warning unsent-file .cursor/rules/style.md"]);
}

#[test]
fn cursors_rules_folder_as_a_file() {
    let repo = staged(&[(".cursor/rules", "Be brief.\n")]);
    assert_eq!(repo.findings("check"), ["warning unsent-file .cursor/rules"]);
    repo.run("check").says("it is a file").says("move .cursor/rules to .cursorrules");
    repo.write(".cursorrules", "Other.\n")
        .stage()
        .run("check")
        .says(".cursor/rules/rules.mdc")
        .omits("to .cursorrules");
}

#[test]
fn a_claude_code_rule_with_another_tools_key() {
    const RULE: &str = ".claude/rules/python.md";
    let rule = |header: &str| format!("---\n{header}\n---\nType it.\n");
    for (header, working) in [
        ("applyTo: \"**/*.py\"", "paths: \"**/*.py\""),
        ("globs:\n  - '*.py'\n  - ./web/**", "paths: \"*.py,web/**\""),
        ("paths:\n  - *.py", "paths: \"*.py\""),
    ] {
        let repo = staged(&[(RULE, &rule(header))]);
        assert_eq!(repo.findings("check"), [format!("warning misread-front-matter {RULE}")]);
        repo.run("check").says("always loads").says(&format!("`{working}`"));
        assert_eq!(repo.write(RULE, rule(working)).stage().findings("check"), NOTHING);
    }
    for meant in
        ["applyTo: '**'", "globs: '*.py'\nalwaysApply: true", "globs: '*.ts'\npaths: '*.py'", "globs:", "paths: []"]
    {
        assert_eq!(staged(&[(RULE, &rule(meant))]).findings("check"), NOTHING, "{meant}");
    }
}

#[test]
fn an_import_with_a_space() {
    let repo = staged(&[
        ("AGENTS.md", "Text."),
        ("CLAUDE.md", "@AGENTS.md. Ask @alice about it.\nSee @docs/team notes.md, please.\n"),
    ]);
    assert_eq!(repo.findings("check"), NOTHING);
    repo.commit().write("docs/team notes.md", "Text.\n").stage();
    assert_eq!(repo.findings("check"), ["warning dead-import CLAUDE.md"]);
    repo.run("check").says(r"write `@docs/team\ notes.md` in place of `@docs/team notes.md` at CLAUDE.md:2");
    repo.write("CLAUDE.md", "@AGENTS.md\nSee @docs/team\\ notes.md, please.\n").stage();
    assert_eq!(repo.findings("check"), NOTHING);
    repo.run("show --harness claude-code").says("docs/team notes.md");
}

#[test]
fn a_nested_git_marker_or_a_submodule_is_named_with_the_file_that_it_leaves_out() {
    const NOTE: &str = "app/.git marks a project root, so Codex leaves out AGENTS.md in app";
    let repo = Repo::with(&[("AGENTS.md", 100), ("app/AGENTS.md", 10)]);
    repo.write("app/.git", "");
    for command in ["show app", "show app --worktree", "explain app/x.py"] {
        repo.run(command).says(NOTE).omits("differs on the disk");
    }
    repo.run("explain app/x.py --worktree").says("no: above its root");
    repo.git("rm -rq --cached app");
    repo.git(&format!("update-index --add --cacheinfo 160000,{},app", repo.git("rev-parse HEAD")));
    repo.run("show app").says(NOTE);
}
