//! A move, a merge and a clean-up excuse no more than they must.

use serde_json::json;

use super::{assert_overflows, overflows};
use crate::support::{LIMIT, POLICY, Repo, text};

#[test]
fn a_moved_source_file_excuses_nothing() {
    let repo = Repo::with(&[("big/AGENTS.md", 50_000), ("big/util/x.py", 80)]);
    repo.git("mv big/util pkg");
    assert_overflows(repo.sized(&[("pkg/AGENTS.md", 45_000)]), 1, json!([["error", ["pkg"], 12_232]]));
}

#[test]
fn a_shared_license_excuses_nothing() {
    let repo = Repo::new();
    repo.sized(&[("big/AGENTS.md", 50_000)]).write("big/LICENSE", "MIT").commit().git("rm -rq big");
    repo.sized(&[("p/AGENTS.md", 45_000), ("q/AGENTS.md", 44_000)]).write("p/LICENSE", "MIT").write("q/LICENSE", "MIT");
    assert_overflows(&repo, 1, json!([["error", ["p"], 12_232], ["error", ["q"], 11_232]]));
}

#[test]
fn one_source_excuses_one_destination() {
    let repo = Repo::with(&[("big/AGENTS.md", 50_000)]);
    repo.git("mv big same");
    assert_overflows(repo.write("copy/AGENTS.md", text("big", 45_000)), 1, json!([["error", ["copy"], 12_232]]));
}

#[test]
fn a_move_needs_half_of_the_new_text() {
    for (kept, code, expected) in [(20_000, 0, json!([])), (19_960, 1, json!([["error", ["pkg"], 7232]]))] {
        let repo = Repo::with(&[("big/AGENTS.md", 50_000), ("big/code", 1)]);
        repo.git("rm -q big/AGENTS.md");
        assert_overflows(repo.write("pkg/AGENTS.md", text("big", kept) + &text("new", 40_000 - kept)), code, expected);
    }
}

#[test]
fn a_small_file_carries_no_allowance_out_of_a_large_chain() {
    let repo = Repo::with(&[("big/AGENTS.md", 50_000), ("big/tiny/AGENTS.md", 40)]);
    repo.git("mv big/tiny pkg");
    assert_overflows(repo.sized(&[("pkg/sub/AGENTS.md", 45_000)]), 1, json!([["error", ["pkg/sub"], 12_272]]));
}

#[test]
fn a_merge_brings_back_only_what_the_other_side_added() {
    let repo = Repo::with(&[("AGENTS.md", 40_000)]).installed();
    repo.git("checkout -qb side");
    repo.sized(&[("AGENTS.md", 40_001)]).commit().git("checkout -q main");
    repo.sized(&[("AGENTS.md", 100)]).commit().try_git("merge -X theirs side").exits(1).says("error[overflow]");
    assert_eq!(overflows(&repo, "check"), json!([["error", ["."], 7233]]));
    repo.sized(&[("AGENTS.md", LIMIT + 2)]).try_commit().exits(1);
    repo.sized(&[("AGENTS.md", LIMIT + 1)]).try_commit().exits(0);
}

#[test]
fn in_a_merge_a_scope_below_a_moved_one_has_the_same_allowance() {
    let repo = Repo::with(&[("AGENTS.md", 20_000), ("big/AGENTS.md", 20_000)]);
    repo.git("checkout -qb side");
    repo.sized(&[("AGENTS.md", 20_036)]).commit().git("checkout -q main");
    repo.sized(&[("AGENTS.md", 19_966)]).commit().git("merge -q --no-commit -X ours side");
    repo.git("mv big pkg");
    repo.write("pkg/sub/AGENTS.md", "");
    assert_overflows(repo.sized(&[("AGENTS.md", 20_002)]), 0, json!([]));
    assert_overflows(repo.sized(&[("AGENTS.md", 20_003)]), 1, json!([["error", ["pkg", "pkg/sub"], 7235]]));
}

/// Fifty scopes below `dir`, each of which loses 1,040 bytes.
fn many_scopes(repo: &Repo, dir: &str) {
    repo.sized(&[(&format!("{dir}/AGENTS.md"), LIMIT + 1000)]);
    for scope in 0..50 {
        repo.sized(&[(&format!("{dir}/{scope}/AGENTS.md"), 40)]);
    }
}

#[test]
fn a_trim_above_many_scopes_counts_once() {
    let repo = Repo::with(&[("other/AGENTS.md", 40_000)]);
    many_scopes(&repo, "many");
    repo.commit().sized(&[("many/AGENTS.md", LIMIT + 900)]);
    for (growth, code, severity) in [(500, 1, "error"), (11, 1, "error"), (10, 0, "warning")] {
        repo.sized(&[("other/AGENTS.md", 40_000 + growth)]);
        assert_overflows(&repo, code, json!([[severity, ["other"], 7232 + growth]]));
    }
}

#[test]
fn growth_above_many_scopes_counts_once_too() {
    let repo = Repo::with(&[("other/AGENTS.md", 40_000)]);
    many_scopes(&repo, "many");
    repo.commit().sized(&[("other/AGENTS.md", 39_900)]);
    repo.sized(&[("many/AGENTS.md", LIMIT + 1010)]).stage().run("check").exits(0).says("warning[overflow]");
    repo.sized(&[("many/AGENTS.md", LIMIT + 1011)]).stage().run("check").exits(1);
}

#[test]
fn a_folder_that_was_not_judged_brings_no_old_loss_along() {
    for (source, policy) in [("skills/foo", ""), ("tools/.ruler", ""), ("vendor", "exclude = ['vendor']")] {
        let repo = Repo::with(&[(&format!("{source}/AGENTS.md"), 40_284), (&format!("{source}/SKILL.md"), 40)]);
        repo.write(POLICY, policy).commit().git(&format!("mv {source} web"));
        repo.git("rm -qf web/SKILL.md");
        assert_overflows(&repo, 1, json!([["error", ["web"], 7516]]));
    }
}

#[test]
fn a_rename_that_the_policy_follows_keeps_its_old_loss() {
    let repo = Repo::with(&[("web/AGENTS.md", 40_000)]);
    repo.write(POLICY, "directories = ['web']").commit().git("mv web front");
    assert_overflows(repo.write(POLICY, "directories = ['front']"), 0, json!([]));
}
