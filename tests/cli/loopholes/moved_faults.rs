//! Old trouble that only moves is not new, whichever rule reports it.

use crate::support::{POLICY, Repo, text};

#[test]
fn a_claude_md_that_was_alone_may_move_but_not_multiply() {
    let repo = Repo::with(&[("AGENTS.md", 40), ("a/CLAUDE.md", 400)]);
    repo.git("mv a b");
    for command in ["check", "check --worktree"] {
        assert_eq!(repo.findings(command), [""; 0]);
    }
    repo.write("c/CLAUDE.md", text("a/CLAUDE.md", 400)).stage();
    assert_eq!(repo.findings("check --harness codex"), ["note other-agents-only c/CLAUDE.md"]);
}

#[test]
fn a_capped_file_that_cannot_be_measured_may_move_but_not_multiply() {
    let repo = Repo::new();
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9000\n", "a".repeat(64));
    repo.write(POLICY, "[[budget]]\nfiles = ['*.md']\nmax-lines = 1").write(".gitattributes", "*.md filter=lfs");
    repo.write("a/big.md", &pointer).commit().run("doctor").exits(1).says("cannot tell whether a/big.md");
    repo.git("mv a b");
    repo.run("check").exits(0);
    repo.write("c/big.md", &pointer).stage();
    assert_eq!(repo.findings("check"), ["error over-budget c/big.md"]);
}

#[cfg(unix)]
#[test]
fn the_target_of_a_capped_link_may_move_away_from_it() {
    let repo = Repo::new();
    repo.write(POLICY, "[[budget]]\nfiles = ['AGENTS.md']\nmax-bytes = 100").sized(&[("guide.md", 400), ("a/code", 1)]);
    repo.link("AGENTS.md", "guide.md").commit().git("mv guide.md a/AGENTS.md");
    assert_eq!(repo.findings("check"), ["error dangling-link AGENTS.md"]);
    repo.git("rm -q AGENTS.md");
    repo.run("check").exits(0);
}
