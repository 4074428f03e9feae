//! Reads a hook that someone else wrote, to tell whether it blocks when the check fails. Nothing is run to find out.
//!
//! A call counts only if it always runs, and its exit code ends the hook. Where that is in doubt the answer is no, since
//! a second check costs a moment and a missing one costs the gate.

use bstr::ByteSlice;

use super::shell::{self, Command, Operator, SHELLS};
use super::stage::Stage;

const PROGRAM: &str = env!("CARGO_PKG_NAME");
/// These run the command that follows them, and give its exit code.
const WRAPPERS: [&str; 7] = ["exec", "command", "env", "time", "uvx", "uv", "run"];
/// How a statement in Python, JavaScript, Perl or Ruby begins if it fails along with the program that it runs.
const FAILING_CALLS: [&str; 4] = ["subprocess.check_call(", "os.exec", "sys.exit(subprocess.call(", "exec"];

pub fn runs_check(stage: Stage, hook: &[u8]) -> bool {
    // The strings in a compiled program say nothing of what it does.
    let Some(interpreter) = shell::interpreter(hook) else { return false };
    if !SHELLS.contains(&interpreter.as_str()) {
        return ends_with_check(stage, &hook.to_str_lossy());
    }
    let commands = commands(hook);
    reached(&commands).any(|(at, stops_on_error)| {
        is_check(stage, &commands[at].words())
            && always_runs(&commands, at)
            && ends_on_failure(&commands, at, stops_on_error)
    })
}

/// Whether the hook runs each file in a directory such as `pre-commit.d`, and stops at the first that fails.
pub fn runs_parts(hook: &[u8]) -> bool {
    let (commands, mut part) = (commands(hook), None);
    reached(&commands).any(|(at, stops_on_error)| match commands[at].words()[..] {
        ["for", name, "in", list, ..] if list.contains(".d") && commands[at].depth == 0 => {
            part = Some(format!("${name}"));
            false
        }
        ["run-parts", .., dir] if dir.ends_with(".d") => {
            always_runs(&commands, at) && ends_on_failure(&commands, at, stops_on_error)
        }
        [program, ..] => part.as_deref() == Some(program) && ends_on_failure(&commands, at, stops_on_error),
        [] => false,
    })
}

/// The options on the `#!` line count as a `set` command.
fn commands(hook: &[u8]) -> Vec<Command> {
    let text = hook.to_str_lossy();
    shell::commands(&text.strip_prefix("#!").map_or(text.to_string(), |rest| format!("set {rest}")))
}

/// The position of each command down to the first that may end the hook with success, and whether `set -e` holds there.
fn reached(commands: &[Command]) -> impl Iterator<Item = (usize, bool)> {
    let count = commands.iter().position(may_succeed_early).map_or(commands.len(), |last| last + 1);
    (0..count).scan(false, |stops_on_error, at| {
        if let ["set", options @ ..] = &commands[at].words()[..] {
            let has_e = |option: &str| option.contains('e') && !option.starts_with("--");
            let sets_errexit = |sign: char| {
                options.iter().any(|option| option.starts_with(sign) && has_e(option))
                    || options.windows(2).any(|pair| pair[0].starts_with(sign) && pair[1] == "errexit")
            };
            let is_certain = commands[at].depth == 0 && commands[at].before == Operator::Sequence;
            *stops_on_error = !sets_errexit('+') && (*stops_on_error || (sets_errexit('-') && is_certain));
        }
        Some((at, *stops_on_error))
    })
}

fn may_succeed_early(command: &Command) -> bool {
    match command.words()[..] {
        ["exit", ..] => !exits_with_failure(command),
        ["exec", _, ..] => true,
        ["trap", action, ..] => {
            action.contains("exit") && command.words.iter().any(|word| ["EXIT", "ERR", "0"].contains(&word.as_str()))
        }
        _ => false,
    }
}

fn exits_with_failure(command: &Command) -> bool {
    match command.words()[..] {
        ["exit"] | ["exit", "$?"] => command.before == Operator::Or,
        ["exit", code] => code.parse::<u8>().is_ok_and(|code| code != 0),
        _ => false,
    }
}

/// After `lint &&` it runs unless `lint` fails, and `ends_on_failure` sees to it that the hook then fails too.
fn always_runs(commands: &[Command], at: usize) -> bool {
    let pipeline = commands[..=at].iter().rfind(|command| command.before != Operator::Pipe).unwrap_or(&commands[at]);
    if is_negated(&commands[at]) {
        return at > 0
            && matches!(&commands[at - 1], Command { words, depth: 0, before: Operator::Sequence, .. } if words == &["if"]);
    }
    commands[at].depth == 0 && pipeline.before != Operator::Or && !is_negated(pipeline)
}

fn is_negated(command: &Command) -> bool {
    command.words[0] == "!"
}

