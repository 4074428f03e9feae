//! Real pushes to a local bare repository, each scenario through both hooks.

use crate::support::{POLICY, Repo};

struct Pair {
    local: Repo,
    server: Repo,
}

impl Pair {
    /// Puts something on the server without asking either hook.
    fn smuggle(&self, refspec: &str) {
        self.server.git(&format!("fetch -q ../repo +{refspec}"));
        self.local.git("fetch -q origin");
    }
}

fn with_each_hook(scenario: impl Fn(&Pair, &Repo)) {
    for stage in ["pre-push", "pre-receive"] {
        let local = Repo::with(&[("AGENTS.md", 10_000), ("a/AGENTS.md", 10_000), ("a/code", 1)]);
        local.git("init -q --bare -b main ../server.git");
        local.git("remote add origin ../server.git");
        let pair = Pair { server: local.at("../server.git"), local };
        if stage == "pre-push" { pair.local.run("install --stage pre-push") } else { pair.server.run("install") }
            .exits(0);
        println!("through {stage}");
        scenario(&pair, &pair.local);
    }
}

#[test]
fn new_overflow_is_refused_and_the_ref_is_named() {
    with_each_hook(|pair, repo| {
        repo.git("push -q origin main");
        repo.write("readme", "x").commit().try_git("push -q origin main").passes_in_silence();
        repo.sized(&[("AGENTS.md", 30_000)]).commit().write("readme", "y").commit();
        repo.try_git("push origin main").exits(1).says("a/AGENTS.md").says("pushed to: refs/heads/main");
        assert_eq!(pair.server.git("rev-parse main"), repo.git("rev-parse main~2"));
        repo.sized(&[("AGENTS.md", 11_000)]).commit().try_git("push origin main").exits(0);
    });
}

#[test]
fn the_first_push_only_warns() {
    with_each_hook(|_, repo| {
        repo.sized(&[("AGENTS.md", 30_000)]).commit().try_git("push origin main").exits(0).says("warning[overflow]");
    });
}

#[test]
fn the_push_that_adds_the_first_claude_md_is_judged_for_claude_code() {
    with_each_hook(|_, repo| {
        repo.git("push -q origin main");
        repo.write("CLAUDE.md", "Be brief.\n").commit().write("readme", "x").commit().git("tag later");
        for refspec in ["main", "main:topic", "main~:refs/tags/earlier later"] {
            repo.try_git(&format!("push origin {refspec}")).exits(1).says("error[hidden-agents-md]");
        }
        repo.write(POLICY, "harnesses = ['codex']").commit().try_git("push -q origin main").exits(0).says("loosened");
    });
}

#[test]
fn what_a_claude_md_hides_blocks_neither_a_first_push_nor_a_later_one() {
    with_each_hook(|_, repo| {
        repo.write("CLAUDE.md", "Be brief.\n").commit();
        repo.try_git("push origin main").exits(0).says("warning[hidden-agents-md]");
        repo.write("readme", "x").commit().try_git("push -q origin main").passes_in_silence();
    });
}

#[test]
fn several_refs_tags_and_deletions() {
    with_each_hook(|_, repo| {
        repo.git("push -q origin main main:doomed");
        repo.sh("git checkout -qb good && echo x > x && git add x && git commit -qm x && git tag blob HEAD:x").exits(0);
        repo.git("checkout -qb bad main");
        repo.sized(&[("AGENTS.md", 30_000)]).commit().git("tag -a -m release v1");
        repo.try_git("push origin good bad :doomed")
            .exits(1)
            .says("pushed to: refs/heads/bad")
            .omits("pushed to: refs/heads/good");
        repo.try_git("push origin v1").exits(1).says("pushed to: refs/tags/v1");
        repo.try_git("push -q origin good blob :doomed").passes_in_silence();
    });
}

#[test]
fn overflow_on_the_remote_never_blocks_after_a_merge_or_rebase() {
    for integrate in ["merge -q main", "rebase -q main"] {
        with_each_hook(|pair, repo| {
            repo.git("checkout -qb feature");
            repo.write("work", "x").commit().git("push -q origin main feature");
            repo.git("checkout -q main");
            repo.sized(&[("AGENTS.md", 30_000)]).commit();
            pair.smuggle("main:main");
            repo.git("checkout -q feature");
            repo.git(integrate);
            repo.try_git("push -f origin feature feature:fresh").exits(0);
            repo.sized(&[("AGENTS.md", 30_001)]).commit().try_git("push origin feature").exits(1).says("trim 1 byte ");
        });
    }
}

/// `origin` is a fork, and `upstream/main` has gained an overflow since.
fn with_upstream(pair: &Pair) {
    let repo = &pair.local;
    repo.git("push -q origin main");
    repo.git("checkout -qb theirs");
    repo.sized(&[("AGENTS.md", 30_000)]).commit().git("init -q --bare -b main ../upstream.git");
    repo.git("remote add upstream ../upstream.git");
    repo.git("push -q --no-verify upstream theirs:main");
    repo.git("checkout -q main");
}

