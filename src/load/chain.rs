//! What a harness loads when it is started in one directory, and the arithmetic of its budget.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::load::harness::{Blank, Harness};
use crate::load::settings::{FileKind, Problem, Settings};
use crate::repo::snapshot::{Document, Unknown};
use crate::text::lines;
use crate::text::path::RepoPath;

const SEPARATOR: &str = "\n\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Loads,
    Nothing,
    Refuses,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Loaded,
    Truncated,
    Omitted,
    Empty,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Loaded => "loaded",
            Self::Truncated => "truncated",
            Self::Omitted => "omitted",
            Self::Empty => "empty",
        }
    }
}

pub struct ChainFile {
    /// As selected, not a link's target.
    pub path: RepoPath,
    pub kind: FileKind,
    pub document: Rc<Document>,
    pub read_bytes: u64,
    pub charged_bytes: u64,
    /// Charged from the root down to this file, itself included.
    pub cumulative_bytes: u64,
    first_lost_line: OnceCell<Option<usize>>,
    rendered_bytes: OnceCell<u64>,
}

impl ChainFile {
    pub fn file_bytes(&self) -> u64 {
        self.document.len
    }

    pub fn lost_bytes(&self) -> u64 {
        self.document.len - self.read_bytes
    }

    pub fn status(&self) -> Status {
        match (self.read_bytes, self.charged_bytes, self.lost_bytes()) {
            (_, 0, 0) => Status::Empty,
            (_, _, 0) => Status::Loaded,
            (0, ..) => Status::Omitted,
            _ => Status::Truncated,
        }
    }

    pub fn first_lost_line(&self) -> Option<usize> {
        *self.first_lost_line.get_or_init(|| match (self.read_bytes, self.lost_bytes()) {
            (_, 0) => None,
            (0, _) => Some(1),
            (read, _) => Some(lines::line_at(&self.document.at_least(read).ok()?, read as usize)),
        })
    }

    pub fn lost_sections(&self) -> impl Iterator<Item = &str> {
        let lost = (self.lost_bytes() > 0).then(|| self.document.outline().from(self.read_bytes as usize));
        lost.into_iter().flatten().map(|heading| heading.title.as_str())
    }

    /// The text that reaches the model.
    pub fn text(&self, harness: &Harness) -> Result<String, Unknown> {
        let bytes = self.document.at_least(self.charged_bytes)?;
        Ok(harness.decode(&bytes[..self.charged_bytes as usize], self.lost_bytes() > 0).into_owned())
    }
}

/// What one directory gives to the chains through it.
pub enum Pick {
    File { path: RepoPath, kind: FileKind, document: Rc<Document> },
    Problem(Problem),
}

/// A pick with the totals so far. Steps point upwards, so chains share those of their common ancestors.
pub struct Step {
    parent: Option<Rc<Step>>,
    item: Result<ChainFile, Rc<Problem>>,
    charged_bytes: u64,
    lost_bytes: u64,
    /// The problem that decides the outcome, here or above.
    problem: Option<Rc<Problem>>,
}

impl Step {
    pub fn new(parent: Option<Rc<Self>>, pick: Pick, harness: &Harness, max_bytes: u64) -> Self {
        let (mut charged_bytes, mut lost_bytes, mut problem) = match &parent {
            Some(parent) => (parent.charged_bytes, parent.lost_bytes, parent.problem.clone()),
            None => (0, 0, None),
        };
        let item = match pick {
            Pick::File { path, kind, document } => {
                charge(path, kind, document, harness, charged_bytes, max_bytes).map_err(Problem::Unknown)
            }
            Pick::Problem(problem) => Err(problem),
        };
        let item = item.map_err(Rc::new);
        match &item {
            Ok(file) => (charged_bytes, lost_bytes) = (file.cumulative_bytes, lost_bytes + file.lost_bytes()),
            // Once everything is discarded, it no longer matters what else is unknown.
            Err(new) if is_broken(new) && !problem.as_deref().is_some_and(is_broken) => problem = Some(new.clone()),
            Err(new) => problem = problem.or_else(|| Some(new.clone())),
        }
        Self { parent, item, charged_bytes, lost_bytes, problem }
    }

    fn same_as(&self, other: &Self) -> bool {
        match (&self.item, &other.item) {
            (Ok(ours), Ok(theirs)) => {
                ours.path == theirs.path
                    && ours.document.path == theirs.document.path
                    && ours.document.same_text(&theirs.document)
            }
            (Err(ours), Err(theirs)) => ours == theirs,
            _ => false,
        }
    }
}

/// Unlinks in a loop, since a deep chain would overflow the stack.
impl Drop for Step {
    fn drop(&mut self) {
        let mut next = self.parent.take();
        while let Some(mut step) = next.and_then(Rc::into_inner) {
            next = step.parent.take();
        }
    }
}

