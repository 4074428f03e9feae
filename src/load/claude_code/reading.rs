//! Reads one directory's files and, depth first, what they import.

use std::rc::Rc;

use foldhash::HashSet;

use super::files::{Files, Memo, Seed};
use super::filter::{Answer, Filter, ReadAttempt};
use super::imports::is_readable;
use super::{CLAUDE_NAME, LOCAL_NAME, MOST_HOPS};
use crate::load::names::is_among;
use crate::load::{FileKind, Import, Pick};
use crate::repo::snapshot::{File, Resolved, Unknown};
use crate::text::RepoPath;

#[derive(Clone)]
pub struct Loaded {
    pub path: RepoPath,
    pub kind: FileKind,
    pub memo: Rc<Memo>,
    pub imported_by: Option<RepoPath>,
    /// Whether it is an `AGENTS.md` that loads for its name, or is imported from one.
    pub is_for_agents: bool,
    /// Whether it waits until a file that its `paths` match is read.
    pub is_held_back: bool,
}

impl Loaded {
    pub fn pick(&self) -> Pick {
        let pick = Pick::new(self.path.clone(), self.kind, self.memo.document.clone());
        Pick { imported_by: self.imported_by.clone(), ..pick }
    }

    pub fn hides_agents(&self) -> bool {
        self.imported_by.is_none()
            && !self.memo.is_too_large()
            && is_among(&[CLAUDE_NAME, LOCAL_NAME], self.path.name())
    }
}

/// An import, and what became of it.
pub struct Mention {
    pub importer: Loaded,
    pub import: Import,
    pub fate: Fate,
}

/// What is `Found` is read, or would be with the user's approval.
pub enum Fate {
    Found {
        path: RepoPath,
        real: RepoPath,
    },
    Missing(RepoPath),
    WrongExtension(RepoPath),
    /// A space ends it before it names this file.
    EndsAtSpace(RepoPath),
    TooDeep {
        real: RepoPath,
    },
    OutsideRepository,
}

#[derive(Default)]
pub struct Reading {
    pub loaded: Vec<Result<Loaded, Unknown>>,
    pub held_back: Vec<Loaded>,
    pub mentions: Vec<Mention>,
    /// The real files that were opened, and so are not opened again.
    pub seen: HashSet<RepoPath>,
    /// The real files that were offered for their own names.
    pub seeds: HashSet<RepoPath>,
    /// Another filter that gives these answers would read the same.
    pub answers: Vec<(ReadAttempt, Answer)>,
}

impl Reading {
    pub fn files(&self) -> impl Iterator<Item = &Loaded> {
        self.loaded.iter().flatten()
    }
}

/// One of Claude Code's two passes over a directory: for `CLAUDE.md` files and rules, or for `AGENTS.md` files.
pub struct Pass<'a> {
    files: &'a Files,
    filter: &'a Filter,
    is_for_agents: bool,
    /// What the directories above have read in the same pass.
    above: Vec<&'a Reading>,
    reading: Reading,
    /// Each file that was imported, and whether within reach. Only its first mention is kept, since there can be millions.
    mentioned: HashSet<(RepoPath, bool)>,
}

/// A file that is about to be read.
struct Visit<'a> {
    path: RepoPath,
    file: File,
    imported: Vec<RepoPath>,
    aliases: Vec<RepoPath>,
    importer: Option<&'a Loaded>,
    /// The kind of the seed that it was reached from.
    origin: FileKind,
    hops: usize,
}

impl<'a> Pass<'a> {
    pub fn new(files: &'a Files, filter: &'a Filter, is_for_agents: bool, above: Vec<&'a Reading>) -> Self {
        Self { files, filter, is_for_agents, above, reading: Reading::default(), mentioned: HashSet::default() }
    }

    pub fn read(mut self, seeds: Vec<Result<Seed, Unknown>>) -> Reading {
        for seed in seeds {
            match seed {
                Ok(Seed { path, kind, file, via, aliases }) => {
                    if via.is_empty() {
                        self.reading.seeds.insert(file.path.clone());
                    }
                    self.visit(Visit { path, file, imported: via, aliases, importer: None, origin: kind, hops: 0 });
                }
                Err(unknown) => self.reading.loaded.push(Err(unknown)),
            }
        }
        self.reading
    }

