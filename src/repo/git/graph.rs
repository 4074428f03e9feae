//! The commit graph, walked by generation number, so that no answer depends on a commit's date.
//!
//! Git's commit-graph file has those numbers. For a commit that it lacks, they are counted from the parents.

use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use gix::objs::Kind;

use super::Repository;
use super::store::{Store, unusable};
use crate::repo::snapshot::Id;
use crate::text::{Context, Result};

/// A commit, ordered so that it is greater than each of its ancestors.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Vertex {
    generation: u32,
    pub id: Id,
}

pub struct Graph<'a> {
    store: &'a Store,
    file: Option<gix::commitgraph::Graph>,
    commits: HashMap<Id, (u32, Vec<Id>)>,
    /// Is told how many commits have been read.
    progress: &'a dyn Fn(usize),
}

impl Repository {
    pub fn graph<'a>(&'a self, progress: &'a dyn Fn(usize)) -> Graph<'a> {
        // As in git, the file is not for a shallow history, and one that cannot be read is only slower.
        let file = self.inner.commit_graph_if_enabled().ok().flatten();
        let file = file.filter(|file| !self.is_shallow() && file.generation_numbers_available());
        Graph { store: &self.objects.store, file, commits: HashMap::default(), progress }
    }
}

impl Graph<'_> {
    pub fn vertex(&mut self, id: Id) -> Result<Vertex> {
        let mut pending = vec![(id, None::<Vec<Id>>)];
        while let Some((id, parents)) = pending.pop() {
            if let Some(parents) = parents {
                let generation = parents.iter().map(|parent| self.commits[parent].0).max().unwrap_or(0) + 1;
                self.commits.insert(id, (generation, parents));
                (self.progress)(self.commits.len());
            } else if self.commits.contains_key(&id) {
            } else if let Some(listed) = self.listed(id) {
                self.commits.insert(id, listed);
            } else {
                let mut buffer = Vec::new();
                let data = self.store.read(id, Kind::Commit, &mut buffer).map_err(unusable)?;
                let mut fields = gix::objs::CommitRefIter::from_bytes(data, self.store.hash);
                fields.tree_id().context(format_args!("corrupt commit {id}"))?;
                let parents: Vec<_> = fields.parent_ids().collect();
                pending.push((id, Some(parents.clone())));
                pending.extend(parents.into_iter().map(|parent| (parent, None)));
            }
        }
        Ok(Vertex { generation: self.commits[&id].0, id })
    }

    fn listed(&self, id: Id) -> Option<(u32, Vec<Id>)> {
        let file = self.file.as_ref()?;
        let commit = file.commit_by_id(id)?;
        let parents = commit.iter_parents().map(|position| Some(file.id_at(position.ok()?).to_owned()));
        Some((commit.generation(), parents.collect::<Option<_>>()?))
    }

    pub fn parents(&mut self, commit: Vertex) -> Result<Vec<Vertex>> {
        self.commits[&commit.id].1.clone().into_iter().map(|id| self.vertex(id)).collect()
    }

    /// The commits that `tips` reach and `known` does not, ancestors first.
    pub fn beyond(&mut self, tips: &[Id], known: &mut Ancestry) -> Result<Vec<Vertex>> {
        let mut pending = tips.iter().map(|&id| self.vertex(id)).collect::<Result<Vec<_>>>()?;
        let (mut new, mut seen) = (Vec::new(), HashSet::default());
        while let Some(commit) = pending.pop() {
            if seen.insert(commit) && known.reaches(self, commit)?.is_none() {
                new.push(commit);
                pending.extend(self.parents(commit)?);
            }
        }
        new.sort_unstable();
        Ok(new)
    }

    /// The newest commit that both `commit` and `others` reach. Of several, it takes the one that
    /// [`Repository::merge_base`] does, so that a push and a commit hook agree.
    pub fn merge_base(&mut self, commit: Vertex, others: &mut Ancestry) -> Result<Option<Id>> {
        let (mut pending, mut seen, mut common) = (BinaryHeap::from([commit]), HashSet::default(), Vec::new());
        while let Some(commit) = pending.pop() {
            if others.reaches(self, commit)?.is_some() {
                common.push(commit);
            } else {
                pending.extend(self.parents(commit)?.into_iter().filter(|&parent| seen.insert(parent)));
            }
        }
        Ok(self.newest(&common)?.into_iter().map(|commit| commit.id).min())
    }

    /// Those of `commits` that are no ancestor of another.
    fn newest(&mut self, commits: &[Vertex]) -> Result<Vec<Vertex>> {
        let mut all = self.ancestry(&commits.iter().map(|commit| commit.id).collect::<Vec<_>>())?;
        let mut newest = Vec::new();
        for &commit in commits {
            if all.reaches(self, commit)? == Some(commit) {
                newest.push(commit);
            }
        }
        Ok(newest)
    }

    pub fn ancestry(&mut self, tips: &[Id]) -> Result<Ancestry> {
        let tips = tips.iter().map(|&id| self.vertex(id)).collect::<Result<BinaryHeap<_>>>()?;
        Ok(Ancestry { reached: tips.iter().map(|&tip| (tip, tip)).collect(), frontier: tips })
    }
}

/// What some tips reach. It is walked only as far down as the questions about it go.
pub struct Ancestry {
    /// Each commit, with the newest tip that reaches it.
    reached: HashMap<Vertex, Vertex>,
    frontier: BinaryHeap<Vertex>,
}

impl Ancestry {
    /// The newest tip that is `commit` or descends from it.
    pub fn reaches(&mut self, graph: &mut Graph<'_>, commit: Vertex) -> Result<Option<Vertex>> {
        while let Some(&next) = self.frontier.peek().filter(|next| next.generation > commit.generation) {
            self.frontier.pop();
            let tip = self.reached[&next];
            for parent in graph.parents(next)? {
                let known = self.reached.entry(parent).or_insert_with(|| {
                    self.frontier.push(parent);
                    tip
                });
                *known = tip.max(*known);
            }
        }
        Ok(self.reached.get(&commit).copied())
    }
}
