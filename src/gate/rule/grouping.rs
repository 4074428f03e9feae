//! Gathers what several directories have in common, so that it is reported once.

use std::collections::{BTreeMap, HashSet};

use crate::load::Chain;
use crate::text::RepoPath;

/// Groups items by key, in the order of the keys. Items without a key are dropped.
pub fn group<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> Option<K>) -> BTreeMap<K, Vec<T>> {
    let mut groups: BTreeMap<K, Vec<T>> = BTreeMap::new();
    for item in items {
        if let Some(key) = key(&item) {
            groups.entry(key).or_default().push(item);
        }
    }
    groups
}

pub fn directories<'a>(chains: &'a [&Chain]) -> impl Iterator<Item = RepoPath> + 'a {
    chains.iter().map(|chain| chain.cwd.clone())
}

/// Keeps the first of each, in order.
pub fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
