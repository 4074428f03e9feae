//! `install --check` says what a real commit then shows. `tests/external` does the same under the hook managers.

use serde_json::json;

use super::{HOOK, hooks, overflow};
use crate::support::Repo;

#[cfg(unix)]
#[test]
fn it_passes_exactly_where_an_overflow_is_blocked() {
    let call = "git-codex-budget hook pre-commit";
    let written = |body: &str| format!("printf '#!/bin/sh\\n{body}\\n' > {HOOK}; chmod +x {HOOK}");
    for (arrange, code, says) in [
        (":".to_owned(), 1, "there is no .git/hooks/pre-commit"),
        ("git codex-budget install".to_owned(), 0, "through .git/hooks/pre-commit"),
        (format!("git codex-budget install; chmod -x {HOOK}"), 1, "is not executable"),
        ("git codex-budget install; git config core.hooksPath other".to_owned(), 1, "there is no other/pre-commit"),
        ("git codex-budget install; git config core.hooksPath /dev/null".to_owned(), 1, "there is no /dev/null/"),
        (format!("git codex-budget install; mv {HOOK} {HOOK}.old; {}", written(":")), 1, "does not call"),
        (format!("git codex-budget install; mv {HOOK} {HOOK}.legacy; {}", written(":")), 1, "does not call"),
        (written(call), 0, "runs the check"),
        (written(&format!("# {call}")), 1, "does not call"),
        (written(&format!("echo {call}")), 1, "does not call"),
        (written(&format!("exit 0\\n{call}")), 1, "does not call"),
        (written("git codex-budget --format json scan"), 1, "does not call"),
    ] {
        let repo = Repo::new();
        repo.sh(&arrange).exits(0);
        let before = hooks(&repo);
        repo.run("install --check --stage pre-commit").exits(code).says(says);
        assert_eq!(hooks(&repo), before);
        assert_eq!(overflow(&repo).both().contains("error[overflow]"), code == 0, "{arrange}");
    }
}

/// Real git shows whether each hook blocks. `CALL` stands for the call.
#[test]
fn a_call_counts_only_if_its_failure_plainly_ends_the_hook() {
    let plain = [
        "#!/bin/sh\n# The budget.\nCALL \"$@\" # last",
        "true || exit\nCALL || exit\nif true; then echo done; fi",
        "exec CALL\necho done",
        "die() {\n  exit 1\n}\ncase $1 in\n  x) die ;;\nesac\necho pnpm exec lint\nCALL",
    ];
    let doubtful = ["set -eu\nCALL\necho done", "if ! CALL; then exit 1; fi", "sh -c 'CALL'", "git codex-budget"];
    let passing = [
        "CALL\necho done",
        "CALL | cat",
        "CALL &",
        "CALL || true",
        "CALL || exit 0",
        "CALL || { echo no; exit; }",
        "set -e\nCALL && echo ok\necho done",
        "set -e\nfalse && CALL\necho done",
        "set -e; set +e\nCALL\necho done",
        "! CALL",
        "true || CALL",
        "echo doneCALL",
        "true ./CALL",
        "cat <<END\nCALL\nEND",
        "echo '\nCALL\n'",
        "echo \"$(CALL)\"",
        "if CALL; then echo ok; fi",
        "if ! CALL; then echo no; else exit 1; fi",
        "if false; then\nCALL\nfi",
        "unused() {\nCALL\n}",
        "test -f x.py || exit 0\nCALL",
        "exec true\nCALL",
        "trap 'exit 0' EXIT\nCALL",
        "true ||\nCALL",
        "echo \\\nCALL",
        "if false; then\nCALL || exit\nfi",
        "unused() {\nCALL || exit\n}",
        "(\nCALL || exit\n)\ntrue",
        "cat <<END\nCALL || exit\nEND",
        "echo '\nCALL || exit\n'",
        "if true; then exit; fi\nCALL",
        "git codex-budget --format json scan",
    ];
    let repo = Repo::new();
    repo.sized(&[("AGENTS.md", 40_000)]).stage();
    for &hook in plain.iter().chain(&doubtful).chain(&passing) {
        let (blocks, counts) = (!passing.contains(&hook), plain.contains(&hook));
        let hook = hook.replace("CALL", "git-codex-budget hook pre-commit") + "\n";
        let is_blocked = || repo.try_git("hook run pre-commit").code != 0;
        let is_counted = || repo.run("install --check --stage pre-commit").code == 0;
        repo.script(HOOK, &hook);
        assert_eq!((is_blocked(), is_counted()), (blocks, counts), "{hook}");
        if !counts {
            repo.run("install --stage pre-commit").exits(0).says("Installed");
            assert!(is_blocked() && is_counted(), "{hook}");
            repo.run("uninstall").exits(0);
            assert_eq!(repo.read(HOOK), hook.as_bytes());
        }
    }
}

