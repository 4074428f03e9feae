//! What one directory gives to Cursor, and what it holds in vain.

use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::header::{self, Header};
use super::ignore::{Hidden, Ignores};
use super::names::{self, AGENTS_NAME, FOLDER, LEGACY_NAME, MARKDOWN_NAMES, RULE_EXTENSION, RULES_NAME, stem};
use super::search::{self, Item};
use super::skills::Skill;
use super::text::Text;
use crate::load::flaws::{Unsent, UnsentFile};
use crate::load::skills::SKILL_FILE;
use crate::load::uncharged::{ListedSkill, Trigger};
use crate::load::{FileKind, Pick};
use crate::repo::snapshot::{Document, Kind, MAX_DOCUMENT_BYTES, Resolved, Snapshot, Unknown, Why};
use crate::text::RepoPath;
use crate::text::encoding::is_js_space;

const WORKING_HEADER: [&str; 3] = ["---", "alwaysApply: true", "---"];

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
    /// What a later file is dropped for repeating.
    markdown: Vec<MarkdownFile>,
    skill_files: HashSet<RepoPath>,
}

pub struct Rule {
    pub path: RepoPath,
    pub document: Rc<Document>,
    pub trigger: Option<Trigger>,
}

struct MarkdownFile {
    name: &'static str,
    document: Rc<Document>,
    /// Of the trimmed text that is sent.
    hash: u64,
}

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
            self.note_misplaced_files();
            let items = search::rules(self.snapshot, &self.rules_folder());
            let paths = items.iter().map(|item| item.path.clone()).collect();
            items.iter().for_each(|item| self.attempt(|reader| reader.read_rule(item, &paths)));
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

    fn attempt(&mut self, read: impl FnOnce(&mut Self) -> Result<(), Unknown>) {
        if let Err(unknown) = read(self) {
            self.found.always.push(Err(unknown));
        }
    }

    fn is_root(&self) -> bool {
        self.dir == self.root
    }

    fn rules_folder(&self) -> RepoPath {
        self.dir.join(FOLDER).join(RULES_NAME)
    }

    /// The entry of this name in the directory itself.
    fn item(&self, name: &str) -> Option<Item> {
        if !self.snapshot.may_hold(self.dir, name) {
            return None;
        }
        let (path, target) = (self.dir.join(name), self.snapshot.resolve(self.dir, name.as_bytes()));
        matches!(target, Ok(Resolved::File(_)) | Err(_)).then(|| Item { path, target })
    }

    fn withhold(&mut self, path: &RepoPath, why: Unsent) {
        self.found.unsent.push(UnsentFile { path: path.clone(), why });
    }

    /// The text of `item`, unless it is `hidden`, or is dropped for where it leads or what it holds.
    fn open(&mut self, item: &Item, hidden: Option<Unsent>) -> Result<Option<(Rc<Document>, Text)>, Unknown> {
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

    fn read_legacy_file(&mut self) -> Result<(), Unknown> {
        let Some(item) = self.item(LEGACY_NAME) else { return Ok(()) };
        if !self.is_root() {
            self.note_misplaced_rule(&item.path, self.rules_folder().join("cursorrules.mdc"));
        } else if let Some((document, _)) = self.open(&item, None)? {
            self.found.always.push(Ok(Pick::new(item.path, FileKind::Standard, document)));
        }
        Ok(())
    }

    /// Nothing directly in `.cursor` is read.
    fn note_misplaced_files(&mut self) {
        let folder = self.dir.join(FOLDER);
        let listing = self.snapshot.list(&folder).ok().flatten().unwrap_or_default();
        for (name, _) in listing.iter().filter(|(_, entry)| entry.kind == Kind::File) {
            if name == AGENTS_NAME.as_bytes() {
                self.withhold(&folder.join(name), Unsent::Misplaced { working: self.dir.join(name), header: None });
            } else if stem(name, RULE_EXTENSION).is_some() {
                self.note_misplaced_rule(&folder.join(name), self.rules_folder().join(name));
            }
        }
    }

    fn note_misplaced_rule(&mut self, path: &RepoPath, working: RepoPath) {
        let has_header = || {
            let Ok(Resolved::File(file)) = self.snapshot.resolve(&RepoPath::root(), path.bytes()) else { return None };
            let document = self.snapshot.open(&file, MAX_DOCUMENT_BYTES).ok()?;
            header::split(&Text::read(&document).ok()??.decoded).map(drop)
        };
        let header = has_header().is_none().then_some(&WORKING_HEADER[..]);
        self.withhold(path, Unsent::Misplaced { working, header });
    }

    /// `all` has the path of everything in the rules folder.
    fn read_rule(&mut self, item: &Item, all: &HashSet<RepoPath>) -> Result<(), Unknown> {
        let (name, folder) = (item.path.name(), item.path.dir());
        let is_rule = stem(name, RULE_EXTENSION).is_some() && (self.is_root() || name.ends_with(b".mdc"));
        // What cannot be followed or listed may be a folder of rules.
        let may_be_folder = item.target.as_ref().is_err_and(|unknown| unknown.why != Why::Unmerged);
        if !is_rule && !may_be_folder {
            if let Some(stem) = stem(name, ".md").or(stem(name, RULE_EXTENSION)) {
                let working = folder.join([stem, RULE_EXTENSION.as_bytes()].concat());
                let is_in_skill = folder.ancestors().any(|above| all.contains(&above.join(SKILL_FILE)));
                if !all.contains(&working) && !is_in_skill && !stem.eq_ignore_ascii_case(b"README") {
                    self.note_misplaced_rule(&item.path, working);
                }
            }
            return Ok(());
        }
        let Some((document, text)) = self.open(item, self.hides_rules_in(&folder)?)? else { return Ok(()) };
        let Some((header, _)) = header::split(&text.decoded) else {
            self.withhold(&item.path, Unsent::NoFrontMatter { header: &WORKING_HEADER });
            return Ok(());
        };
        let trigger = Header::parse(header).trigger();
        if trigger.is_none() {
            self.found.always.push(Ok(Pick::new(item.path.clone(), FileKind::Rule, document.clone())));
        }
        self.found.rules.push(Rule { path: item.path.clone(), document, trigger });
        Ok(())
    }

    /// At the root, a pattern can hide a subfolder of the rules. Below it, only the whole `.cursor`.
    fn hides_rules_in(&self, folder: &RepoPath) -> Hidden {
        let top = self.rules_folder();
        let mut subfolders = folder.ancestors().take_while(|step| *step != top && step.is_within(&top));
        if self.is_root() {
            return subfolders.find_map(|step| self.ignores.matches_dir(&step).transpose()).transpose();
        }
        let skipped = subfolders.find(|step| names::is_skipped_dir(step.name()));
        Ok(self.ignores.hides_dir(&top.dir())?.or(skipped.map(Unsent::InSkippedDirectory)))
    }

    /// `winners` has the skills of the tools before this one, by their paths inside `skills`.
    fn read_skills(&mut self, top: &RepoPath, winners: &mut HashMap<Vec<u8>, RepoPath>) -> Result<(), Unknown> {
        let items = search::skills(self.snapshot, top, !self.is_root());
        if items.is_empty() || (!self.is_root() && self.ignores.hides_dir(&top.dir())?.is_some()) {
            return Ok(());
        }
        for Item { path, target } in items {
            let file = match target {
                Ok(Resolved::File(file)) if file.path.is_within(self.root) => file,
                Ok(_) => continue,
                // Skills are often linked in from elsewhere, and hardly ever always apply.
                Err(unknown @ Unknown { why: Why::LinkLeaves { .. } | Why::InSubmodule { .. }, .. }) => {
                    self.found.skills.push((path, Err(unknown.to_string())));
                    continue;
                }
                Err(unknown) => return Err(unknown),
            };
            if self.found.and_above().any(|directory| directory.skill_files.contains(&file.path)) {
                continue;
            }
            let winner = winners.entry(path.bytes()[top.bytes().len()..].to_vec()).or_insert_with(|| path.clone());
            if *winner != path {
                self.found.skills.push((path, Err(format!("{winner} is sent in its place"))));
                continue;
            }
            let document = self.snapshot.open(&file, MAX_DOCUMENT_BYTES)?;
            self.found.skill_files.insert(file.path);
            match Text::read(&document)?.map_or(Skill::Unusable("it is binary"), |it| Skill::parse(&path, &it.decoded))
            {
                Skill::Always => self.found.always.push(Ok(Pick::new(path, FileKind::Rule, document))),
                Skill::Named(name) => self.found.skills.push((path, Ok((name, document.len)))),
                Skill::Unusable(reason) => self.found.skills.push((path, Err(reason.to_owned()))),
            }
        }
        Ok(())
    }

    fn read_markdown(&mut self, name: &'static str) -> Result<Option<Pick>, Unknown> {
        let Some(item) = self.item(name) else { return Ok(None) };
        let ignored = self.ignores.hides_file(&item.path)?;
        // Whoever names the file in a `.cursorignore` means to hide it.
        if let Some(Unsent::Ignored { pattern, .. }) = &ignored
            && RepoPath::new(pattern).name().eq_ignore_ascii_case(name.as_bytes())
        {
            return Ok(None);
        }
        let hidden = self.ignores.hides_dir(self.dir)?.or(ignored);
        let Some((document, text)) = self.open(&item, hidden)? else { return Ok(None) };
        let sent = text.cut(name.as_bytes());
        let sent = sent.trim_matches(is_js_space);
        let hash = FixedState::default().hash_one(sent);
        let is_copy = self.found.and_above().flat_map(|directory| &directory.markdown).any(|earlier| {
            let has_same_text = |text: Text| text.cut(earlier.name.as_bytes()).trim_matches(is_js_space) == sent;
            earlier.document.path == document.path
                || (earlier.hash == hash && Text::read(&earlier.document).ok().flatten().is_some_and(has_same_text))
        });
        if is_copy {
            return Ok(None);
        }
        self.found.markdown.push(MarkdownFile { name, document: document.clone(), hash });
        Ok(Some(Pick { max_bytes: Some(text.max_file_bytes()), ..Pick::new(item.path, FileKind::Standard, document) }))
    }
}

/// Cursor drops what lies outside the project. An absolute link may lead back into the checkout.
fn surely_leaves(unknown: &Unknown) -> bool {
    matches!(&unknown.why, Why::LinkLeaves { target } if target.bytes().starts_with(b".."))
}
