//! A rough reading of a hook's text. Nothing is expanded or run.

use bstr::ByteSlice;

pub const SHELLS: [&str; 7] = ["sh", "bash", "dash", "ash", "ksh", "mksh", "zsh"];
pub const OPERATORS: [char; 6] = [';', '|', '&', '(', ')', '`'];
/// A command may follow these words directly.
const LEADERS: [&str; 7] = ["if", "then", "elif", "else", "do", "{", "!"];

/// The program that runs a script, without its version. `None` for a compiled one.
pub fn interpreter(text: &[u8]) -> Option<String> {
    let first = text.lines().next().unwrap_or_default();
    let Some(shebang) = first.strip_prefix(b"#!") else {
        // Git gives such a script to the shell.
        return (!text.contains(&0)).then(|| "sh".to_owned());
    };
    let shebang = shebang.to_str_lossy();
    let words = shebang.split_whitespace().filter(|word| !word.starts_with('-') && !word.contains('='));
    words.map(program_name).find(|name| !["env", "busybox"].contains(name)).map(str::to_owned)
}

/// `/usr/bin/python3.12` as `python`.
pub fn program_name(program: &str) -> &str {
    let file = program.rsplit('/').next().unwrap_or(program);
    file.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

/// Whether `is_it` holds for the words of anything that may be a command. Quoted text is searched too, since it may
/// be run, so the answer errs towards yes.
pub fn has_command(script: &str, is_it: &dyn Fn(&[&str]) -> bool) -> bool {
    script.lines().any(|line| {
        // A quote may go on in the next line.
        let code = shlex::split(line).map_or_else(|| line.to_owned(), |words| words.join(" "));
        code.split(OPERATORS).any(|command| {
            let words = command.split(|c: char| c.is_whitespace() || "\"'\\,[]".contains(c));
            is_it(&words.filter(|word| !word.is_empty()).skip_while(|word| LEADERS.contains(word)).collect::<Vec<_>>())
        })
    })
}
