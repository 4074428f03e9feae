//! Directories that are one where case is ignored.

use crate::support::Repo;

fn noted(repo: &Repo, command: &str) -> Vec<String> {
    repo.stage().findings(command).into_iter().filter(|finding| finding.contains("case-overflow")).collect()
}

#[test]
fn growth_on_either_spelling_is_noted_and_shrinking_is_not() {
    let repo = Repo::with(&[("Web/AGENTS.md", 20_000), ("web/ui/AGENTS.md", 12_768), ("web/ui/code", 1)]);
    assert!(noted(&repo, "doctor").is_empty());
    assert_eq!(noted(repo.sized(&[("Web/AGENTS.md", 20_100)]), "check"), ["note case-overflow Web/AGENTS.md"]);
    repo.run("check --fail-on note").says("joins the chain of web/ui, and Codex loses 100 bytes");
    assert_eq!(noted(repo.commit().sized(&[("web/ui/AGENTS.md", 12_769)]), "check").len(), 1);
    assert!(noted(repo.sized(&[("web/ui/AGENTS.md", 12_767)]), "check").is_empty());
    assert_eq!(noted(&repo, "doctor").len(), 1);
    assert!(noted(&repo, "doctor --exclude web/ui").is_empty());
}

#[test]
fn a_config_under_the_other_spelling_sets_the_limit() {
    let repo = Repo::with(&[("\u{c9}t\u{e9}/AGENTS.md", 20_000), ("\u{e9}t\u{e9}/ui/AGENTS.md", 20_000)]);
    assert_eq!(noted(&repo, "doctor").len(), 1);
    assert!(noted(repo.limit("\u{c9}t\u{e9}", 50_000), "doctor").is_empty());
}
