//! Waivers: committed files that let one change exceed `overflow` and `over-budget` by stated amounts.

mod draft;
mod file;

use std::collections::HashSet;

pub use self::draft::{NewWaiver, advice, draft};
pub use self::file::WaiverFile;
use self::file::malformed;
use super::finding::{Excess, Finding, Waiver};
use super::rules::ChangeInput;
use crate::policy::Severity;
use crate::repo::snapshot::{Entry, File, Kind, MAX_DOCUMENT_BYTES, Snapshot};
use crate::text::{RepoPath, Result, words};

pub const DIR: &str = ".codex-budget/waivers";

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

    pub fn iter(&self) -> impl Iterator<Item = Waiver> {
        self.0.iter().map(|(path, file)| Waiver { path: path.clone(), reason: file.reason.clone() })
    }
}

impl ChangeInput<'_> {
    /// What each waiver that counts holds for `excess`. A scope that the baseline lacks had the chain of a directory
    /// above it, so it is covered as that is.
    fn waivers_for<'a>(&'a self, rule: &'a str, excess: &'a Excess) -> impl Iterator<Item = (Waiver, u64)> {
        let waivers = self.project.waivers.iter().zip(&self.project.waivers.0);
        waivers.filter(|_| self.project.policy.allows_waivers).filter_map(move |(waiver, (_, file))| {
            let paths = file.rules().into_iter().find(|&(name, _)| name == rule)?.1.get(&excess.measure)?;
            let head = self.parents?.head.as_ref();
            let is_new_scope = |dir: &RepoPath| {
                self.after.view.snapshot.has_dir(dir) && head.is_some_and(|head| !head.view.is_scope(dir))
            };
            let mut path = excess.path.clone();
            while !paths.contains_key(&path.to_string()) && is_new_scope(&path) {
                path = path.dir();
            }
            Some((waiver, *paths.get(&path.to_string())?))
        })
    }

    pub fn waived(&self, rule: &str, excess: &Excess) -> u64 {
        self.waivers_for(rule, excess).fold(0, |sum, (_, amount)| sum.saturating_add(amount))
    }

    /// Takes what is waived off the excesses of `finding`, and makes it a note if nothing is left.
    pub(super) fn waive(&self, finding: &mut Finding) {
        let rule = finding.rule;
        let first = finding.excesses.iter().find_map(|excess| self.waivers_for(rule, excess).next());
        let Some((waiver, _)) = first else { return };
        for excess in &mut finding.excesses {
            excess.amount = excess.amount.saturating_sub(self.waived(rule, excess));
        }
        finding.excesses.retain(|excess| excess.amount > 0);
        match finding.excesses.iter().map(|excess| excess.amount).max() {
            Some(short) => {
                let text =
                    format!("{} is too small by {}; waive again for the rest", waiver.path, words::number(short));
                finding.details.push(("waiver", text));
            }
            None => (finding.severity, finding.waiver, finding.help) = (Severity::Note, Some(waiver), Vec::new()),
        }
    }
}
