//! Resolves one conflicted file, whole or not at all.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::edition::Edition;
use super::outcome::{Carried, Impasse, Outcome, Reason};
use super::placement::Placement;
use super::proof::{Evidence, Exhibit};
use super::renames::{self, Relocation};
use super::whereabouts::{SOURCE, SearchArea, Whereabouts};
use super::{finishing, relink};
use crate::gate::pointers::{Pointers, is_in_fix_dir};
use crate::gate::project::Project;
use crate::repo::git::{Conflict, Repository, Side};
use crate::repo::snapshot::{Kind, MAX_CONFIG_BYTES, Snapshot};
use crate::text::{RepoPath, Result, lines, sort};

/// Matching repeated lines can take time that grows with the square of their number.
const MOST_LINES: usize = 50_000;

/// The new text of each file that changes, or `None` if it is deleted.
pub type Texts = BTreeMap<RepoPath, Option<String>>;

/// The merge as one side would have it.
pub struct MergedSide {
    /// The index, with this side's version of each conflict.
    pub files: Rc<Snapshot>,
    /// The commits that may be this side.
    pub commits: Vec<Project>,
}

pub struct Resolver<'a> {
    pub repository: &'a Repository,
    pub conflicts: &'a [Conflict],
    pub disk: Snapshot,
    pub sides: [MergedSide; 2],
    pub fix_dir: String,
    /// The files that are known to hold work of the user's, and must not be written.
    pub edited: BTreeSet<RepoPath>,
}

/// One side, taken for the one that moved text.
struct Mover {
    side: Side,
    found: Whereabouts,
    /// Its files, after the `relocations`.
    files: Rc<Snapshot>,
    /// Or else the file that a pointer no longer finds, and that cannot follow it.
    relocations: Result<Vec<Relocation>, RepoPath>,
}

