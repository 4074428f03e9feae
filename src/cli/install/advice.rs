//! What `install` says once the hooks are dealt with.

use std::env;
use std::path::{Path, PathBuf};

use crate::judge::inventory::Inventory;
use crate::judge::policy::BlockOn;
use crate::judge::project::Project;
use crate::judge::workspace::{Request, Workspace};
use crate::repo::git::Repository;
use crate::report::TOOL_NAME;
use crate::text::{Result, words};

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
    try_summary().unwrap_or_else(|error| format!("This repository cannot be judged yet: {}", error.message))
}

fn try_summary() -> Result<String> {
    let workspace = Workspace::open(Request::default())?;
    let project = Project::open(&workspace, None)?;
    let mut chains: Vec<_> =
        project.views.iter().flat_map(|view| Inventory::new(view, &project.policy).chains).collect();
    chains.sort_by_cached_key(|chain| chain.tightness());
    let scopes = words::count(chains.len(), "scope");
    let losing: Vec<_> = chains.iter().filter(|chain| chain.lost_bytes() > 0).collect();
    let troubled = chains.iter().filter(|chain| chain.problem.is_some()).count();
    Ok(match (losing.first(), chains.first()) {
        (Some(worst), _) => {
            let (cwd, lost) = (worst.cwd.spoken(), words::bytes(worst.lost_bytes()));
            let gate = match project.policy.block_on {
                BlockOn::Any => "Every commit is blocked until that is mended",
                _ => "Only commits that add to the loss are blocked",
            };
            format!(
                "Text is lost already in {} of {scopes}; {cwd} loses {lost}. {gate}; see `git codex-budget doctor`.",
                losing.len()
            )
        }
        _ if troubled > 0 => {
            format!("The chain is broken or unknown in {troubled} of {scopes}; see `git codex-budget doctor`.")
        }
        (_, Some(tightest)) if chains.iter().any(|chain| !chain.files().is_empty()) => {
            format!(
                "Nothing is lost in {scopes}; the tightest, {}, has {} left.",
                tightest.cwd.spoken(),
                tightest.headroom_bytes().map_or("no limit".to_owned(), words::bytes)
            )
        }
        _ => "Nothing is lost: this repository has no instruction files yet.".to_owned(),
    })
}
