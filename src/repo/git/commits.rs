//! The commit graph: merge bases and first-parent lines.

use std::collections::HashSet;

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

    /// Of several, the one with the least id, since their order goes by date.
    pub fn merge_base(&self, one: Id, other: Id) -> Result<Option<Id>> {
        let mut graph = gix::revwalk::Graph::new(&self.objects.store, None);
        let bases = gix::revision::plumbing::merge_base(one, &[other], &mut graph);
        let bases = bases.context(format_args!("cannot find the merge base of {one} and {other}"))?;
        Ok(bases.and_then(|bases| bases.into_iter().min()))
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
        let mut graph = self.graph(&|_| {});
        let mut known = graph.ancestry(known)?;
        Ok(graph.beyond(&[tip], &mut known)?.into_iter().map(|commit| commit.id).collect())
    }
}
