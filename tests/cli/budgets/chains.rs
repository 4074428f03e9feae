//! `[[budget]]` with `chains`.

use super::{NOTHING, adopted, found};
use crate::support::POLICY;

fn cap(patterns: &str) -> String {
    format!("[[budget]]\nchains = [{patterns}]\nmax-bytes = 800\n")
}

#[test]
fn a_chain_counts_every_file_cut_or_not_and_only_where_it_is_named() {
    let policy = format!("max-bytes = 100\n{}[rules]\noverflow = 'off'", cap("'a'"));
    let repo = adopted(&policy, &[("AGENTS.md", 400), ("a/AGENTS.md", 400), ("a/b/AGENTS.md", 400)]);
    assert_eq!(found(repo.sized(&[("a/b/AGENTS.md", 900)]), "over-budget", "check"), NOTHING);
    assert_eq!(found(repo.sized(&[("AGENTS.md", 401)]), "over-budget", "check"), ["error AGENTS.md:11"]);
    repo.run("check").exits(1).says("the chain of a would have 801 bytes").says("trim 1 byte from AGENTS.md");
    repo.commit().sized(&[("AGENTS.md", 300), ("a/AGENTS.md", 501)]).stage().run("check").exits(0);
}

#[test]
fn a_directory_that_is_no_scope_has_the_chain_above_it() {
    let repo = adopted(&cap("'/a/src'"), &[("a/AGENTS.md", 800), ("a/src/code", 1)]);
    repo.sized(&[("AGENTS.md", 1)]).stage().run("check").exits(1).says("the chain of a/src would have 801");
}

#[test]
fn one_edit_is_one_finding_and_doctor_lists_each_chain() {
    let repo = adopted(&cap("'**'"), &[("AGENTS.md", 400), ("a/AGENTS.md", 500), ("b/AGENTS.md", 600)]);
    assert_eq!(found(repo.sized(&[("AGENTS.md", 426)]), "over-budget", "check"), ["error AGENTS.md:11"]);
    repo.run("check").says("the chain of b would grow by 26 bytes").says("where: a and b");
    assert_eq!(found(&repo, "over-budget", "doctor").len(), 2);
}

#[test]
fn a_chain_may_move_within_the_budget_or_with_its_pattern_but_not_into_it() {
    let files = [("pkg/a/AGENTS.md", 900), ("pkg/a/src/code", 1), ("free/AGENTS.md", 900)];
    for (before, rename, after, code) in [
        ("'pkg/*'", "pkg/a pkg/b", "'pkg/*'", 0),
        ("'pkg/*/src'", "pkg/a pkg/b", "'pkg/*/src'", 0),
        ("'pkg/a'", "pkg/a pkg/b", "'pkg/b'", 0),
        ("'pkg/*'", "free pkg/b", "'pkg/*'", 1),
    ] {
        let repo = adopted(&cap(before), &files);
        repo.git(&format!("mv {rename}"));
        repo.write(POLICY, cap(after)).stage().run("check").exits(code);
    }
}

#[test]
fn each_harness_has_its_own_chain() {
    let repo = adopted(&cap("'.'"), &[("AGENTS.md", 10), ("CLAUDE.md", 10)]);
    repo.sized(&[("CLAUDE.md", 900)]).stage().run("check").exits(0);
    repo.run("check --harness codex --harness shipfox-claude").exits(1).says("the chain of the root");
}

#[test]
fn a_pattern_that_names_no_judged_directory_is_reported() {
    let repo = adopted("", &[("a/AGENTS.md", 900), ("b/AGENTS.md", 1)]);
    repo.write(POLICY, cap("'a', 'c'"))
        .stage()
        .run("check")
        .exits(0)
        .says("\"c\" matches no directory")
        .says("100 over");
    repo.write(POLICY, format!("directories = ['b']\n{}", cap("'a'"))).stage();
    repo.run("check").says("\"a\" matches no directory that is judged");
}

#[test]
fn a_waiver_covers_each_chain_and_file_by_exactly_its_growth() {
    let policy = cap("'**'") + "[[budget]]\nfiles = ['/AGENTS.md']\nmax-lines = 9";
    let repo = adopted(&policy, &[("AGENTS.md", 400), ("a/AGENTS.md", 500), ("b/AGENTS.md", 390)]);
    repo.sized(&[("AGENTS.md", 426)]).stage().run("waive --reason release").exits(0);
    assert_eq!(found(&repo, "over-budget", "check"), ["note AGENTS.md:11"; 2]);
    repo.run("check").exits(0);
    repo.sized(&[("b/AGENTS.md", 391)]).stage().run("check").exits(1);
    repo.sized(&[("b/AGENTS.md", 390), ("AGENTS.md", 427)]).stage().run("check").exits(1);
}
