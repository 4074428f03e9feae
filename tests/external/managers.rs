//! Real commits and pushes through pre-commit, prek, husky and lefthook.

use crate::packages::with_cargo;
use crate::support::{Repo, code_block, project_path};

fn project() -> Repo {
    let repo = Repo::with(&[("AGENTS.md", 10_000), ("a/AGENTS.md", 10_000), ("a/code", 1)]);
    repo.sh("git init -q --bare ../server.git; git remote add origin ../server.git").exits(0);
    repo
}

fn documented(marker: &str) -> String {
    code_block("docs/integrations.md", marker)
}

/// What `install` prints for a manager, after its sentence.
fn printed(repo: &Repo, manager: &str) -> String {
    let before = repo.sh("cat $(git rev-parse --git-path hooks)/*").stdout;
    let answer = repo.json("install --stage pre-commit,pre-merge-commit,pre-push");
    assert_eq!(
        (&answer["manager"], repo.sh("cat $(git rev-parse --git-path hooks)/*").stdout),
        (&manager.into(), before)
    );
    answer["snippet"].as_str().unwrap().split_once("\n\n").unwrap().1.to_owned()
}

/// A commit, a deletion, a merge and a push, each once passing and once blocked.
fn guards(repo: &Repo, run: impl Fn(&str) -> crate::support::Run) {
    let blocked = |script: &str| assert_ne!(run(script).says("error[overflow]").code, 0, "{script}");
    repo.sized(&[("big/AGENTS.md", 40_000), ("big/AGENTS.override.md", 10), ("big/code", 1)]);
    run("git add -A; git commit -m fits; git push origin main").exits(0);
    repo.sized(&[("AGENTS.md", 30_000)]);
    blocked("git commit -am grow");
    run("git commit --no-verify -am grow").exits(0);
    blocked("git push origin main");
    blocked("git push origin main:fresh");
    blocked("git reset -q --hard HEAD~1; git rm -q big/AGENTS.override.md; git commit -m delete");

    repo.sh("git reset -q --hard; git checkout -qb side").exits(0);
    repo.sized(&[("a/AGENTS.md", 17_000)]).commit().git("checkout -q main");
    repo.sized(&[("AGENTS.md", 17_000)]).commit();
    blocked("git merge side");
    repo.git("merge --abort");
}

fn through_runner(runner: &str, id: &str) {
    let mut repo = project();
    if id == "codex-budget" {
        repo.bin_dir = None;
    }
    let source = project_path("");
    let revision = repo.git(&format!("-C {} rev-parse HEAD", source.display()));
    let config = documented("### pre-commit and prek")
        .replace("URL", &format!("file://{}", source.display()))
        .replace("COMMIT", &revision);
    repo.write(".pre-commit-config.yaml", config.replace("id: codex-budget", &format!("id: {id}"))).commit();
    let run = |script: &str| with_cargo(&repo, script);
    run(&format!("{runner} install")).exits(0);
    guards(&repo, run);

    run(&format!("{runner} run --all-files")).exits(0).says("whole snapshot");
    repo.sized(&[("AGENTS.md", 30_000)]).commit().write("readme", "x").commit();
    run(&format!("{runner} run --all-files")).exits(1).says("error[overflow]").says("--mode, change");
    run(&format!("{runner} run --from-ref HEAD~2 --to-ref HEAD")).exits(1).says("grew by 13,000");
    run(&format!("{runner} run --from-ref HEAD~1 --to-ref HEAD")).exits(0);
    run("git commit --allow-empty -m empty").exits(0);
    run("git init -q --bare ../empty.git; git remote add empty ../empty.git; git push empty main")
        .exits(0)
        .says("warning[overflow]");
}

#[test]
#[ignore = "needs pre-commit"]
fn pre_commit_builds_the_hook_from_a_git_url() {
    through_runner("pre-commit", "codex-budget");
}

#[test]
#[ignore = "needs prek"]
fn prek_builds_the_hook_from_a_git_url() {
    through_runner("prek", "codex-budget");
}

#[test]
#[ignore = "needs pre-commit and prek"]
fn both_run_an_installed_binary() {
    for runner in ["pre-commit", "prek"] {
        through_runner(runner, "codex-budget-system");
        let repo = project();
        repo.write(".pre-commit-config.yaml", "repos: []").sh(&format!("{runner} install")).exits(0);
        repo.write(".pre-commit-config.yaml", format!("repos:\n{}", printed(&repo, runner)));
        repo.sh(&format!("{runner} install -t pre-commit -t pre-merge-commit -t pre-push")).exits(0);
        guards(&repo, |script| repo.sh(script));
    }
}

#[test]
#[ignore = "needs pre-commit"]
fn our_hook_survives_pre_commit_moving_it_aside() {
    let repo = project().installed();
    repo.write(".pre-commit-config.yaml", "repos: []").commit().sh("pre-commit install").exits(0);
    repo.sized(&[("AGENTS.md", 30_000)]).try_commit().exits(1).says("error[overflow]");
    repo.run("uninstall").exits(0).says("pre-commit.legacy");
    repo.try_commit().exits(0);
}

#[test]
#[ignore = "needs husky"]
fn husky() {
    let repo = project();
    repo.sh("husky").exits(0);
    let printed = printed(&repo, "husky");
    repo.sh(&documented("### husky")).exits(0);
    for stage in ["pre-commit", "pre-merge-commit", "pre-push"] {
        assert!(printed.contains(str::from_utf8(&repo.read(&format!(".husky/{stage}"))).unwrap()), "{stage}");
    }
    guards(&repo, |script| repo.sh(script));
}

#[test]
#[ignore = "needs lefthook"]
fn lefthook() {
    let repo = project();
    repo.write("lefthook.yml", documented("### lefthook")).sh("lefthook install").exits(0);
    assert_eq!(printed(&repo, "lefthook"), documented("### lefthook"));
    guards(&repo, |script| repo.sh(script));
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_gitlab_job_is_valid_and_its_script_reports() {
    let (repo, job) = (project(), documented("## GitLab"));
    repo.write("job.yml", &job).sh("check-jsonschema --builtin-schema vendor.gitlab-ci job.yml").exits(0);
    let script =
        job.lines().filter_map(|line| line.strip_prefix("    - ")).filter(|line| line.starts_with("git codex-budget"));
    let base = repo.git("rev-parse HEAD");
    repo.sized(&[("AGENTS.md", 30_000)]).commit();
    let script = format!("CI_MERGE_REQUEST_DIFF_BASE_SHA={base}\n{}", script.collect::<Vec<_>>().join("\n"));
    repo.sh(&script).exits(1).says("error[overflow]");
    assert!(str::from_utf8(&repo.read("codex-budget.json")).unwrap().contains("\"check_name\": \"overflow\""));
}
