//! Lays out the moves of one file: what stays, with a pointer where each text was, and what goes to each other file.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use super::definitions::{self, Definition};
use super::draft::Draft;
use crate::fix::choose::moves::Move;
use crate::fix::divide::passages::Role;
use crate::fix::divide::source::{MovedFile, Source};
use crate::fix::read::page::{Page, is_blank, within};
use crate::text::RepoPath;

/// Among the homes of a definition, the file itself. Each move follows it.
const ORIGIN: usize = 0;

/// The link labels that a file defines already.
type Labels = HashSet<String>;

pub struct Layout<'a> {
    source: &'a Source,
    moves: &'a [Move],
    definitions: Vec<Definition<'a>>,
}

impl<'a> Layout<'a> {
    pub fn new(source: &'a Source, moves: &'a [Move]) -> Self {
        let (parts, mut texts, mut kept_from) = (&source.parts, vec![Vec::new()], 0);
        let contents = |passages: Range<usize>| passages.map(|passage| parts.content(&source.page, passage));
        for moved in moves {
            let (bytes, own) = (parts.bytes(&moved.passages), &parts.sections[moved.section].own);
            texts[ORIGIN].push(kept_from..bytes.start);
            texts[ORIGIN].extend(contents(table_head(source, moved.passages.end)));
            kept_from = bytes.end;
            let copies =
                contents(own.start.saturating_sub(1)..own.start).chain(contents(parts.opening(moved.passages.start)));
            texts.push(copies.chain([bytes]).collect());
        }
        texts[ORIGIN].push(kept_from..source.page.text.len());
        Self { source, moves, definitions: definitions::homes(&source.page, &texts) }
    }

    /// The file itself. `destinations` has the file of each move.
    pub fn what_stays(&self, destinations: &[RepoPath]) -> Draft {
        let (page, parts) = (&self.source.page, &self.source.parts);
        let mut draft = Draft::new(page.path.clone(), Some(page.clone()), page.line_end);
        // Text is kept up to each of these, and then something is done there.
        let mut stops = Vec::new();
        for (moved, to) in self.moves.iter().zip(destinations) {
            let lines = moved.pointer_lines(self.source, to);
            if let Some(pointer) = moved.joins {
                stops.push((parts.passages[pointer].first_end, Stop::Addition(lines)));
                stops.push((parts.passages[moved.passages.start].range.start, Stop::Move(moved, Vec::new())));
                continue;
            }
            if !moved.shape.is_partial() {
                let heading = parts.content(page, moved.passages.start - 1);
                stops.push((heading.start, Stop::Echo(heading.end)));
            }
            stops.push((parts.passages[moved.passages.start].range.start, Stop::Move(moved, lines)));
        }
        stops.sort_by_key(|(offset, _)| *offset);

        let (mut kept_from, mut resumes_at) = (0, None);
        for (offset, stop) in stops.into_iter().chain([(page.text.len(), Stop::End)]) {
            if offset > kept_from {
                self.copy(&mut draft, ORIGIN, kept_from..offset, resumes_at, &HashSet::new());
            }
            resumes_at = None;
            kept_from = match stop {
                Stop::Echo(end) => {
                    draft.copy(page, offset..end, true);
                    end
                }
                Stop::Addition(lines) => {
                    lines.iter().for_each(|line| draft.continue_with(line));
                    offset
                }
                Stop::Move(moved, lines) => {
                    for (index, line) in lines.iter().enumerate() {
                        if index == 0 { draft.write(line) } else { draft.continue_with(line) }
                    }
                    let bytes = parts.bytes(&moved.passages);
                    for definition in self.definitions_in(&bytes).iter().filter(|found| found.homes.contains(&ORIGIN)) {
                        draft.copy(page, definition.range.clone(), false);
                    }
                    resumes_at = Some(moved.passages.end);
                    bytes.end
                }
                Stop::End => offset,
            };
        }
        draft
    }

    /// Adds a move to the end of a file, below a copy of its heading. `labels` are those that the file defines.
    /// `previous` is the last move that went to the same file.
    pub fn append(&self, draft: &mut Draft, index: usize, previous: Option<usize>, labels: &mut Labels) {
        let (moved, parts) = (&self.moves[index], &self.source.parts);
        // Parts of one section share a heading, unless the later one would then fall under a lead-in or a numbering.
        let shares_heading = previous.is_some_and(|previous| {
            let last = &parts.passages[self.moves[previous].passages.end - 1];
            last.section == moved.section && last.series.is_none() && last.number.is_none()
        });
        if let Some(heading) = parts.sections[moved.section].own.start.checked_sub(1)
            && !shares_heading
        {
            draft.copy(&self.source.page, parts.content(&self.source.page, heading), moved.shape.is_partial());
        }
        self.copy_move(draft, index, true, labels);
        self.add_definitions(draft, index, labels);
    }

