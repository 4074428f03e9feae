//! Traces the lines of the mover's files back to the base.
//!
//! A line that the base has only once is certain. From each such line the match grows over its neighbours, which settles
//! most repeated lines. A repeated line that is left is matched only if its place allows a single answer.

use foldhash::HashMap;

use super::edition::{Edition, START};
use crate::fix::links;
use crate::text::markdown::{Link, Target, unnumbered};

/// Of the lines that a repeated one could be, only so many are tried.
const MOST_CANDIDATES: usize = 256;

/// For each line of a file, the line of the base that it is.
pub type Origins = Vec<Option<usize>>;

pub struct Aligner<'a> {
    base: &'a Edition,
    by_key: HashMap<&'a str, Vec<usize>>,
    /// The lines of the base that have been found somewhere.
    is_found: Vec<bool>,
}

impl<'a> Aligner<'a> {
    pub fn new(base: &'a Edition) -> Self {
        Self { base, by_key: by_key(base), is_found: vec![false; base.lines.len()] }
    }

    /// Matches the unique lines of `file` that `may_start` accepts, and the lines around them.
    pub fn match_unique(&self, file: &Edition, may_start: impl Fn(usize) -> bool) -> Origins {
        let mut origins = vec![None; file.lines.len()];
        for (key, lines) in by_key(file) {
            if let (&[line], Some(&[origin])) = (&lines[..], self.by_key.get(key).map(Vec::as_slice))
                && may_start(line)
                && self.is_same(origin, file, line)
            {
                origins[line] = Some(origin);
            }
        }
        if file.path == self.base.path {
            (origins[START], origins[file.end()]) = (Some(START), Some(self.base.end()));
        }
        let mut is_taken = vec![false; self.base.lines.len()];
        origins.iter().flatten().for_each(|&origin| is_taken[origin] = true);
        let mut take = |origin: usize, line: usize| {
            let is_free = self.base.lines[origin].is_copyable || !(self.is_found[origin] || is_taken[origin]);
            let is_match = is_free && self.is_same(origin, file, line);
            is_taken[origin] |= is_match;
            is_match.then_some(origin)
        };
        // Backwards first: a copied heading or header belongs to the text below it.
        for line in file.inner().rev() {
            if let (None, Some(next @ 1..)) = (origins[line], origins[line + 1]) {
                origins[line] = take(next - 1, line).or_else(|| take(self.copied_for(next, file, line)?, line));
            }
        }
        for line in file.inner() {
            if let (None, Some(previous)) = (origins[line], origins[line - 1]) {
                origins[line] = take(previous + 1, line);
            }
        }
        origins
    }

    pub fn mark_found(&mut self, origins: &Origins) {
        origins.iter().flatten().for_each(|&origin| self.is_found[origin] = true);
    }

    /// Matches the repeated lines that are left, where the matched lines before and after them leave no doubt.
    pub fn match_repeated(&mut self, file: &Edition, origins: &mut Origins, may_start: impl Fn(usize) -> bool) {
        let (mut line, mut previous, mut next_matched) = (START + 1, START, START);
        while line < file.end() {
            if let Some(origin) = origins[line] {
                (line, previous) = (line + 1, origin);
                continue;
            }
            if next_matched <= line {
                next_matched = (line..file.end()).find(|&line| origins[line].is_some()).unwrap_or(file.end());
            }
            let next = origins[next_matched].unwrap_or(self.base.end());
            // A heading that stays above its pointer is in the moved file too.
            let is_free = |origin: usize| {
                !self.is_found[origin] || (file.path == self.base.path && self.base.lines[origin].is_heading())
            };
            let run_from = |origin: usize| {
                let pairs = (origin..next).zip(line..next_matched);
                pairs.take_while(|&(origin, line)| is_free(origin) && self.is_same(origin, file, line)).count()
            };
            let key = file.lines[line].key.as_str();
            let all = match self.by_key.get(key) {
                Some(all) if may_start(line) => &all[..],
                _ => &[],
            };
            let later = all[all.partition_point(|&origin| origin <= previous)..].iter().copied();
            let free = later.take_while(|&origin| origin < next).filter(|&origin| is_free(origin));
            let runs: Vec<_> = free.take(MOST_CANDIDATES).map(|origin| (origin, run_from(origin))).collect();
            let longest = runs.iter().map(|&(_, len)| len).max().unwrap_or(0);
            let best: Vec<_> = runs.iter().filter(|&&(_, len)| len == longest).collect();
            // As many here as there: they are in the same order.
            let repeats = || (line..next_matched).filter(|&line| file.lines[line].key == key).count();
            let may_miss_better = runs.len() == MOST_CANDIDATES && longest < next_matched - line;
            if longest == 0 || may_miss_better || (best.len() > 1 && best.len() != repeats()) {
                line += longest.max(1);
                continue;
            }
            for step in 0..longest {
                origins[line + step] = Some(best[0].0 + step);
                self.is_found[best[0].0 + step] = true;
            }
        }
    }

    /// The nearest line above `below`, in the same section of the base, that `line` could be a copy of.
    fn copied_for(&self, below: usize, file: &Edition, line: usize) -> Option<usize> {
        let all = self.by_key.get(file.lines[line].key.as_str())?;
        let origin = *all[..all.partition_point(|&origin| origin < below)].last()?;
        let ends_section = |between| {
            self.base.level(between).is_some_and(|level| self.base.level(origin).is_none_or(|own| level <= own))
        };
        (self.base.lines[origin].is_copyable && !(origin + 1..=below).any(ends_section)).then_some(origin)
    }

    /// Whether `line` is the base's line `origin`, changed by nothing but a move.
    fn is_same(&self, origin: usize, file: &Edition, line: usize) -> bool {
        let (old, new) = (&self.base.lines[origin], &file.lines[line]);
        if origin == START || old.key != new.key {
            return false;
        }
        // A moved heading may be raised, and the first item of a part of a list gets its number written out.
        let may_change_marks = match new.is_heading() {
            true => file.path != self.base.path,
            false => !file.lines[line - 1].is_item() || !self.base.lines[origin - 1].is_item(),
        };
        let (old_links, new_links) = (self.base.links(origin), file.links(line));
        (old.marks() == new.marks() || may_change_marks)
            && old_links.len() == new_links.len()
            && old_links.iter().zip(new_links).all(|(old, new)| is_same_link((self.base, old), (file, new)))
    }
}

/// Whether a link still leads to the same place, or has followed its heading to another file.
pub fn is_same_link((from, old): (&Edition, &Link), (to, new): (&Edition, &Link)) -> bool {
    let rebased = links::rebase(from.written(old), &from.path, &to.path);
    if from.written(old) == to.written(new) || rebased.as_deref() == Some(to.written(new)) {
        return true;
    }
    let targets = (Target::resolve(&from.path, &old.destination), Target::resolve(&to.path, &new.destination));
    let (Some(old), Some(new)) = targets else { return false };
    // Repeated titles are numbered, so an anchor can change when another heading leaves.
    old == new || old.anchor.zip(new.anchor).is_some_and(|(old, new)| unnumbered(&old) == unnumbered(&new))
}

fn by_key(edition: &Edition) -> HashMap<&str, Vec<usize>> {
    let mut lines: HashMap<_, Vec<_>> = HashMap::default();
    for line in edition.inner() {
        lines.entry(edition.lines[line].key.as_str()).or_default().push(line);
    }
    lines
}
