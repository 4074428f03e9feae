//! Lays out the moves of one file: what stays, with a pointer where each text was, and the text of each move.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use super::definitions::{self, Definition, ORIGIN};
use super::draft::Draft;
use super::placing::Placed;
use crate::fix::choose::moves::Move;
use crate::fix::divide::giver::{Giver, MovedFile};
use crate::fix::divide::passages::Role;
use crate::fix::read::page::{Page, is_blank, within};

/// The link labels that a file defines already.
pub type Labels = HashSet<String>;

pub fn labels_of(page: &Page) -> Labels {
    page.structure.definitions.iter().map(|definition| definition.label.clone()).collect()
}

pub struct Layout<'a> {
    pub giver: &'a Giver,
    pub moves: &'a [Move],
    /// Among their homes, each move follows `ORIGIN`.
    definitions: Vec<Definition<'a>>,
    /// For each move, the indices of the definitions that it needs.
    needed: Vec<Vec<usize>>,
}

impl<'a> Layout<'a> {
    pub fn new(giver: &'a Giver, moves: &'a [Move]) -> Self {
        let (parts, mut texts, mut kept_from) = (&giver.parts, vec![Vec::new()], 0);
        let contents = |passages: Range<usize>| passages.map(|passage| parts.content(&giver.page, passage));
        for moved in moves {
            let bytes = parts.bytes(&moved.passages);
            texts[ORIGIN].push(kept_from..bytes.start);
            texts[ORIGIN].extend(contents(parts.table_head(moved.passages.end)));
            kept_from = bytes.end;
            let heading = parts.sections[moved.section].head();
            let copies = contents(heading).chain(contents(parts.opening(moved.passages.start)));
            texts.push(copies.chain([bytes]).collect());
        }
        texts[ORIGIN].push(kept_from..giver.page.text.len());
        let (definitions, mut needed) = (definitions::homes(&giver.page, &texts), vec![Vec::new(); moves.len()]);
        for (index, definition) in definitions.iter().enumerate() {
            definition.homes.range(ORIGIN + 1..).for_each(|home| needed[home - 1].push(index));
        }
        Self { giver, moves, definitions, needed }
    }

    /// The file itself. `placed` is for each move.
    pub fn what_stays(&self, placed: &[Placed]) -> Draft {
        let (page, parts) = (&self.giver.page, &self.giver.parts);
        let mut draft = Draft::new(page.path.clone(), Some(page.clone()), page.line_end);
        let (mut kept_from, mut resumes_at) = (0, None);
        let keep = |draft: &mut Draft, bytes: Range<usize>, first| {
            if !bytes.is_empty() {
                self.copy(draft, ORIGIN, bytes, first, &Labels::new());
            }
        };
        for (moved, placed) in self.moves.iter().zip(placed) {
            if self.takes_anchor(moved) {
                let heading = parts.content(page, moved.passages.start - 1);
                keep(&mut draft, kept_from..heading.start, resumes_at.take());
                kept_from = heading.end;
                match (moved.terms.title.as_ref().filter(|_| moved.is_retitled), self.giver.heading(moved.section)) {
                    (Some(title), Some(old)) => draft.write_title(old.level, &title.value, Some(&title.origin)),
                    _ => draft.copy(page, heading, true),
                }
            }
            let bytes = parts.bytes(&moved.passages);
            keep(&mut draft, kept_from..bytes.start, resumes_at);
            draft.write(&placed.pointer);
            for definition in self.definitions_in(&bytes).iter().filter(|found| found.homes.contains(&ORIGIN)) {
                draft.copy(page, definition.range.clone(), false);
            }
            (kept_from, resumes_at) = (bytes.end, Some(moved.passages.end));
        }
        keep(&mut draft, kept_from..page.text.len(), resumes_at);
        draft
    }

    /// Whether links to the heading above a move will lead to its copy in the other file.
    pub fn takes_anchor(&self, moved: &Move) -> bool {
        let is_copied = |offset| moved.is_retitled || self.giver.page.heading_words(offset).is_some();
        let is_whole = !moved.shape.is_partial() && moved.joins.is_none();
        is_whole
            && self.giver.heading(moved.section).is_some_and(|heading| is_copied(heading.offset))
            && (moved.is_retitled || moved.terms.title().is_none_or(|title| self.giver.is_titled(moved.section, title)))
    }

    /// The file behind an earlier pointer, with the moves that join it. Text from above the pointer goes before the
    /// old text, and text from below it goes after the old text of the same section.
    pub fn joined(&self, file: &MovedFile, indices: &[usize]) -> Draft {
        let (old, parts) = (&file.page, &file.parts);
        let mut draft = Draft::new(old.path.clone(), Some(old.clone()), old.line_end);
        let mut labels = labels_of(old);
        let section = &parts.sections[self.counterpart(file, self.moves[indices[0]].section)];
        let own = parts.without_last_dividers(section.own.clone());
        let mut copied_to =
            section.heading.map_or(old.structure.body, |_| parts.content(old, section.own.start - 1).end);
        let own_end = own.clone().next_back().map_or(copied_to, |last| parts.content(old, last).end);
        draft.copy(old, 0..copied_to, false);

        for &index in indices {
            let moved = &self.moves[index];
            if moved.joins == Some(moved.passages.end) {
                self.copy_move(&mut draft, index, true, &mut labels);
                copied_to = self.after_repeated_opening(&mut draft, moved, old, copied_to..own_end);
            } else {
                draft.copy(old, copied_to..own_end, false);
                copied_to = own_end;
                let ours = lead_in(self.giver, moved.passages.start).map(|at| self.giver.page.digest(&at));
                let goes_on = own.clone().next_back().is_some_and(|last| {
                    let theirs = parts.opening(last).next().map(|first| old.digest(&parts.content(old, first)));
                    parts.passages[last].role == Role::Item && theirs == ours
                });
                let is_item = self.giver.parts.passages[moved.passages.start].role == Role::Item;
                self.copy_move(&mut draft, index, !(goes_on && is_item), &mut labels);
            }
        }
        draft.copy(old, copied_to..old.text.len(), false);
        indices.iter().for_each(|&index| self.add_definitions(&mut draft, index, &mut labels));
        draft
    }

