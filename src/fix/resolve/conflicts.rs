//! Goes through the conflicts in the index, and gathers the edits that resolve those in instruction files.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::rc::Rc;

use super::outcome::{FileOutcome, Impasse, Outcome, Reason, Resolution};
use super::resolver::{MergedSide, Resolver, Texts};
use super::whereabouts::text_at;
use crate::gate::copies;
use crate::gate::pointers::is_in_fix_dir;
use crate::gate::project::Project;
use crate::gate::workspace::Workspace;
use crate::load::HARNESSES;
use crate::repo::git::{Conflict, FileEdit, FileRemoval, Side};
use crate::repo::snapshot::{Edits, Kind, Overlay, Snapshot};
use crate::text::{Error, RepoPath, Result, markdown};

pub fn resolve(workspace: &Workspace) -> Result<Resolution> {
    let repository = workspace.repository()?;
    let disk =
        workspace.disk().ok_or_else(|| Error::new("this repository is bare, so it has no conflicts to resolve"))?;
    let conflicts = repository.conflicts()?;
    let mut resolution = Resolution {
        stopped_command: repository.stopped_command(),
        is_run_at_top: workspace.locate(Path::new(".")).is_some_and(|cwd| cwd.is_root()),
        ..Resolution::default()
    };
    if conflicts.is_empty() {
        return Ok(resolution);
    }
    let index = Rc::new(workspace.snapshot(None)?);
    let side = |side| merged_side(workspace, &index, &conflicts, side);
    let sides = [side(Side::Ours)?, side(Side::Theirs)?];
    let projects: Vec<_> = sides.iter().flat_map(|side| &side.commits).collect();
    let loaded: HashSet<_> = projects.iter().flat_map(|project| loaded_files(project)).collect();
    let (instructions, others): (Vec<_>, Vec<_>) = conflicts.iter().partition(|conflict| {
        loaded.contains(&conflict.path) || projects.iter().any(|project| holds_instructions(project, &conflict.path))
    });
    let unmerged = others.iter().filter(|conflict| !conflict.is_staged);
    resolution.other_conflicts = unmerged.map(|conflict| conflict.path.clone()).collect();
    let Some(fix_dir) = projects.first().map(|project| project.policy.fix_dir.clone()) else { return Ok(resolution) };

    // A file may hold its final text already, after a kill or from git's rerere. That shows only once all are resolved.
    let mut resolver = Resolver { repository, conflicts: &conflicts, disk, sides, fix_dir, edited: BTreeSet::new() };
    let texts = loop {
        let mut texts = Texts::new();
        resolution.files.clear();
        for &conflict in &instructions {
            let outcome = resolver.resolve(conflict, &mut texts)?;
            if !(conflict.is_staged && matches!(outcome, Outcome::Left(Impasse { reason: Reason::NothingMoved, .. }))) {
                resolution.files.push(FileOutcome { conflict: conflict.clone(), outcome });
            }
        }
        let edited = edited_files(&resolver, &index, &texts)?;
        if edited.is_empty() {
            break texts;
        }
        resolver.edited.extend(edited);
    };
    for (path, new) in texts {
        let is_unmerged = resolver.conflict_at(&path).is_some_and(|conflict| !conflict.is_staged);
        let old = text_at(if is_unmerged { &resolver.disk } else { &index }, &path);
        match new {
            Some(new) => resolution.edits.push(FileEdit { path, old, new }),
            None => resolution.removals.push(FileRemoval { path, old }),
        }
    }
    Ok(resolution)
}

fn merged_side(workspace: &Workspace, index: &Rc<Snapshot>, conflicts: &[Conflict], side: Side) -> Result<MergedSide> {
    let repository = workspace.repository()?;
    let mut edits = Edits::new();
    for conflict in conflicts {
        let is_markdown = conflict.is_regular && markdown::has_markdown_name(&conflict.path);
        let blob = if is_markdown { conflict.blob(side) } else { None };
        let text = blob.map(|blob| repository.conflict_text(conflict, blob)).transpose()?;
        edits.insert(conflict.path.clone(), text.map(|text| (Kind::File, text)));
    }
    let commits = repository.commits_of(side).into_iter().map(|commit| Project::open(workspace, Some(commit)));
    Ok(MergedSide {
        files: Rc::new(Overlay::snapshot(Some(index.clone()), edits)),
        commits: commits.collect::<Result<_>>()?,
    })
}

/// Those of `texts` that are, on the disk, neither as git left them nor as they are to be.
fn edited_files(resolver: &Resolver<'_>, index: &Snapshot, texts: &Texts) -> Result<Vec<RepoPath>> {
    let mut edited = Vec::new();
    for (path, new) in texts {
        let on_disk = text_at(&resolver.disk, path);
        let is_on_disk = |text: &Option<String>| match (&on_disk, text) {
            (Some(on_disk), Some(text)) => on_disk.lines().eq(text.lines()),
            (on_disk, text) => on_disk == text,
        };
        let is_untouched = match resolver.conflict_at(path) {
            Some(conflict) => resolver.is_as_git_left_it(conflict)?,
            None => on_disk.is_none() || is_on_disk(&text_at(index, path)),
        };
        if !is_untouched && !is_on_disk(new) {
            edited.push(path.clone());
        }
    }
    Ok(edited)
}

/// The real files that an agent loads, which takes in fallback names, imports and the targets of links.
fn loaded_files(project: &Project) -> Vec<RepoPath> {
    let mut files = Vec::new();
    for view in &project.views {
        let picks = view.all_watched_dirs().dirs.into_iter().flat_map(|dir| view.loader.own_files(&dir));
        files.extend(picks.map(|pick| pick.document.path.clone()));
    }
    files
}

/// Whether `path` has a name that some agent reads, or is a Markdown file that `fix` takes text from or puts text in.
fn holds_instructions(project: &Project, path: &RepoPath) -> bool {
    let mut names = HARNESSES.iter().flat_map(|harness| harness.file_names).chain(copies::NAMES);
    let is_moved = is_in_fix_dir(&project.policy.fix_dir, path);
    names.any(|name| name.as_bytes() == path.name())
        || (markdown::has_markdown_name(path) && (is_moved || project.policy.budgets.for_file(path).next().is_some()))
}
