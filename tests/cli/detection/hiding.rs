//! When `hidden-agents-md` blocks a commit, for an agent that nobody named.

use crate::support::{Repo, text};

#[test]
fn a_first_claude_md_that_only_links_to_the_rules_is_blocked() {
    let repo = Repo::with(&[("AGENTS.md", 500)]).installed();
    let blocked = repo.write("CLAUDE.md", "See [the rules](AGENTS.md).\n").try_commit().exits(1);
    blocked.says("error[hidden-agents-md]").says("hidden-agents-md = \"off\"");
    repo.write("CLAUDE.md", "@AGENTS.md\n").try_commit().passes_in_silence();
    repo.write("CLAUDE.md", "Be brief.\n").try_commit().exits(1).says("error[hidden-agents-md]");
}

#[cfg(unix)]
#[test]
fn replacing_the_link_is_blocked() {
    let repo = Repo::with(&[("AGENTS.md", 500)]);
    repo.link("CLAUDE.md", "AGENTS.md").commit().write("CLAUDE.md", "Be brief.\n").stage();
    assert_eq!(repo.findings("check")[0], "error hidden-agents-md AGENTS.md");
}

#[test]
fn any_other_way_to_hide_a_file_is_a_warning() {
    let repo = Repo::with(&[("AGENTS.md", 500), ("web/code", 1)]);
    repo.write("web/CLAUDE.md", "Be brief.\n").stage();
    assert_eq!(repo.findings("check")[0], "warning hidden-agents-md AGENTS.md");
    assert_eq!(repo.findings("check --harness claude-code"), ["error hidden-agents-md AGENTS.md"]);

    let repo = Repo::with(&[("CLAUDE.md", 500), ("web/code", 1)]);
    assert_eq!(
        repo.sized(&[("web/AGENTS.md", 50)]).stage().findings("check"),
        ["warning hidden-agents-md web/AGENTS.md"]
    );
}

#[test]
fn copies_that_diverge_get_only_diverged_copy() {
    for title in ["", "# For Claude\n\n"] {
        let repo = Repo::new();
        repo.write("AGENTS.md", text("one", 400)).write("CLAUDE.md", title.to_owned() + &text("one", 400)).commit();
        assert!(repo.findings("doctor").is_empty());
        assert_eq!(
            repo.write("AGENTS.md", text("one", 440)).stage().findings("check"),
            ["note diverged-copy AGENTS.md"]
        );
    }
}
