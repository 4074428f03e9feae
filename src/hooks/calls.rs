//! Whether a hook that someone else wrote has the documented line, where it plainly runs and ends the hook if it fails.
//!
//! In any doubt the answer is no, since a second check costs a moment and a missing one costs the gate.

use bstr::ByteSlice;

use super::shell::{self, OPERATORS, SHELLS};
use super::stage::Stage;

const OR_EXIT: &str = " || exit";
const BLOCK_OPENERS: [&str; 6] = ["if", "case", "for", "while", "until", "function"];

/// What a shell does after a command has failed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnFailure {
    GoesOn,
    Stops,
}

pub fn runs_check(stage: Stage, hook: &[u8], on_failure: OnFailure) -> bool {
    if !shell::interpreter(hook).is_some_and(|program| SHELLS.contains(&program.as_str())) {
        return false;
    }
    let text = hook.to_str_lossy();
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let Some(at) = lines.iter().rposition(|line| is_call(stage, line)) else { return false };
    let (above, call) = (lines[..at].join("\n"), lines[at]);
    let is_continued = above.ends_with(['\\', '|', '&']) || shlex::split(&above).is_none();
    // Any block has ended before the last line.
    let is_last = at + 1 == lines.len();
    let ends_hook = on_failure == OnFailure::Stops || call.starts_with("exec ") || call.ends_with(OR_EXIT);
    !is_continued && !may_pass_early(&above) && (is_last || (ends_hook && !lines[..at].iter().any(may_open_block)))
}

/// Whether these lines may end the hook with success, or make it ignore a later failure.
pub fn may_pass_early(lines: &str) -> bool {
    shell::has_command(&format!("{lines}\n").replace(&format!("{OR_EXIT}\n"), "\n"), &|words| match words {
        ["exit", code] => !code.parse::<u8>().is_ok_and(|code| code != 0),
        ["set", option, ..] => option.starts_with('+'),
        [command, ..] => ["exit", "exec", "return", "trap"].contains(command),
        [] => false,
    })
}

fn may_open_block(line: &&str) -> bool {
    line.contains(['{', '(']) || line.contains("<<") || line.split([' ', ';']).any(|word| BLOCK_OPENERS.contains(&word))
}

/// Whether the line is `git-codex-budget hook STAGE`, with any flags and arguments.
pub fn is_call(stage: Stage, line: &str) -> bool {
    let line = line.strip_suffix(OR_EXIT).unwrap_or(line);
    let words = shlex::split(line.strip_prefix("exec ").unwrap_or(line)).unwrap_or_default();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let arguments = match words[..] {
        ["git", "codex-budget", "hook", ..] => &words[3..],
        [program, "hook", ..] if shell::program_name(program) == env!("CARGO_PKG_NAME") => &words[2..],
        _ => return false,
    };
    let is_foreign = |word: &&str| word.contains(OPERATORS) || ["agent", "--help", "-h"].contains(word);
    let named = arguments.iter().find_map(|word| Stage::ALL.into_iter().find(|stage| stage.into_str() == *word));
    let named = named.unwrap_or(Stage::PreCommit);
    // Both commit hooks judge the index, so either name does for either.
    !arguments.iter().any(is_foreign) && (named == stage || !(named.reads_stdin() || stage.reads_stdin()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_counts_for_its_own_stage() {
        for line in ["exec ~/bin/git-codex-budget hook --strict", "git codex-budget hook pre-merge-commit \"$@\""] {
            assert!(is_call(Stage::PreCommit, line) && !is_call(Stage::PrePush, line), "{line}");
        }
    }

    #[test]
    fn other_uses_of_the_program_do_not() {
        for arguments in ["--format json scan", "check HEAD~1 HEAD", "hook --help", "hook pre-push", "hook agent"] {
            assert!(!is_call(Stage::PreCommit, &format!("git codex-budget {arguments}")), "{arguments}");
        }
    }
}
