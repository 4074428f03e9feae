//! What a repository loses today, in a sentence or two.

use std::collections::HashMap;

use crate::gate::project::Project;
use crate::gate::workspace::Workspace;
use crate::policy::{BlockOn, FILE_NAME, Overrides};
use crate::repo::git::Eol;
use crate::text::{RepoPath, Result, words};

pub fn of(workspace: &Workspace) -> Result<String> {
    let project = Project::open(workspace, None)?;
    let mut chains = project.chains();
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
            let count = losing.len();
            format!(
                "Text is lost already in {count} of {scopes}; {cwd} loses {lost}. {gate}; see `git codex-budget doctor`."
            )
        }
        _ if troubled > 0 => {
            format!("The chain is broken or unknown in {troubled} of {scopes}; see `git codex-budget doctor`.")
        }
        (_, Some(tightest)) if chains.iter().any(|chain| !chain.files().is_empty()) => {
            let left = tightest.headroom_bytes().map_or("no limit".to_owned(), words::bytes);
            format!("Nothing is lost in {scopes}; the tightest, {}, has {left} left.", tightest.cwd.spoken())
        }
        _ => "Nothing is lost: this repository has no instruction files yet.".to_owned(),
    })
}

/// Says so if this checkout's CRLF line ends cost text that the verdict, which counts LF, does not show.
pub fn crlf_note(workspace: &Workspace) -> Option<String> {
    if workspace.worktree || workspace.overrides.eol.is_some() || !workspace.repository().ok()?.checks_out_crlf() {
        return None;
    }
    let judged = losses(&Project::open(workspace, None).ok()?);
    let real = Project::open(
        &workspace.with_overrides(Overrides { eol: Some(Eol::Crlf), ..workspace.overrides.clone() }),
        None,
    );
    let real = losses(&real.ok()?).into_iter();
    let excesses = real.map(|(chain, lost)| (lost.saturating_sub(*judged.get(&chain).unwrap_or(&0)), chain));
    let (excess, (harness, dir)) = excesses.max().filter(|(excess, _)| *excess > 0)?;
    Some(format!(
        "git writes CRLF line ends in this checkout (core.autocrlf), so in {} {harness} loses {} more than is counted for a \
         commit; to count them for everyone, put `eol = \"crlf\"` in {FILE_NAME}",
        dir.spoken(),
        words::bytes(excess)
    ))
}

/// The bytes that each harness loses in each scope.
fn losses(project: &Project) -> HashMap<(&'static str, RepoPath), u64> {
    project.chains().iter().map(|chain| ((chain.harness.title, chain.cwd.clone()), chain.lost_bytes())).collect()
}
