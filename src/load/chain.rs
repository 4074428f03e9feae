//! What a harness loads when it is started in one directory.

use std::cmp::Reverse;
use std::rc::Rc;

use super::file::ChainFile;
use super::loader::Harness;
use super::node::Node;
use super::problem::{Problem, Refusal};
use super::settings::Settings;
use crate::repo::snapshot::Unknown;
use crate::text::RepoPath;

const SEPARATOR: &str = "\n\n";

impl ChainFile {
    /// The UTF-16 length of the text that is sent, for a harness that counts in those units.
    pub fn loaded_chars(&self, harness: &Harness) -> Option<u64> {
        *self.loaded_chars.get_or_init(|| Some(self.text(harness).ok()?.encode_utf16().count() as u64))
    }

    /// The text that reaches the model.
    pub fn text(&self, harness: &Harness) -> Result<String, Unknown> {
        if self.charged_bytes == 0 {
            return Ok(String::new());
        }
        (harness.decode)(self)
    }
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

    /// Whether it is known what the harness loads. That may be nothing, as when a link is broken.
    pub fn is_complete(&self) -> bool {
        matches!(self.problem.as_deref(), None | Some(Problem::Broken { .. }))
    }

    pub fn refusal(&self) -> Option<&Refusal> {
        if let Problem::Refuses(refusal) = self.problem.as_deref()? { Some(refusal) } else { None }
    }

    pub fn unknown(&self) -> Option<&Unknown> {
        if let Problem::Unknown(unknown) = self.problem.as_deref()? { Some(unknown) } else { None }
    }

    /// The bytes that its files hold, cut or not.
    pub fn file_bytes(&self) -> u64 {
        self.files().iter().map(|file| file.file_bytes()).sum()
    }

    pub fn cut_files(&self) -> impl Iterator<Item = &ChainFile> {
        self.files().into_iter().filter(|file| file.lost_bytes() > 0)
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

    /// The last node, unless a problem keeps every file from loading.
    fn effective(&self) -> Option<&Node> {
        if self.problem.is_none() { self.last.as_deref() } else { None }
    }
}

fn nodes(last: Option<&Node>) -> impl Iterator<Item = &Node> {
    std::iter::successors(last, |node| node.parent.as_deref())
}