    fn has_seen(&self, real: &RepoPath) -> bool {
        self.above.iter().copied().chain([&self.reading]).any(|reading| reading.seen.contains(real))
    }

    fn visit(&mut self, Visit { path, file, imported, aliases, importer, origin, hops }: Visit<'_>) {
        if self.has_seen(&file.path) {
            return;
        }
        let request = ReadAttempt {
            path: path.clone(),
            real: file.path.clone(),
            imported,
            aliases,
            is_for_agents: self.is_for_agents,
        };
        let answer = self.filter.answer(&request);
        self.reading.answers.push((request, answer.clone()));
        let memo = match answer {
            Answer::Read => self.files.open(&file),
            Answer::Unknown(unknown) => Err(unknown),
            Answer::Excluded | Answer::Unapproved => return,
        };
        self.reading.seen.insert(file.path);
        let memo = match memo {
            Ok(memo) if memo.is_empty => return,
            Ok(memo) => memo,
            Err(unknown) => return self.reading.loaded.push(Err(unknown)),
        };
        let kind = if importer.is_some() { FileKind::Import } else { origin };
        let (imported_by, is_for_agents) = (importer.map(|importer| importer.path.clone()), self.is_for_agents);
        let is_held_back = origin == FileKind::Rule && !memo.patterns().is_empty();
        let loaded = Loaded { path, kind, memo, imported_by, is_for_agents, is_held_back };
        match is_held_back {
            true => self.reading.held_back.push(loaded.clone()),
            false => self.reading.loaded.push(Ok(loaded.clone())),
        }
        for import in &loaded.memo.imports {
            let mention = |fate| Mention { importer: loaded.clone(), import: import.clone(), fate };
            match self.follow(&loaded, import, origin, hops + 1) {
                Ok(fate) => self.reading.mentions.extend(fate.map(mention)),
                Err(unknown) => self.reading.loaded.push(Err(unknown)),
            }
        }
    }

    /// `None` if the import names something that is no file, or one that an earlier import names.
    fn follow(&mut self, by: &Loaded, import: &Import, origin: FileKind, hops: usize) -> Result<Option<Fate>, Unknown> {
        let Some(path) = import.target(&by.memo.document.path.dir()) else { return Ok(Some(Fate::OutsideRepository)) };
        let is_tried = hops <= MOST_HOPS && is_readable(&path);
        let found = self.files.follow(&path, None);
        if let Some(meant) = import.target_with_spaces(&by.memo.document.path.dir())
            && matches!(found, Ok(Some(Resolved::Absent | Resolved::Dir(_))))
            && matches!(self.files.follow(&meant, None), Ok(Some(Resolved::File(_))))
        {
            return Ok(Some(Fate::EndsAtSpace(meant)));
        }
        Ok(Some(match found {
            Ok(None) => Fate::OutsideRepository,
            Ok(Some(Resolved::Absent | Resolved::Failed(_))) => Fate::Missing(path),
            Ok(Some(Resolved::File(_))) if !is_readable(&path) => Fate::WrongExtension(path),
            Ok(Some(Resolved::File(_))) if !self.mentioned.insert((path.clone(), is_tried)) => return Ok(None),
            Ok(Some(Resolved::File(file))) if !is_tried => Fate::TooDeep { real: file.path },
            Ok(Some(Resolved::File(file))) => {
                let (real, imported) = (file.path.clone(), vec![path.clone(), file.path.clone()]);
                self.visit(Visit {
                    path: path.clone(),
                    file,
                    imported,
                    aliases: Vec::new(),
                    importer: Some(by),
                    origin,
                    hops,
                });
                Fate::Found { path, real }
            }
            Err(unknown) if is_tried => return Err(unknown),
            _ => return Ok(None),
        }))
    }
}
