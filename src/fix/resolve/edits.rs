//! What the editor did to the base: which lines it kept or reworded, and what it deleted and added between those.

use std::collections::HashSet;
use std::ops::Range;

use similar::{Algorithm, DiffOp};

use super::edition::{Edition, START};
use crate::text::lines;

/// A rewrite of more lines than this, old times new, counts as a deletion and an addition.
const MOST_COMPARED_PAIRS: usize = 250_000;
/// A new title is compared with only so many of those that were removed at its place.
const MOST_COMPARED_TITLES: usize = 50;

/// A line of the base, and the line of the editor's version that it has become.
#[derive(Clone, Copy)]
pub struct LinePair {
    pub base: usize,
    pub editor: usize,
}

/// What lies between two pairs that follow each other. Usually nothing.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub above: LinePair,
    pub below: LinePair,
}

impl Stretch {
    pub fn all(pairs: &[LinePair]) -> impl Iterator<Item = Self> {
        pairs.windows(2).map(|pairs| Self { above: pairs[0], below: pairs[1] })
    }

    /// Lines of the base.
    pub fn removed(&self) -> Range<usize> {
        self.above.base + 1..self.below.base
    }

    /// Lines of the editor's version.
    pub fn added(&self) -> Range<usize> {
        self.above.editor + 1..self.below.editor
    }

    pub fn is_empty(&self) -> bool {
        self.removed().is_empty() && self.added().is_empty()
    }
}

/// The lines that the editor left as they were, with the start and the end.
pub fn kept(base: &Edition, editor: &Edition) -> Vec<LinePair> {
    let whole = Stretch {
        above: LinePair { base: START, editor: START },
        below: LinePair { base: base.end(), editor: editor.end() },
    };
    // Lines are first matched under the same heading only, so that a repeated one is not taken from a deleted section.
    let texts = |edition: &Edition| edition.lines.iter().map(|line| line.text.clone()).collect::<Vec<_>>();
    let mut pairs = vec![whole.above, whole.below];
    for [old, new] in [[base, editor].map(under_headings), [base, editor].map(texts)] {
        let mut finer = vec![whole.above];
        for stretch in Stretch::all(&pairs) {
            finer.extend(equal_lines(stretch, &old, &new));
            finer.push(stretch.below);
        }
        pairs = finer;
    }
    pairs
}

/// For each line of the editor's, whether it is in a section that is new, and not an old one under another title.
///
/// It is an old one if most words of the shorter title have stayed, or half of the shorter text.
pub fn in_new_sections(base: &Edition, editor: &Edition, kept: &[LinePair]) -> Vec<bool> {
    let mut is_new = vec![false; editor.lines.len()];
    let bytes = |edition: &Edition, lines: Range<usize>| {
        edition.lines[lines.end].range.start - edition.lines[lines.start].range.start
    };
    for heading in Stretch::all(kept).flat_map(|stretch| stretch.added()) {
        let Some(level) = editor.level(heading).filter(|_| !is_new[heading]) else { continue };
        let is_next = |&line: &usize| editor.level(line).is_some_and(|next| next <= level);
        let end = (heading + 1..editor.end()).find(is_next).unwrap_or(editor.end());
        let [first, after] = [heading, end].map(|line| kept.partition_point(|pair| pair.editor < line));
        let replaced = kept[first - 1].base + 1..kept[after].base;

        let stayed: usize = kept[first..after].iter().map(|pair| bytes(editor, pair.editor..pair.editor + 1)).sum();
        let shorter = bytes(editor, heading + 1..end).min(bytes(base, replaced.clone()));
        let title = words(&editor.lines[heading].key);
        let has_its_title = |line: usize| {
            let old = words(&base.lines[line].key);
            2 * title.intersection(&old).count() > title.len().min(old.len())
        };
        let removed_titles = (replaced.start..kept[first].base).filter(|&line| base.lines[line].is_heading());
        if (stayed == 0 || 2 * stayed < shorter) && !removed_titles.take(MOST_COMPARED_TITLES).any(has_its_title) {
            is_new[heading..end].fill(true);
        }
    }
    is_new
}

fn words(text: &str) -> HashSet<&str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

fn under_headings(edition: &Edition) -> Vec<String> {
    let mut heading = "";
    let mut tokens = Vec::new();
    for line in &edition.lines {
        if line.is_heading() {
            heading = &line.text;
        }
        tokens.push(format!("{heading}\n{}", line.text));
    }
    tokens
}

fn equal_lines(stretch: Stretch, old: &[String], new: &[String]) -> Vec<LinePair> {
    let (removed, added) = (stretch.removed(), stretch.added());
    let [old, new] =
        [&old[removed.clone()], &new[added.clone()]].map(|lines| Vec::from_iter(lines.iter().map(String::as_bytes)));
    let ops = lines::diff(Algorithm::Patience, &old, &new, None);
    let equal =
        ops.iter().filter(|op| matches!(op, DiffOp::Equal { .. })).flat_map(|op| op.old_range().zip(op.new_range()));
    equal.map(|(old, new)| LinePair { base: removed.start + old, editor: added.start + new }).collect()
}

/// Pairs removed lines with the added lines that are most like them, in order. A reworded line goes where the old one is.
pub fn reworded(base: &Edition, editor: &Edition, stretch: Stretch, in_new_section: &[bool]) -> Vec<LinePair> {
    let (removed, added) = (stretch.removed(), stretch.added());
    if removed.len() * added.len() > MOST_COMPARED_PAIRS {
        return Vec::new();
    }
    let [old_words, new_words] = [&base.lines[removed.clone()], &editor.lines[added.clone()]]
        .map(|lines| lines.iter().map(|line| words(&line.key)).collect::<Vec<_>>());
    let likeness = |old: usize, new: usize| {
        let (was, is) = (&base.lines[removed.start + old], &editor.lines[added.start + new]);
        if was.kind() != is.kind() || was.is_copyable != is.is_copyable || in_new_section[added.start + new] {
            return 0;
        }
        let shared = old_words[old].intersection(&new_words[new]).count();
        // A heading goes with the text below it.
        let heads_the_same_text = was.is_heading() && (old + 1, new + 1) == (removed.len(), added.len());
        1 + 200 * shared / (old_words[old].len() + new_words[new].len()).max(1) + 100 * usize::from(heads_the_same_text)
    };
    // The greatest total likeness of the lines from each pair of positions on.
    let mut best = vec![vec![0; added.len() + 1]; removed.len() + 1];
    for old in (0..removed.len()).rev() {
        for new in (0..added.len()).rev() {
            best[old][new] =
                (best[old + 1][new + 1] + likeness(old, new)).max(best[old + 1][new]).max(best[old][new + 1]);
        }
    }
    let (mut pairs, mut old, mut new) = (Vec::new(), 0, 0);
    while old < removed.len() && new < added.len() {
        if likeness(old, new) > 0 && best[old][new] == best[old + 1][new + 1] + likeness(old, new) {
            pairs.push(LinePair { base: removed.start + old, editor: added.start + new });
            (old, new) = (old + 1, new + 1);
        } else if best[old][new] == best[old + 1][new] {
            old += 1;
        } else {
            new += 1;
        }
    }
    pairs
}
