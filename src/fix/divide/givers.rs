//! Makes a `Giver` of each file that is asked to give, by looking at the repository around it.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::folder;
use super::giver::{Giver, MovedFile, Pin, Surroundings};
use super::passages::Parts;
use super::topics::LARGEST_MOVED_FILE_BYTES;
use crate::fix::links;
use crate::fix::pointer::Pointer;
use crate::fix::read::corpus::{Corpus, Referral};
use crate::fix::read::page::Page;
use crate::fix::read::readers;
use crate::fix::read::size::Size;
use crate::load;
use crate::repo::snapshot::Resolved;
use crate::text::markdown::{Structure, unnumbered};
use crate::text::{RepoPath, Result};

/// A giver, or why its file is left alone, to follow "it".
pub type Opened = Result<Rc<Giver>, String>;

/// For each file, the lines that the maintainer has decided on, counted from 0.
pub type KeptLines = HashMap<RepoPath, Vec<Range<usize>>>;

pub struct Givers {
    pub corpus: Rc<Corpus>,
    /// The real files that may be asked to give.
    pub paths: BTreeSet<RepoPath>,
    /// The links to each of them.
    pub referrals: HashMap<RepoPath, Vec<Referral>>,
    kept: KeptLines,
    /// Leaves alone the links in other files that count towards a limit, since a retargeted link is longer.
    spares_measured_files: bool,
    /// The files whose pointers get imports.
    imported: HashSet<RepoPath>,
    opened: RefCell<HashMap<RepoPath, Opened>>,
}

impl Givers {
    pub fn new(
        corpus: Rc<Corpus>,
        paths: BTreeSet<RepoPath>,
        kept: KeptLines,
        spares_measured_files: bool,
    ) -> Result<Self> {
        let mut imported = HashSet::new();
        if corpus.project.policy.fix_import {
            let names = paths.iter().filter_map(|path| corpus.readers().get(path)).flat_map(|readers| &readers.names);
            let read = readers::read_with_imports(&corpus.project, &names.map(RepoPath::dir).collect())?;
            imported.extend(read.iter().map(|path| corpus.original(path)));
        }
        let referrals = corpus.referrals(&paths)?;
        Ok(Self { corpus, paths, referrals, kept, spares_measured_files, imported, opened: RefCell::default() })
    }

    /// Whether the links in `page` may be retargeted to text that leaves another file.
    pub fn may_relink(&self, page: &Page) -> bool {
        !(self.spares_measured_files && self.corpus.is_measured(&page.path))
    }

    pub fn open(&self, path: &RepoPath) -> Result<Opened> {
        if let Some(known) = self.opened(path) {
            return Ok(known);
        }
        let page = self.corpus.page(path)?;
        let project = &self.corpus.project;
        let folder = match &page.frozen {
            Some(reason) => Err(reason.clone()),
            None => folder::choose(&project.snapshot, path, &project.policy.fix_dir),
        };
        let opened = folder.map(|folder| Rc::new(self.giver(page, folder)));
        self.opened.borrow_mut().insert(path.clone(), opened.clone());
        Ok(opened)
    }

    /// `None` unless the file was asked.
    pub fn opened(&self, path: &RepoPath) -> Option<Opened> {
        self.opened.borrow().get(path).cloned()
    }

    fn giver(&self, page: Rc<Page>, folder: RepoPath) -> Giver {
        let mut largest_file = Size { bytes: LARGEST_MOVED_FILE_BYTES as i64, chars: i64::MAX, lines: i64::MAX };
        for cap in self.corpus.project.policy.budgets.for_file(&folder.join("notes.md")) {
            let most = &mut largest_file[cap.measure];
            *most = cap.most.min(*most as u64) as i64;
        }
        let pointers = self.corpus.pointers(&page);
        let surroundings = Surroundings {
            largest_file,
            cut_at: self.corpus.cut_at(&page),
            pins: self.pins(&page),
            moved_files: self.moved_files(&page, &pointers, &folder),
            writes_imports: self.imported.contains(&page.path),
            folder,
        };
        Giver::new(page, pointers, surroundings)
    }