    /// The file behind an earlier pointer, with the moves that join it. Text from above the pointer goes before the
    /// old text, and text from below it goes after the old text of the same section.
    pub fn joined(&self, file: &MovedFile, indices: &[usize]) -> Draft {
        let (old, parts) = (&file.page, &file.parts);
        let mut draft = Draft::new(old.path.clone(), Some(old.clone()), old.line_end);
        let mut labels = old.structure.definitions.iter().map(|definition| definition.label.clone()).collect();
        let has_heading = parts.sections.len() > 1 && parts.sections[0].own.is_empty();
        let own = parts.without_last_dividers(parts.sections[usize::from(has_heading)].own.clone());
        let mut copied_to = if has_heading { parts.content(old, 0).end } else { old.structure.body };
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
                let lead_in = |source: &Source| lead_in(source, moved.passages.start).map(|at| source.page.digest(&at));
                let goes_on = own.clone().next_back().is_some_and(|last| {
                    let theirs = parts.opening(last).next().map(|first| old.digest(&parts.content(old, first)));
                    parts.passages[last].role == Role::Item && theirs == lead_in(self.source)
                });
                let is_item = self.source.parts.passages[moved.passages.start].role == Role::Item;
                self.copy_move(&mut draft, index, !(goes_on && is_item), &mut labels);
            }
        }
        draft.copy(old, copied_to..old.text.len(), false);
        indices.iter().for_each(|&index| self.add_definitions(&mut draft, index, &mut labels));
        draft
    }

    /// The old text `own` may begin with a copy of the lead-in or the table head that `moved`, now before it, has too.
    /// Passes over those, and returns the offset from which the old text is still to be copied.
    fn after_repeated_opening(&self, draft: &mut Draft, moved: &Move, old: &Rc<Page>, own: Range<usize>) -> usize {
        let (page, parts, last) = (&self.source.page, &self.source.parts, moved.passages.end - 1);
        let after_copy = |start: usize, ours: Range<usize>| {
            let start = own.end - old.text[start..own.end].trim_start_matches(['\r', '\n']).len();
            let theirs = first_lines(old, start..own.end, page.text[ours.clone()].lines().count());
            (theirs.end < own.end && old.digest(&theirs) == page.digest(&ours)).then_some(theirs.end)
        };
        let start = lead_in(self.source, last).and_then(|ours| after_copy(own.start, ours)).unwrap_or(own.start);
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

    fn copy_move(&self, draft: &mut Draft, index: usize, needs_lead_in: bool, labels: &mut Labels) {
        let passages = &self.moves[index].passages;
        let bytes = self.source.parts.bytes(passages);
        if let Some(lead_in) = lead_in(self.source, passages.start).filter(|_| needs_lead_in) {
            draft.copy(&self.source.page, lead_in, true);
        }
        self.copy(draft, index + 1, bytes.clone(), Some(passages.start), labels);
        let own = self.definitions_in(&bytes).iter().filter(|definition| definition.homes.contains(&(index + 1)));
        labels.extend(own.map(|definition| definition.label.to_owned()));
    }

    /// Copies `bytes` without the definitions that `home` does not need, or has among its `labels`.
    /// If they begin with the passage `first`, that gets its table's head or its number.
    fn copy(&self, draft: &mut Draft, home: usize, bytes: Range<usize>, first: Option<usize>, labels: &Labels) {
        let (page, parts) = (&self.source.page, &self.source.parts);
        let is_needless = |found: &&Definition<'_>| !found.homes.contains(&home) || labels.contains(found.label);
        let gaps = self.definitions_in(&bytes).iter().filter(is_needless).map(|definition| definition.range.clone());
        let mut start = bytes.start;
        for gap in gaps.chain(std::iter::once(bytes.end..bytes.end)) {
            match first.filter(|&first| start == bytes.start && first < parts.passages.len()) {
                Some(first) if parts.passages[first].role == Role::Row => {
                    draft.copy(page, parts.content(page, table_head(self.source, first).start), true);
                    draft.copy_rows(page, start..gap.start);
                }
                Some(first) => draft.copy_numbered(page, start..gap.start, parts.passages[first].number),
                None => draft.copy(page, start..gap.start, false),
            }
            start = gap.end;
        }
    }

    /// Adds the definitions that a move uses and that the file still lacks.
    fn add_definitions(&self, draft: &mut Draft, index: usize, labels: &mut Labels) {
        for definition in self.definitions.iter().filter(|definition| definition.homes.contains(&(index + 1))) {
            if labels.insert(definition.label.to_owned()) {
                draft.copy(&self.source.page, definition.range.clone(), definition.homes.first() != Some(&(index + 1)));
            }
        }
    }

    fn definitions_in(&self, bytes: &Range<usize>) -> &[Definition<'a>] {
        within(&self.definitions, bytes, |definition| definition.range.start)
    }
}

enum Stop<'a> {
    /// A heading that ends at this offset stays, but links to it will lead to its copy in the moved file.
    Echo(usize),
    /// Lines for the end of an earlier pointer.
    Addition(Vec<String>),
    /// With the lines of its pointer.
    Move(&'a Move, Vec<String>),
    End,
}

/// The bytes of the paragraph that introduces `passage`.
fn lead_in(source: &Source, passage: usize) -> Option<Range<usize>> {
    let first = source.parts.opening(passage).next()?;
    (source.parts.passages[first].role == Role::Paragraph).then(|| source.parts.content(&source.page, first))
}

/// The head of the table, if `passage` is a row.
fn table_head(source: &Source, passage: usize) -> Range<usize> {
    let end = source.parts.opening(passage).end;
    if source.parts.passages.get(passage).is_some_and(|found| found.role == Role::Row) { end - 1..end } else { 0..0 }
}

fn first_lines(page: &Page, bytes: Range<usize>, count: usize) -> Range<usize> {
    bytes.start..bytes.start + page.text[bytes].split_inclusive('\n').take(count).map(str::len).sum::<usize>()
}
