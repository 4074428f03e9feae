//! The files that Claude Code may read, each examined once, whichever directory it starts in.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::imports::{imports, is_readable};
use super::{AGENTS_NAME, CLAUDE_NAME, FOLDER, LOCAL_NAME, MAX_FILE_BYTES, RULES_NAME, scoping, text};
use crate::load::trail::Trail;
use crate::load::{FileKind, Import};
use crate::repo::snapshot::{Document, File, Kind, MAX_DOCUMENT_BYTES, Resolved, Snapshot, Unknown, Why};
use crate::text::{RepoPath, sort};

/// One real file.
pub struct Memo {
    pub document: Rc<Document>,
    pub imports: Vec<Import>,
    /// Whether nothing is left of it to send.
    pub is_empty: bool,
    patterns: OnceCell<Vec<String>>,
    fingerprint: OnceCell<u64>,
}

impl Memo {
    pub fn is_too_large(&self) -> bool {
        self.document.len > MAX_FILE_BYTES
    }

    /// Its `paths`, which count only if it is a rule or a rule imports it.
    pub fn patterns(&self) -> &[String] {
        let text = || (!self.is_too_large()).then(|| self.document.text().ok()).flatten();
        self.patterns.get_or_init(|| scoping::patterns(&text().unwrap_or_default()))
    }

    /// The same for two files that send the same text.
    pub fn fingerprint(&self) -> u64 {
        let hasher = FixedState::default();
        *self.fingerprint.get_or_init(|| match (!self.is_too_large()).then(|| self.document.text()) {
            Some(Ok(bytes)) => hasher.hash_one(text::sent(&bytes)),
            _ => hasher.hash_one(&self.document.path),
        })
    }
}

/// A file that is read for its name and place, with no import.
pub struct Seed {
    /// As Claude Code names it.
    pub path: RepoPath,
    pub kind: FileKind,
    pub file: File,
    /// Where the links that lead to a rule point. Each counts as an import.
    pub via: Vec<RepoPath>,
    /// Those links, and the rule's path through them. An exclusion may name any.
    pub aliases: Vec<RepoPath>,
}

/// A path in a folder of rules, and how it was reached.
#[derive(Clone, Default)]
struct Route {
    path: RepoPath,
    spelt: RepoPath,
    via: Vec<RepoPath>,
    links: Vec<RepoPath>,
}

impl Route {
    fn arrive_at(&mut self, real: &RepoPath) {
        if *real != self.path {
            self.via.push(real.clone());
            self.links.push(self.spelt.clone());
        }
    }
}

/// What one directory offers, in the order in which it is read.
#[derive(Default)]
pub struct Seeds {
    pub claude: Vec<Result<Seed, Unknown>>,
    pub agents: Vec<Result<Seed, Unknown>>,
}

pub struct Files {
    pub snapshot: Rc<Snapshot>,
    memos: RefCell<HashMap<RepoPath, Rc<Memo>>>,
}

impl Files {
    pub fn new(snapshot: Rc<Snapshot>) -> Self {
        Self { snapshot, memos: RefCell::default() }
    }

    pub fn open(&self, file: &File) -> Result<Rc<Memo>, Unknown> {
        if let Some(memo) = self.memos.borrow().get(&file.path) {
            return Ok(memo.clone());
        }
        let document = match self.snapshot.open(file, MAX_DOCUMENT_BYTES) {
            // Its size is all that matters of a file that is skipped.
            Err(Unknown { why: why @ Why::TooLarge { bytes, .. }, .. }) => {
                Rc::new(Document::lazy(file, bytes, 0, move |_| Err(why.clone())))
            }
            opened => opened?,
        };
        let bytes = (document.len <= MAX_FILE_BYTES).then(|| document.text()).transpose()?;
        let memo = Rc::new(Memo {
            imports: bytes.as_ref().map(|bytes| imports(bytes)).unwrap_or_default(),
            is_empty: bytes.as_ref().is_some_and(|bytes| text::sent(bytes).is_empty()),
            patterns: OnceCell::new(),
            fingerprint: OnceCell::new(),
            document,
        });
        self.memos.borrow_mut().insert(file.path.clone(), memo.clone());
        Ok(memo)
    }

