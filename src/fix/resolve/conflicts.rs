//! Goes through the conflicts in the index, and gathers the edits that resolve those in instruction files.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::outcome::{Carried, Obstacle, Outcome, Reason, Resolution};
use super::placement::Placement;
use super::proof::Evidence;
use super::version::Version;
use super::whereabouts::{SOURCE, Surroundings, Whereabouts, text_at};
use super::{finishing, relink};
use crate::gate::copies;
use crate::gate::pointers::{Pointers, is_in_fix_dir};
use crate::gate::project::Project;
use crate::gate::workspace::Workspace;
use crate::load::HARNESSES;
use crate::repo::git::{Conflict, FileEdit, FileRemoval, Repository, Side};
use crate::repo::snapshot::{Edits, Kind, MAX_CONFIG_BYTES, Overlay, Snapshot};
use crate::text::{Error, RepoPath, Result, lines, markdown};

/// Matching repeated lines can take time that grows with the square of their number.
const MOST_LINES: usize = 50_000;

/// The new text of each file that changes, or `None` if it is deleted.
type Texts = BTreeMap<RepoPath, Option<String>>;

/// The merge as one side would have it.
struct View {
    /// The index, with this side's version of each conflict.
    merged: Snapshot,
    /// The commits that may be this side.
    commits: Vec<Project>,
}

struct Resolver<'a> {
    repository: &'a Repository,
    conflicts: &'a [Conflict],
    index: Rc<Snapshot>,
    disk: Snapshot,
    views: [View; 2],
    fix_dir: String,
}

