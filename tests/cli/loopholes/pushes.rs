//! What else the remote stores, and when it was committed, excuses no push to the default branch.

use crate::support::{Repo, Run};

/// A clone whose one commit is on the server, as `branch`.
fn pushed(branch: &str) -> Repo {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    repo.git(&format!("init -q --bare -b {branch} ../server.git"));
    repo.git("remote add origin ../server.git");
    repo.git(&format!("push -q origin main:{branch}"));
    repo
}

/// Asks the client's hook, without sending anything, and then the server's.
fn push(repo: &Repo, refspecs: &str) -> [Run; 2] {
    [(repo.clone(), "pre-push", "--dry-run"), (repo.at("../server.git"), "pre-receive", "")].map(
        |(side, stage, flag)| {
            side.run(&format!("install --stage {stage}")).exits(0);
            let run = repo.try_git(&format!("push {flag} origin {refspecs}"));
            side.run("uninstall").exits(0);
            run
        },
    )
}

#[track_caller]
fn assert_refused(repo: &Repo, refspecs: &str) {
    for run in push(repo, refspecs) {
        run.exits(1).says("error[overflow]").says("7,232");
    }
}

fn store_an_overflow_and_its_repair(repo: &Repo) {
    repo.git("checkout -qb feat");
    repo.sized(&[("AGENTS.md", 40_000)]).commit().sized(&[("AGENTS.md", 200)]).commit().git("push -q origin feat");
}

#[test]
fn a_commit_that_the_remote_stores_is_still_judged() {
    for branch in ["main", "master"] {
        let repo = pushed(branch);
        store_an_overflow_and_its_repair(&repo);
        assert_refused(&repo, &format!("feat~1:{branch}"));
        repo.sh("git checkout -q feat~1; git commit -q --allow-empty -m more").exits(0);
        assert_refused(&repo, &format!("HEAD:{branch}"));
        for run in push(&repo, &format!("feat:{branch} feat~1:refs/heads/topic")) {
            run.exits(0).omits("overflow");
        }
    }
}

#[test]
fn the_default_branch_is_the_remotes_head() {
    let repo = pushed("trunk");
    repo.git("remote set-head origin trunk");
    repo.git("push -q origin main");
    store_an_overflow_and_its_repair(&repo);
    assert_refused(&repo, "feat~1:trunk");
    for run in push(&repo, "feat~1:main") {
        run.exits(0);
    }
}

#[test]
fn another_ref_in_the_same_push_excuses_nothing() {
    let repo = pushed("main");
    store_an_overflow_and_its_repair(&repo);
    assert_refused(&repo, "feat~1:refs/heads/a-topic feat~1:main");
}

#[test]
fn unrelated_history_is_judged_against_the_tip_that_it_replaces() {
    let repo = pushed("main");
    repo.git("push -q origin main:topic");
    repo.sized(&[("AGENTS.md", 40_000)]).git("commit -qa --amend -m rewritten");
    assert_refused(&repo, "+main");
    assert_refused(&repo, "+main:topic");
}

#[test]
fn commit_dates_change_no_verdict() {
    let repo = pushed("main");
    let backdated = "GIT_COMMITTER_DATE=2026-01-01T11:00:00Z git commit -q --allow-empty -m early";
    repo.sh(&format!("git branch topic; for n in 1 2 3 4 5 6 7 8; do {backdated}; done; git push -q origin main"))
        .exits(0);
    repo.git("checkout -q topic");
    repo.sized(&[("AGENTS.md", 40_000)]).commit();
    assert_refused(&repo, "topic");
    assert_refused(&repo, "+topic:main");
}

#[test]
fn a_server_can_pin_the_policy() {
    let repo = pushed("main");
    let hook = "#!/bin/sh\nexec git-codex-budget hook pre-receive --policy-rev HEAD\n";
    repo.at("../server.git").script("hooks/pre-receive", hook);
    repo.write(crate::support::POLICY, "[rules]\noverflow = 'off'").sized(&[("AGENTS.md", 40_000)]).commit();
    repo.try_git("push origin main").exits(1).says("error[overflow]");
    repo.sized(&[("AGENTS.md", 200)]).commit().git("push -q origin main");
    repo.sized(&[("AGENTS.md", 40_000)]).commit().try_git("push origin main").exits(0);
}