    /// What an import or a linked rule leads to. `None` outside the repository, where nothing is counted.
    pub fn follow(&self, path: &RepoPath, trail: Option<&mut Trail>) -> Result<Option<Resolved>, Unknown> {
        match self.resolve(&RepoPath::root(), path.bytes(), trail) {
            Err(Unknown { why: Why::LinkLeaves { .. }, .. }) => Ok(None),
            resolved => resolved.map(Some),
        }
    }

    fn resolve(&self, dir: &RepoPath, path: &[u8], mut trail: Option<&mut Trail>) -> Result<Resolved, Unknown> {
        self.snapshot.trace(dir, path, &mut |step| trail.iter_mut().for_each(|trail| trail.paths.push(step.clone())))
    }

    pub fn seeds(&self, dir: &RepoPath, mut trail: Option<&mut Trail>) -> Seeds {
        let listing = match self.snapshot.list(dir) {
            Ok(listing) => listing.unwrap_or_default(),
            Err(unknown) => return Seeds { claude: vec![Err(unknown)], agents: Vec::new() },
        };
        let (has_folder, kind) = (listing.get(FOLDER.as_bytes()).is_some(), FileKind::Standard);
        let rules = if has_folder { self.rules(dir, trail.as_deref_mut()) } else { Vec::new() };
        let mut named = |is_in_folder: bool, name: &str| {
            let relative = match is_in_folder {
                true => has_folder.then(|| format!("{FOLDER}/{name}"))?,
                false => listing.get(name.as_bytes()).map(|_| name.to_owned())?,
            };
            match self.resolve(dir, relative.as_bytes(), trail.as_deref_mut()) {
                Ok(Resolved::File(file)) => {
                    Some(Ok(Seed { path: dir.join(relative), kind, file, via: Vec::new(), aliases: Vec::new() }))
                }
                other => other.err().map(Err),
            }
        };
        let first = named(false, CLAUDE_NAME).into_iter().chain(named(true, CLAUDE_NAME));
        Seeds {
            claude: first.chain(rules).chain(named(false, LOCAL_NAME)).collect(),
            agents: named(false, AGENTS_NAME).into_iter().chain(named(true, AGENTS_NAME)).collect(),
        }
    }

    /// By path, since Claude Code's own order is that of the file system.
    fn rules(&self, dir: &RepoPath, mut trail: Option<&mut Trail>) -> Vec<Result<Seed, Unknown>> {
        let (mut rules, mut entered) = (Vec::new(), HashSet::default());
        let top = dir.join(FOLDER).join(RULES_NAME);
        let mut pending = VecDeque::from([Route { path: top.clone(), spelt: top, ..Route::default() }]);
        while let Some(mut route) = pending.pop_front() {
            match self.follow(&route.path, trail.as_deref_mut()) {
                Ok(Some(Resolved::File(file))) if route.path.name().ends_with(b".md") && is_readable(&file.path) => {
                    route.arrive_at(&file.path);
                    let Route { spelt, via, links: mut aliases, .. } = route;
                    aliases.extend((spelt != file.path).then_some(spelt));
                    rules.push(Ok(Seed { path: file.path.clone(), kind: FileKind::Rule, file, via, aliases }));
                }
                Ok(Some(Resolved::Dir(real))) if entered.insert(real.clone()) => {
                    route.arrive_at(&real);
                    trail.iter_mut().for_each(|trail| trail.listings.push(real.clone()));
                    let listing =
                        self.snapshot.contents(&real).map_err(|unknown| rules.push(Err(unknown))).unwrap_or_default();
                    // Links wait, so that a directory which needs none is reached without one.
                    for (name, entry) in listing.iter().filter(|(name, _)| *name != b".git") {
                        let below = || Route { path: real.join(name), spelt: route.spelt.join(name), ..route.clone() };
                        match entry.kind {
                            Kind::Link => pending.push_back(below()),
                            Kind::File | Kind::Unmerged if !name.ends_with(b".md") => {}
                            _ => pending.push_front(below()),
                        }
                    }
                }
                other => rules.extend(other.err().map(Err)),
            }
        }
        sort::by(&mut rules, |a, b| path_of(a).cmp(path_of(b)));
        rules
    }
}

fn path_of(seed: &Result<Seed, Unknown>) -> &RepoPath {
    seed.as_ref().map_or_else(|gap| &gap.path, |seed| &seed.path)
}
