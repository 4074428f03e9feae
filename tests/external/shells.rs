//! The man page, and completion after `git codex-budget ` through each shell's own support for git.

use crate::support::{Repo, Run};

#[test]
#[ignore = "needs git's bash completion"]
fn bash_completes_through_gits_script() {
    let repo = Repo::new();
    let complete = |line: &str| {
        let script = r#"
            source /usr/share/bash-completion/completions/git
            source <(git codex-budget completions bash)
            read -ra COMP_WORDS <<< "$1"
            COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMP_LINE=$1 COMP_POINT=${#1}
            __git_wrap__git_main
            echo "${COMPREPLY[@]}""#;
        Run::of(repo.command("bash").args(["-c", script, "bash", line])).stdout.trim().to_owned()
    };
    assert_eq!(complete("git codex-budget d"), "diff doctor");
    assert_eq!(complete("git codex-budget check --bl"), "--block-on");
    assert_eq!(complete("git -C . codex-budget check --block-on w"), "worse");
}

#[test]
#[ignore = "needs fish"]
fn fish_completes_after_git() {
    let script = "git codex-budget completions fish | source; complete -C 'git codex-budget check --bl'; complete -C 'git codex-budget '";
    Run::of(Repo::new().command("fish").args(["-c", script])).exits(0).says("--block-on").says("doctor");
}

#[test]
#[ignore = "needs man"]
fn a_terminal_is_offered_the_man_page_once_and_help_then_works() {
    let mut repo = Repo::new();
    repo.link("../home/my tools/bin/git-codex-budget", crate::support::BINARY);
    repo.bin_dir = Some(repo.home().join("my tools/bin"));
    let in_terminal =
        |flags: &str| repo.sh(&format!("script -qec 'git codex-budget install {flags}' /dev/null")).exits(0);
    repo.run("install").exits(0).omits("man page");
    repo.run("uninstall").exits(0);
    let advice = in_terminal("--color never").stdout;
    in_terminal("").omits("man page");
    in_terminal("--stage pre-push").omits("man page");
    repo.sh(advice.lines().find_map(|line| line.split_once("to add it, run: ")).unwrap().1).exits(0);
    repo.sh("unset MANPATH; git codex-budget --help").exits(0).says("EXIT STATUS");
}
