//! The order in which a history's trees are visited.

use std::cell::Cell;
use std::rc::Rc;

use foldhash::HashSet;

use super::Progress;
use crate::repo::git::{Commit, Repository};
use crate::repo::snapshot::Id;
use crate::text::Result;

/// Why a tree is visited. Each is compared with the one before it.
pub enum Step {
    /// A commit of the first-parent line.
    Line(Rc<Commit>),
    /// A commit that the next one on that line merges.
    Merged(Rc<Commit>),
    /// The next commit's parent, where that was not the last one visited.
    Parent,
}

/// Oldest first, as far back as `is_wanted` holds.
pub fn first_parents(
    repository: &Repository,
    tip: Option<Id>,
    is_wanted: &dyn Fn(Id) -> bool,
    progress: Progress<'_>,
) -> Result<Vec<Rc<Commit>>> {
    let count = Cell::new(0);
    let goes_on = |id| {
        progress(count.replace(count.get() + 1), 0);
        is_wanted(id)
    };
    let line = tip.map(|tip| repository.first_parents(tip, goes_on)).transpose()?;
    Ok(line.into_iter().flatten().map(Rc::new).collect())
}

pub fn straight(line: &[Rc<Commit>]) -> Vec<(Id, Step)> {
    line.iter().map(|commit| (commit.tree, Step::Line(commit.clone()))).collect()
}

/// Before each merge come the commits that it brings in. Merges among those are passed over.
pub fn through_merges(
    repository: &Repository,
    line: &[Rc<Commit>],
    is_wanted: impl Fn(Id) -> bool,
    progress: Progress<'_>,
) -> Result<Vec<(Id, Step)>> {
    let (mut steps, mut seen, mut last) = (Vec::new(), HashSet::default(), None);
    for commit in line {
        seen.insert(commit.id);
        let is_new = |id| {
            progress(seen.len(), 0);
            is_wanted(id) && seen.insert(id)
        };
        let merged = ancestry(repository, commit.parents.get(1..).unwrap_or_default(), is_new)?;
        let merged = merged.into_iter().filter(|each| each.parents.len() < 2).map(|each| Step::Merged(Rc::new(each)));
        for step in merged.chain([Step::Line(commit.clone())]) {
            let (Step::Line(commit) | Step::Merged(commit)) = &step else { continue };
            let Commit { id, tree, parents, .. } = &**commit;
            if last.is_some() && last != parents.first().copied() {
                let parent = parents.first().map(|&parent| repository.commit(parent)).transpose()?;
                steps.push((parent.map_or_else(|| repository.empty_tree(), |parent| parent.tree), Step::Parent));
            }
            last = Some(*id);
            steps.push((*tree, step));
        }
    }
    Ok(steps)
}

/// The commits that `tips` reach through new ones, each after its parents.
fn ancestry(repository: &Repository, tips: &[Id], mut is_new: impl FnMut(Id) -> bool) -> Result<Vec<Commit>> {
    enum Task {
        Enter(Id),
        Leave(Commit),
    }
    let (mut ordered, mut tasks) = (Vec::new(), tips.iter().rev().copied().map(Task::Enter).collect::<Vec<_>>());
    while let Some(task) = tasks.pop() {
        match task {
            Task::Enter(id) if is_new(id) => {
                let commit = repository.commit(id)?;
                let parents = commit.parents.clone();
                tasks.push(Task::Leave(commit));
                tasks.extend(parents.into_iter().rev().map(Task::Enter));
            }
            Task::Enter(_) => {}
            Task::Leave(commit) => ordered.push(commit),
        }
    }
    Ok(ordered)
}