#[test]
fn a_line_that_is_appended_to_our_script_does_not_hide_its_failure() {
    let repo = Repo::new().script(HOOK, "#!/bin/sh\necho ran\n").clone().installed();
    repo.script(HOOK, &format!("{}echo mine\n", String::from_utf8_lossy(&repo.read(HOOK))));
    repo.run("install --check").exits(1).says("ignore its exit code");
    repo.run("install").exits(0).says("as marked lines");
    overflow(&repo).exits(1).says("ran\n").says("mine\n");
}

#[test]
fn lefthooks_config_may_be_json_with_comments() {
    let repo = Repo::new();
    let config =
        "// The team's hooks: see the wiki\n{ \"pre-commit\": { /* ours */ \"jobs\": [{ \"run\": \"RUN\" },] } }";
    for (run, code) in [("git-codex-budget hook pre-commit", 0), ("lint", 1)] {
        repo.script(HOOK, "#!/bin/sh\ncall_lefthook run\n").write("lefthook.jsonc", config.replace("RUN", run));
        repo.run("install --check --stage pre-commit").exits(code);
    }
}

#[test]
fn only_a_second_call_that_install_wrote_is_offered_to_uninstall() {
    let entry = "repos: [{ repo: local, hooks: [{ id: a, entry: git-codex-budget hook }] }]";
    let repo = Repo::new().write(".pre-commit-config.yaml", entry).clone().installed();
    repo.sh(&format!("mv {HOOK} {HOOK}.legacy")).exits(0);
    repo.script(HOOK, "#!/bin/sh\n# File generated by pre-commit\n");
    repo.run("install --check").says("more than once").says("uninstall --stage pre-commit`");
    repo.run("uninstall --stage pre-commit").exits(0);
    repo.run("install --check").exits(0).omits("more than once");
    repo.script(&format!("{HOOK}.legacy"), "git-codex-budget hook\n");
    repo.run("install --check").says("more than once").omits("uninstall");
}

#[test]
fn a_managers_snippet_names_the_config_that_it_reads_and_only_the_missing_stages() {
    let repo = Repo::new();
    repo.script(HOOK, "#!/bin/sh\ncall_lefthook run\n");
    repo.write(".lefthook.yaml", "pre-commit: { jobs: [{ run: git-codex-budget hook pre-commit }] }");
    repo.run("install").exits(0).says("into .lefthook.yaml").says("\npre-merge-commit:").omits("\npre-commit:");
}

#[test]
fn it_names_each_stage_that_is_missing() {
    let repo = Repo::new();
    repo.run("install --stage pre-commit").exits(0);
    repo.run("install --check").exits(1).says("install --stage pre-merge-commit`");
    let answer = repo.json("install --check");
    assert_eq!(answer["passed"], false);
    assert_eq!(answer["stages"][0], json!({ "stage": "pre-commit", "runs": true, "callers": [HOOK], "reason": null }));
    repo.run("uninstall --check").exits(2);
}

#[test]
fn a_hook_in_gits_config_counts_only_if_this_git_runs_it() {
    let repo = Repo::new();
    repo.sh("git config hook.budget.command 'git-codex-budget hook'; git config hook.budget.event pre-commit").exits(0);
    let is_run = repo.sized(&[("AGENTS.md", 40_000)]).try_commit().code != 0;
    assert_eq!(repo.run("install --check --stage pre-commit").code == 0, is_run);
    let said = repo.installed().sized(&[("AGENTS.md", 50_000)]).try_commit().exits(1).stderr;
    assert_eq!(said.matches("error[overflow]").count(), 1);
}

#[test]
fn a_config_built_to_explode_is_read_at_once() {
    let repo = Repo::new();
    let level = |level: usize| format!("a{}: &a{0} [{}]\n", level + 1, format!("*a{level}, ").repeat(9));
    let aliases = format!("a0: &a0 [x]\n{}", (0..20).map(level).collect::<String>());
    repo.script(HOOK, "#!/bin/sh\n# File generated by pre-commit\n");
    for config in [aliases, "- ".repeat(100_000), "repos: [".to_owned()] {
        repo.write(".pre-commit-config.yaml", config).run("install --check").exits(1).says("pre-commit's config");
    }
}
