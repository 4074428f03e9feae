//! The paths that a tool's input may name. A wrong guess is harmless, since it is no file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// A script seldom changes its directory more often, and each change multiplies the guesses.
const MOST_DIRECTORY_CHANGES: usize = 8;

/// The files of the lines such as `*** Add File: PATH` and `*** Move to: PATH`.
pub fn in_patch(patch: &str, cwd: &Path) -> Vec<PathBuf> {
    let headers = patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(": "));
    headers.map(|(_, path)| cwd.join(path.trim())).collect()
}

/// Each word and each quoted text of a shell command, from `cwd` and from every directory that it changes to.
pub fn in_command(command: &str, cwd: &Path) -> Vec<PathBuf> {
    let words = words(command);
    let mut dirs = vec![cwd.to_owned()];
    let changes = words.windows(2).filter(|pair| matches!(pair[0].as_str(), "cd" | "pushd"));
    for pair in changes.take(MOST_DIRECTORY_CHANGES) {
        // The change before it may have been in a subshell.
        let from_last = dirs[dirs.len() - 1].join(&pair[1]);
        dirs.push(if from_last.is_dir() { from_last } else { cwd.join(&pair[1]) });
    }
    // These find the paths inside a quoted script, and after an apostrophe in a here-document.
    let pieces = command.split(['\'', '"']).chain(command.split(|c| is_separator(c) || "'\",".contains(c)));
    let names: BTreeSet<_> = words.iter().map(String::as_str).chain(pieces).collect();
    let names = names.into_iter().filter(|name| !name.is_empty() && !name.contains('\n'));
    names.flat_map(|name| dirs.iter().map(move |dir| dir.join(name))).collect()
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || ";&|<>()=`".contains(c)
}

/// The words as a shell would pass them, with no expansion.
fn words(command: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    let mut characters = command.chars();
    while let Some(c) = characters.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, '\\') => word.extend(characters.next()),
            (None, _) if is_separator(c) => words.push(std::mem::take(&mut word)),
            _ => word.push(c),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}
