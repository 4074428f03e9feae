//! What each pushed commit builds on, from one walk of the commit graph for the whole push.

use foldhash::{HashMap, HashSet};

use crate::gate::ratchet::{Merged, Parents};
use crate::repo::git::{Graph, Vertex};
use crate::repo::snapshot::Id;
use crate::text::{Result, sort};

/// The commits of the remote that a new commit reaches through new ones. Children share their parents' sets.
enum Boundary {
    Known(Vertex),
    Union(Vec<usize>),
}

pub struct Bases<'a> {
    graph: Graph<'a>,
    boundaries: Vec<Boundary>,
    new: HashMap<Id, NewCommit>,
}

#[derive(Clone, Copy)]
struct NewCommit {
    boundary: usize,
    /// Where its first-parent line meets the remote.
    footing: Option<Vertex>,
    /// The nearest pushed tip before it on that line.
    previous_tip: Option<Id>,
}

impl<'a> Bases<'a> {
    pub fn new(mut graph: Graph<'a>, tips: &[Id], known: &[Id]) -> Result<Self> {
        let mut known = graph.ancestry(known)?;
        let (is_tip, mut leaves) = (tips.iter().collect::<HashSet<_>>(), HashMap::default());
        let (mut boundaries, mut new) = (Vec::new(), HashMap::<Id, NewCommit>::default());
        for commit in graph.beyond(tips, &mut known)? {
            let mut add = |boundary| {
                boundaries.push(boundary);
                boundaries.len() - 1
            };
            let parents = graph.parents(commit)?;
            let mut parts = Vec::new();
            for &parent in &parents {
                parts.push(match new.get(&parent.id) {
                    Some(new) => new.boundary,
                    None => *leaves.entry(parent).or_insert_with(|| add(Boundary::Known(parent))),
                });
            }
            parts.dedup();
            let boundary = if let [only] = parts[..] { only } else { add(Boundary::Union(parts)) };
            let (footing, previous_tip) = match parents.first().map(|first| (first, new.get(&first.id))) {
                Some((first, Some(new))) => {
                    (new.footing, is_tip.contains(&first.id).then_some(first.id).or(new.previous_tip))
                }
                first => (first.map(|(&first, _)| first), None),
            };
            new.insert(commit.id, NewCommit { boundary, footing, previous_tip });
        }
        Ok(Self { graph, boundaries, new })
    }

    pub fn is_new(&self, tip: Id) -> bool {
        self.new.contains_key(&tip)
    }

    pub fn previous_tip(&self, tip: Id) -> Option<Id> {
        self.new.get(&tip)?.previous_tip
    }

    /// Sorts ancestors first.
    pub fn order(&mut self, tip: Id) -> Result<Vertex> {
        self.graph.vertex(tip)
    }

    /// For a new `tip`: the newest commits that the remote has, as the parents of a merge. `None` if it has none.
    pub fn parents(&mut self, tip: Id, replaced: Option<Id>) -> Result<Option<Parents<Id>>> {
        let NewCommit { boundary, footing, .. } = self.new[&tip];
        let (boundary, graph) = (self.members(boundary), &mut self.graph);
        let mut all = graph.ancestry(&boundary.iter().map(|commit| commit.id).collect::<Vec<_>>())?;
        let Some(start) = footing.or(boundary.last().copied()) else { return Ok(None) };
        let head = all.reaches(graph, start)?.unwrap_or(start);

        let mut others = Vec::new();
        for &commit in boundary.iter().filter(|&&commit| commit != head) {
            if all.reaches(graph, commit)? == Some(commit) {
                others.push((commit, false));
            }
        }
        // A force push replaces commits whose loss the remote has already.
        if let Some(old) = replaced.filter(|&old| boundary.iter().all(|commit| commit.id != old)) {
            others.push((graph.vertex(old)?, true));
        }
        let (mut parents, mut heads) = (Parents::only(Some(head.id)), graph.ancestry(&[head.id])?);
        for (parent, is_replaced) in others {
            let base = graph.merge_base(parent, &mut heads)?;
            parents.merged.push(Merged { parent: parent.id, base, is_replaced });
        }
        Ok(Some(parents))
    }

    /// Each once, ancestors first.
    fn members(&self, boundary: usize) -> Vec<Vertex> {
        let (mut members, mut seen, mut pending) = (Vec::new(), HashSet::default(), vec![boundary]);
        while let Some(index) = pending.pop() {
            match &self.boundaries[index] {
                Boundary::Known(commit) => members.push(*commit),
                Boundary::Union(parts) => pending.extend(parts.iter().filter(|&&part| seen.insert(part))),
            }
        }
        sort::by(&mut members, Vertex::cmp);
        members
    }
}