fn is_broken(problem: &Problem) -> bool {
    matches!(problem, Problem::Broken { .. })
}

/// The bytes are cut first and decoded second.
fn charge(
    path: RepoPath,
    kind: FileKind,
    document: Rc<Document>,
    harness: &Harness,
    spent: u64,
    max_bytes: u64,
) -> Result<ChainFile, Unknown> {
    let read_bytes = document.len.min(max_bytes - spent);
    let is_free = harness.blank == Blank::ChosenAndFree && document.starts_blank(read_bytes)?;
    let charged_bytes = if is_free { 0 } else { read_bytes };
    Ok(ChainFile {
        path,
        kind,
        document,
        read_bytes,
        charged_bytes,
        cumulative_bytes: spent + charged_bytes,
        first_lost_line: OnceCell::new(),
        rendered_bytes: OnceCell::new(),
    })
}

#[derive(Clone)]
pub struct Chain {
    pub cwd: RepoPath,
    pub harness: &'static Harness,
    pub settings: Rc<Settings>,
    /// While there is one, the chain has no files and all of its counts are zero.
    pub problem: Option<Rc<Problem>>,
    last: Option<Rc<Step>>,
}

impl Chain {
    pub fn new(cwd: RepoPath, harness: &'static Harness, settings: Rc<Settings>, last: Option<Rc<Step>>) -> Self {
        let problem = settings.problem().map(Rc::new).or_else(|| last.as_ref()?.problem.clone());
        Self { cwd, harness, settings, problem, last }
    }

    pub fn with_problem(self, problem: Problem) -> Self {
        Self { problem: Some(Rc::new(problem)), ..self }
    }

    pub fn outcome(&self) -> Outcome {
        match self.problem.as_deref() {
            Some(Problem::Refuses(_)) => Outcome::Refuses,
            Some(Problem::Unknown(_)) => Outcome::Unknown,
            _ if self.charged_bytes() == 0 => Outcome::Nothing,
            _ => Outcome::Loads,
        }
    }

    pub fn is_complete(&self) -> bool {
        matches!(self.outcome(), Outcome::Loads | Outcome::Nothing)
    }

    pub fn charged_bytes(&self) -> u64 {
        self.effective().map_or(0, |step| step.charged_bytes)
    }

    pub fn lost_bytes(&self) -> u64 {
        self.effective().map_or(0, |step| step.lost_bytes)
    }

    pub fn headroom_bytes(&self) -> u64 {
        self.settings.max_bytes - self.charged_bytes()
    }

    /// Sorts first the chains with a problem, then the most lost, then the least headroom.
    pub fn tightness(&self) -> impl Ord + use<> {
        (self.problem.is_none(), std::cmp::Reverse(self.lost_bytes()), self.headroom_bytes(), self.cwd.clone())
    }

    /// From the root down.
    pub fn files(&self) -> Vec<&ChainFile> {
        let mut files: Vec<_> = steps(self.effective()).filter_map(|step| step.item.as_ref().ok()).collect();
        files.reverse();
        files
    }

    pub fn first_cut(&self) -> Option<&ChainFile> {
        steps(self.effective()).take_while(|step| step.lost_bytes > 0).last()?.item.as_ref().ok()
    }

    /// Exactly the project text that is loaded.
    pub fn text(&self) -> Result<String, Unknown> {
        let charged = self.files().into_iter().filter(|file| file.charged_bytes > 0);
        Ok(charged.map(|file| file.text(self.harness)).collect::<Result<Vec<_>, _>>()?.join(SEPARATOR))
    }

    /// The length of `text`, which separators and replacement characters make longer than what is charged.
    pub fn rendered_bytes(&self) -> u64 {
        let charged = self.files().into_iter().filter(|file| file.charged_bytes > 0);
        let length = |file: &ChainFile| file.text(self.harness).map_or(file.charged_bytes, |text| text.len() as u64);
        let parts = charged.map(|file| file.rendered_bytes.get_or_init(|| length(file)) + SEPARATOR.len() as u64);
        parts.sum::<u64>().saturating_sub(SEPARATOR.len() as u64)
    }

    /// Whether both come from the same files, text and settings, as far as those are known.
    pub fn same_as(&self, other: &Self) -> bool {
        let (mut ours, mut theirs) = (steps(self.last.as_deref()), steps(other.last.as_deref()));
        self.settings.max_bytes == other.settings.max_bytes
            && self.problem == other.problem
            && self.settings.names.all() == other.settings.names.all()
            && ours.all(|step| theirs.next().is_some_and(|other| step.same_as(other)))
            && theirs.next().is_none()
    }

    fn effective(&self) -> Option<&Step> {
        self.last.as_deref().filter(|_| self.problem.is_none())
    }
}

fn steps(last: Option<&Step>) -> impl Iterator<Item = &Step> {
    std::iter::successors(last, |step| step.parent.as_deref())
}
