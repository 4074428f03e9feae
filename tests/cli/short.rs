//! `--format short`.

use crate::support::{Repo, text};

#[test]
fn a_change_is_pinned_to_the_edit_and_a_snapshot_to_the_cut() {
    let repo = Repo::with(&[("AGENTS.md", 20_000), ("web/AGENTS.md", 10_000), ("web/code", 1)]);
    assert_eq!(repo.run("check --format short").exits(0).both(), "");
    repo.sized(&[("AGENTS.md", 24_000)]).stage();
    for command in ["check", "check --worktree", "hook"] {
        assert_eq!(
            repo.run(&format!("{command} --format short")).exits(1).stdout,
            "AGENTS.md:501:1: error[overflow]: Codex would lose the last 1,232 bytes of web/AGENTS.md \
             (at web/AGENTS.md:220)\n"
        );
    }
    assert_eq!(
        repo.run("doctor --format short").exits(1).stdout,
        "web/AGENTS.md:220:9: error[overflow]: Codex loses the last 1,232 bytes of web/AGENTS.md\n"
    );
    repo.run("show --format short").exits(2).says("`show` has no short format");
}

#[test]
fn a_column_counts_characters_and_notes_go_to_stderr() {
    let repo = Repo::with(&[("code", 1)]);
    repo.write("AGENTS.md", text("rule", 32_000) + &"\u{8a9e}".repeat(300)).stage();
    assert!(repo.run("doctor --format short").stdout.starts_with("AGENTS.md:801:257: error[overflow]: "));
    let run = repo.run("check --format short").exits(1);
    assert_eq!(run.stdout.lines().count(), 1);
    assert!(run.stderr.starts_with("note: "), "{}", run.stderr);
}

#[cfg(unix)]
#[test]
fn a_name_cannot_begin_another_line() {
    let (repo, dir) = (Repo::new(), "a\nb \u{1b}");
    repo.write(format!("{dir}/AGENTS.md"), text("rule", 40_000)).write(format!("{dir}/code"), "").stage();
    let lines = repo.run("doctor --format short").exits(1).stdout;
    assert!(lines.starts_with(r"a\nb \x1b/AGENTS.md:820:9: ") && lines.lines().count() == 1, "{lines}");
}
