//! The entries of a directory that bear a name which is tried, and the files behind them.

use super::file::Pick;
use super::names::{FileKind, Names};
use crate::repo::snapshot::{Entry, File, Kind, LookupError, MAX_DOCUMENT_BYTES, Resolved, Snapshot, Unknown};
use crate::text::{RepoPath, sort};

pub struct Candidate {
    pub path: RepoPath,
    pub kind: FileKind,
    pub rank: usize,
    pub entry: Entry,
}

/// In the order in which they are tried.
pub fn candidates(snapshot: &Snapshot, dir: &RepoPath, names: &Names) -> Result<Vec<Candidate>, Unknown> {
    let listing = snapshot.list(dir)?.unwrap_or_default();
    let named = listing.iter().filter(|(_, entry)| !matches!(entry.kind, Kind::Dir | Kind::Submodule));
    let named = named.filter_map(|(name, entry)| {
        names.rank(name).map(|rank| Candidate { path: dir.join(name), kind: names.kind(rank), rank, entry })
    });
    let mut candidates: Vec<_> = named.collect();
    sort::by_key(&mut candidates, |candidate| candidate.rank);
    Ok(candidates)
}

impl Candidate {
    /// The file that it leads to, if any, or why the lookup fails.
    pub(super) fn open(&self, snapshot: &Snapshot) -> Result<Result<Option<Pick>, LookupError>, Unknown> {
        let resolved = match self.entry.kind {
            Kind::File => Resolved::File(File { path: self.path.clone(), id: self.entry.id }),
            _ => snapshot.resolve(&self.path.dir(), self.path.name())?,
        };
        Ok(match resolved {
            Resolved::File(file) => {
                Ok(Some(Pick::new(self.path.clone(), self.kind, snapshot.open(&file, MAX_DOCUMENT_BYTES)?)))
            }
            Resolved::Failed(error) => Err(error),
            Resolved::Absent | Resolved::Dir(_) | Resolved::Special => Ok(None),
        })
    }
}
