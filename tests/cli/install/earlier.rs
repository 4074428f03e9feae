//! A hook that was there before does what it did.

use super::{HOOK, KEPT, both_run_once, hooks, overflow};
use crate::support::Repo;

/// Installs beside the hooks that `arrange` makes, runs `test`, and expects `uninstall` to undo it to the byte.
#[track_caller]
fn beside(arrange: impl FnOnce(&Repo), how: &str, test: impl FnOnce(&Repo)) {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    arrange(&repo);
    let before = hooks(&repo);
    repo.run("install --stage pre-commit,pre-merge-commit,pre-push").exits(0).says(how);
    let installed = hooks(&repo);
    repo.run("install --stage pre-commit,pre-merge-commit,pre-push").exits(0).omits("Installed");
    repo.run("install --check --stage pre-commit,pre-merge-commit,pre-push").exits(0).omits("more than once");
    assert_eq!(hooks(&repo), installed);
    test(&repo);
    repo.run("uninstall").exits(0);
    assert_eq!(hooks(&repo), before);
}

const RENAMED: &str = "runs first, as .git/hooks/";
const MARKED: &str = "as marked lines";

fn hook(text: &str) -> impl FnOnce(&Repo) {
    move |repo| _ = repo.script(HOOK, text)
}

#[test]
fn it_keeps_its_arguments_stdin_and_exit_code() {
    let body = "echo \"$1 $2\"\nread -r _ _ ref _\necho \"got $ref\"\nexit $CODE\n";
    for (earlier, how) in [(format!("#!/bin/sh\n{body}"), RENAMED), (format!("#!/bin/sh -eu\n: $0\n{body}"), MARKED)] {
        let arrange = |repo: &Repo| _ = repo.script(".git/hooks/pre-push", &earlier);
        beside(arrange, how, |repo| {
            let old = repo.git("rev-parse HEAD");
            let new = repo.sized(&[("AGENTS.md", 40_000)]).commit().git("rev-parse HEAD");
            let push = |code| {
                repo.sh(&format!(
                    "echo HEAD {new} refs/heads/main {old} | CODE={code} .git/hooks/pre-push origin 'a b'"
                ))
            };
            push(7).exits(7).says("origin a b\ngot refs/heads/main").omits("overflow");
            push(0).exits(1).says("error[overflow]");
        });
    }
}

#[cfg(unix)]
#[test]
fn one_that_never_mentions_its_path_is_renamed() {
    beside(hook("#!/bin/sh\necho ran\n"), RENAMED, both_run_once);
    beside(hook("echo ran\n"), RENAMED, both_run_once);
    beside(hook("#!/usr/bin/env perl\nprint \"ran\\n\";\n"), RENAMED, both_run_once);
    beside(|repo| _ = repo.script("tool", "#!/bin/sh\necho ran\n").link(HOOK, "../../tool"), RENAMED, both_run_once);
}

#[cfg(unix)]
#[test]
fn one_that_reads_only_its_arguments_is_renamed() {
    for earlier in [
        "#!/usr/bin/env python3\nimport sys\nprint('to', sys.argv[1], len(sys.argv), sys.argv[2:])\n",
        "#!/usr/bin/env perl\nprint \"to $ARGV[0]\\n\";\n",
    ] {
        let pushed = |repo: &Repo| _ = repo.sh("git hook run pre-push -- origin url").exits(0).says("to origin");
        beside(|repo| _ = repo.script(".git/hooks/pre-push", earlier), RENAMED, pushed);
    }
}

