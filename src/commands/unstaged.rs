//! Notices when the disk would give the harness another chain than the index does.

use crate::gate::project::Project;
use crate::gate::workspace::Workspace;
use crate::load::{Chain, View};
use crate::text::RepoPath;

pub fn note(workspace: &Workspace, project: &Project, view: &View, dir: &RepoPath) -> Option<String> {
    let disk = view.on(project.check_out(workspace.disk()?));
    let (staged, real) = (view.chain(dir), disk.chain(dir));
    if !disk.snapshot.has_dir(dir) || staged.problem.is_some() || staged.same_as(&real) {
        return None;
    }
    let path = (real.problem.as_deref().map(|problem| problem.path().clone()))
        .or_else(|| first_unmatched(&real, &staged))
        .or_else(|| first_unmatched(&staged, &real))
        .or_else(|| governing_config(&real).or_else(|| governing_config(&staged)))
        .or_else(|| view.loader.config_path(&RepoPath::root()))
        .unwrap_or_else(|| dir.clone());
    let state = if matches!(view.snapshot.entry(&path), Ok(None)) { "is untracked" } else { "differs on the disk" };
    Some(format!("{path} {state}, so {} really sees another chain here; --worktree shows it", view.harness.title))
}

/// The first file of `chain` that `other` lacks, or has with other text.
fn first_unmatched(chain: &Chain, other: &Chain) -> Option<RepoPath> {
    let others = other.files();
    let unmatched = chain
        .files()
        .into_iter()
        .find(|file| !others.iter().any(|other| other.path == file.path && other.document.same_text(&file.document)));
    unmatched.map(|file| file.path.clone())
}

fn governing_config(chain: &Chain) -> Option<RepoPath> {
    chain.settings.limit_origin.place().or(chain.settings.names_origin.place()).map(|place| place.path.clone())
}
