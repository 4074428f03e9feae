//! Waivers: committed files that let one change exceed `overflow` and `over-budget` by stated amounts.

mod file;

use std::collections::HashSet;

use serde::Serialize;

pub use self::file::WaiverFile;
use self::file::malformed;
use crate::repo::snapshot::{Entry, File, Kind, MAX_DOCUMENT_BYTES, Snapshot};
use crate::text::{RepoPath, Result};

pub const DIR: &str = ".codex-budget/waivers";

#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Waiver {
    pub path: RepoPath,
    pub reason: String,
}

/// The waivers that one change adds.
#[derive(Default)]
pub struct Waivers(Vec<(RepoPath, WaiverFile)>);

/// The `*.toml` in the folder.
fn list(snapshot: &Snapshot) -> Result<Vec<(RepoPath, Entry)>> {
    let dir = RepoPath::new(DIR);
    let listing = snapshot.list(&dir)?.unwrap_or_default();
    let files = listing.iter().filter(|(name, entry)| name.ends_with(b".toml") && entry.kind != Kind::Dir);
    Ok(files.map(|(name, entry)| (dir.join(name), entry)).collect())
}

fn read(snapshot: &Snapshot, (path, entry): &(RepoPath, Entry)) -> Result<WaiverFile> {
    if entry.kind != Kind::File {
        return Err(malformed(path, "it is not a regular file"));
    }
    let file = File { path: path.clone(), id: entry.id };
    WaiverFile::parse(path, &snapshot.open_stored(&file, MAX_DOCUMENT_BYTES)?.text()?)
}

impl Waivers {
    /// Those of `after` that `before` has neither under that name nor under another.
    pub fn added(before: Option<&Snapshot>, after: &Snapshot) -> Result<Self> {
        let mut new = list(after)?;
        let older = before.filter(|_| !new.is_empty()).map(list).transpose()?.unwrap_or_default();
        let names: HashSet<_> = older.iter().map(|(path, _)| path).collect();
        new.retain(|(path, _)| !names.contains(path));
        let mut ids = HashSet::new();
        for (before, old) in
            before.filter(|_| !new.is_empty()).iter().flat_map(|before| older.iter().map(move |old| (before, old)))
        {
            // An old file that is no waiver is inert, but one that this clone lacks might be any of the new ones.
            if old.1.kind == Kind::File {
                before.open_stored(&File { path: old.0.clone(), id: old.1.id }, MAX_DOCUMENT_BYTES)?;
            }
            ids.extend(read(before, old).map(|file| file.id));
        }
        let mut added = Vec::new();
        for listed in new {
            let file = read(after, &listed)?;
            added.extend(ids.insert(file.id.clone()).then_some((listed.0, file)));
        }
        Ok(Self(added))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Waiver, &WaiverFile)> {
        self.0.iter().map(|(path, file)| (Waiver { path: path.clone(), reason: file.reason.clone() }, file))
    }
}