#[test]
fn a_shell_hook_keeps_its_path_and_runs_once_however_it_ends() {
    for earlier in [
        "#!/bin/sh\n[ \"$0\" = .git/hooks/pre-commit ] && echo ran\nexit 0\n",
        "#!/usr/bin/env bash\n[[ ${BASH_SOURCE[0]} == */pre-commit ]] && exec echo ran\n",
        "#!/bin/sh\n[ -n \"$AGAIN\" ] || AGAIN=1 exec sh \"$0\"\necho ran\n",
        "#!/bin/sh\n[ -n \"$AGAIN\" ] || AGAIN=1 exec sh .git/hooks/pre-commit\necho ran\n",
        "#!/bin/sh\nif [ \"$1\" = worker ]; then echo ran; else \"$0\" worker; fi\n",
        "cd / && [ \"${0##*/}\" = pre-commit ] && echo ran",
    ] {
        beside(hook(earlier), MARKED, both_run_once);
    }
}

#[test]
fn code_that_it_reads_in_sees_its_name() {
    for earlier in [". ./lib", ": ' #'; \\. ./lib", ": '\n'; if true; then eval \"$(cat lib)\"; fi"] {
        let lib = "[ \"${0##*/}\" = pre-commit ] && echo ran\n";
        beside(|repo| _ = repo.write("lib", lib).script(HOOK, earlier), MARKED, both_run_once);
    }
}

#[test]
fn a_dispatcher_still_finds_its_parts() {
    let arrange = |repo: &Repo| {
        repo.script(HOOK, "#!/bin/sh\nfor h in $(find \"$0.d\" -type f); do \"$h\" || exit; done\n");
        repo.script(".git/hooks/pre-commit.d/lint", "#!/bin/sh\necho ran\ntest ! -e bad\n");
    };
    beside(arrange, MARKED, |repo| {
        repo.write("bad", "").try_commit().exits(1).says("ran");
        repo.git("rm -qf bad");
        both_run_once(repo);
    });
}

#[test]
fn what_it_stages_is_judged() {
    let earlier = hook("#!/bin/sh\n: $0\ncp generated AGENTS.md && git add AGENTS.md\n");
    beside(earlier, MARKED, |repo| _ = repo.sized(&[("generated", 40_000)]).try_commit().exits(1).says("[overflow]"));
}

#[cfg(unix)]
#[test]
fn other_hooks_that_link_to_it_do_not_gain_the_check() {
    let arrange = |repo: &Repo| {
        repo.script(HOOK, "#!/bin/sh\necho ran\n");
        repo.link(".git/hooks/post-checkout", "pre-commit").link(".git/hooks/pre-merge-commit", "pre-commit");
    };
    beside(arrange, MARKED, |repo| {
        both_run_once(repo);
        repo.try_git("checkout -qb other").exits(0).says("ran").omits("overflow");
        assert_eq!(repo.try_git("hook run pre-merge-commit").exits(1).stderr.matches("error[overflow]").count(), 1);
    });
}

#[cfg(unix)]
#[test]
fn one_file_behind_several_links_gets_each_check_under_its_own_name() {
    let arrange = |repo: &Repo| {
        repo.script(".git/hooks/dispatch", "#!/bin/sh\necho \"${0##*/} ran\"\n");
        for name in ["pre-commit", "pre-merge-commit", "post-checkout"] {
            repo.link(format!(".git/hooks/{name}"), "dispatch");
        }
    };
    beside(arrange, MARKED, |repo| {
        both_run_once(repo);
        repo.try_git("checkout -qb other").exits(0).says("post-checkout ran").omits("overflow");
        repo.run("uninstall --stage pre-commit").exits(0);
        repo.try_git("hook run pre-commit").exits(0).says("pre-commit ran");
        repo.try_git("hook run pre-merge-commit").exits(1).says("pre-merge-commit ran").says("error[overflow]");
    });
}

#[test]
fn one_that_git_skips_stays_off() {
    let arrange = |repo: &Repo| _ = repo.write(HOOK, "#!/bin/sh\necho ran $0\n");
    beside(arrange, "Installed", |repo| _ = overflow(repo).exits(1).says("error[overflow]").omits("ran "));

    let repo = Repo::new();
    let before = hooks(repo.write(HOOK, "#!/bin/sh\nlint\ngit codex-budget hook\n"));
    repo.run("install").exits(2).says("is not executable");
    assert_eq!(hooks(&repo), before);
}

