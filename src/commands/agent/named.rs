//! The paths that a tool's input may name. A wrong guess is harmless, since it is no file.

use std::path::{Component, Path, PathBuf};

use foldhash::HashSet;
use shlex::Shlex;

/// A script seldom changes its directory more often, and each change multiplies the guesses.
const MOST_DIRECTORY_CHANGES: usize = 8;
const OPERATORS: [char; 5] = [';', '&', '|', '<', '>'];

/// The files of the lines such as `*** Add File: PATH` and `*** Move to: PATH`.
pub fn in_patch(patch: &str, cwd: &Path) -> Vec<PathBuf> {
    let headers = patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(": "));
    headers.map(|(_, path)| cwd.join(path.trim())).collect()
}

/// Each word and each quoted text of a shell command, from `cwd` and from every directory that it changes to.
pub fn in_command(command: &str, cwd: &Path) -> Vec<PathBuf> {
    let words: Vec<_> = Shlex::new(command).collect();
    let words: Vec<_> = words.iter().flat_map(|word| word.split(OPERATORS)).collect();
    let mut dirs = vec![cwd.to_owned()];
    let changes = words.windows(2).filter(|pair| matches!(pair[0].trim_start_matches('('), "cd" | "pushd"));
    for pair in changes.take(MOST_DIRECTORY_CHANGES) {
        // The change before it may have been in a subshell.
        let from_last = dirs[dirs.len() - 1].join(pair[1]);
        dirs.push(if from_last.is_dir() { from_last } else { cwd.join(pair[1]) });
    }
    // These find the paths inside a quoted script, and after an apostrophe in a here-document.
    let is_separator = |c: char| c.is_whitespace() || OPERATORS.contains(&c) || "()=`'\",".contains(c);
    let pieces = command.split(['\'', '"']).chain(command.split(is_separator));
    let names: HashSet<_> = words.into_iter().chain(pieces).collect();
    HashSet::from_iter(&dirs).into_iter().flat_map(|dir| existing_in(dir, &names)).collect()
}

/// Most names are mere text, so one listing of the directory saves asking the disk about each.
fn existing_in(dir: &Path, names: &HashSet<&str>) -> Vec<PathBuf> {
    let listed: HashSet<_> = dir.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
    let may_exist = |name: &&&str| match Path::new(name).components().find(|part| *part != Component::CurDir) {
        Some(Component::Normal(first)) => listed.contains(first),
        first => first.is_some(),
    };
    names.iter().filter(may_exist).map(|name| dir.join(name)).filter(|path| path.symlink_metadata().is_ok()).collect()
}
