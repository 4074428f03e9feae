//! Notices when the disk would give the harness another chain than the index does.

use super::root_marker::marker_note;
use crate::gate::project::Project;
use crate::gate::workspace::Workspace;
use crate::load::{Chain, ChainFile, View};
use crate::repo::git::Untracked;
use crate::text::{RepoPath, Result, sort, words};

pub fn note(workspace: &Workspace, project: &Project, view: &View, dir: &RepoPath) -> Option<String> {
    let disk = view.on(project.check_out(workspace.disk()?));
    let (staged, real) = (view.chain(dir), disk.chain(dir));
    if !disk.snapshot.has_dir(dir) || staged.problem.is_some() || staged.same_as(&real) {
        return None;
    }
    if real.settings.root != staged.settings.root
        && let Some(note) = marker_note(&disk, &real)
    {
        return Some(format!("on the disk, {note}; --worktree shows it"));
    }
    let path = (real.problem.as_deref().map(|problem| problem.path().clone()))
        .or_else(|| first_unmatched(&real, &staged))
        .or_else(|| first_unmatched(&staged, &real))
        .or_else(|| governing_config(&real).or_else(|| governing_config(&staged)))
        .or_else(|| view.harness.config_path.map(RepoPath::new))
        .unwrap_or_else(|| dir.clone());
    let state = if matches!(view.snapshot.entry(&path), Ok(None)) { "is untracked" } else { "differs on the disk" };
    Some(format!("{path} {state}, so {} really sees another chain here; --worktree shows it", view.harness.title))
}

/// A generator's output is often ignored, so that the index shows nothing of what the agent loads.
pub fn ignored_note(workspace: &Workspace, project: &Project) -> Result<Option<String>> {
    let Some(disk) = workspace.disk().map(|disk| project.check_out(disk)) else { return Ok(None) };
    let views = project.views.iter().map(|view| view.on(disk.clone()));
    let on_disk = views.flat_map(|view| view.loader.own_files(&view.project_root())).map(|pick| pick.path);
    let mut unstaged: Vec<_> = on_disk.filter(|path| matches!(project.snapshot.entry(path), Ok(None))).collect();
    if unstaged.is_empty() {
        return Ok(None);
    }
    sort::unique(&mut unstaged);
    let marks = workspace.repository()?.untracked(unstaged.clone())?;
    let ignored: Vec<_> = unstaged.iter().filter(|path| marks.get(path) == Some(&Untracked::Ignored)).collect();
    Ok((!ignored.is_empty()).then(|| {
        let files = words::list(&ignored, "and", 3);
        format!(
            "git ignores {files}, so this report leaves out text that the agent loads; add --worktree to include it"
        )
    }))
}

/// The first file of `chain` that `other` lacks, or has with other text.
fn first_unmatched(chain: &Chain, other: &Chain) -> Option<RepoPath> {
    let is_same = |a: &ChainFile, b: &ChainFile| a.path == b.path && a.document.same_text(&b.document);
    let others = other.files();
    let unmatched = chain.files().into_iter().find(|file| !others.iter().any(|other| is_same(file, other)));
    unmatched.map(|file| file.path.clone())
}

fn governing_config(chain: &Chain) -> Option<RepoPath> {
    chain.settings.limit_origin.place().or(chain.settings.names_origin.place()).map(|place| place.path.clone())
}
