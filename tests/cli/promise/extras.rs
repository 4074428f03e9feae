//! Adds caps, protected sections and waivers to a random history.

use fastrand::Rng;

use super::edits::rewrite;
use super::history::History;
use super::moves::Baselines;
use super::policy::{BlockOn, CAPPED_DIR};
use super::team::{capped_files, chain_size, size};
use super::tree::Tree;
use super::waivers::{Amounts, CHAIN_SIZE, FILE_SIZE, LOSS, Waivers};

pub fn add(rng: &mut Rng, history: &mut History) {
    let policies = || history.commits.iter().map(|commit| &commit.tree.policy);
    let has_patterns = policies().any(|policy| !policy.exclude.is_empty() || !policy.directories.is_empty());
    let has_waivers = rng.bool() && policies().all(|policy| policy.block_on != BlockOn::Any);
    let mut cap = |chance: u8| (rng.u8(..chance) == 0 && !has_patterns).then(|| rng.usize(60..300));
    let (file_cap, chain_cap, protects) = (cap(2), cap(1), cap(2).is_some());
    for index in 0..history.commits.len() {
        let (earlier, rest) = history.commits.split_at_mut(index);
        let (parents, tree) = (&rest[0].parents.clone(), &mut rest[0].tree);
        (tree.policy.file_cap, tree.policy.chain_cap, tree.policy.protects) = (file_cap, chain_cap, protects);
        let mut waivers: Waivers = parents.iter().flat_map(|&parent| earlier[parent].tree.waivers.clone()).collect();
        if has_waivers && let Some(&parent) = parents.last() {
            if parents.len() > 1 {
                // The merge adds to what its other side brings in.
                let paths: Vec<_> = tree.files.keys().filter(|path| path.ends_with(".md")).cloned().collect();
                paths.iter().for_each(|path| rewrite(tree, path, |text| format!("{text}y\n")));
            }
            if parents.len() > 1 || rng.bool() {
                waivers.insert(index, near_the_growth(rng, &earlier[parent].tree, tree));
            }
        }
        waivers.retain(|_, amounts| !amounts.is_empty());
        tree.waivers = waivers;
    }
}

/// Amounts that are just enough, or just too small.
fn near_the_growth(rng: &mut Rng, before: &Tree, after: &Tree) -> Amounts {
    let (mut amounts, policy, baselines) = (Amounts::new(), &after.policy, Baselines::between(before, after));
    let short_by = usize::from(rng.u8(..3) == 0);
    let mut record = |table, path: &str, was: usize, now: usize| {
        if now > was + short_by {
            amounts.entry(table).or_default().insert(path.to_owned(), now - was - short_by);
        }
    };
    for dir in after.directories().into_iter().filter(|dir| after.has_candidate(dir) || before.has_candidate(dir)) {
        record(LOSS, dir, before.chain(baselines.of(dir), policy).loss, after.chain(dir, policy).loss);
    }
    if let Some(cap) = policy.file_cap {
        for name in capped_files(after).into_values().flatten() {
            record(FILE_SIZE, name, size(before, name).max(cap), size(after, name));
        }
    }
    if let Some(cap) = policy.chain_cap {
        record(CHAIN_SIZE, CAPPED_DIR, chain_size(before, CAPPED_DIR).max(cap), chain_size(after, CAPPED_DIR));
    }
    amounts
}
