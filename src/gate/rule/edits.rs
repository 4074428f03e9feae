//! Finds the line on which a file grew. One edit reaches many scopes, so each file is diffed once.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::gate::compare::Pair;
use crate::repo::snapshot::Document;
use crate::text::lines::LineDiff;
use crate::text::{Place, RepoPath};

#[derive(Default)]
pub struct EditFinder(RefCell<HashMap<(RepoPath, RepoPath), usize>>);

impl EditFinder {
    pub fn line(&self, old: &Document, new: &Document) -> usize {
        *self.0.borrow_mut().entry((old.path.clone(), new.path.clone())).or_insert_with(|| {
            let (old, new) = (old.text().unwrap_or_default(), new.text().unwrap_or_default());
            LineDiff::new(&old, &new).and_then(|diff| diff.largest_addition()).unwrap_or(1)
        })
    }

    /// The edit to the file of this chain that grew the most.
    pub fn largest_growth(&self, pair: &Pair) -> Option<Place> {
        pair.before.as_ref()?;
        let files = pair.files().into_iter();
        let files = files.filter_map(|file| Some((file.before.map(|old| &old.document), &file.after?.document)));
        let edited = files.filter(|(old, new)| old.is_none_or(|old| !old.same_text(new)));
        let (old, new) = edited.max_by_key(|(old, new)| new.len as i64 - old.map_or(0, |old| old.len as i64))?;
        Some(Place { path: new.path.clone(), line: Some(old.map_or(1, |old| self.line(old, new))) })
    }
}
