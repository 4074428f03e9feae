//! Which older directory each directory is compared with.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::tree::{Tree, upwards};

pub struct Baselines<'a> {
    existed: BTreeSet<&'a str>,
    /// The source of each destination.
    pub moves: BTreeMap<&'a str, &'a str>,
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().filter(|line| !line.trim().is_empty()).collect()
}

/// The bytes of the lines that both have, if that is at least half of `new`.
fn shared_bytes(old: &str, new: &str) -> Option<usize> {
    let (mut unused, mut shared, mut total) = (lines(old), 0, 0);
    for line in lines(new) {
        total += line.len();
        if let Some(at) = unused.iter().position(|old| *old == line) {
            shared += unused.swap_remove(at).len();
        }
    }
    (2 * shared >= total).then_some(shared)
}

/// Both lists hold directories with their texts.
pub fn pair<'a>(sources: &[(&'a str, &str)], destinations: &[(&'a str, &str)]) -> BTreeMap<&'a str, &'a str> {
    let mut candidates = Vec::new();
    for &(to, new) in destinations {
        for &(from, old) in sources {
            let same_names = to.rsplit('/').zip(from.rsplit('/')).take_while(|(to, from)| to == from).count();
            candidates.extend(shared_bytes(old, new).map(|bytes| (Reverse((old == new, bytes, same_names)), to, from)));
        }
    }
    candidates.sort();
    let mut moves = BTreeMap::new();
    for (_, to, from) in candidates {
        if !moves.contains_key(to) && !moves.values().any(|&used| used == from) {
            moves.insert(to, from);
        }
    }
    moves
}

impl<'a> Baselines<'a> {
    pub fn between(before: &'a Tree, after: &'a Tree) -> Self {
        let existed = before.directories();
        let (mut sources, mut config_sources) = (Vec::new(), Vec::new());
        let was_judged = |dir: &&&str| [before, after].iter().any(|tree| before.is_judged(dir, &tree.policy));
        for &dir in existed.iter().filter(was_judged) {
            match (before.instructions(dir), before.config(dir)) {
                (Some((_, text)), _) if after.instructions(dir).is_none() => sources.push((dir, text)),
                (None, Some(text)) if after.config(dir).is_none() => config_sources.push((dir, text)),
                _ => {}
            }
        }
        let (mut destinations, mut config_destinations) = (Vec::new(), Vec::new());
        for &dir in after.directories().difference(&existed) {
            match (after.instructions(dir), after.config(dir)) {
                (Some((_, text)), _) => destinations.push((dir, text)),
                (None, Some(text)) => config_destinations.push((dir, text)),
                (None, None) => {}
            }
        }
        let mut moves = pair(&sources, &destinations);
        moves.extend(pair(&config_sources, &config_destinations));
        Self { existed, moves }
    }

    pub fn of(&self, dir: &str) -> &'a str {
        upwards(dir).find_map(|dir| self.existed.get(dir).or(self.moves.get(dir))).unwrap()
    }

    /// The moved directory at or above `dir`, if `dir` has its baseline from one.
    pub fn destination(&self, dir: &str) -> Option<&'a str> {
        let new = upwards(dir).take_while(|dir| !self.existed.contains(dir));
        new.filter_map(|dir| self.moves.get_key_value(dir)).map(|(&to, _)| to).next()
    }

    pub fn former_path(&self, path: &str) -> String {
        let moved = self.destination(path).map(|to| format!("{}{}", self.moves[to], &path[to.len()..]));
        moved.map_or(path.to_owned(), |path| path.trim_start_matches('/').to_owned())
    }

    pub fn nearest_existing(&self, dir: &str) -> &'a str {
        upwards(dir).find_map(|dir| self.existed.get(dir)).unwrap()
    }
}