fn ends_on_failure(commands: &[Command], at: usize, stops_on_error: bool) -> bool {
    if is_negated(&commands[at]) {
        return commands[at].after == Operator::Sequence && body_fails(&commands[at + 1..], "then");
    }
    // A failure skips the rest of `check && this && that`, and is then the outcome of them all.
    let last = at + commands[at..].iter().position(|command| command.after != Operator::And).unwrap_or(0);
    let pipeline = commands[..=at].iter().rfind(|command| command.before != Operator::Pipe).unwrap_or(&commands[at]);
    let is_alone = last == at && pipeline.before != Operator::And;
    match (commands[last].after, &commands[last + 1..]) {
        (Operator::Sequence, _) if is_alone && (stops_on_error || commands[at].words[0] == "exec") => true,
        (Operator::Sequence, []) => true,
        (Operator::Sequence, [next, ..]) => {
            next.depth == commands[at].depth && matches!(next.words()[..], ["exit"] | ["exit", "$?"])
        }
        (Operator::Or, rest @ [next, ..]) => exits_with_failure(next) || body_fails(rest, "{"),
        _ => false,
    }
}

/// Whether the commands that follow `keyword` always end in an `exit` with failure.
fn body_fails(commands: &[Command], keyword: &str) -> bool {
    let [opener, first, ..] = commands else { return false };
    let is_inside =
        |command: &&Command| command.depth >= first.depth && !["else", "elif"].contains(&command.words[0].as_str());
    let exit = commands[1..].iter().take_while(is_inside).find(|command| command.words[0] == "exit");
    opener.words == [keyword]
        && exit.is_some_and(|exit| {
            exit.depth == first.depth && exit.before == Operator::Sequence && exits_with_failure(exit)
        })
}

/// In another language, only a last statement of a known form counts, and only if nothing before it can end the hook.
fn ends_with_check(stage: Stage, hook: &str) -> bool {
    let Some((before, last)) = hook.trim_end().rsplit_once('\n') else { return false };
    let fails = FAILING_CALLS.iter().any(|call| last.starts_with(call))
        || (last.starts_with("subprocess.run(") && last.contains("check=True"));
    let words: Vec<_> = last.split(|c: char| " \"',;[]()".contains(c)).filter(|word| !word.is_empty()).collect();
    let may_exit = before.replace("exit(1", "").replace("exit 1", "").contains("exit") || before.contains("__END__");
    fails && !may_exit && (1..words.len()).any(|start| is_check(stage, &words[start..]))
}

fn is_check(stage: Stage, words: &[&str]) -> bool {
    let is_prefix = |word: &&str| *word == "!" || WRAPPERS.contains(word) || word.contains('=');
    let words = &words[words.iter().take_while(|word| is_prefix(word)).count()..];
    let arguments = match words {
        [program, "-c", script, ..] if SHELLS.contains(&shell::program_name(program)) => {
            // Too short to overflow the stack, however it is nested.
            return script.len() < 1000 && runs_check(stage, script.as_bytes());
        }
        [program, "codex-budget", arguments @ ..] if shell::program_name(program) == "git" => arguments,
        [program, arguments @ ..] if shell::program_name(program) == PROGRAM => arguments,
        _ => return false,
    };
    if arguments.iter().any(|word| ["--help", "-h", "--version", "-V"].contains(word)) {
        return false;
    }
    // Both commit hooks judge the index, so either name does for either.
    let judges_index = !stage.reads_stdin();
    let named = arguments.iter().find_map(|word| Stage::ALL.into_iter().find(|stage| stage.into_str() == *word));
    match (arguments, named) {
        (["hook", ..], Some(named)) => named == stage || (judges_index && !named.reads_stdin()),
        (["hook", variable, ..], _) if variable.starts_with('$') => judges_index || *variable != "$@",
        // With no command it is `check`. With revisions, that does not judge the commit.
        (["hook" | "check", rest @ ..] | rest, _) => {
            judges_index && rest.first().is_none_or(|word| word.starts_with("--") || *word == "$@")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_counts_for_its_own_stage() {
        for hook in [
            "git codex-budget",
            "exec ~/bin/git-codex-budget --strict",
            "git-codex-budget hook \"$@\"",
            "git-codex-budget hook pre-merge-commit",
            "#!/usr/bin/env python3\nimport subprocess\nsubprocess.run(['git-codex-budget', 'hook', 'pre-commit'], check=True)",
        ] {
            assert!(runs_check(Stage::PreCommit, hook.as_bytes()), "{hook}");
            assert!(!runs_check(Stage::PrePush, hook.as_bytes()), "{hook}");
        }
        assert!(runs_check(Stage::PrePush, br#"git-codex-budget hook "$(basename "$0")" "$@""#));
    }

    #[test]
    fn other_uses_of_the_program_do_not() {
        for hook in [
            "command -v git-codex-budget || cargo install git-codex-budget",
            "git codex-budget scan",
            "git codex-budget check --help",
            "git codex-budget check HEAD~1 HEAD",
            "git-codex-budget hook pre-push",
            "git-codex-budget hook agent",
            "#!/usr/bin/env python3\nimport subprocess\nsubprocess.run(['git-codex-budget', 'hook', 'pre-commit'])",
        ] {
            assert!(!runs_check(Stage::PreCommit, hook.as_bytes()), "{hook}");
        }
    }

    #[test]
    fn no_text_panics() {
        let pieces: Vec<_> =
            "git-codex-budget,if,!,then,fi,{,},(,),$(,',\",\\,<<,&&,||,|,;,\n,exit,#, , ".split(',').collect();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let hook: String = (0..rng.u8(..12)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            assert!(!runs_check(Stage::PreCommit, hook.as_bytes()) || hook.contains(PROGRAM));
        }
    }
}
