//! What a harness loads after its start, once it works on a file.

use std::ops::Range;
use std::rc::Rc;

use serde::Serialize;

use super::file::{ChainFile, Pick};
use super::globs::Globs;
use crate::repo::snapshot::{Document, Resolved, Snapshot, Unknown, Why};
use crate::text::{RepoPath, lines};

pub trait OnDemand {
    /// The rules of the real directory `dir` that wait for a matching file.
    fn scoped_rules(&self, dir: &RepoPath) -> Vec<ScopedRule>;

    /// What becomes of each file on the way to `target`, beyond the chain of a start at the root.
    fn arrivals(&self, target: &Target) -> Result<Vec<Arrival>, Unknown>;

    /// Whether `arrivals` was compared with the real program.
    fn is_recorded(&self) -> bool;

    /// The parts of a file of this `name` that are sent, if it is: not its front matter, for one.
    fn sent_parts(&self, name: &RepoPath, text: &[u8]) -> Vec<Range<usize>>;
}

/// The file or directory that an agent works on. It need not exist.
pub struct Target {
    pub path: RepoPath,
    pub is_directory: bool,
    /// The directories on its way that exist, from the project's root down.
    pub way: Vec<Waypoint>,
}

/// A directory as the path spells it, and where it really is.
pub struct Waypoint {
    pub spelt: RepoPath,
    pub real: RepoPath,
}

impl Target {
    pub fn new(snapshot: &Snapshot, root: &RepoPath, path: RepoPath, is_directory: bool) -> Result<Self, Unknown> {
        if !path.is_within(root) {
            return Err(Why::NoSuchDirectory.at(&path));
        }
        let mut steps: Vec<_> = path.ancestors().take_while(|step| step != root).collect();
        let mut way = vec![Waypoint { spelt: root.clone(), real: root.clone() }];
        let (mut here, mut is_directory) = (root.clone(), is_directory || steps.is_empty());
        while let Some(spelt) = steps.pop() {
            match snapshot.resolve(&here, spelt.name()) {
                Ok(Resolved::Dir(real)) => {
                    snapshot.contents(&real)?;
                    here = real.clone();
                    way.push(Waypoint { spelt, real });
                    is_directory |= steps.is_empty();
                }
                Ok(Resolved::Absent) => break,
                _ if steps.is_empty() => {}
                Ok(_) => return Err(Why::NoSuchDirectory.at(&spelt)),
                Err(unknown) => return Err(unknown),
            }
        }
        Ok(Self { path, is_directory, way })
    }

    /// The nearest real directory.
    pub fn dir(&self) -> &RepoPath {
        &self.way[self.way.len() - 1].real
    }

    /// How a rule with these patterns reaches an agent that works here.
    pub fn by_patterns(&self, snapshot: &Snapshot, globs: &Globs) -> Way {
        if !self.is_directory {
            return if globs.cover(self.path.bytes()) { Way::ByPattern } else { Way::NoMatch };
        }
        // No pattern spells out this name, so one that matches it matches any.
        if globs.cover(self.path.join("\0").bytes()) {
            return Way::ByPattern;
        }
        if globs.first_file(snapshot, &self.path) == Ok(None) { Way::NoMatch } else { Way::ForSomeFiles }
    }
}

/// A rule that waits for a matching file.
pub struct ScopedRule {
    pub path: RepoPath,
    pub document: Rc<Document>,
    /// The key of its front matter that has the `patterns`, which are as written.
    pub key: &'static str,
    pub patterns: Vec<String>,
    /// Each way in which the harness may read such patterns in a directory.
    pub readings: fn(&RepoPath, &[String]) -> Vec<Globs>,
}

/// One file, and whether it reaches the model.
#[derive(Clone)]
pub struct Arrival {
    /// As the harness names it.
    pub name: RepoPath,
    pub real: RepoPath,
    pub way: Way,
    pub imported_by: Option<RepoPath>,
    /// From where a limit takes its text.
    pub cut: Option<Cut>,
}

#[derive(Clone, Copy)]
pub struct Cut {
    pub offset: u64,
    pub line: usize,
}

impl Cut {
    pub(super) fn at(document: &Document, offset: u64) -> Self {
        let text = if offset > 0 { document.at_least(offset).unwrap_or_default() } else { Rc::default() };
        Self { offset, line: lines::line_at(&text, offset as usize) }
    }
}

impl Arrival {
    pub fn new(name: &RepoPath, real: &RepoPath, way: Way) -> Self {
        Self { name: name.clone(), real: real.clone(), way, imported_by: None, cut: None }
    }

    pub fn of_chain(file: &ChainFile, way: Way) -> Self {
        let cut = (file.lost_bytes() > 0).then(|| Cut::at(&file.document, file.read_bytes));
        let imported_by = file.imported_by.clone();
        Self { imported_by, cut, ..Self::new(&file.path, &file.document.path, way) }
    }

    pub(super) fn of_pick(pick: &Pick, way: Way) -> Self {
        let cut = pick.max_bytes.filter(|&most| most < pick.document.len).map(|most| Cut::at(&pick.document, most));
        let imported_by = pick.imported_by.clone();
        Self { imported_by, cut, ..Self::new(&pick.path, &pick.document.path, way) }
    }

    pub fn arrives(&self) -> Arrives {
        match self.way.arrives() {
            Arrives::Start | Arrives::Read if self.cut.is_some() => Arrives::Cut,
            arrives => arrives,
        }
    }
}

/// The surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Arrives {
    Start,
    Read,
    /// A limit takes some or all of it.
    Cut,
    Request,
    Never,
}

/// How a file arrives, or why it does not.
#[derive(Clone, PartialEq)]
pub enum Way {
    AtStart,
    ByDirectory,
    ByPattern,
    /// The target is a directory, and its patterns match only some of the files there.
    ForSomeFiles,
    /// Its patterns match only if they are read more loosely than the harness documents.
    PerhapsByPattern,
    ByDescription,
    ByMention,
    /// The agent reads this very file, and it is not sent a second time.
    IsTarget,
    ByPointerIn(RepoPath),
    PointerIsUnseenIn(RepoPath),
    BelowStart,
    AboveRoot,
    HiddenBy(RepoPath),
    /// This other file has the same text, and arrives in its place.
    CopyOf(RepoPath),
    NoMatch,
    Excluded,
    /// One of the mistakes that `unsent-file` reports.
    Unsent,
    /// A line of front matter, or a comment.
    Stripped,
    PassedOver,
}

impl Way {
    pub fn arrives(&self) -> Arrives {
        match self {
            Self::AtStart => Arrives::Start,
            Self::ByDirectory | Self::ByPattern | Self::ForSomeFiles | Self::PerhapsByPattern => Arrives::Read,
            Self::ByDescription | Self::ByMention | Self::IsTarget | Self::ByPointerIn(_) => Arrives::Request,
            _ => Arrives::Never,
        }
    }
}
