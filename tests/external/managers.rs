//! Real commits and pushes through git's own hooks, pre-commit, prek, husky and lefthook.

use crate::support::{Repo, Run, code_block, project_path};

const STAGES: &str = "--stage pre-commit,pre-merge-commit,pre-push";

pub fn project() -> Repo {
    let repo = Repo::with(&[("AGENTS.md", 10_000), ("a/AGENTS.md", 10_000), ("a/code", 1)]);
    repo.sh("git init -q --bare ../server.git; git remote add origin ../server.git").exits(0);
    repo
}

pub fn documented(marker: &str) -> String {
    code_block("docs/integrations.md", marker)
}

/// What `install` prints for a manager, after its sentence.
fn printed(repo: &Repo, manager: &str) -> String {
    let before = repo.sh("cat $(git rev-parse --git-path hooks)/*").stdout;
    let answer = repo.json(&format!("install {STAGES}"));
    assert_eq!(
        (&answer["manager"], repo.sh("cat $(git rev-parse --git-path hooks)/*").stdout),
        (&manager.into(), before)
    );
    answer["snippet"].as_str().unwrap().split_once("\n\n").unwrap().1.to_owned()
}

/// Every way to add overflow is blocked, and reported once. Ends with whether a push's second ref is judged.
pub fn guards(repo: &Repo, run: impl Fn(&str) -> Run) -> bool {
    let blocked = |script: &str| {
        let run = run(script);
        assert!(run.code != 0 && run.both().matches("error[overflow]").count() == 1, "{script}: {}", run.both());
    };
    repo.sized(&[("big/AGENTS.md", 40_000), ("big/AGENTS.override.md", 10), ("big/code", 1)]);
    run("git add -A; git commit -m fits; git push -u origin main; git remote set-head origin main").exits(0);
    run(&format!("PATH=$PATH:{} git codex-budget install --check {STAGES}", bin_dir()))
        .exits(0)
        .omits("more than once");

    let grow = "head -c 20000 big/AGENTS.md >> AGENTS.md";
    for edit in [grow, "rm big/AGENTS.override.md", "ln -sf AGENTS.md big/AGENTS.override.md"] {
        blocked(&format!("{edit}; git commit -am edit"));
        run("git commit --no-verify -am edit").exits(0);
        blocked("git push origin main");
        blocked("git push origin main:fresh");
        blocked("git branch -f other; git reset -q --hard origin/main; git push origin other");
    }

    repo.sh("git checkout -qb side").exits(0);
    repo.sized(&[("a/AGENTS.md", 17_000)]).sh("git commit -qnam side; git checkout -q main").exits(0);
    repo.sized(&[("AGENTS.md", 17_000)]).git("commit -qnam main");
    blocked("git merge side");
    repo.git("merge --abort");
    run("git push origin side; git push origin :side").exits(0);
    run("git push --dry-run origin main other").both().contains("error[overflow]")
}

fn bin_dir() -> String {
    Repo::plain().bin_dir.unwrap().display().to_string()
}

#[test]
#[ignore = "completes the matrix of the managers"]
fn gits_own_hooks() {
    for earlier in ["#!/bin/sh\ncat\n", "#!/bin/sh\ncat; : $0\n"] {
        let repo = project();
        for stage in ["pre-commit", "pre-merge-commit", "pre-push"] {
            repo.script(&format!(".git/hooks/{stage}"), earlier);
        }
        repo.run(&format!("install {STAGES}")).exits(0);
        assert!(guards(&repo, |script| repo.sh(script)));
    }
}

/// Runs a script with the git that `NEW_GIT` names, which is 2.54 or later.
fn with_new_git(repo: &Repo, script: &str) -> Run {
    repo.sh(&format!("PATH=$(dirname \"${{NEW_GIT:?}}\"):$PATH\n{script}"))
}

#[test]
#[ignore = "needs NEW_GIT"]
fn hooks_in_gits_config() {
    let repo = project();
    let run = |script: &str| with_new_git(&repo, script);
    run(&documented("### In git's config")).exits(0);
    run(&format!("git codex-budget install {STAGES}"))
        .exits(0)
        .says("runs the pre-push check already")
        .omits("Installed");
    assert!(guards(&repo, run));

    run("git config hook.codex-budget-pre-commit.enabled false; git codex-budget install --check").exits(1);
    run("git codex-budget install").exits(0).says("Installed .git/hooks/pre-commit\n");
    run("git config hook.codex-budget-pre-commit.enabled true; git codex-budget install --check")
        .exits(0)
        .says("pre-commit runs the check more than once");
    run("git codex-budget uninstall").says("hook.codex-budget-pre-commit.command still runs the pre-commit check");
    run("git config hook.pre-commit.enabled false; git codex-budget install --check").exits(1);
}

/// The documented config for the hook `id` of this repository's last commit.
pub fn runner_config(id: &str) -> String {
    let source = project_path("");
    let revision = Repo::plain().git(&format!("-C {} rev-parse HEAD", source.display()));
    documented("To build it from this repository")
        .replace("URL", &format!("file://{}", source.display()))
        .replace("COMMIT", &revision)
        .replace("id: codex-budget", &format!("id: {id}"))
}

