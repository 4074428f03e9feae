//! What a change did to the directories that share one cut.

use std::cmp::Reverse;
use std::ops::Range;

use bstr::ByteSlice;
use similar::DiffOp;

use crate::gate::compare::Pair;
use crate::gate::description::Effect;
use crate::gate::excerpt::{CutText, Excerpt};
use crate::load::ChainFile;
use crate::text::lines::{self, LineDiff};
use crate::text::{Place, sort, words};

const MOST_FURTHER_LINES: usize = 2;
const LINE_CHARS: usize = 96;

impl Effect {
    /// `None` if none of the directories loses more.
    pub fn of<'a>(pairs: impl IntoIterator<Item = &'a Pair>) -> Option<Self> {
        let mut worse: Vec<_> = pairs.into_iter().filter(|pair| pair.lost_delta() > 0).collect();
        sort::by_key(&mut worse, |pair| (Reverse(pair.lost_delta()), Reverse(pair.latest().lost_bytes())));
        let lost_before = |pair: &Pair| pair.before.as_ref().map_or(0, |before| before.lost_bytes());
        let worst = worse.first()?;
        Some(Self {
            added: worse.iter().map(|pair| (pair.cwd.clone(), pair.lost_delta().unsigned_abs())).collect(),
            lost_before: lost_before(worst),
            any_lost_before: worse.iter().any(|pair| lost_before(pair) > 0),
            newly_cut: worst.files().iter().find_map(|file| newly_cut(file.before, file.after?)),
        })
    }
}

/// The first text of a file that is lost now and was not: because it was loaded, or was not there.
fn newly_cut(before: Option<&ChainFile>, after: &ChainFile) -> Option<CutText> {
    let cut = after.read_bytes as usize;
    let is_same = before.is_some_and(|before| before.document.same_text(&after.document));
    if after.lost_bytes() == 0 || (is_same && before?.read_bytes <= after.read_bytes) {
        return None;
    }
    let text = after.document.text().ok()?;
    let stretches = match before.filter(|before| is_same || before.lost_bytes() > 0) {
        Some(before) if is_same => vec![Range { start: 0, end: before.read_bytes as usize }],
        Some(before) => not_lost_before(before, &text)?,
        None => vec![Range { start: 0, end: text.len() }],
    };
    stretches.into_iter().find_map(|stretch| CutText::of(after, &text, stretch.start.max(cut)..stretch.end))
}

/// The stretches of `text`, a newer version of the file, that were loaded or are new.
fn not_lost_before(before: &ChainFile, text: &[u8]) -> Option<Vec<Range<usize>>> {
    let old_text = before.document.text().ok()?;
    let diff = LineDiff::new(&old_text, text)?;
    let mut stretches: Vec<Range<usize>> = Vec::new();
    for op in &diff.ops {
        let (old, mut new) = (diff.old.span(op.old_range()), diff.new.span(op.new_range()));
        if matches!(op, DiffOp::Equal { .. }) {
            new.end = new.end.min(new.start + (before.read_bytes as usize).saturating_sub(old.start));
        }
        match stretches.last_mut() {
            Some(last) if last.end == new.start => last.end = new.end,
            _ => stretches.push(new),
        }
    }
    Some(stretches)
}

impl CutText {
    fn of(file: &ChainFile, text: &[u8], Range { start, end }: Range<usize>) -> Option<Self> {
        let start = start + text.get(start..end)?.iter().position(|byte| !byte.is_ascii_whitespace())?;
        // The old cut may lie inside a character.
        let end = end + text[end..].iter().take(3).take_while(|&&byte| byte & 0xc0 == 0x80).count();
        let line = lines::line_at(text, start);
        let further = (line..).zip(text[start..end].lines()).skip(1).filter(|(_, line)| !line.trim_ascii().is_empty());
        let further = further.map(|(number, line)| (number, words::clip(&line.to_str_lossy(), LINE_CHARS)));
        Some(Self {
            place: Place { path: file.document.path.clone(), line: Some(line) },
            excerpt: Excerpt::at(&text[..end], start, "newly cut from here".to_owned()),
            further: further.take(MOST_FURTHER_LINES).collect(),
        })
    }
}