pub fn resolve(workspace: &Workspace) -> Result<Resolution> {
    let repository = workspace.repository()?;
    let disk =
        workspace.disk().ok_or_else(|| Error::new("this repository is bare, so it has no conflicts to resolve"))?;
    let conflicts = repository.conflicts()?;
    let mut resolution = Resolution { stopped_command: repository.stopped_command(), ..Resolution::default() };
    if conflicts.is_empty() {
        return Ok(resolution);
    }
    let index = Rc::new(workspace.snapshot(None)?);
    let view = |side| -> Result<View> {
        let commits = repository.commits_of(side).into_iter().map(|commit| Project::open(workspace, Some(commit)));
        let mut edits = Edits::new();
        for conflict in &conflicts {
            let is_markdown = conflict.is_regular && markdown::has_markdown_name(&conflict.path);
            let blob = if is_markdown { conflict.blob(side) } else { None };
            let text = blob.map(|blob| repository.conflict_text(conflict, blob)).transpose()?;
            edits.insert(conflict.path.clone(), text.map(|text| (Kind::File, text)));
        }
        Ok(View { merged: Overlay::snapshot(Some(index.clone()), edits), commits: commits.collect::<Result<_>>()? })
    };
    let views = [view(Side::Ours)?, view(Side::Theirs)?];
    let projects: Vec<_> = views.iter().flat_map(|view| &view.commits).collect();
    let loaded: HashSet<_> = projects.iter().flat_map(|project| loaded_files(project)).collect();
    let (instructions, others): (Vec<_>, Vec<_>) = conflicts.iter().partition(|conflict| {
        loaded.contains(&conflict.path) || projects.iter().any(|project| holds_instructions(project, &conflict.path))
    });
    resolution.other_conflicts = others.iter().map(|conflict| conflict.path.clone()).collect();
    let Some(fix_dir) = projects.first().map(|project| project.policy.fix_dir.clone()) else { return Ok(resolution) };

    let resolver = Resolver { repository, conflicts: &conflicts, index, disk, views, fix_dir };
    let mut texts = Texts::new();
    for conflict in instructions {
        resolution.files.push((conflict.path.clone(), resolver.resolve(conflict, &mut texts)?));
    }
    for (path, new) in texts {
        let old = text_at(if resolver.is_in_conflict(&path) { &resolver.disk } else { &resolver.index }, &path);
        match new {
            Some(new) => resolution.edits.push(FileEdit { path, old, new }),
            None => resolution.removals.push(FileRemoval { path, old }),
        }
    }
    Ok(resolution)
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

impl Resolver<'_> {
    /// Adds to `texts` only if the whole file is resolved.
    fn resolve(&self, conflict: &Conflict, texts: &mut Texts) -> Result<Outcome> {
        let left = |reason| Ok(Outcome::Left(Obstacle { reason, mover: None, destinations: Vec::new() }));
        let Some(base) = conflict.base else { return left(Reason::NoBase) };
        if !conflict.is_regular {
            return left(Reason::NotText);
        }
        let mut versions = Vec::new();
        for blob in [Some(base), conflict.blob(Side::Ours), conflict.blob(Side::Theirs)] {
            let text = blob.map(|blob| self.repository.conflict_text(conflict, blob)).transpose()?.unwrap_or_default();
            // The file on the disk has both sides in it.
            if text.len() as u64 > MAX_CONFIG_BYTES / 3 || lines::count(&text) > MOST_LINES {
                return left(Reason::TooLarge);
            }
            let Ok(text) = String::from_utf8(text.to_vec()) else { return left(Reason::NotText) };
            versions.push(Version::new(conflict.path.clone(), text));
        }
        let (base, version) = (&versions[0], |side: Side| &versions[1 + side as usize]);

        let found = Side::BOTH.map(|side| (side, self.whereabouts(conflict, base, version(side), side)));
        let moved_lines = |found: &Whereabouts| base.inner().filter(|&line| found.has_left(line)).count();
        let mut movers: Vec<_> =
            found.iter().filter(|(_, found)| moved_lines(found) > 0 || found.has_retargeted_links(base)).collect();
        movers.sort_by_key(|(_, found)| std::cmp::Reverse(moved_lines(found)));
        let Some(&(main_mover, main)) = movers.first() else { return left(Reason::NothingMoved) };
        let left = |reason| {
            Ok(Outcome::Left(Obstacle { reason, mover: Some(*main_mover), destinations: main.destinations() }))
        };

        let on_disk = self.disk.content(&conflict.path).filter(|(kind, _)| *kind == Kind::File);
        if !on_disk.map_or(Ok(false), |(_, text)| self.repository.is_as_git_left_it(conflict, &text))? {
            return left(Reason::EditedInWorktree);
        }
        let moved_by_both: Vec<_> =
            base.inner().filter(|&line| found.iter().all(|(_, found)| found.has_left(line))).collect();
        if !moved_by_both.is_empty() {
            // Where a person has moved text that `fix` moved too, the person's choice is the edit to keep.
            let is_in_folder = |found: &Whereabouts, line: usize| {
                is_in_fix_dir(&self.fix_dir, &found.files[found.homes[line][0].file].version.path)
            };
            movers.retain(|(_, found)| moved_by_both.iter().any(|&line| is_in_folder(found, line)));
            if movers.len() != 1 {
                return left(Reason::MovedByBoth);
            }
        }
        let mut obstacles = Vec::new();
        for (mover, found) in movers {
            match self.carry(conflict, base, version(mover.other()), (*mover, found), &moved_by_both, texts) {
                Ok(carried) => return Ok(Outcome::Resolved { mover: *mover, carried }),
                Err(reason) => {
                    obstacles.push(Obstacle { reason, mover: Some(*mover), destinations: found.destinations() })
                }
            }
        }
        Ok(Outcome::Left(obstacles.swap_remove(0)))
    }

    fn whereabouts(&self, conflict: &Conflict, base: &Version, version: &Version, mover: Side) -> Whereabouts {
        let blob = |commit: &Project| Some(commit.snapshot.entry(&conflict.path).ok()?.and_then(|entry| entry.id));
        let has_its_version = |commit: &&Project| blob(commit) == Some(conflict.blob(mover.other()));
        let editor = self.views[mover.other() as usize].commits.iter().find(has_its_version);
        let around = Surroundings { pointers: self.pointers(mover), editor: editor.map(|commit| &*commit.snapshot) };
        Whereabouts::find(base, Version::new(version.path.clone(), version.text.clone()), &around)
    }

    fn carry(
        &self,
        conflict: &Conflict,
        base: &Version,
        editor: &Version,
        (mover, found): (Side, &Whereabouts),
        moved_by_both: &[usize],
        texts: &mut Texts,
    ) -> Result<Vec<Carried>, Reason> {
        if conflict.blob(mover.other()).is_none() {
            return Err(Reason::DeletedByEditor);
        }
        if editor.line_end != base.line_end && editor.line_end != found.files[SOURCE].version.line_end {
            return Err(Reason::LineEndsChanged);
        }
        let mut placement = Placement::new(base, editor, found, moved_by_both).map_err(Reason::Edit)?;
        finishing::finish(&mut placement).map_err(Reason::Edit)?;
        let source = &mut placement.drafts[SOURCE];
        source.is_deleted = conflict.blob(mover).is_none() && source.lines_added() == 0;
        let new = relink::texts(&placement, self.pointers(mover)).map_err(Reason::Edit)?;
        let new: Vec<_> = (placement.drafts.iter().zip(new))
            .map(|(draft, text)| (!draft.is_deleted).then(|| Version::new(draft.mover.path.clone(), text)))
            .collect();
        let (before, after) = (found.files.iter().map(|file| &file.version).collect(), new.iter().flatten().collect());
        if let Some(line) = (Evidence { base, editor, before, after }).first_dropped_line() {
            return Err(Reason::WouldDropLine(line.to_owned()));
        }

        let (mut own, mut carried) = (Texts::new(), Vec::new());
        for (draft, new) in placement.drafts.iter().zip(new) {
            let (path, old, new) = (&draft.mover.path, &draft.mover.text, new.map(|version| version.text));
            if new.as_ref() != Some(old) {
                let (lines_added, lines_removed) = (draft.lines_added(), draft.lines_removed());
                carried.push(Carried { path: path.clone(), lines_added, lines_removed, is_deleted: draft.is_deleted });
            }
            if *path == conflict.path {
                own.insert(path.clone(), new);
            } else if new.as_ref() != Some(old) {
                own.insert(path.clone(), self.join(path, old, new, texts)?);
            }
        }
        texts.extend(own);
        Ok(carried)
    }

    /// The text of a destination, with what other conflicted files have brought to it. A copy of a file brings the same.
    fn join(&self, path: &RepoPath, old: &str, new: Option<String>, texts: &Texts) -> Result<Option<String>, Reason> {
        if self.is_in_conflict(path) {
            return Err(Reason::DestinationInConflict(path.clone()));
        }
        if text_at(&self.disk, path).is_some_and(|on_disk| !on_disk.lines().eq(old.lines())) {
            return Err(Reason::DestinationUnstaged(path.clone()));
        }
        let Some(earlier) = texts.get(path).filter(|earlier| **earlier != new) else { return Ok(new) };
        let merged = match (earlier, &new) {
            (Some(earlier), Some(new)) => lines::merge(old, [earlier, new]),
            _ => None,
        };
        merged.map(Some).ok_or_else(|| Reason::DestinationContested(path.clone()))
    }

    fn pointers(&self, side: Side) -> Pointers<'_> {
        Pointers { snapshot: &self.views[side as usize].merged, fix_dir: &self.fix_dir }
    }

    fn is_in_conflict(&self, path: &RepoPath) -> bool {
        self.conflicts.binary_search_by(|conflict| conflict.path.cmp(path)).is_ok()
    }
}
