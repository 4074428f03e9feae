//! `dangling-link`: whether a change breaks a link through which text loaded.

use super::gate::{Change, Expected};
use super::moves::Baselines;
use super::policy::Policy;
use super::tree::{Entry, Tree, join, parent, upwards};

const NAME: &str = "AGENTS.md";

impl Expected {
    pub fn judge_links(&mut self, change: &Change) {
        let after = change.after;
        let is_new = |dir: &str| {
            let dangled = |tree: &Tree| usize::from(dangles(tree, &Baselines::between(tree, after).former_path(dir)));
            change.allowance(dangled).1 == 0
        };
        let mut dirs = after.directories().into_iter().filter(|dir| dangles(after, dir));
        let breaks = dirs.any(|dir| after.is_judged(dir, &after.policy) && is_new(dir) && stops_loading(change, dir));
        self.note("a link stops loading", breaks);
        self.other_errors.extend(breaks.then_some("dangling-link"));
    }
}

fn dangles(tree: &Tree, dir: &str) -> bool {
    let path = join(dir, NAME);
    tree.files.contains_key(&path) && tree.follow(&path).is_none()
}

/// The text that `dir` gives to its own chain, if any of it is read.
fn loaded<'a>(tree: &'a Tree, dir: &str, policy: &Policy) -> Option<&'a str> {
    let above: usize = upwards(dir).skip(1).filter_map(|dir| tree.instructions(dir)).map(|(_, text)| text.len()).sum();
    Some(tree.instructions(dir)?.1).filter(|_| above < tree.chain(dir, policy).limit)
}

fn stops_loading(change: &Change, dir: &str) -> bool {
    let Change { before, after, .. } = *change;
    let is_kept = |text: &str| upwards(dir).filter_map(|dir| after.instructions(dir)).any(|(_, kept)| kept == text);
    let is_lost = |dir: &str| loaded(before, dir, &after.policy).is_some_and(|text| !is_kept(text));
    let (link, former) = (join(dir, NAME), Baselines::between(before, after).former_path(dir));
    let moved_here = |(path, entry): (&String, &Entry)| {
        let source = parent(path).unwrap();
        *path == join(source, NAME)
            && *entry == after.files[&link]
            && !after.files.contains_key(path)
            && before.follow(&join(source, "AGENTS.override.md")).is_none()
            && is_lost(source)
    };
    (after.instructions(dir).is_none() && is_lost(&former))
        || (!before.files.contains_key(&link) && before.files.iter().any(moved_here))
}
