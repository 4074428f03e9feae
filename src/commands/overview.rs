//! What a repository loses today, in a sentence or two.

use super::scan::Inventory;
use crate::gate::project::Project;
use crate::gate::workspace::Workspace;
use crate::policy::BlockOn;
use crate::text::{Result, words};

pub fn of(workspace: &Workspace) -> Result<String> {
    let project = Project::open(workspace, None)?;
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
