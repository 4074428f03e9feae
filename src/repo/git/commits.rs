//! The commit graph: merge bases, first-parent lines, and what a push adds.

use std::collections::{BTreeSet, HashSet};

use bstr::ByteSlice;
use gix::objs::Kind;

use super::Repository;
use super::store::{Store, unusable};
use crate::repo::snapshot::Id;
use crate::text::{Context, Result};

pub struct Commit {
    pub id: Id,
    pub tree: Id,
    pub parents: Vec<Id>,
    pub author: String,
    time: gix::date::Time,
    pub subject: String,
}

impl Commit {
    /// The author date in strict ISO 8601.
    pub fn date(&self) -> String {
        self.time.format_or_unix(gix::date::time::format::ISO8601_STRICT)
    }
}

/// What a pushed commit is compared with.
pub enum PushBase {
    /// The remote has the commit already.
    NothingNew,
    /// The remote has none of its history.
    Unrelated,
    /// The newest commits that the remote has, the one on the first-parent line first.
    Parents(Vec<Id>),
}

impl Store {
    pub fn commit(&self, id: Id) -> Result<Commit> {
        let mut buffer = Vec::new();
        let data = self.read(id, Kind::Commit, &mut buffer).map_err(unusable)?;
        let commit = gix::objs::CommitRef::from_bytes(data, self.hash).context(format_args!("corrupt commit {id}"))?;
        // Old histories hold malformed authors, which must not stop a run.
        let author = commit.author().ok();
        Ok(Commit {
            id,
            tree: commit.tree(),
            parents: commit.parents().collect(),
            author: author.map(|author| author.name.to_str_lossy().into_owned()).unwrap_or_default(),
            time: author.and_then(|author| author.time().ok()).unwrap_or_default(),
            subject: commit.message().summary().to_str_lossy().into_owned(),
        })
    }
}

impl Repository {
    pub fn commit(&self, id: Id) -> Result<Commit> {
        self.objects.store.commit(id)
    }

    pub fn merge_base(&self, one: Id, other: Id) -> Result<Option<Id>> {
        let mut graph = gix::revwalk::Graph::new(&self.objects.store, None);
        let bases = gix::revision::plumbing::merge_base(one, &[other], &mut graph);
        Ok(bases.context(format_args!("cannot find the merge base of {one} and {other}"))?.map(|bases| *bases.first()))
    }

    /// The first-parent line that ends at `tip`, oldest first, as far back as `wanted` holds.
    pub fn first_parents(&self, tip: Id, wanted: impl Fn(Id) -> bool) -> Result<Vec<Commit>> {
        let mut line = Vec::new();
        let mut next = Some(tip);
        while let Some(id) = next.filter(|&id| wanted(id)) {
            let commit = self.commit(id)?;
            next = commit.parents.first().copied();
            line.push(commit);
        }
        line.reverse();
        Ok(line)
    }

    /// The commits that `tip` reaches and none of `known` does.
    pub fn commits_beyond(&self, tip: Id, known: &[Id]) -> Result<HashSet<Id>> {
        let walk = gix::traverse::commit::Simple::new([tip], &self.objects.store).hide(known.iter().copied());
        let walk = walk.context("cannot walk the history")?;
        walk.map(|commit| commit.map(|commit| commit.id).context("cannot walk the history")).collect()
    }

    pub fn push_base(&self, tip: Id, known: &[Id]) -> Result<PushBase> {
        if known.is_empty() {
            return Ok(PushBase::Unrelated);
        }
        let new = self.commits_beyond(tip, known)?;
        let Some(oldest) = self.first_parents(tip, |id| new.contains(&id))?.into_iter().next() else {
            return Ok(PushBase::NothingNew);
        };
        let mut boundary = BTreeSet::new();
        for &id in &new {
            boundary.extend(self.commit(id)?.parents.into_iter().filter(|parent| !new.contains(parent)));
        }
        let mut head = oldest.parents.first().copied();
        let mut newest: Vec<Id> = boundary.into_iter().collect();
        for older in newest.clone() {
            if let Some(newer) = self.descendant_among(older, &newest)? {
                newest.retain(|&id| id != older);
                head = head.map(|head| if head == older { newer } else { head });
            }
        }
        newest.sort_by_key(|&id| Some(id) != head);
        Ok(if newest.is_empty() { PushBase::Unrelated } else { PushBase::Parents(newest) })
    }

    fn descendant_among(&self, ancestor: Id, others: &[Id]) -> Result<Option<Id>> {
        for &other in others.iter().filter(|&&other| other != ancestor) {
            if self.merge_base(ancestor, other)? == Some(ancestor) {
                return Ok(Some(other));
            }
        }
        Ok(None)
    }
}
