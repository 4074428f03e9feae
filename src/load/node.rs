//! A chain is a list that points upwards, so that directories share the nodes of their ancestors.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::file::{ChainFile, Pick};
use super::problem::Problem;
use super::settings::{Limit, Settings};
use crate::text::RepoPath;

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
    pub parent: Option<Rc<Node>>,
    pub item: Result<ChainFile, Rc<Problem>>,
    pub charged_bytes: u64,
    pub lost_bytes: u64,
    /// The problem that decides the outcome, here or above.
    pub problem: Option<Rc<Problem>>,
}

impl Node {
    pub fn new(parent: Option<Rc<Self>>, pick: Result<Pick, Problem>, limit: Limit) -> Self {
        let (mut charged_bytes, mut lost_bytes, mut problem) = match &parent {
            Some(parent) => (parent.charged_bytes, parent.lost_bytes, parent.problem.clone()),
            None => (0, 0, None),
        };
        let item = pick.and_then(|pick| Ok(ChainFile::charge(pick, charged_bytes, limit)?)).map_err(Rc::new);
        match &item {
            Ok(file) => (charged_bytes, lost_bytes) = (file.cumulative_bytes, lost_bytes + file.lost_bytes()),
            // Once everything is discarded, it no longer matters what else is unknown.
            Err(new) if is_broken(new) && !problem.as_deref().is_some_and(is_broken) => problem = Some(new.clone()),
            Err(new) => problem = problem.or_else(|| Some(new.clone())),
        }
        Self { parent, item, charged_bytes, lost_bytes, problem }
    }

    pub fn same_as(&self, other: &Self) -> bool {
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
