//! A waiver follows what it names through a rename.

use serde_json::json;

use super::{amounts, land_waived, overflowing, waive};
use crate::support::{POLICY, Repo, text};

#[test]
fn a_waiver_follows_a_renamed_directory_and_no_further() {
    let repo = overflowing();
    repo.git("checkout -qb topic");
    land_waived(&repo, &[("a/AGENTS.md", 20_100), ("a/new/AGENTS.md", 40)]);
    repo.git("mv a front");
    repo.try_commit().exits(0);
    repo.run("check main topic").exits(0).says("urgent");
    repo.write("front/AGENTS.md", text("a", 20_101)).commit();
    repo.run("check main topic").exits(1).says("too small by 1").omits("after a rename");
}

#[test]
fn a_waiver_follows_a_capped_file_that_was_within_its_cap() {
    let repo = Repo::new();
    repo.write(POLICY, "[[budget]]\nfiles = ['*.md']\nmax-bytes = 1000").sized(&[("old.md", 900)]).commit();
    repo.git("checkout -qb topic");
    land_waived(&repo, &[("old.md", 1_100)]);
    repo.git("mv old.md new.md");
    repo.run("check").exits(0);
    repo.commit().run("check main topic").exits(0).says("urgent");
    repo.write("new.md", text("old.md", 1_101)).commit().run("check main topic").exits(1).says("too small by 1");
}

#[test]
fn a_waiver_whose_path_neither_side_has_is_named() {
    let repo = overflowing();
    repo.git("checkout -qb topic");
    let waiver = land_waived(&repo, &[("a/AGENTS.md", 20_100)]);
    repo.git("checkout -q main");
    repo.git("mv a front");
    repo.commit().git("rebase -q main topic");
    repo.run("check main topic").exits(1).says(&format!("{waiver} names a, which neither side of this change has"));
    waive(&repo, "main");
    repo.commit().run("check main topic").exits(0).omits("neither side");
}

#[test]
fn a_waiver_for_a_directory_that_changed_too_much_to_follow_is_named() {
    let repo = Repo::with(&[("a/AGENTS.md", 100)]);
    let waiver = land_waived(&repo, &[("a/AGENTS.md", 40_000)]);
    repo.git("mv a front");
    repo.commit().run("check HEAD~2 HEAD").exits(1).says(&format!("{waiver} names a, which this change removes"));
}

#[test]
fn an_old_pattern_that_matches_nothing_concerns_neither_check_nor_waive() {
    let repo = overflowing();
    repo.write(POLICY, "fail-on = 'warning'\nexclude = ['gone']").commit();
    repo.sized(&[("a/AGENTS.md", 20_010)]).stage();
    assert_eq!(amounts(&repo, ""), json!([["overflow", "a", 10]]));
    repo.run("waive --reason why").exits(0).omits("unmatched-pattern");
    repo.run("check").exits(0);
}