    fn pins(&self, page: &Page) -> Vec<(Range<usize>, Pin)> {
        // An import stops working in a file that is only linked.
        let is_file = |written: &str| {
            let found = self.corpus.project.snapshot.resolve(&page.path.dir(), written.as_bytes());
            written.starts_with(['.', '/', '~']) || written.ends_with(".md") || matches!(found, Ok(Resolved::File(_)))
        };
        let imports = load::imports(page.text.as_bytes()).into_iter().filter(|import| is_file(&import.path));
        let mut pins: Vec<_> = imports.map(|import| (import.range, Pin::Import)).collect();
        for Referral { from, range, anchor } in &self.referrals[&page.path] {
            if !from.may_edit(range) || !(from.path == page.path || self.may_relink(from)) {
                pins.extend(anchored(&page.structure, anchor).map(|offset| (offset..offset + 1, Pin::Linked)));
            }
        }
        if let Some(kept) = self.kept.get(&page.path) {
            let starts = page.line_starts();
            let offset = |line: usize| starts[line.min(starts.len() - 1)];
            pins.extend(kept.iter().map(|lines| (offset(lines.start)..offset(lines.end), Pin::Kept)));
        }
        pins
    }

    /// With two pointers to one file, it is not known where in that file each one's text ends.
    fn moved_files(&self, page: &Page, pointers: &[Pointer], folder: &RepoPath) -> HashMap<usize, MovedFile> {
        let mut counts = HashMap::<_, usize>::new();
        pointers.iter().for_each(|pointer| *counts.entry(&pointer.target).or_default() += 1);
        let mut files = HashMap::new();
        for Pointer { block, target, .. } in pointers {
            let is_imported = !load::imports(page.text[block.clone()].as_bytes()).is_empty();
            if target.dir() == *folder
                && counts[target] == 1
                && (!self.corpus.readers().contains_key(target) || is_imported)
                && let Ok(moved) = self.corpus.page(target)
                && why_closed(&moved, page).is_none()
            {
                let parts = Parts::new(&moved, &self.corpus.pointers(&moved));
                files.insert(block.start, MovedFile { page: moved, parts, is_imported });
            }
        }
        files
    }
}

/// What must stay for an anchor to keep its name: its own place, and the headings that it is numbered after.
fn anchored(structure: &Structure, anchor: &str) -> impl Iterator<Item = usize> {
    let (own, stem) = (structure.anchors.named(anchor), unnumbered(anchor));
    let alike =
        structure.anchors.iter().filter(move |other| Some(other.offset) <= own && unnumbered(&other.name) == stem);
    alike.map(|other| other.offset).chain(own)
}

/// Why text from `giver` cannot be added to `page` and keep its meaning, to follow "it".
pub fn why_closed(page: &Page, giver: &Page) -> Option<String> {
    let probed = format!("{}\n\nx", page.text);
    let last = Structure::parse(probed.as_bytes()).blocks.pop();
    if last.is_none_or(|block| block.range.start != probed.len() - 1) {
        return Some("ends inside a code block or a comment".to_owned());
    }
    let destinations = |of: &Page, definition: &Range<usize>| -> Vec<String> {
        let links = of.links_in(definition).iter();
        let rebased = links.map(|link| {
            let rebased = links::rebase(&link.destination, &of.path, &page.path);
            rebased.unwrap_or_else(|| link.destination.clone())
        });
        // A link to a heading is retargeted when that moves.
        rebased.filter(|destination| !destination.contains('#')).collect()
    };
    let clash = page.structure.definitions.iter().find(|theirs| {
        giver.structure.definitions.iter().filter(|ours| ours.label == theirs.label).any(|ours| {
            giver.digest(&ours.range) != page.digest(&theirs.range)
                || destinations(giver, &ours.range) != destinations(page, &theirs.range)
        })
    });
    match clash {
        Some(definition) => Some(format!("gives the link label [{}] another meaning", definition.label.to_lowercase())),
        None => page.frozen.clone(),
    }
}
