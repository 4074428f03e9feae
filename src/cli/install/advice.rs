//! What `install` says once the hooks are dealt with.

use std::env;
use std::path::{Path, PathBuf};

use crate::commands::overview;
use crate::gate::workspace::{Options, Workspace};
use crate::repo::git::Repository;
use crate::report::TOOL_NAME;
use crate::text::words;

fn bin_dir() -> Option<PathBuf> {
    let binary = format!("{TOOL_NAME}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?).find(|dir| dir.join(&binary).is_file())
}

pub fn missing_binary() -> Option<String> {
    bin_dir().is_none().then(|| format!("{TOOL_NAME} is not on PATH, so the hooks will fail until it is"))
}

pub fn notes(repository: &Repository, wrote_hooks: bool) -> Vec<String> {
    let mut notes = Vec::from_iter(missing_binary());
    if wrote_hooks && repository.shares_hooks() {
        notes.push(
            "core.hooksPath is set outside this repository, so these hooks serve your other repositories too".into(),
        );
    }
    // `man` looks for pages beside each `bin` directory on PATH.
    let prefix = bin_dir().filter(|dir| dir.ends_with("bin")).and_then(|dir| dir.parent().map(Path::to_owned));
    let dir = prefix.or_else(|| Some(env::home_dir()?.join(".local"))).map(|prefix| prefix.join("share/man/man1"));
    if let Some(dir) = dir.filter(|dir| cfg!(unix) && !dir.join(format!("{TOOL_NAME}.1")).exists()) {
        let dir = words::shell_word(&dir.to_string_lossy());
        notes.push(format!(
            "for `git codex-budget --help`, add the man page: mkdir -p {dir} && git codex-budget man > {dir}/{TOOL_NAME}.1"
        ));
    }
    notes
}

/// The hooks are in place by now, so trouble here is reported and is no failure.
pub fn summary() -> String {
    Workspace::open(Options::default())
        .and_then(|workspace| overview::of(&workspace))
        .unwrap_or_else(|error| format!("This repository cannot be judged yet: {}", error.message))
}
