//! Chooses the one file that a directory gives.

use std::rc::Rc;

use super::Survey;
use crate::load::chain::Pick;
use crate::load::harness::Blank;
use crate::load::settings::{FileKind, Names, Problem};
use crate::repo::snapshot::{Document, Entry, File, Kind, LookupError, MAX_DOCUMENT_BYTES, Resolved, Unknown};
use crate::text::path::RepoPath;

/// An entry, other than a directory, that bears one of the names that are tried.
pub struct Candidate {
    pub path: RepoPath,
    pub kind: FileKind,
    pub rank: usize,
    pub entry: Entry,
}

impl Survey {
    /// In the order in which they are tried.
    pub fn candidates(&self, dir: &RepoPath, names: &Names) -> Result<Vec<Candidate>, Unknown> {
        let listing = self.snapshot.list(dir)?.unwrap_or_default();
        let named = listing.iter().filter(|(_, entry)| !matches!(entry.kind, Kind::Dir | Kind::Submodule));
        let named = named.filter_map(|(name, entry)| {
            names.rank(name).map(|rank| Candidate { path: dir.join(name), kind: names.kind(rank), rank, entry })
        });
        let mut candidates: Vec<_> = named.collect();
        candidates.sort_by_key(|candidate| candidate.rank);
        Ok(candidates)
    }

    /// The file behind a path, if it leads to one that can be read.
    pub fn document(&self, path: &RepoPath) -> Option<Rc<Document>> {
        match self.snapshot.resolve(&path.dir(), path.name()) {
            Ok(Resolved::File(file)) => self.snapshot.open(&file, MAX_DOCUMENT_BYTES).ok(),
            _ => None,
        }
    }

    /// The file that `dir` gives under its own settings.
    pub fn own_file(&self, dir: &RepoPath) -> Option<(RepoPath, Rc<Document>)> {
        match self.pick(dir, &self.settings(dir).names)? {
            Pick::File { path, document, .. } => Some((path, document)),
            Pick::Problem(_) => None,
        }
    }

    pub(super) fn pick(&self, dir: &RepoPath, names: &Names) -> Option<Pick> {
        self.try_pick(dir, names).unwrap_or_else(|unknown| Some(Pick::Problem(Problem::Unknown(unknown))))
    }

    fn try_pick(&self, dir: &RepoPath, names: &Names) -> Result<Option<Pick>, Unknown> {
        let broken = |path, error| Pick::Problem(Problem::Broken { path, error });
        for Candidate { path, kind, rank, entry } in self.candidates(dir, names)? {
            if names.too_long.is_some_and(|too_long| too_long <= rank) {
                break;
            }
            let resolved = match entry.kind {
                Kind::File => Resolved::File(File { path: path.clone(), id: entry.id }),
                _ => self.snapshot.resolve(dir, path.name())?,
            };
            match resolved {
                Resolved::File(file) => {
                    let document = self.snapshot.open(&file, MAX_DOCUMENT_BYTES)?;
                    if self.harness.blank == Blank::ChosenAndFree || !document.is_blank() {
                        return Ok(Some(Pick::File { path, kind, document }));
                    }
                }
                Resolved::Failed(error) if self.harness.lookup_error_drops_all => return Ok(Some(broken(path, error))),
                Resolved::Failed(_) | Resolved::Absent | Resolved::Dir(_) | Resolved::Special => {}
            }
        }
        Ok(names.too_long.map(|rank| broken(dir.join(&names.all()[rank]), LookupError::NameTooLong)))
    }
}