    /// The section of a moved file that has the text of `section`: the first, unless that is only a title above it.
    fn counterpart(&self, file: &MovedFile, section: usize) -> usize {
        let (sections, headings) = (&file.parts.sections, &file.page.structure.outline.headings);
        let is_it =
            |index: usize| sections[index].heading.is_some_and(|at| self.giver.is_titled(section, &headings[at].title));
        let leading = sections.iter().take_while(|found| found.own.is_empty()).count().min(sections.len() - 1);
        (1..=leading.min(2)).find(|&index| is_it(index)).unwrap_or(leading.min(1))
    }

    /// The old text `own` may begin with a copy of the lead-in or the table head that `moved`, now before it, has too.
    /// Passes over those, and returns the offset from which the old text is still to be copied.
    fn after_repeated_opening(&self, draft: &mut Draft, moved: &Move, old: &Rc<Page>, own: Range<usize>) -> usize {
        let (page, parts, last) = (&self.giver.page, &self.giver.parts, moved.passages.end - 1);
        let after_copy = |start: usize, ours: Range<usize>| {
            let start = own.end - old.text[start..own.end].trim_start_matches(['\r', '\n']).len();
            let theirs = first_lines(old, start..own.end, page.text[ours.clone()].lines().count());
            (theirs.end < own.end && old.digest(&theirs) == page.digest(&ours)).then_some(theirs.end)
        };
        let start = lead_in(self.giver, last).and_then(|ours| after_copy(own.start, ours)).unwrap_or(own.start);
        let table = match parts.passages[last].role {
            Role::Row => parts.content(page, parts.opening(last).end - 1),
            Role::Table if parts.content(page, last).end == parts.passages[last].first_end => parts.content(page, last),
            _ => return start,
        };
        let ends_in_rows = self.definitions_in(&parts.passages[last].range).is_empty();
        match after_copy(start, first_lines(page, table, 2)) {
            Some(rows) if ends_in_rows && !old.text[rows..].starts_with(is_blank) => {
                let first_row = first_lines(old, rows..own.end, 1);
                draft.copy_rows(old, first_row.clone());
                first_row.end
            }
            _ => start,
        }
    }

    /// Adds the text of a move. `labels` are those that the file defines.
    pub fn copy_move(&self, draft: &mut Draft, index: usize, needs_lead_in: bool, labels: &mut Labels) {
        let passages = &self.moves[index].passages;
        let bytes = self.giver.parts.bytes(passages);
        if let Some(lead_in) = lead_in(self.giver, passages.start).filter(|_| needs_lead_in) {
            draft.copy(&self.giver.page, lead_in, true);
        }
        self.copy(draft, index + 1, bytes.clone(), Some(passages.start), labels);
        let own = self.definitions_in(&bytes).iter().filter(|definition| definition.homes.contains(&(index + 1)));
        labels.extend(own.map(|definition| definition.label.to_owned()));
    }

    /// Copies `bytes` without the definitions that `home` does not need, or has among its `labels`.
    /// If they begin with the passage `first`, that gets its table's head or its number.
    fn copy(&self, draft: &mut Draft, home: usize, bytes: Range<usize>, first: Option<usize>, labels: &Labels) {
        let (page, parts) = (&self.giver.page, &self.giver.parts);
        let is_needless = |found: &&Definition<'_>| {
            !found.homes.contains(&home) || (labels.contains(found.label) && !found.parts_blocks)
        };
        let gaps = self.definitions_in(&bytes).iter().filter(is_needless).map(|definition| definition.range.clone());
        let mut start = bytes.start;
        for gap in gaps.chain(std::iter::once(bytes.end..bytes.end)) {
            match first.filter(|&first| start == bytes.start && first < parts.passages.len()) {
                Some(first) if parts.passages[first].role == Role::Row => {
                    draft.copy(page, parts.content(page, parts.table_head(first).start), true);
                    draft.copy_rows(page, start..gap.start);
                }
                Some(first) => draft.copy_numbered(page, start..gap.start, parts.passages[first].number),
                None => draft.copy(page, start..gap.start, false),
            }
            start = gap.end;
        }
    }

    /// Adds the definitions that a move uses and that the file still lacks.
    pub fn add_definitions(&self, draft: &mut Draft, index: usize, labels: &mut Labels) {
        for definition in self.needed[index].iter().map(|&needed| &self.definitions[needed]) {
            if labels.insert(definition.label.to_owned()) {
                draft.copy(&self.giver.page, definition.range.clone(), definition.homes.first() != Some(&(index + 1)));
            }
        }
    }

    fn definitions_in(&self, bytes: &Range<usize>) -> &[Definition<'a>] {
        within(&self.definitions, bytes, |definition| definition.range.start)
    }
}

/// The bytes of the paragraph that introduces `passage`.
fn lead_in(giver: &Giver, passage: usize) -> Option<Range<usize>> {
    let first = giver.parts.opening(passage).next()?;
    (giver.parts.passages[first].role == Role::Paragraph).then(|| giver.parts.content(&giver.page, first))
}

fn first_lines(page: &Page, bytes: Range<usize>, count: usize) -> Range<usize> {
    bytes.start..bytes.start + page.text[bytes].split_inclusive('\n').take(count).map(str::len).sum::<usize>()
}
