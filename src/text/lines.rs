//! Lines of raw text: where an offset falls, and which lines two versions share.

use std::ops::Range;
use std::time::Instant;

use bstr::ByteSlice;
use similar::algorithms::{Capture, Compact, Replace, myers, patience};
use similar::{Algorithm, DiffOp};

use super::sort;

/// Beyond this many lines, two versions are not diffed, to keep time and memory small.
const MOST_DIFFED_LINES: usize = 200_000;

/// The 1-based line that holds the byte at `offset`.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    newlines(&text[..offset.min(text.len())]) + 1
}

pub fn count(text: &[u8]) -> usize {
    newlines(text) + usize::from(!text.is_empty() && !text.ends_with(b"\n"))
}

/// The bytes of each line, with its line end.
pub fn spans(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    text.lines_with_terminator().scan(0, |end, line| {
        *end += line.len();
        Some(*end - line.len()..*end)
    })
}

pub fn can_diff(old: &[u8], new: &[u8]) -> bool {
    count(old) + count(new) <= MOST_DIFFED_LINES
}

/// With `Patience`, or else with Myers. `similar::capture_diff` does the same, but compiles every other algorithm too.
pub fn diff(algorithm: Algorithm, old: &[&[u8]], new: &[&[u8]], deadline: Option<Instant>) -> Vec<DiffOp> {
    let mut ops = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = match algorithm {
        Algorithm::Patience => patience::diff_deadline(&mut ops, old, 0..old.len(), new, 0..new.len(), deadline),
        _ => myers::diff_deadline(&mut ops, old, 0..old.len(), new, 0..new.len(), deadline),
    };
    ops.into_inner().into_inner().into_ops()
}

fn newlines(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b'\n').count()
}

pub struct Lines<'a> {
    pub lines: Vec<&'a [u8]>,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn new(text: &'a [u8]) -> Self {
        let starts = spans(text).map(|span| span.start).chain([text.len()]).collect();
        Self { lines: text.lines_with_terminator().collect(), starts }
    }

    /// The bytes that these 0-based lines cover.
    pub fn span(&self, lines: Range<usize>) -> Range<usize> {
        self.starts[lines.start]..self.starts[lines.end]
    }
}

pub struct LineDiff<'a> {
    pub old: Lines<'a>,
    pub new: Lines<'a>,
    pub ops: Vec<DiffOp>,
}

impl<'a> LineDiff<'a> {
    /// `None` if the texts are too long to diff.
    pub fn new(old: &'a [u8], new: &'a [u8]) -> Option<Self> {
        if !can_diff(old, new) {
            return None;
        }
        let (old, new) = (Lines::new(old), Lines::new(new));
        let ops = diff(Algorithm::Myers, &old.lines, &new.lines, None);
        Some(Self { old, new, ops })
    }

    /// The 1-based first line of the edit that added the most bytes.
    pub fn largest_addition(&self) -> Option<usize> {
        let growth =
            |op: &&DiffOp| self.new.span(op.new_range()).len() as i64 - self.old.span(op.old_range()).len() as i64;
        let additions = self.ops.iter().filter(|op| matches!(op, DiffOp::Insert { .. } | DiffOp::Replace { .. }));
        additions.max_by_key(growth).map(|op| op.new_range().start + 1)
    }
}

/// `base` with the edits of both `versions`. An edit that both made counts once. `None` if two others touch.
pub fn merge(base: &str, versions: [&str; 2]) -> Option<String> {
    let mut edits = Vec::new();
    for version in versions {
        let diff = LineDiff::new(base.as_bytes(), version.as_bytes())?;
        for op in diff.ops.iter().filter(|op| !matches!(op, DiffOp::Equal { .. })) {
            let replaced = diff.old.span(op.old_range());
            edits.push((replaced.start, replaced.end, &version[diff.new.span(op.new_range())]));
        }
    }
    sort::unique(&mut edits);
    if edits.windows(2).any(|pair| pair[1].0 <= pair[0].1) {
        return None;
    }
    let mut merged = base.to_owned();
    for (start, end, text) in edits.into_iter().rev() {
        merged.replace_range(start..end, text);
    }
    Some(merged)
}
