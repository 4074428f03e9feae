//! Changes at the edge of an excuse, which random edits would seldom make.

use fastrand::Rng;

use super::edits::{keep_lines, lines, relocate, rewrite, some_path};
use super::tree::{Entry, Tree, join, parent};
use crate::support::CONFIG;

/// Trims the largest file, and lets another grow by about a tenth of that, or by a multiple of it.
pub fn clean_up(rng: &mut Rng, tree: &mut Tree) -> Option<()> {
    let selected = tree.directories().into_iter().filter_map(|dir| tree.instructions(dir));
    let (largest, text) = selected.max_by_key(|(_, text)| text.len())?;
    let (largest, kept) = (largest.to_owned(), keep_lines(text, rng.usize(1..=text.lines().count())));
    let tenth = (text.len() - kept.len()) / 10;
    rewrite(tree, &largest, |_| kept);
    let is_apart = |dir: &&str| {
        let chain = tree.chain(dir, &tree.policy);
        chain.loss > 0 && !chain.files.contains_key(&largest)
    };
    let apart = tree.directories().into_iter().filter(is_apart).filter_map(|dir| tree.instructions(dir));
    let other = rng.choice(apart.collect::<Vec<_>>())?.0.to_owned();
    let growth = [tenth / 2, tenth, tenth + 1, tenth * 5 / 4][rng.usize(..4)];
    rewrite(tree, &other, |text| format!("{text}{}\n", "y".repeat(growth.saturating_sub(1))));
    Some(())
}

/// One side trims a file that the other lets grow, which is when a merge can undo a clean-up.
pub fn diverged(rng: &mut Rng, base: &Tree) -> [Tree; 2] {
    let (mut trimmed, mut grown) = (base.clone(), base.clone());
    if let Some(path) = some_path(rng, base, ".md") {
        rewrite(&mut trimmed, &path, |text| keep_lines(text, rng.usize(1..=text.lines().count())));
        rewrite(&mut grown, &path, |text| text.to_owned() + &lines(rng, 1));
    }
    [trimmed, grown]
}

fn leave_only_code(tree: &mut Tree, dir: &str) {
    tree.files.retain(|path, _| parent(path) != Some(dir) && *path != join(dir, CONFIG));
    tree.files.insert(join(dir, "code"), Entry::Text("code\n".to_owned()));
}

/// A scope that is not judged grows above a directory that is judged and is no scope.
fn judged_through_another(rng: &mut Rng, mut before: Tree) -> [Tree; 2] {
    let (dir, exclude, directories): (_, &[&str], &[&str]) = match rng.u8(..3) {
        0 => ("v/ours", &["v", "!v/ours"], &[]),
        1 => ("w", &["."], &[]),
        _ => ("a/src", &[], &["a/src"]),
    };
    (before.policy.exclude, before.policy.directories) = (exclude, directories);
    leave_only_code(&mut before, dir);
    let mut after = before.clone();
    after.files.insert(join(parent(dir).unwrap(), "AGENTS.md"), Entry::Text(lines(rng, 12)));
    [before, after]
}

/// A directory whose only claim to be a scope is its config moves.
fn moved_config(rng: &mut Rng, mut before: Tree) -> [Tree; 2] {
    leave_only_code(&mut before, "w/src");
    before.files.insert("AGENTS.md".to_owned(), Entry::Text(lines(rng, 5)));
    let config = format!("project_doc_max_bytes = {}\n", rng.usize(10..80));
    before.files.insert(join("w/src", CONFIG), Entry::Text(config));
    let mut after = before.clone();
    relocate(rng, &mut after, "w/src", false);
    [before, after]
}

/// Two trees, of which the first is nearly `before`.
pub fn change(rng: &mut Rng, mut before: Tree) -> [Tree; 2] {
    match rng.u8(..7) {
        0 => judged_through_another(rng, before),
        1 => moved_config(rng, before),
        _ => {
            if rng.bool() {
                // What is trimmed is then shared by several scopes.
                before.files.insert("a/AGENTS.md".to_owned(), Entry::Text(lines(rng, 40)));
            }
            let mut after = before.clone();
            clean_up(rng, &mut after);
            [before, after]
        }
    }
}
