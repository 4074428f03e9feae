//! Gathers what several directories have in common, so that it is reported once.

use std::collections::HashSet;

use crate::load::Chain;
use crate::text::{RepoPath, sort};

/// Groups items by key, in the order of the keys. Each group keeps the order of its items. Those without a key are dropped.
pub fn group<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> Option<K>) -> Vec<Vec<T>> {
    let mut keyed: Vec<_> = items.into_iter().filter_map(|item| Some((key(&item)?, item))).collect();
    sort::by(&mut keyed, |(a, _), (b, _)| a.cmp(b));
    let (mut groups, mut last_key) = (Vec::<Vec<T>>::new(), None);
    for (key, item) in keyed {
        match groups.last_mut() {
            Some(group) if last_key.as_ref() == Some(&key) => group.push(item),
            _ => groups.push(vec![item]),
        }
        last_key = Some(key);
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

pub fn sorted_distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    sort::unique(&mut items);
    items
}
