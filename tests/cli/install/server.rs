//! The documented `pre-receive` hook, behind real pushes.

use crate::support::{POLICY, Repo, Run, code_block};

/// A clone that fits, and a server that has it and runs the documented hook with `flags` in place of its own.
fn clone_of_server(flags: Option<&str>) -> Repo {
    let repo = Repo::with(&[("AGENTS.md", 10_000), ("a/AGENTS.md", 10_000), ("a/code", 1)]);
    repo.sh("git clone -q --bare . ../server.git; git remote add origin ../server.git").exits(0);
    let hook = code_block("docs/integrations.md", "### On a server");
    let hook = flags.map_or(hook.clone(), |flags| hook.replace("--policy-rev HEAD", flags));
    repo.at("../server.git").script("hooks/pre-receive", &hook).run("install --check").exits(0);
    repo
}

fn push(repo: &Repo) -> Run {
    repo.commit().try_git("push origin main")
}

#[test]
fn a_push_cannot_loosen_the_policy_that_judges_it() {
    let loosened = |repo: Repo| push(repo.write(POLICY, "exclude = ['a']").sized(&[("AGENTS.md", 30_000)]));
    loosened(clone_of_server(None)).exits(1).says("error[overflow]");
    loosened(clone_of_server(Some(""))).exits(0);
}

#[test]
fn only_a_file_on_the_server_holds_against_two_pushes() {
    for (flags, code) in [(None, 0), (Some("--policy codex-budget.toml"), 1)] {
        let repo = clone_of_server(flags);
        repo.write("../server.git/codex-budget.toml", "");
        push(repo.write(POLICY, "exclude = ['a']")).exits(0);
        push(repo.sized(&[("AGENTS.md", 30_000)])).exits(code);
    }
}

#[test]
fn an_empty_server_takes_its_first_push() {
    let repo = clone_of_server(None);
    repo.at("../server.git").git("update-ref -d refs/heads/main");
    push(repo.sized(&[("AGENTS.md", 30_000)])).exits(0).says("warning[overflow]");
}

#[test]
fn a_waiver_gets_through_unless_the_server_refuses_them() {
    for (flags, code) in [(None, 0), (Some("--policy-rev HEAD --no-waivers"), 1)] {
        let repo = clone_of_server(flags);
        repo.sized(&[("AGENTS.md", 30_000)]).stage().run("waive --reason release").exits(0);
        push(&repo).exits(code).says("[overflow]");
    }
}
