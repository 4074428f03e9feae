//! Waivers: committed files that let one change exceed `overflow` and `over-budget` by stated amounts.

mod file;

use std::collections::HashSet;
use std::rc::Rc;

use serde::Serialize;

pub use self::file::WaiverFile;
use self::file::malformed;
use super::ratchet::Parents;
use crate::repo::snapshot::{Entry, File, Kind, MAX_DOCUMENT_BYTES, Snapshot};
use crate::text::{RepoPath, Result};

pub const DIR: &str = ".codex-budget/waivers";

#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Waiver {
    pub path: RepoPath,
    pub reason: String,
}

/// A waiver that a change adds to `HEAD`.
pub struct Added {
    pub waiver: Waiver,
    pub file: WaiverFile,
    /// Whether another parent of a merge has it. What it allows is then part of that side's loss.
    pub is_merged_in: bool,
}

/// The `*.toml` in the folder.
fn list(snapshot: &Snapshot) -> Result<Vec<(RepoPath, Entry)>> {
    let dir = RepoPath::new(DIR);
    let listing = snapshot.list(&dir)?.unwrap_or_default();
    let files = listing.iter().filter(|(name, entry)| name.ends_with(b".toml") && entry.kind != Kind::Dir);
    Ok(files.map(|(name, entry)| (dir.join(name), entry)).collect())
}

pub fn read(snapshot: &Snapshot, (path, entry): &(RepoPath, Entry)) -> Result<WaiverFile> {
    if entry.kind != Kind::File {
        return Err(malformed(path, "it is not a regular file"));
    }
    let file = File { path: path.clone(), id: entry.id };
    WaiverFile::parse(path, &snapshot.open_stored(&file, MAX_DOCUMENT_BYTES)?.text()?)
}

/// Those of `after` that `HEAD` has neither under that name nor under another.
pub fn added(parents: &Parents<Rc<Snapshot>>, after: &Snapshot) -> Result<Vec<Added>> {
    let mut new = list(after)?;
    if let Some(head) = &parents.head
        && !new.is_empty()
    {
        let names: HashSet<_> = list(head)?.into_iter().map(|(path, _)| path).collect();
        new.retain(|(path, _)| !names.contains(path));
    }
    if new.is_empty() {
        return Ok(Vec::new());
    }
    let (mut seen, merged_in) = (ids(parents.head.iter())?, ids(parents.merged.iter().map(|side| &side.parent))?);
    let mut added = Vec::new();
    for listed in new {
        let file = read(after, &listed)?;
        if seen.insert(file.id.clone()) {
            let waiver = Waiver { path: listed.0, reason: file.reason.clone() };
            added.push(Added { waiver, is_merged_in: merged_in.contains(&file.id), file });
        }
    }
    Ok(added)
}

fn ids<'a>(snapshots: impl Iterator<Item = &'a Rc<Snapshot>>) -> Result<HashSet<String>> {
    let mut ids = HashSet::new();
    for snapshot in snapshots {
        for (path, entry) in list(snapshot)? {
            // An old file that is no waiver is inert, but one that this clone lacks might be any of the new ones.
            if entry.kind == Kind::File {
                snapshot.open_stored(&File { path: path.clone(), id: entry.id }, MAX_DOCUMENT_BYTES)?;
            }
            ids.extend(read(snapshot, &(path, entry)).map(|file| file.id));
        }
    }
    Ok(ids)
}
