//! Searches many snapshots that share most of their trees, as the refs of one push do.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use super::objects::Objects;
use crate::repo::snapshot::{Found, Id, Kind, MAX_PATH_BYTES, Query, Why};
use crate::text::RepoPath;

/// For each query, the trees that are known to hold nothing for it.
#[derive(Default)]
pub struct TreeMemo(RefCell<HashMap<Vec<Vec<u8>>, HashSet<Id>>>);

enum Task {
    Enter(RepoPath, Id),
    Leave { id: Id, results_before: usize },
}

impl TreeMemo {
    pub fn search(&self, objects: &Objects, under: &RepoPath, id: Id, query: Query<'_>) -> Found {
        let mut memo = self.0.borrow_mut();
        let barren = memo.entry(query.key()).or_default();
        let (mut found, mut tasks) = (Found::default(), vec![Task::Enter(under.clone(), id)]);
        while let Some(task) = tasks.pop() {
            let results = found.paths.len() + found.gaps.len();
            match task {
                Task::Leave { id, results_before } => barren.extend((results == results_before).then_some(id)),
                Task::Enter(_, id) if barren.contains(&id) => {}
                Task::Enter(dir, id) => {
                    tasks.push(Task::Leave { id, results_before: results });
                    let listing =
                        if dir.bytes().len() > MAX_PATH_BYTES { Err(Why::TooDeep) } else { objects.listing(id) };
                    for (name, entry) in listing.map_err(|why| found.gaps.push(why.at(&dir))).unwrap_or_default().iter()
                    {
                        if query.wants(name, entry.kind) {
                            found.add(dir.join(name), entry);
                        }
                        let subtree = entry.id.filter(|id| entry.kind == Kind::Dir && !barren.contains(id));
                        tasks.extend(subtree.map(|id| Task::Enter(dir.join(name), id)));
                    }
                }
            }
        }
        found
    }
}