#[test]
fn its_authors_edits_outlive_uninstall() {
    let repo = Repo::new().script(HOOK, "#!/bin/sh\n: $0\n").clone().installed();
    repo.sh("echo 'echo ran' >> .git/hooks/pre-commit").exits(0);
    both_run_once(&repo);
    repo.run("uninstall").exits(0).says("Removed the marked lines");
    assert_eq!(repo.read(HOOK), b"#!/bin/sh\n: $0\necho ran\n");
}

#[cfg(unix)]
#[test]
fn where_nothing_is_sure_nothing_changes() {
    let refused = |arrange: &dyn Fn(&Repo), reason: &str| {
        let repo = Repo::new();
        arrange(&repo);
        let before = hooks(&repo);
        repo.run("install").exits(1).says(reason).says("\ngit-codex-budget hook pre-commit \"$@\" || exit\n");
        let answer = repo.json("install --dry-run");
        assert_eq!(answer["hooks"][0]["action"], "refuse");
        assert_eq!(hooks(&repo), before);
    };
    for (earlier, reason) in [
        ("#!/usr/bin/env perl\nprint $0;\n", "renamed, because it mentions its own path"),
        ("#!/usr/bin/python3\nimport sys; print(sys.argv)\n", "is not a shell script"),
        ("#!/usr/bin/python3\nimport sys; print(sys.argv[1], sys.argv[0])\n", "mentions its own path"),
        ("#!/usr/bin/env node\nconsole.log(process.argv[1])\n", "mentions its own path"),
        ("#!/bin/sh\nps -o args= -p $PPID | grep -e --amend\n", "the process that starts it"),
        ("#!/usr/bin/env run-hooks\n", "may act differently under another name"),
        ("\x7fELF\0", "may act differently under another name"),
        ("#!/bin/sh\ntail -n +3 \"$0\" | sh; exit\necho ran\n", "its own text"),
        ("#!/bin/sh\n''''exec python3 \"$0\" #'''\nprint('ran')\n", "its own text"),
    ] {
        refused(&|repo| _ = repo.script(HOOK, earlier), reason);
    }
    refused(&|repo| _ = repo.script("tool", "#!/bin/sh\necho $0\n").link(HOOK, "../../tool"), "is a link");
    let module = r#"{ "type": "module" }"#;
    refused(&|repo| _ = repo.write("package.json", module).script(HOOK, "#!/usr/bin/env node\n"), "would not load");
}

#[cfg(unix)]
#[test]
fn the_line_that_a_refusal_prints_works_and_is_then_recognised() {
    let repo = Repo::new();
    repo.script("tool", "#!/bin/sh\n: $0\necho ran\n").link(HOOK, "../../tool");
    let snippet = repo.json("install")["snippet"].as_str().unwrap().to_owned();
    repo.script("tool", &format!("#!/bin/sh\n: $0\necho ran\n{}\n", snippet.lines().last().unwrap()));
    repo.run("install").exits(0).says("left as it is").says("Installed .git/hooks/pre-merge-commit");
    both_run_once(&repo);
    assert!(!repo.dir.join(KEPT).exists());
    repo.run("uninstall").exits(0).says(".git/hooks/pre-commit still runs the pre-commit check");
}

#[cfg(unix)]
#[test]
fn a_refusal_names_the_command_that_adds_the_other_hooks() {
    let repo = Repo::new();
    let said = repo.script(HOOK, "#!/usr/bin/env perl\nprint $0;\n").run("install").exits(1).stdout;
    let command = said.split('`').find_map(|code| code.strip_prefix("git codex-budget ")).unwrap();
    repo.run(command).exits(0).says("Installed .git/hooks/pre-merge-commit");
}