#[test]
fn on_a_client_loss_that_came_from_another_remotes_default_branch_only_warns() {
    for (work, refspec) in [
        ("git merge -q upstream/main", "main"),
        ("git checkout -qb topic upstream/main; git commit -q --allow-empty -m work", "topic"),
        ("git commit -q --allow-empty -m work; git push -q origin main; git merge -q upstream/main", "main"),
        (
            "touch x; git add x; git commit -qm x; git push -q origin main:topic; git rebase -q upstream/main",
            "+HEAD:topic",
        ),
    ] {
        with_each_hook(|pair, repo| {
            with_upstream(pair);
            repo.sh(work).exits(0);
            let push = || repo.try_git(&format!("push origin {refspec}"));
            if pair.server.dir.join("hooks/pre-receive").exists() {
                push().exits(1).says("error[overflow]");
                return;
            }
            repo.sized(&[("AGENTS.md", 30_001)]).commit();
            push().exits(1).says("trim 1 byte ");
            repo.git("reset -q --hard HEAD~");
            push().exits(0).says("warning[overflow]").says("came from upstream/main").omits("waive");
        });
    }
}

#[test]
fn another_remote_excuses_neither_a_pushers_own_loss_nor_that_of_its_topics() {
    with_each_hook(|pair, repo| {
        with_upstream(pair);
        repo.sized(&[("AGENTS.md", 25_000)]).commit().git("push -q --no-verify upstream main:topic");
        repo.try_git("push origin main").exits(1).says("error[overflow]");
    });
}

#[test]
fn a_force_push_may_keep_the_loss_that_it_replaces_but_not_add_to_it() {
    with_each_hook(|pair, repo| {
        repo.sized(&[("AGENTS.md", 30_000)]).commit();
        pair.smuggle("main:main");
        repo.git("commit -q --amend -m reworded");
        repo.try_git("push -f origin main").exits(0);
        repo.sized(&[("AGENTS.md", 30_001)]).git("commit -qa --amend -m more");
        repo.try_git("push -f origin main").exits(1).says("trim 1 byte ").omits("merge");
    });
}

#[test]
fn a_merge_of_two_pushed_branches_that_each_fit_is_refused() {
    with_each_hook(|_, repo| {
        repo.git("checkout -qb side");
        repo.sized(&[("a/AGENTS.md", 17_000)]).commit().git("checkout -q main");
        repo.sized(&[("AGENTS.md", 17_000)]).commit().git("push -q origin main side");
        repo.git("merge -q side");
        repo.try_git("push origin main").exits(1).says("1,232");
    });
}

#[cfg(unix)]
#[test]
fn in_a_long_line_of_tags_exactly_those_that_overflow_are_named() {
    with_each_hook(|_, repo| {
        repo.link("linked/AGENTS.md", "../docs/text").sized(&[("docs/text", 100)]).commit().git("push -q origin main");
        for (tag, size) in [100, 200, 23_000, 23_000, 300, 400, 22_769, 22_768].into_iter().enumerate() {
            repo.sized(&[("docs/text", size)]).commit().git(&format!("tag v{tag}"));
        }
        // Half of the history is in a commit-graph file, and the rest must be counted from there.
        repo.sh("git rev-parse v3 | git commit-graph write --stdin-commits").exits(0);
        let report = repo.try_git("push --tags origin").exits(1);
        let stdin =
            "git for-each-ref --format='x %(objectname) %(refname) 0000000000000000000000000000000000000000' refs/tags";
        let findings = repo.sh(&format!("{stdin} | git codex-budget hook pre-push origin --format json")).json();
        let errors = findings["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
        assert_eq!(
            errors.map(|error| &error["ref"]).collect::<Vec<_>>(),
            ["refs/tags/v2", "refs/tags/v3", "refs/tags/v6"]
        );
        report.says("refs/tags/v2");
    });
}

#[test]
fn a_clone_that_lacks_the_default_branchs_tip_is_told_to_fetch() {
    let repo = Repo::with(&[("AGENTS.md", 10)]);
    let line = format!("HEAD {} refs/heads/main {}", repo.git("rev-parse HEAD"), "1".repeat(40));
    repo.sh(&format!("echo {line} | git-codex-budget hook pre-push origin")).exits(2).says("`git fetch origin`");
}

#[test]
fn a_line_that_git_would_not_pass_is_an_error() {
    let repo = Repo::with(&[("AGENTS.md", 10)]);
    repo.sh("echo nonsense | git-codex-budget hook pre-receive").exits(2).says("'nonsense'");
    repo.sh(&format!("echo {} {} refs/heads/x | git-codex-budget hook pre-receive", "0".repeat(40), "1".repeat(40)))
        .exits(2);
}
