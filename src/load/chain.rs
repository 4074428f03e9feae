//! What a harness loads when it is started in one directory, and the arithmetic of its budget.

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::rc::Rc;

use foldhash::HashMap;

use super::settings::{Limit, Settings};
use super::{FileKind, Harness, Problem};
use crate::repo::snapshot::{Document, Unknown};
use crate::text::{RepoPath, lines};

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
    pub imported_by: Option<RepoPath>,
    pub read_bytes: u64,
    pub charged_bytes: u64,
    /// Charged from the root down to this file, itself included.
    pub cumulative_bytes: u64,
    first_lost_line: OnceCell<Option<usize>>,
    rendered_bytes: OnceCell<u64>,
    loaded_chars: OnceCell<Option<u64>>,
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

    /// The UTF-16 length of the text that is sent, for a harness that counts in those units.
    pub fn loaded_chars(&self, harness: &Harness) -> Option<u64> {
        *self.loaded_chars.get_or_init(|| Some(self.text(harness).ok()?.encode_utf16().count() as u64))
    }

    /// The text that reaches the model.
    pub fn text(&self, harness: &Harness) -> Result<String, Unknown> {
        if self.charged_bytes == 0 {
            return Ok(String::new());
        }
        let bytes = self.document.at_least(self.charged_bytes)?;
        Ok((harness.decode)(&bytes[..self.charged_bytes as usize], self.lost_bytes() > 0).into_owned())
    }
}

/// A file that a loader chose.
pub struct Pick {
    pub path: RepoPath,
    pub kind: FileKind,
    pub document: Rc<Document>,
    pub imported_by: Option<RepoPath>,
    /// Whether the part that fits costs nothing if it is all whitespace.
    pub blank_is_free: bool,
}

impl Pick {
    pub fn new(path: RepoPath, kind: FileKind, document: Rc<Document>) -> Self {
        Self { path, kind, document, imported_by: None, blank_is_free: false }
    }
}

/// Remembers the last node of each directory, so that chains share the nodes of their common ancestors.
#[derive(Default)]
pub struct Descent(RefCell<HashMap<RepoPath, Option<Rc<Node>>>>);

impl Descent {
    /// Takes the `picks` of each directory from the root of `settings` down to `dir`.
    pub fn last_node<I: IntoIterator<Item = Result<Pick, Problem>>>(
        &self,
        settings: &Settings,
        dir: &RepoPath,
        picks: impl Fn(&RepoPath) -> I,
    ) -> Option<Rc<Node>> {
        let (mut known, mut last, mut unknown) = (self.0.borrow_mut(), None, Vec::new());
        for ancestor in dir.ancestors().take_while(|ancestor| ancestor.bytes().len() >= settings.root.bytes().len()) {
            if let Some(node) = known.get(&ancestor) {
                last = node.clone();
                break;
            }
            unknown.push(ancestor);
        }
        for dir in unknown.into_iter().rev() {
            for pick in picks(&dir) {
                last = Some(Rc::new(Node::new(last, pick, settings.limit)));
            }
            known.insert(dir, last.clone());
        }
        last
    }
}

/// A pick with the totals so far. Nodes point upwards.
pub struct Node {
    parent: Option<Rc<Node>>,
    item: Result<ChainFile, Rc<Problem>>,
    charged_bytes: u64,
    lost_bytes: u64,
    /// The problem that decides the outcome, here or above.
    problem: Option<Rc<Problem>>,
}

impl Node {
    pub fn new(parent: Option<Rc<Self>>, pick: Result<Pick, Problem>, limit: Limit) -> Self {
        let (mut charged_bytes, mut lost_bytes, mut problem) = match &parent {
            Some(parent) => (parent.charged_bytes, parent.lost_bytes, parent.problem.clone()),
            None => (0, 0, None),
        };
        let item = pick.and_then(|pick| Ok(charge(pick, charged_bytes, limit)?)).map_err(Rc::new);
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
impl Drop for Node {
    fn drop(&mut self) {
        let mut next = self.parent.take();
        while let Some(mut node) = next.and_then(Rc::into_inner) {
            next = node.parent.take();
        }
    }
}

fn is_broken(problem: &Problem) -> bool {
    matches!(problem, Problem::Broken { .. })
}

/// The bytes are cut first and decoded second.
fn charge(
    Pick { path, kind, document, imported_by, blank_is_free }: Pick,
    spent: u64,
    limit: Limit,
) -> Result<ChainFile, Unknown> {
    let read_bytes = limit.readable(document.len, spent);
    let charged_bytes = if blank_is_free && document.starts_blank(read_bytes)? { 0 } else { read_bytes };
    Ok(ChainFile {
        path,
        kind,
        document,
        imported_by,
        read_bytes,
        charged_bytes,
        cumulative_bytes: spent + charged_bytes,
        first_lost_line: OnceCell::new(),
        rendered_bytes: OnceCell::new(),
        loaded_chars: OnceCell::new(),
    })
}

/// Sorts first the chains with a problem, then the most lost, then the least headroom, or else the largest.
pub type Tightness = (bool, Reverse<u64>, u64, RepoPath);

#[derive(Clone)]
pub struct Chain {
    pub cwd: RepoPath,
    pub harness: &'static Harness,
    pub settings: Rc<Settings>,
    /// While there is one, the chain has no files and all of its counts are zero.
    pub problem: Option<Rc<Problem>>,
    last: Option<Rc<Node>>,
}

impl Chain {
    pub fn new(cwd: RepoPath, harness: &'static Harness, settings: Rc<Settings>, last: Option<Rc<Node>>) -> Self {
        let problem = settings.problem.clone().map(Rc::new).or_else(|| last.as_ref()?.problem.clone());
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
        self.effective().map_or(0, |node| node.charged_bytes)
    }

    pub fn lost_bytes(&self) -> u64 {
        self.effective().map_or(0, |node| node.lost_bytes)
    }

    /// `None` unless the files share a limit.
    pub fn max_bytes(&self) -> Option<u64> {
        self.settings.limit.shared()
    }

    pub fn headroom_bytes(&self) -> Option<u64> {
        Some(self.max_bytes()? - self.charged_bytes())
    }

    pub fn tightness(&self) -> Tightness {
        let room = self.max_bytes().unwrap_or(u64::MAX) - self.charged_bytes();
        (self.problem.is_none(), Reverse(self.lost_bytes()), room, self.cwd.clone())
    }

    /// From the root down.
    pub fn files(&self) -> Vec<&ChainFile> {
        let mut files: Vec<_> = nodes(self.effective()).filter_map(|node| node.item.as_ref().ok()).collect();
        files.reverse();
        files
    }

    pub fn first_cut(&self) -> Option<&ChainFile> {
        nodes(self.effective()).take_while(|node| node.lost_bytes > 0).last()?.item.as_ref().ok()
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
        let (mut ours, mut theirs) = (nodes(self.last.as_deref()), nodes(other.last.as_deref()));
        self.settings.limit == other.settings.limit
            && self.problem == other.problem
            && self.settings.names.all() == other.settings.names.all()
            && ours.all(|node| theirs.next().is_some_and(|other| node.same_as(other)))
            && theirs.next().is_none()
    }

    fn effective(&self) -> Option<&Node> {
        self.last.as_deref().filter(|_| self.problem.is_none())
    }
}

fn nodes(last: Option<&Node>) -> impl Iterator<Item = &Node> {
    std::iter::successors(last, |node| node.parent.as_deref())
}
