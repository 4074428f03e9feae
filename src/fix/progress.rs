//! A plan as it grows. Each step's edits go on an overlay, where the next step and the proof can read them.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::divide::givers::{Givers, KeptLines};
use super::explain;
use super::plan::PlannedMove;
use super::prove::proof;
use super::read::copies;
use super::read::corpus::Corpus;
use super::rewrite::draft::LineOrigin;
use super::rewrite::edits::{Reused, Rewritten};
use super::rewrite::placing::FileMoves;
use crate::gate::project::Project;
use crate::gate::workspace::Workspace;
use crate::repo::git::FileEdit;
use crate::repo::snapshot::{Kind, Overlay};
use crate::text::{RepoPath, Result, sort, words};

/// Some edits, with those of their copies, and the snapshot that they lead to.
pub struct Increment {
    pub after: Corpus,
    edits: Vec<FileEdit>,
}

impl Increment {
    pub fn new(workspace: &Workspace, before: &Corpus, mut edits: Vec<FileEdit>) -> Result<Self> {
        let mut alike = Vec::new();
        for edit in edits.iter().filter(|edit| edit.old.is_some()) {
            for path in before.copies(&edit.path) {
                let copy = before.page(&path)?;
                let new = copies::edited_alike(&copy, &edit.new);
                alike.push(FileEdit { path, new, old: Some(copy.text.clone()) });
            }
        }
        edits.append(&mut alike);
        let stored = edits.iter().map(|edit| (edit.path.clone(), Some((Kind::File, Rc::new(edit.new.clone().into())))));
        let snapshot = Overlay::snapshot(Some(before.project.snapshot.clone()), stored.collect());
        Ok(Self { after: before.after(Project::new(workspace, snapshot, &[])?), edits })
    }
}

pub struct Progress {
    /// Before any edit.
    pub today: Rc<Corpus>,
    /// With the edits so far.
    pub corpus: Rc<Corpus>,
    pub edits: HashMap<RepoPath, FileEdit>,
    /// For each file that gives.
    pub moves: HashMap<RepoPath, Vec<PlannedMove>>,
    pub relinked: BTreeSet<RepoPath>,
    pub kept: KeptLines,
    pub notes: Vec<String>,
    /// For each file whose lines have shifted, the line of today that each one is or follows.
    old_lines: HashMap<RepoPath, Vec<usize>>,
    spares_measured_files: bool,
}

impl Progress {
    pub fn new(today: Rc<Corpus>, spares_measured_files: bool) -> Self {
        let (edits, moves, relinked, kept, notes, old_lines) = Default::default();
        Self { corpus: today.clone(), today, edits, moves, relinked, kept, notes, old_lines, spares_measured_files }
    }

    /// Those for the next step, which may ask the real files `paths`.
    pub fn givers(&self, paths: BTreeSet<RepoPath>) -> Result<Givers> {
        Givers::new(self.corpus.clone(), paths, self.kept.clone(), self.spares_measured_files)
    }

    /// Takes a step that moves no text.
    pub fn take(&mut self, step: Increment) {
        for edit in step.edits {
            match self.edits.get_mut(&edit.path) {
                Some(earlier) => earlier.new = edit.new,
                None => _ = self.edits.insert(edit.path.clone(), edit),
            }
        }
        step.after.skipped.borrow_mut().extend(self.corpus.skipped.borrow().iter().cloned());
        self.corpus = Rc::new(step.after);
    }

    /// Proves a step that makes the moves of `files`, and takes it.
    pub fn take_moves(
        &mut self,
        files: &[FileMoves],
        rewritten: &Rewritten,
        step: Increment,
        is_chosen: bool,
    ) -> Result<()> {
        proof::prove(&self.corpus, &step.after, rewritten)?;
        for (file, placed) in files.iter().zip(&rewritten.placed) {
            let path = &file.giver.page.path;
            let all = self.moves.entry(path.clone()).or_default();
            all.extend(explain::moves::describe(&self.today, file, placed, self.old_lines.get(path), is_chosen)?);
            sort::by_key(all, |moved| *moved.lines.start());
        }
        self.relinked.extend(rewritten.edited.iter().cloned());
        for Reused { path, left_over } in rewritten.reused.iter().filter(|reused| reused.left_over > 0) {
            self.notes.push(format!(
                "{path} was there already, with {} that the text which came back lacks. That stays at the end of the \
                 file; delete it if it is out of date",
                words::count(*left_over, "block")
            ));
        }
        self.take(step);
        Ok(())
    }

    /// Notes how lines shift, for the step that follows. What is kept stays, as do new pointers and text that was sent to a file.
    pub fn follow_lines(&mut self, rewritten: &Rewritten) {
        for draft in &rewritten.drafts {
            let was_kept = self.kept.remove(&draft.path).unwrap_or_default();
            let (mut kept, mut old_lines) = (Vec::new(), Vec::new());
            for (line, origin) in draft.line_origins().into_iter().enumerate() {
                let own = match origin {
                    LineOrigin::Copied { path, line } if *path == draft.path => Some(line),
                    _ => None,
                };
                let is_kept = |old| {
                    was_kept.get(was_kept.partition_point(|range| range.end <= old)).is_some_and(|r| r.start <= old)
                };
                if own.map_or(origin != LineOrigin::Blank, is_kept) {
                    kept.push(line..line + 1);
                }
                old_lines.push(own.or(old_lines.last().copied()).unwrap_or(0));
            }
            self.kept.insert(draft.path.clone(), kept);
            self.old_lines.insert(draft.path.clone(), old_lines);
        }
    }
}
