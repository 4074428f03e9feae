//! Text that a team wrote and Codex gets none of.

use crate::support::{CONFIG, POLICY, Repo};

const CODEX_ALONE: &str = "harnesses = ['codex']";
const NOTHING: [&str; 0] = [];

/// As reported in future-architect/uzomuzo-oss#499.
#[test]
fn a_repository_with_only_claude_files_is_told_so_in_a_note() {
    let repo = Repo::with(&[("CLAUDE.md", 3000), (".claude/rules/style.md", 500), ("pkg/CLAUDE.md", 300)]);
    repo.run("doctor").exits(0).says(".claude/rules");
    for source in ["", "--worktree", "--rev HEAD"] {
        let expected = ["note other-agents-only CLAUDE.md", "note other-agents-only pkg/CLAUDE.md"];
        assert_eq!(repo.findings(&format!("doctor --harness codex {source}")), expected);
    }
    repo.run("scan --format json").exits(0).omits("pkg").omits("CLAUDE.md");
    assert_eq!(repo.findings("doctor --harness shipfox-pi --exclude pkg"), NOTHING);
    repo.write(POLICY, "exclude = ['pkg']").stage();
    assert_eq!(repo.findings("doctor"), ["note other-agents-only CLAUDE.md"]);
    repo.write(CONFIG, "project_doc_fallback_filenames = ['CLAUDE.md']").stage();
    assert_eq!(repo.findings("doctor"), NOTHING);
}

#[test]
fn only_the_change_that_leaves_a_claude_file_alone_is_told() {
    let repo = Repo::with(&[("a/AGENTS.md", 80), ("a/.claude/CLAUDE.md", 300), ("a/code", 1), ("b/CLAUDE.md", 300)]);
    repo.write(POLICY, CODEX_ALONE).commit();
    assert_eq!(repo.findings("doctor"), ["note other-agents-only b/CLAUDE.md"]);
    repo.sized(&[("b/CLAUDE.md", 400)]).stage().run("hook").passes_in_silence();
    repo.git("rm -q a/AGENTS.md");
    repo.sized(&[("b/new/CLAUDE.md", 300)]).stage();
    let expected = ["note other-agents-only a/.claude/CLAUDE.md", "note other-agents-only b/new/CLAUDE.md"];
    assert_eq!(repo.findings("check"), expected);
    assert_eq!(repo.findings("check --worktree"), expected);
}

/// As reported in Comfy-Org/ComfyUI#14757.
#[cfg(unix)]
#[test]
fn a_link_that_was_committed_as_text_is_an_unexpanded_import() {
    let repo = Repo::with(&[("CLAUDE.md", 9000)]);
    repo.write(POLICY, CODEX_ALONE).write("AGENTS.md", "CLAUDE.md").stage();
    assert_eq!(repo.findings("check"), ["note unexpanded-import AGENTS.md"]);
    repo.run("check --fail-on note").exits(1).says("Codex gets 9 bytes and none of CLAUDE.md");
    assert_eq!(repo.link("AGENTS.md", "CLAUDE.md").stage().findings("check"), NOTHING);
}

#[cfg(unix)]
#[test]
fn another_import_is_new_and_a_link_imports_from_where_its_target_is() {
    let repo = Repo::with(&[("docs/a.md", 10), ("docs/b.md", 10)]);
    repo.write("docs/rules.md", "@a.md\n").link("AGENTS.md", "docs/rules.md").commit();
    assert_eq!(repo.write("docs/rules.md", "Read @a.md\n").stage().findings("check"), NOTHING);
    repo.write("docs/rules.md", "@a.md @b.md @/docs/a.md\n").stage().run("check").says("docs/a.md or docs/b.md");
}
