//! Merges and the other ways in which git makes a commit.

use crate::support::Repo;

fn base() -> Repo {
    Repo::with(&[("AGENTS.md", 10_000), ("a/AGENTS.md", 10_000), ("a/code", 1), ("notes", 1)]).installed()
}

/// Commits `files` on a new branch from main, past the hooks.
fn branch(repo: &Repo, name: &str, files: &[(&str, usize)]) {
    repo.git(&format!("checkout -qb {name} main"));
    repo.sized(files).commit().git("checkout -q main");
}

#[test]
fn two_branches_that_each_fit_are_blocked_together() {
    let repo = base();
    branch(&repo, "side", &[("a/AGENTS.md", 17_000)]);
    repo.sized(&[("AGENTS.md", 17_000)]).commit();
    repo.try_git("merge side").exits(1).says("lose the last 1,232 bytes").says("cause: the merge brings together");
    repo.try_git("commit -m again").exits(1);
}

#[test]
fn loss_that_a_branch_has_already_can_be_merged() {
    let repo = base();
    branch(&repo, "side", &[("a/AGENTS.md", 30_000)]);
    repo.write("notes", "main").commit().try_git("merge side").exits(0);
}

#[test]
fn a_conflicted_merge_accepts_the_branchs_loss_and_no_more() {
    let repo = base();
    branch(&repo, "side", &[("a/AGENTS.md", 30_000), ("notes", 5)]);
    repo.write("notes", "main").commit().try_git("merge side").exits(1).says("CONFLICT");
    repo.run("check").exits(0);
    repo.write("notes", "both").sized(&[("a/AGENTS.md", 30_001)]).try_commit().exits(1).says("trim 1 byte ");
    repo.sized(&[("a/AGENTS.md", 30_000)]).try_commit().exits(0);
}

#[test]
fn a_stale_branch_cannot_undo_a_clean_up() {
    let repo = Repo::with(&[("AGENTS.md", 40_000)]).installed();
    branch(&repo, "stale", &[("notes", 5)]);
    repo.sized(&[("AGENTS.md", 100)]).commit().git("merge -q --no-commit stale");
    repo.sized(&[("AGENTS.md", 40_000)]).try_commit().exits(1);
}

#[test]
fn an_octopus_merge_accepts_each_parent_but_not_their_sum() {
    let repo = base();
    branch(&repo, "lossy", &[("b/AGENTS.md", 30_000)]);
    branch(&repo, "plain", &[("other", 5)]);
    branch(&repo, "deep", &[("a/AGENTS.md", 17_000)]);
    branch(&repo, "top", &[("a/c/AGENTS.md", 10_000)]);
    repo.write("notes", "main").commit().try_git("merge plain lossy").exits(0);
    repo.try_git("merge deep top").exits(1).says("a/c/AGENTS.md");
}

#[test]
fn a_squash_merge_is_an_ordinary_commit() {
    let repo = base();
    branch(&repo, "side", &[("a/AGENTS.md", 30_000)]);
    repo.git("merge -q --squash side");
    repo.try_commit().exits(1);
}

#[test]
fn an_amend_is_judged_on_its_new_edits() {
    let repo = base();
    repo.sized(&[("a/AGENTS.md", 30_000)]).commit().try_git("commit -q --amend -m reworded").passes_in_silence();
    repo.sized(&[("a/AGENTS.md", 30_001)]).try_git("commit -qa --amend -m more").exits(1);
}

#[test]
fn a_commit_inside_a_rebase_or_cherry_pick_is_judged_against_its_new_parent() {
    for command in ["cherry-pick side", "rebase main side"] {
        let repo = base();
        branch(&repo, "side", &[("a/AGENTS.md", 17_000), ("notes", 5)]);
        repo.sized(&[("AGENTS.md", 17_000)]).write("notes", "main").commit().try_git(command).exits(1);
        repo.write("notes", "both").try_commit().exits(1).says("1,232");
        repo.sized(&[("a/AGENTS.md", 11_000)]).try_commit().exits(0);
    }
}

#[test]
fn an_unmerged_entry_is_incomplete_only_on_a_chain() {
    let repo = base();
    branch(&repo, "side", &[("a/AGENTS.md", 50), ("notes", 5)]);
    repo.write("a/AGENTS.md", "ours").write("notes", "main").commit().try_git("merge side").exits(1);
    assert_eq!(repo.findings("check"), ["error incomplete a/AGENTS.md"]);
    repo.run("check").says("git add -- a/AGENTS.md");
    repo.run("show").exits(0);
    repo.write("a/AGENTS.md", "both").git("add a");
    repo.run("check").exits(0);
}

#[test]
fn a_broken_config_that_the_branch_has_already_can_be_merged() {
    let repo = base();
    branch(&repo, "side", &[("a/.codex/config.toml", 10)]);
    repo.write("notes", "main").commit().try_git("merge side").exits(0).omits("invalid-config");
    repo.run("doctor").exits(1).says("invalid-config");
}

/// The two merge bases lose different amounts, so the one that is taken decides how much the merge may lose.
#[test]
fn a_criss_cross_merge_gets_one_verdict_from_the_commit_hook_and_the_push() {
    let mut verdicts = std::collections::BTreeSet::new();
    for salt in 0..6 {
        let repo = Repo::with(&[("AGENTS.md", 40_000)]);
        let commit = |size: usize, parents: &[&String]| {
            let tree = repo.sized(&[("AGENTS.md", size)]).stage().git("write-tree");
            let parents: String = parents.iter().map(|parent| format!(" -p {parent}")).collect();
            repo.git(&format!("commit-tree {tree}{parents} -m {salt}"))
        };
        let root = repo.git("rev-parse HEAD");
        let (small, large) = (commit(40_100, &[&root]), commit(40_900, &[&root]));
        let (ours, theirs) = (commit(40_000, &[&small, &large]), commit(41_000, &[&large, &small]));
        let merge = commit(40_500, &[&ours, &theirs]);
        repo.git("init -q --bare -b main ../server.git");
        repo.git("remote add origin ../server.git");
        repo.git(&format!("push -q origin {theirs}:refs/heads/main {ours}:refs/heads/topic"));
        repo.git(&format!("update-ref HEAD {ours}"));
        let staged = repo.write(".git/MERGE_HEAD", &theirs).run("hook").code;
        repo.run("install --stage pre-push").exits(0);
        repo.try_git(&format!("push origin {merge}:refs/heads/topic")).exits(staged);
        verdicts.insert(staged);
    }
    assert_eq!(Vec::from_iter(verdicts), [0, 1]);
}
