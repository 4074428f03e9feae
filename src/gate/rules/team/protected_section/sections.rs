//! The protected sections of one snapshot's files. Many chains share a file, so each is read once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use crate::gate::compare::Baseline;
use crate::gate::ratchet::Parents;
use crate::load::{Chain, ChainFile};
use crate::policy::Protected;
use crate::repo::snapshot::Document;
use crate::text::RepoPath;

pub type OlderSections<'a> = Parents<(&'a Baseline, Sections<'a>)>;

#[derive(Clone)]
pub struct ProtectedSection {
    pub title: String,
    /// Without the blank lines at its end.
    pub range: Range<usize>,
}

impl ProtectedSection {
    /// What two versions of a section are matched by.
    pub fn key(&self) -> String {
        self.title.to_lowercase()
    }

    pub fn is_cut_in(&self, file: &ChainFile) -> bool {
        self.range.end as u64 > file.read_bytes
    }
}

pub struct Sections<'a> {
    protect: &'a Protected,
    known: RefCell<HashMap<RepoPath, Rc<[ProtectedSection]>>>,
}

impl<'a> Sections<'a> {
    pub fn new(protect: &'a Protected) -> Self {
        Self { protect, known: RefCell::default() }
    }

    pub fn of(&self, document: &Document) -> Rc<[ProtectedSection]> {
        self.known.borrow_mut().entry(document.path.clone()).or_insert_with(|| self.read(document)).clone()
    }

    pub fn cut<'c>(&self, chain: &'c Chain) -> Vec<(&'c ChainFile, ProtectedSection)> {
        let mut cut = Vec::new();
        for file in chain.cut_files() {
            cut.extend(self.of(&file.document).iter().filter(|it| it.is_cut_in(file)).map(|it| (file, it.clone())));
        }
        cut
    }

    fn read(&self, document: &Document) -> Rc<[ProtectedSection]> {
        let Ok(text) = document.text() else { return Rc::default() };
        let trimmed = |range: Range<usize>| range.start..range.start + text[range].trim_ascii_end().len();
        let protected = self.protect.sections(document.outline(), text.len());
        protected.map(|(head, range)| ProtectedSection { title: head.title.clone(), range: trimmed(range) }).collect()
    }
}
