//! Reads a hook that someone else wrote, to tell whether it runs the check. Nothing is run to find out.

use bstr::ByteSlice;

use super::stage::Stage;

/// Commands that name a program without running it.
const MENTIONERS: [&str; 7] = ["echo", "printf", "print", "puts", "which", "type", "hash"];

/// The simple commands on a line, each as its words. It ignores quoting, and so suits other languages too.
pub fn commands(line: &str) -> impl Iterator<Item = Vec<&str>> {
    let line = line.trim_start();
    let code = if line.starts_with('#') || line.starts_with("// ") { "" } else { line };
    let code = code.split_once(" #").map_or(code, |(code, _)| code);
    code.split([';', '|', '&', '(', ')', '`']).map(|command| {
        command.split(|c: char| c.is_whitespace() || "\"',[]".contains(c)).filter(|word| !word.is_empty()).collect()
    })
}

pub fn runs_check(stage: Stage, hook: &[u8]) -> bool {
    // The strings in a compiled program say nothing of what it does.
    if hook.contains(&0) {
        return false;
    }
    let text = hook.to_str_lossy().replace("\\\n", " ");
    reachable(&text).into_iter().flat_map(commands).any(|words| is_check(stage, &words))
}

/// The lines down to an `exit` or `exec` that nothing guards. A line that is appended after one never runs.
fn reachable(text: &str) -> Vec<&str> {
    let (mut lines, mut depth) = (Vec::<&str>::new(), 0_usize);
    for line in text.lines() {
        let continues = lines.last().is_some_and(|last| last.trim_end().ends_with(['&', '|', '(']));
        lines.push(line);
        let is_last = match line.split(' ').collect::<Vec<_>>()[..] {
            ["exit", ..] => true,
            ["exec", program, ..] => !program.contains(['<', '>']),
            _ => false,
        };
        if is_last && depth == 0 && !continues {
            break;
        }
        for words in commands(line) {
            match words.iter().copied().find(|word| !["then", "do", "else"].contains(word)) {
                Some("if" | "case" | "for" | "while" | "until" | "{") => depth += 1,
                Some("fi" | "esac" | "done" | "}") => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
    }
    lines
}

fn is_check(stage: Stage, words: &[&str]) -> bool {
    let names_tool = |(index, word): (usize, &&str)| match *word {
        "codex-budget" => words[..index].contains(&"git"),
        path => path.trim_end_matches(".exe").ends_with(env!("CARGO_PKG_NAME")),
    };
    let Some(position) = words.iter().enumerate().position(names_tool) else { return false };
    let (before, after) = (&words[..position], &words[position + 1..]);
    if before.iter().any(|word| MENTIONERS.contains(word)) {
        return false;
    }
    // Both commit hooks judge the index, so either name does for either.
    let judges_index = !stage.reads_stdin();
    match after {
        ["hook", rest @ ..] => {
            match rest.iter().find_map(|word| Stage::ALL.into_iter().find(|stage| stage.name() == *word)) {
                Some(named) => named == stage || (judges_index && !named.reads_stdin()),
                None => judges_index || rest.first().is_some_and(|word| word.starts_with('$') && *word != "$@"),
            }
        }
        ["check", ..] => judges_index,
        // With no command it is `check`, if the name is itself the command and not another's argument.
        _ => {
            let is_command = before.iter().all(|word| ["git", "exec", "if", "then", "!"].contains(word));
            let is_flag = |word: &&str| word.starts_with("--") && !["--version", "--help"].contains(word);
            judges_index && is_command && after.first().is_none_or(is_flag)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_counts_in_any_usual_spelling() {
        for hook in [
            "git codex-budget",
            "exec ~/bin/git-codex-budget --strict",
            "lint && git codex-budget \\\n  check",
            "if [ -n \"$SKIP\" ]; then\nexit 0\nfi\nexec 1>&2\ngit-codex-budget hook \"$@\"",
            "die() {\nexit 1\n}\ntest -f x ||\nexit\ngit-codex-budget hook pre-merge-commit",
            "subprocess.run(['git-codex-budget', 'hook', 'pre-commit'], check=True)",
        ] {
            assert!(runs_check(Stage::PreCommit, hook.as_bytes()), "{hook}");
            assert!(!runs_check(Stage::PrePush, hook.as_bytes()), "{hook}");
        }
        assert!(runs_check(Stage::PrePush, br#"git-codex-budget hook "$(basename "$0")" "$@""#));
    }

    #[test]
    fn a_mention_does_not() {
        for hook in [
            "# git-codex-budget hook",
            "lint # git-codex-budget hook",
            "echo 'run git codex-budget check'",
            "command -v git-codex-budget || cargo install git-codex-budget",
            "git codex-budget --version; git codex-budget scan",
            "git-codex-budget hook pre-push",
            "if lint; then :; fi\nexit 0\ngit-codex-budget hook",
            "exec lint\ngit-codex-budget hook",
        ] {
            assert!(!runs_check(Stage::PreCommit, hook.as_bytes()), "{hook}");
        }
    }
}