impl Resolver<'_> {
    /// Adds to `texts` only if the whole file is resolved.
    pub fn resolve(&self, conflict: &Conflict, texts: &mut Texts) -> Result<Outcome> {
        let left = |reason| Ok(Outcome::Left(Impasse { reason, mover: None, destinations: Vec::new() }));
        let Some(base) = conflict.base else { return left(Reason::NoBase) };
        if !conflict.is_regular {
            return left(Reason::NotText);
        }
        let mut editions = Vec::new();
        for blob in [Some(base), conflict.blob(Side::Ours), conflict.blob(Side::Theirs)] {
            let text = blob.map(|blob| self.repository.conflict_text(conflict, blob)).transpose()?.unwrap_or_default();
            // The file on the disk has both sides in it.
            if text.len() as u64 > MAX_CONFIG_BYTES / 3 || lines::count(&text) > MOST_LINES {
                return left(Reason::TooLarge);
            }
            let Ok(text) = String::from_utf8(text.to_vec()) else { return left(Reason::NotText) };
            editions.push(Edition::new(conflict.path.clone(), text));
        }
        let (base, edition) = (&editions[0], |side: Side| &editions[1 + side as usize]);

        let both = Side::BOTH.map(|side| self.mover(conflict, base, &edition(side).text, side));
        let moved_lines = |mover: &Mover| base.inner().filter(|&line| mover.found.has_left(line)).count();
        let mut movers: Vec<_> =
            both.iter().filter(|mover| moved_lines(mover) > 0 || mover.found.has_retargeted_links(base)).collect();
        sort::by_key(&mut movers, |mover| Reverse(moved_lines(mover)));
        let Some(&main) = movers.first() else { return left(Reason::NothingMoved) };

        // Where a person has moved text that `fix` moved too, the person's choice is the edit to keep.
        let moved_by_both: Vec<_> =
            base.inner().filter(|&line| both.iter().all(|mover| mover.found.has_left(line))).collect();
        if !moved_by_both.is_empty() {
            let is_in_folder = |found: &Whereabouts, line: usize| {
                is_in_fix_dir(&self.fix_dir, &found.files[found.homes[line][0].file].edition.path)
            };
            movers.retain(|mover| moved_by_both.iter().any(|&line| is_in_folder(&mover.found, line)));
            if movers.len() != 1 {
                movers.clear();
            }
        }
        let mut failure = None;
        for mover in movers {
            match self.carry(conflict, base, edition(mover.side.other()), mover, &moved_by_both, texts) {
                Ok(carried) => return Ok(Outcome::Resolved { mover: mover.side, carried }),
                Err(reason) => _ = failure.get_or_insert((mover, reason)),
            }
        }
        let (mover, mut reason) = failure.unwrap_or((main, Reason::MovedByBoth));
        // The help for any other reason would discard the work that is in the file.
        if !reason.is_passing() && !self.is_as_git_left_it(conflict)? {
            reason = Reason::not_as_git_left_it(conflict, false);
        }
        Ok(Outcome::Left(Impasse { reason, mover: Some(mover.side), destinations: mover.found.destinations() }))
    }

    fn mover(&self, conflict: &Conflict, base: &Edition, text: &str, side: Side) -> Mover {
        let blob = |commit: &Project| Some(commit.snapshot.entry(&conflict.path).ok()?.and_then(|entry| entry.id));
        let has_its_version = |commit: &&Project| blob(commit) == Some(conflict.blob(side.other()));
        let editor = self.sides[side.other() as usize].commits.iter().find(has_its_version);
        let (editor, mut files) = (editor.map(|commit| &*commit.snapshot), self.sides[side as usize].files.clone());
        let find = |files: &Snapshot, text: String| {
            let around = SearchArea { pointers: self.pointers(files), editor };
            let found = Whereabouts::find(base, Edition::new(base.path.clone(), text), &around);
            let relocations = renames::relocations(&found, &around);
            (found, relocations)
        };
        let (mut found, relocations) = find(&files, text.to_owned());
        if let Ok(relocations @ [_, ..]) = relocations.as_deref() {
            files = renames::applied(files, relocations);
            found = find(&files, renames::relabelled(text, relocations)).0;
        }
        Mover { side, found, files, relocations }
    }

    fn carry(
        &self,
        conflict: &Conflict,
        base: &Edition,
        editor: &Edition,
        mover: &Mover,
        moved_by_both: &[usize],
        texts: &mut Texts,
    ) -> Result<Vec<Carried>, Reason> {
        let found = &mover.found;
        if conflict.blob(mover.side.other()).is_none() {
            return Err(Reason::DeletedByEditor);
        }
        if editor.line_end != base.line_end && editor.line_end != found.files[SOURCE].edition.line_end {
            return Err(Reason::LineEndsChanged);
        }
        let relocations = mover.relocations.as_ref().map_err(|lost| Reason::DeadPointer(lost.clone()))?;
        let mut placement = Placement::new(base, editor, found, moved_by_both).map_err(Reason::Edit)?;
        finishing::finish(&mut placement).map_err(Reason::Edit)?;
        let source = &mut placement.drafts[SOURCE];
        source.is_deleted = conflict.blob(mover.side).is_none() && source.lines_added() == 0;
        let new = relink::texts(&placement, self.pointers(&mover.files)).map_err(Reason::Edit)?;
        let files = placement.drafts.iter().zip(&new).map(|(draft, new)| Exhibit {
            path: draft.mover.path.to_string(),
            before: &draft.mover.text,
            after: (!draft.is_deleted).then_some(new.as_str()),
        });
        let evidence = Evidence { base: &base.text, editor: &editor.text, files: files.collect() };
        if let Some(line) = evidence.first_dropped_line() {
            return Err(Reason::WouldDropLine(line.to_owned()));
        }

        let (mut own, mut carried) = (Texts::new(), Vec::new());
        for Relocation { from, to, text } in relocations {
            own.insert(from.clone(), self.join(from, text, None, texts)?);
            own.insert(to.clone(), self.join(to, text, Some(text.clone()), texts)?);
        }
        for (draft, new) in placement.drafts.iter().zip(new) {
            let (path, old, new) = (&draft.mover.path, &draft.mover.text, (!draft.is_deleted).then_some(new));
            let is_changed = new.as_ref() != Some(old);
            if is_changed {
                let (lines_added, lines_removed) = (draft.lines_added(), draft.lines_removed());
                let (path, is_deleted) = (path.clone(), draft.is_deleted);
                carried.push(Carried { path, lines_added, lines_removed, is_deleted, renamed_from: None });
            }
            if *path == conflict.path {
                own.insert(path.clone(), new);
            } else if is_changed {
                own.insert(path.clone(), self.join(path, old, new, texts)?);
            }
        }
        if self.edited.contains(&conflict.path) {
            return Err(Reason::not_as_git_left_it(conflict, true));
        }
        renames::report(relocations, &mut carried);
        texts.extend(own);
        Ok(carried)
    }

    /// The text of a destination, with what other conflicted files have brought to it. A copy of a file brings the same.
    fn join(&self, path: &RepoPath, old: &str, new: Option<String>, texts: &Texts) -> Result<Option<String>, Reason> {
        if self.conflict_at(path).is_some() {
            return Err(Reason::DestinationInConflict(path.clone()));
        }
        if self.edited.contains(path) {
            return Err(Reason::DestinationUnstaged(path.clone()));
        }
        let Some(earlier) = texts.get(path).filter(|earlier| **earlier != new) else { return Ok(new) };
        let merged = match (earlier, &new) {
            (Some(earlier), Some(new)) => lines::merge(old, [earlier, new]),
            _ => None,
        };
        merged.map(Some).ok_or_else(|| Reason::DestinationContested(path.clone()))
    }

    pub fn is_as_git_left_it(&self, conflict: &Conflict) -> Result<bool> {
        match self.disk.content(&conflict.path) {
            Some((Kind::File, text)) if !conflict.is_staged => self.repository.is_as_git_left_it(conflict, &text),
            _ => Ok(false),
        }
    }

    pub fn conflict_at(&self, path: &RepoPath) -> Option<&Conflict> {
        self.conflicts.binary_search_by(|conflict| conflict.path.cmp(path)).ok().map(|index| &self.conflicts[index])
    }

    fn pointers<'a>(&'a self, snapshot: &'a Snapshot) -> Pointers<'a> {
        Pointers { snapshot, fix_dir: &self.fix_dir }
    }
}
