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
fn help_works_once_the_offered_command_has_run() {
    let mut repo = Repo::new();
    repo.sh(&format!("mkdir -p ../prefix/bin; cp '{}' ../prefix/bin", crate::support::BINARY)).exits(0);
    repo.bin_dir = Some(repo.dir.with_file_name("prefix/bin"));
    let advice = repo.try_git("codex-budget install").stdout;
    repo.sh(advice.lines().find_map(|line| line.split_once("to add it, run: ")).unwrap().1).exits(0);
    repo.sh("unset MANPATH; git codex-budget --help").exits(0).says("EXIT STATUS");
    repo.try_git("codex-budget install").omits("man page");
}
