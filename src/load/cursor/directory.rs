//! What one directory gives to Cursor, and what it holds in vain.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::ignore::Ignores;
use super::names::{FOLDER, MARKDOWN_NAMES, RULES_NAME};
use super::search::{self, Item};
use super::text::Text;
use crate::load::Pick;
use crate::load::flaws::{Unsent, UnsentFile};
use crate::load::on_demand::Arrival;
use crate::load::uncharged::{ListedSkill, Trigger};
use crate::repo::snapshot::{Document, MAX_DOCUMENT_BYTES, Resolved, Snapshot, Unknown, Why};
use crate::text::RepoPath;

#[derive(Default)]
pub struct Directory {
    /// The nearest directory above that gives anything.
    parent: Option<Rc<Self>>,
    /// Its part of the chain.
    pub always: Vec<Result<Pick, Unknown>>,
    /// Every `.mdc` file that is sent, of any kind.
    pub rules: Vec<Rule>,
    pub skills: Vec<(RepoPath, ListedSkill)>,
    pub unsent: Vec<UnsentFile>,
    /// The files that are dropped for repeating another.
    pub copies: Vec<Arrival>,
    /// What a later file is dropped for repeating.
    pub markdown: Vec<MarkdownFile>,
    pub skill_files: HashSet<RepoPath>,
}

pub struct Rule {
    pub path: RepoPath,
    pub document: Rc<Document>,
    pub trigger: Option<Trigger>,
}

pub struct MarkdownFile {
    pub name: &'static str,
    pub document: Rc<Document>,
    /// Of the trimmed text that is sent.
    pub hash: u64,
}

/// Reads one directory. Rules, skills and Markdown files each have a module of their own.
pub struct Reader<'a> {
    pub snapshot: &'a Snapshot,
    pub ignores: &'a Ignores,
    pub root: &'a RepoPath,
    pub dir: &'a RepoPath,
    pub found: Directory,
}

impl Directory {
    pub fn below(parent: Option<Rc<Self>>) -> Self {
        Self { parent, ..Self::default() }
    }

    /// This directory, then those above it.
    pub fn and_above(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |directory| directory.parent.as_deref())
    }
}

impl Reader<'_> {
    pub fn read(mut self) -> Directory {
        let tops = search::tops(self.snapshot, self.dir);
        self.attempt(Self::read_legacy_file);
        if tops.contains(&(FOLDER, RULES_NAME)) {
            self.read_rules();
        }
        let mut skills = HashMap::default();
        for (tool, name) in tops {
            if name != RULES_NAME || self.is_root() {
                self.attempt(|reader| reader.read_skills(&reader.dir.join(tool).join(name), &mut skills));
            }
        }
        // `AGENTS.md` is sent last, but wins over a copy of it.
        let [first, second, last] = MARKDOWN_NAMES;
        let [last, first, second] = [last, first, second].map(|name| self.read_markdown(name).transpose());
        self.found.always.extend([first, second, last].into_iter().flatten());
        self.found
    }

    pub fn attempt(&mut self, read: impl FnOnce(&mut Self) -> Result<(), Unknown>) {
        if let Err(unknown) = read(self) {
            self.found.always.push(Err(unknown));
        }
    }

    pub fn is_root(&self) -> bool {
        self.dir == self.root
    }

    /// The entry of this name in the directory itself.
    pub fn item(&self, name: &str) -> Option<Item> {
        if !self.snapshot.may_hold(self.dir, name) {
            return None;
        }
        let (path, target) = (self.dir.join(name), self.snapshot.resolve(self.dir, name.as_bytes()));
        matches!(target, Ok(Resolved::File(_)) | Err(_)).then(|| Item { path, target })
    }

    pub fn withhold(&mut self, path: &RepoPath, why: Unsent) {
        self.found.unsent.push(UnsentFile { path: path.clone(), why });
    }

    /// The text of `item`, unless it is `hidden`, or is dropped for where it leads or what it holds.
    pub fn open(&mut self, item: &Item, hidden: Option<Unsent>) -> Result<Option<(Rc<Document>, Text)>, Unknown> {
        let why = match (&item.target, hidden) {
            (Ok(Resolved::File(_)) | Err(_), Some(why)) => why,
            (Err(unknown), None) if surely_leaves(unknown) => Unsent::LinkLeaves,
            (Err(unknown), None) => return Err(unknown.clone()),
            (Ok(Resolved::File(file)), None) if !file.path.is_within(self.root) => Unsent::LinkLeaves,
            (Ok(Resolved::File(file)), None) => {
                let ignored = if file.path == item.path { None } else { self.ignores.hides_file(&file.path)? };
                if let Some(why) = ignored {
                    why
                } else {
                    let document = self.snapshot.open(file, MAX_DOCUMENT_BYTES)?;
                    match Text::read(&document)? {
                        Some(text) => return Ok(Some((document, text))),
                        None => Unsent::Binary,
                    }
                }
            }
            (Ok(_), _) => return Ok(None),
        };
        self.withhold(&item.path, why);
        Ok(None)
    }
}

/// Cursor drops what lies outside the project. An absolute link may lead back into the checkout.
fn surely_leaves(unknown: &Unknown) -> bool {
    matches!(&unknown.why, Why::LinkLeaves { target } if target.bytes().starts_with(b".."))
}
