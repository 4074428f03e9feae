//! A waiver that no parent has adds to what a merge may lose.

use serde_json::json;

use super::{ROOT, amounts, grow, overflowing, waive};
use crate::support::Repo;

/// `topic` is merging `main`, which added 7,424 bytes of loss, and adds 512 of its own.
fn merging() -> Repo {
    let repo = overflowing();
    repo.git("init -q --bare -b main ../server.git");
    repo.git("remote add origin ../server.git");
    repo.git("checkout -qb topic");
    repo.write("other", "x").commit().git("checkout -q main");
    grow(&repo, 7_424).commit().git("push -q origin main topic");
    repo.git("checkout -q topic");
    repo.git("merge -q --no-commit main");
    grow(&repo, 7_936).run("check").exits(1);
    repo
}

#[test]
fn waive_writes_only_what_exceeds_the_merges_allowance() {
    let repo = merging();
    assert_eq!(amounts(&repo, ""), json!([["overflow", "a", 512], ["overflow", "b", 512]]));
    waive(&repo, "");
    grow(&repo, 7_937).run("check").exits(1).says("too small by 1");
    grow(&repo, 7_936).try_commit().exits(0);
    repo.run("check main topic").exits(0);
    repo.sized(&[("AGENTS.md", ROOT + 7_937)]).commit().run("check main topic").exits(1);
}

#[test]
fn a_push_of_a_merge_advises_a_waiver_for_the_excess_alone() {
    let repo = merging();
    repo.commit().run("install --stage pre-push").exits(0);
    let bases = ["origin/topic", "main"].map(|name| repo.git(&format!("rev-parse --short=12 {name}"))).join(" ");
    repo.try_git("push origin topic").exits(1).says(&format!("waive {bases} --reason TEXT"));
    assert_eq!(amounts(&repo, &bases), json!([["overflow", "a", 512], ["overflow", "b", 512]]));
    waive(&repo, &bases);
    repo.commit().try_git("push origin topic").exits(0);
}
