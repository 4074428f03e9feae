//! Notices when the disk would give the harness another chain than the index does.

use std::rc::Rc;

use super::session::Session;
use crate::load::chain::Chain;
use crate::load::settings::{CONFIG_PATH, origin_of};
use crate::load::survey::Survey;
use crate::text::path::RepoPath;

pub fn note(session: &Session, survey: &Survey, dir: &RepoPath) -> Option<String> {
    let disk = survey.on(Rc::new(session.disk()?));
    let (staged, real) = (survey.chain(dir), disk.chain(dir));
    if !disk.snapshot.has_dir(dir) || staged.problem.is_some() || staged.same_as(&real) {
        return None;
    }
    let path = (real.problem.as_deref().map(|problem| problem.path().clone()))
        .or_else(|| first_unmatched(&real, &staged))
        .or_else(|| first_unmatched(&staged, &real))
        .or_else(|| governing_config(&real).or_else(|| governing_config(&staged)))
        .unwrap_or_else(|| RepoPath::new(CONFIG_PATH));
    let state = if matches!(survey.snapshot.entry(&path), Ok(None)) { "is untracked" } else { "differs on the disk" };
    Some(format!("{path} {state}, so {} really sees another chain here; --worktree shows it", survey.harness.title))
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
    let values = &chain.settings.values;
    origin_of(&values.max_bytes).place().or(origin_of(&values.fallbacks).place()).map(|place| place.path.clone())
}
