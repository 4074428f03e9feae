//! `protect`.

use super::{NOTHING, adopted, found};
use crate::support::{CONFIG, POLICY, Repo, text};

const POLICY_TEXT: &str = "max-bytes = 400\nblock-on = 'new'\nprotect = ['never', 'Security*']\n";
/// The protected section ends after 40 bytes.
const GUIDE: &str = "## NEVER\nPush.\n### Not even\nOn a Friday.\n\n\n## Rest\nOf no weight.\n";

#[track_caller]
fn cut(repo: &Repo) -> Vec<String> {
    found(repo, "protected-section", "check")
}

fn repo(root: usize) -> Repo {
    let repo = adopted(POLICY_TEXT, &[("AGENTS.md", root)]);
    repo.write("a/AGENTS.md", GUIDE).commit();
    repo
}

#[test]
fn the_last_byte_of_a_subsection_counts_whatever_block_on_says() {
    let repo = repo(350);
    assert_eq!(cut(repo.sized(&[("AGENTS.md", 360)])), NOTHING);
    repo.run("check").exits(0);
    assert_eq!(cut(repo.sized(&[("AGENTS.md", 361)])), ["error a/AGENTS.md:4"]);
    repo.run("check").exits(1).says("trim 1 byte from what is read before its end");
}

#[test]
fn a_section_that_was_cut_may_stay_or_move_but_a_new_one_may_not_be_cut() {
    let repo = repo(380);
    assert_eq!(found(&repo, "protected-section", "doctor"), ["error a/AGENTS.md:3"]);
    assert_eq!(cut(repo.sized(&[("AGENTS.md", 400)])), NOTHING);
    repo.git("mv a b");
    assert_eq!(cut(&repo), NOTHING);
    assert_eq!(cut(repo.commit().write("b/AGENTS.md", format!("{GUIDE}## Security notes\n"))), ["error b/AGENTS.md:9"]);
    assert_eq!(cut(repo.write("b/AGENTS.md", GUIDE.repeat(2))).len(), 1);
    assert_eq!(cut(repo.write("b/AGENTS.md", GUIDE).write("b/c/AGENTS.md", GUIDE)), ["error b/c/AGENTS.md:1"]);
}

#[test]
fn a_clean_up_is_no_excuse() {
    let repo = repo(40);
    repo.write(POLICY, POLICY_TEXT.replace("new", "worse"));
    repo.write("a/AGENTS.md", GUIDE.to_owned() + &text("a", 4000)).commit();
    repo.write("a/AGENTS.md", text("a", 400) + GUIDE).stage().run("check").exits(1).omits("error[overflow]");
}

#[test]
fn a_title_that_no_file_has_is_reported() {
    repo(40).run("doctor").exits(0).says("no instruction file has a section titled \"Security*\"").omits("\"never\"");
}

#[test]
fn a_file_that_hides_a_protected_section_is_blocked_unless_it_has_the_section_too() {
    let repo = repo(40);
    assert_eq!(cut(repo.write("a/AGENTS.override.md", "Other rules.\n")), ["error a/AGENTS.md:1"]);
    repo.run("check")
        .exits(1)
        .says("would stop loading a/AGENTS.md")
        .says("copy the section into a/AGENTS.override.md");
    assert_eq!(cut(repo.write("a/AGENTS.override.md", GUIDE)), NOTHING);
    assert_eq!(cut(repo.write("a/AGENTS.override.md", "Other rules.\n").commit().sized(&[("AGENTS.md", 50)])), NOTHING);
}

#[test]
fn a_section_of_the_same_title_elsewhere_on_the_chain_does_not_stand_in_for_a_hidden_one() {
    let repo = repo(40);
    repo.write("AGENTS.md", "## Never\nPull.\n").commit();
    assert_eq!(cut(repo.write("a/AGENTS.override.md", "Other rules.\n")), ["error a/AGENTS.md:1"]);
}

#[test]
fn a_protected_section_may_not_lose_the_fallback_or_the_import_that_loads_it() {
    let repo = adopted("protect = ['never']\nharnesses = ['codex', 'claude-code']", &[]);
    repo.write(CONFIG, "project_doc_fallback_filenames = ['RULES.md']").write("RULES.md", GUIDE);
    repo.write("a/CLAUDE.md", "@more.md\n").write("a/more.md", GUIDE).commit();
    assert_eq!(cut(repo.write(CONFIG, "").write("a/CLAUDE.md", "Text.\n")), ["error RULES.md:1", "error a/more.md:1"]);
    repo.git("rm -qf RULES.md a/more.md");
    assert_eq!(cut(&repo), NOTHING);
}

#[test]
fn a_merge_may_bring_in_a_file_that_hid_a_section_on_its_own_side() {
    let repo = repo(40);
    repo.git("checkout -qb side");
    repo.write("a/AGENTS.override.md", "Other rules.\n").commit().git("checkout -q main");
    repo.git("merge -q --no-commit --no-ff side");
    assert_eq!(cut(&repo), NOTHING);
}

#[test]
fn a_section_that_was_cut_may_be_retitled_but_not_replaced_or_copied() {
    let (repo, retitled) = (repo(400), GUIDE.replace("NEVER", "Security"));
    assert_eq!(cut(repo.write("a/AGENTS.md", &retitled)), NOTHING);
    repo.run("check").exits(0);
    assert_eq!(cut(repo.write("a/AGENTS.md", "## Security\nSomething else.\n")), ["error a/AGENTS.md:1"]);
    assert_eq!(cut(repo.write("a/AGENTS.md", format!("{GUIDE}{retitled}"))), ["error a/AGENTS.md:9"]);
    assert_eq!(cut(repo.sized(&[("AGENTS.md", 360)])), ["error a/AGENTS.md:9"]);
}

#[test]
fn a_directory_may_move_out_from_under_a_protected_section() {
    let repo = repo(40);
    repo.sized(&[("a/b/AGENTS.md", 80)]).commit().git("mv a/b c");
    assert_eq!(cut(&repo), NOTHING);
}
