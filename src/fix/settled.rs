//! The moves that need no search: those that the maintainer decided on, and those of text that has come back.

use std::collections::{BTreeMap, BTreeSet};

use super::choose::{decided, returned};
use super::demand::limits::Demand;
use super::divide::folder;
use super::divide::source::Source;
use super::divide::sources::{self, KeptLines, Sources};
use super::read::library::Library;
use super::request::{Action, Decision};
use super::rewrite::edits::FileMoves;
use crate::repo::snapshot::Kind;
use crate::text::{Error, RepoPath, Result};

/// The files that such moves may come from, each with the decisions on it.
pub type Subjects<'a> = BTreeMap<RepoPath, Vec<&'a Decision>>;

pub fn subjects<'a>(library: &Library, decisions: &'a [Decision], demands: &[Demand]) -> Result<Subjects<'a>> {
    let (project, mut subjects) = (&library.project, Subjects::new());
    for decision in decisions {
        let place = if library.is_worktree() { "worktree" } else { "index" };
        let missing =
            || Error::new(format!("{}: {} is not a file in the {place}", decision.file_origin, decision.file));
        let document = project.snapshot.document(&decision.file).ok_or_else(missing)?;
        subjects.entry(library.original(&document.path)).or_default().push(decision);
    }
    for path in demands.iter().flat_map(|demand| &demand.files).map(|file| &file.path).collect::<BTreeSet<_>>() {
        let folder = folder::choose(&project.snapshot, path, &project.policy.fix_dir);
        if folder.is_ok_and(|folder| !returned::orphans(library, path, &folder).is_empty()) {
            subjects.entry(path.clone()).or_default();
        }
    }
    Ok(subjects)
}

/// The moves, and the lines that are to stay.
pub fn moves(sources: &Sources<'_>, subjects: &Subjects<'_>) -> Result<(Vec<FileMoves>, KeptLines)> {
    let (mut files, mut kept) = (Vec::new(), KeptLines::new());
    for (path, decisions) in subjects {
        let source = match (sources.open(path)?, decisions.iter().find(|decision| decision.action == Action::Move)) {
            (Ok(source), _) => source,
            (Err(_), None) => continue,
            (Err(why), Some(decision)) => {
                return Err(Error::new(format!("{}: {path} is left alone, since it {why}", decision.file_origin)));
            }
        };
        let mut destinations = BTreeMap::new();
        for decision in decisions.iter().filter(|decision| decision.action == Action::Move) {
            if let Some(to) = &decision.to
                && !destinations.contains_key(to)
            {
                let cannot =
                    |why| Error::new(format!("{}: text cannot go to {to}, since it {why}", decision.to_origin));
                destinations.insert(to, destination(sources.library, &source, to)?.map_err(cannot)?);
            }
        }
        let mut decided = decided::follow(&source, decisions)?;
        for moved in &mut decided.moves {
            moved.to = moved.to.as_ref().map(|to| destinations[to].clone());
        }
        kept.insert(path.clone(), decided.kept_lines);
        let has_returned = decisions.is_empty();
        let moves = if has_returned { returned::moves(sources, &source) } else { decided.moves };
        if !moves.is_empty() {
            files.push(FileMoves { source, moves, has_returned });
        }
    }
    Ok((files, kept))
}

/// The real file that `to` stands for, or why text cannot go there, to follow "it".
fn destination(library: &Library, source: &Source, to: &RepoPath) -> Result<Result<RepoPath, String>> {
    let snapshot = &library.project.snapshot;
    for step in to.ancestors().filter(|step| !step.is_root()) {
        let listing = snapshot.list(&step.dir())?.unwrap_or_default();
        if let Some(entry) = listing.get(step.name()) {
            if step != *to && entry.kind != Kind::Dir {
                return Ok(Err(format!("would be below {step}, which is not a plain directory")));
            }
        } else if let Some((name, _)) = listing.iter().find(|(name, _)| name.eq_ignore_ascii_case(step.name())) {
            return Ok(Err(format!("would differ from {} only in case", step.dir().join(name))));
        }
    }
    if snapshot.entry(to)?.is_none() {
        return Ok(Ok(to.clone()));
    }
    let Some(document) = library.project.snapshot.document(to) else { return Ok(Err("is not a file".to_owned())) };
    let real = library.original(&document.path);
    if real == source.page.path {
        return Ok(Err("is the file that the text is in".to_owned()));
    }
    Ok(sources::why_closed(&*library.page(&real)?, &source.page).map_or(Ok(real), Err))
}