/// Sets `runner` up with `config`, and tries every way that it has of calling the hook.
pub fn through_runner(repo: &Repo, runner: &str, config: &str, run: impl Fn(&str) -> Run) {
    repo.write(".pre-commit-config.yaml", config).commit();
    run(&format!("{runner} install")).exits(0);
    assert!(!guards(repo, &run), "the docs say that {runner} reports only one ref");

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
#[ignore = "needs pre-commit and prek"]
fn both_run_an_installed_binary() {
    for runner in ["pre-commit", "prek"] {
        let repo = project();
        through_runner(&repo, runner, &runner_config("codex-budget-system"), |script| repo.sh(script));
        let repo = project();
        repo.write(".pre-commit-config.yaml", "repos: []").sh(&format!("{runner} install")).exits(0);
        repo.run("install --check").exits(1).says(&format!("{runner}'s config has no entry"));
        repo.write(".pre-commit-config.yaml", format!("repos:\n{}", printed(&repo, runner)));
        repo.run("install --check").exits(1).says("pre-commit runs the check").says("there is no");
        repo.sh(&format!("{runner} install -t pre-commit -t pre-merge-commit -t pre-push")).exits(0);
        guards(&repo, |script| repo.sh(script));
        repo.run("install").exits(0).says("they run the check already");
    }
}

#[test]
#[ignore = "needs pre-commit and prek"]
fn the_check_survives_being_moved_aside() {
    let other = "repos: [{ repo: local, hooks: [{ id: a, name: a, entry: 'true', language: system }] }]";
    for (runner, earlier) in [("pre-commit", ""), ("pre-commit", ": $0\n"), ("prek", ": $0\n")] {
        let repo = project().script(".git/hooks/pre-commit", &format!("#!/bin/sh\n{earlier}")).clone().installed();
        repo.write(".pre-commit-config.yaml", other).commit().sh(&format!("{runner} install")).exits(0);
        repo.run("install --check").exits(0).says("through .git/hooks/pre-commit.legacy");
        repo.sized(&[("AGENTS.md", 30_000)]).try_commit().exits(1).says("error[overflow]");
        repo.run("uninstall").exits(0).says("pre-commit.legacy");
        repo.try_commit().exits(0);
    }
}

#[test]
#[ignore = "needs pre-commit and prek"]
fn the_stages_in_the_config_decide_whether_it_runs() {
    let hook = "id: a, name: a, entry: git-codex-budget hook, language: system, pass_filenames: false";
    let yaml = |top: &str, own: &str| format!("{top}\nrepos: [{{ repo: local, hooks: [{{ {hook}, {own} }}] }}]");
    let toml = "[[repos]]\nrepo = 'local'\n[[repos.hooks]]\nid = 'a'\nname = 'a'\nlanguage = 'system'\n\
                entry = 'git-codex-budget hook'\npass_filenames = false";
    for (runner, file, config, runs) in [
        ("pre-commit", ".pre-commit-config.yaml", yaml("", "stages: [commit]"), true),
        ("pre-commit", ".pre-commit-config.yaml", yaml("", "stages: [pre-push]"), false),
        ("pre-commit", ".pre-commit-config.yaml", yaml("default_stages: [manual]", ""), false),
        ("prek", "prek.toml", toml.to_owned(), true),
    ] {
        let repo = project();
        repo.write(file, &config).commit().sh(&format!("{runner} install")).exits(0);
        let is_blocked = repo.sized(&[("AGENTS.md", 30_000)]).try_commit().both().contains("error[overflow]");
        assert_eq!((is_blocked, repo.run("install --check --stage pre-commit").code == 0), (runs, runs), "{config}");
    }
}

#[test]
#[ignore = "needs husky"]
fn husky() {
    let repo = project();
    repo.sh("husky").exits(0);
    let printed = printed(&repo, "husky");
    repo.run("install --check").exits(1).says("husky's config has no entry");
    repo.sh(&documented("### husky")).exits(0);
    for stage in ["pre-commit", "pre-merge-commit", "pre-push"] {
        assert!(printed.contains(str::from_utf8(&repo.read(&format!(".husky/{stage}"))).unwrap()), "{stage}");
    }
    assert!(guards(&repo, |script| repo.sh(script)));

    // The cell that the docs call impossible.
    repo.sh("sed -i '1i cat' .husky/pre-push; git push --dry-run origin other").exits(0);
}

#[test]
#[ignore = "needs lefthook"]
fn lefthook() {
    let repo = project();
    repo.write("lefthook.yml", documented("### lefthook")).sh("lefthook install").exits(0);
    assert_eq!(printed(&repo, "lefthook"), documented("### lefthook"));
    assert!(guards(&repo, |script| repo.sh(script)));
    repo.git("worktree add -q --detach ../linked main");
    repo.at("../linked").try_git("push origin other").exits(1).says("error[overflow]");
}

#[test]
#[ignore = "needs lefthook"]
fn a_lefthook_job_counts_only_if_it_cannot_be_skipped() {
    let line = "git-codex-budget hook pre-push";
    let job = format!("run: '{line} {{1}} {{files}}', files: 'git ls-files -co lefthook*'");
    for (job, runs) in [
        (format!("jobs: [{{ run: '{line} {{1}}', use_stdin: true }}]"), false),
        (format!("jobs: [{{ {job} }}]"), false),
        (format!("jobs: [{{ {job}, use_stdin: true, skip: true }}]"), false),
        (format!("jobs: [{{ {job}, use_stdin: true }}]"), true),
        (format!("commands: {{ budget: {{ {job}, use_stdin: true }} }}"), true),
    ] {
        let repo = project();
        repo.write("lefthook.yml", format!("pre-push:\n  {job}\n")).commit().git("push -qu origin main");
        repo.sized(&[("AGENTS.md", 30_000)]).commit();
        repo.sh("git branch other; git reset -q --hard HEAD~1; lefthook install").exits(0);
        let is_blocked = repo.try_git("push origin other").both().contains("error[overflow]");
        assert_eq!((is_blocked, repo.run("install --check --stage pre-push").code == 0), (runs, runs), "{job}");
    }
}
