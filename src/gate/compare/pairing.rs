//! Pairs texts that are gone with texts that are new, one to one, in time linear in their size.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

use bstr::ByteSlice;
use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::text::{RepoPath, sort};

/// How many sources one line, or one name, may suggest. A line of a template is in thousands.
const MOST_SUGGESTED: usize = 16;

/// The text at a path, as the bytes of each of its lines that is not blank.
pub struct Text {
    path: RepoPath,
    whole: u64,
    lines: HashMap<u64, u64>,
    bytes: u64,
}

impl Text {
    /// `None` if it is blank.
    pub fn new(path: RepoPath, text: &[u8]) -> Option<Self> {
        let (hasher, mut lines) = (FixedState::default(), HashMap::default());
        for line in text.lines().filter(|line| !line.trim_ascii().is_empty()) {
            *lines.entry(hasher.hash_one(line)).or_default() += line.len() as u64;
        }
        let bytes = lines.values().sum();
        (bytes > 0).then(|| Self { path, whole: hasher.hash_one(text), lines, bytes })
    }

    /// The bytes that `source` has too, if that is at least half.
    fn taken_from(&self, source: &Self) -> Option<u64> {
        let shared = self.lines.iter().map(|(line, &bytes)| source.lines.get(line).map_or(0, |&held| held.min(bytes)));
        Some(shared.sum()).filter(|shared| shared * 2 >= self.bytes)
    }

    /// The last name of its path, the last two, and so on.
    fn tails(&self) -> impl Iterator<Item = &[u8]> {
        let path = self.path.bytes();
        path.rfind_iter("/").map(|slash| &path[slash + 1..]).chain([path])
    }
}

/// The source of each destination that has one. Both lists are sorted by path, which decides ties.
pub fn pair(sources: &[Text], destinations: &[Text]) -> HashMap<RepoPath, RepoPath> {
    let mut pairing =
        Pairing { sources, destinations, is_taken: vec![false; sources.len()], pairs: HashMap::default() };
    if !sources.is_empty() && !destinations.is_empty() {
        pairing.identical();
        pairing.similar();
    }
    pairing.pairs
}

struct Pairing<'a> {
    sources: &'a [Text],
    destinations: &'a [Text],
    is_taken: Vec<bool>,
    pairs: HashMap<RepoPath, RepoPath>,
}

type Holders<K> = HashMap<K, VecDeque<usize>>;

impl<'a> Pairing<'a> {
    fn join(&mut self, source: usize, destination: &Text) {
        if !self.is_taken[source] && !self.pairs.contains_key(&destination.path) {
            self.is_taken[source] = true;
            self.pairs.insert(destination.path.clone(), self.sources[source].path.clone());
        }
    }

    fn unpaired(&self) -> Vec<&'a Text> {
        self.destinations.iter().filter(|text| !self.pairs.contains_key(&text.path)).collect()
    }

    /// The free sources that have each key.
    fn holders<K: Eq + Hash, I: IntoIterator<Item = K>>(&self, keys: impl Fn(&'a Text) -> I) -> Holders<K> {
        let mut holders = Holders::default();
        for (index, source) in self.sources.iter().enumerate().filter(|&(index, _)| !self.is_taken[index]) {
            keys(source).into_iter().for_each(|key| holders.entry(key).or_default().push_back(index));
        }
        holders
    }

    /// Among equal texts, those whose paths end alike go first.
    fn identical(&mut self) {
        let key =
            |text: &'a Text, names: usize| Some((text.whole, [&[][..]].into_iter().chain(text.tails()).nth(names)?));
        for names in (0..=self.destinations.iter().map(|text| text.tails().count()).max().unwrap_or(0)).rev() {
            let mut holders = self.holders(|source| key(source, names));
            for destination in self.unpaired() {
                if let Some(source) = key(destination, names).and_then(|key| holders.get_mut(&key)?.pop_front()) {
                    self.join(source, destination);
                }
            }
        }
    }

    fn similar(&mut self) {
        let (mut by_line, by_tail) = (self.holders(|source| source.lines.keys()), self.holders(Text::tails));
        let mut matches = Vec::new();
        for destination in self.unpaired() {
            let namesakes = destination.tails().filter_map(|tail| by_tail.get(tail)).last().into_iter().flatten();
            for source in likeliest(destination, &by_line).chain(namesakes.copied().take(MOST_SUGGESTED)) {
                let names = destination.tails().zip(self.sources[source].tails()).take_while(|(a, b)| a == b).count();
                let shared = destination.taken_from(&self.sources[source]);
                matches.extend(shared.map(|shared| (Reverse((shared, names)), destination, source)));
            }
        }
        sort::by_key(&mut matches, |&(likeness, destination, source)| (likeness, &destination.path, source));
        matches.into_iter().for_each(|(_, destination, source)| self.join(source, destination));

        // What is left shares only lines that many sources have, and any free one of those will do.
        for destination in self.unpaired() {
            let mut suggested = Vec::new();
            for line in destination.lines.keys() {
                let Some(holders) = by_line.get_mut(line) else { continue };
                while holders.pop_front_if(|&mut source| self.is_taken[source]).is_some() {}
                suggested.extend(holders.front());
            }
            suggested.sort_unstable();
            suggested.dedup();
            suggested.truncate(MOST_SUGGESTED);
            suggested.retain(|&source| destination.taken_from(&self.sources[source]).is_some());
            suggested.into_iter().for_each(|source| self.join(source, destination));
        }
    }
}

/// The sources that share the most with `destination`, going by the lines that few of them have.
fn likeliest(destination: &Text, by_line: &Holders<&u64>) -> impl Iterator<Item = usize> {
    let mut shared: HashMap<usize, u64> = HashMap::default();
    for (line, bytes) in &destination.lines {
        let holders = by_line.get(line).filter(|holders| holders.len() <= MOST_SUGGESTED);
        holders.into_iter().flatten().for_each(|&source| *shared.entry(source).or_default() += bytes);
    }
    let mut sources: Vec<_> = shared.into_iter().collect();
    sort::by_key(&mut sources, |&(source, bytes)| (Reverse(bytes), source));
    sources.into_iter().take(MOST_SUGGESTED).map(|(source, _)| source)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(dir: &str, count: usize, text: impl Fn(usize) -> String) -> Vec<Text> {
        (0..count).filter_map(|n| Text::new(RepoPath::new(format!("{dir}{n:03}")), text(n).as_bytes())).collect()
    }

    #[test]
    fn a_rare_line_picks_the_source_among_many_with_one_template() {
        let template = "a line of the template\n".repeat(9);
        let sources = texts("old", 100, |n| format!("{template}own {n}\n"));
        let pairs = pair(&sources, &texts("new", 100, |n| format!("{template}own {}\nedited\n", 99 - n)));
        assert!((0..100).all(|n| pairs[&RepoPath::new(format!("new{n:03}"))] == sources[99 - n].path));
    }

    #[test]
    fn a_template_alone_pairs_each_source_once() {
        let text = |side: &'static str| move |n| format!("a long line of the template\n{side} {n}\n");
        let pairs = pair(&texts("old", 100, text("old")), &texts("new", 120, text("new")));
        assert_eq!((pairs.len(), pairs.values().collect::<std::collections::BTreeSet<_>>().len()), (100, 100));
    }
}
