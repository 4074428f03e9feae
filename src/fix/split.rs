//! Lays out one file's choice: what stays, with its pointers, and what goes to each other file.

use std::collections::BTreeSet;
use std::ops::Range;

use super::choose::Choice;
use super::draft::Draft;
use super::names::{self, Taken};
use super::page::{Page, is_blank, within};
use super::pointer::{self, MOST_POINTER_BYTES};
use super::stock::{Extract, Shape, Stock};
use super::topics;
use crate::text::RepoPath;

/// The draft of the file itself. Those of the files that its text goes to follow it.
const ORIGIN: usize = 0;

/// A stretch of the file, and the draft that it goes to.
struct Span {
    range: Range<usize>,
    draft: usize,
    is_echo: bool,
}

pub struct Split {
    pub drafts: Vec<Draft>,
    /// For each extract, the file that it goes to.
    pub destinations: Vec<RepoPath>,
}

/// New text, at an offset of the file.
enum Insertion {
    Pointer(String),
    Addition(String),
}

pub fn split(stock: &Stock, choice: &Choice, taken: &mut Taken) -> Split {
    let page = &stock.page;
    let mut drafts = vec![Draft::new(page.path.clone(), Some(page.clone()), page.line_end)];
    let (mut spans, mut insertions, mut destinations) = (Vec::new(), Vec::new(), Vec::new());
    let mut kept_from = 0;
    let stay = |range, is_echo| Span { range, draft: ORIGIN, is_echo };
    for extracts in choice.extracts.chunk_by(|a, b| a.section == b.section) {
        let first = &extracts[0];
        let earlier = stock.earlier[first.section].as_ref();
        let path = earlier.map_or_else(|| new_path(stock, first, taken), |earlier| earlier.page.path.clone());
        let draft = drafts.iter().position(|draft| draft.path == path).unwrap_or_else(|| {
            let new = || Draft::new(path.clone(), None, page.line_end);
            drafts.push(earlier.map_or_else(new, |earlier| Draft::unchanged(&earlier.page)));
            drafts.len() - 1
        });
        let section = &stock.sections[first.section];
        // The heading stays above the pointer, and also opens the new file.
        if section.heading.is_some() && earlier.is_none() {
            let heading = &stock.passages[section.own.start - 1];
            let (range, is_part) = (heading.range.start..heading.first_end, first.shape == Shape::Part);
            spans.extend([stay(kept_from..range.start, false), stay(range.clone(), !is_part)]);
            kept_from = range.end;
            spans.push(Span { range, draft, is_echo: is_part });
        }
        for extract in extracts {
            let range = stock.bytes(&extract.passages);
            insertions.extend(insertion(stock, extract, &path, choice.is_terse));
            spans.push(stay(kept_from..range.start, false));
            kept_from = range.end;
            spans.push(Span { range, draft, is_echo: false });
            destinations.push(path.clone());
        }
    }
    spans.push(stay(kept_from..page.text.len(), false));
    insertions.sort_by_key(|&(offset, _)| offset);
    fill(stock, &mut drafts, &spans, insertions);
    Split { drafts, destinations }
}

fn new_path(stock: &Stock, extract: &Extract, taken: &mut Taken) -> RepoPath {
    let first_topic = || topics::list(&stock.page, &stock.passages[extract.passages.clone()][..1], usize::MAX);
    let mut slug = stock.title(extract.section).map_or_else(|| names::slug(&first_topic()), names::slug);
    if extract.shape == Shape::Sections {
        slug += "-and-more";
    }
    let parent = stock.sections[extract.section].parent.filter(|&parent| !stock.is_title(parent));
    stock.folder.join(taken.claim(&slug, parent.and_then(|parent| stock.title(parent)).map(names::slug).as_deref()))
}

fn insertion(stock: &Stock, extract: &Extract, to: &RepoPath, is_terse: bool) -> Option<(usize, Insertion)> {
    let (page, range) = (&stock.page, stock.bytes(&extract.passages));
    let topics = if is_terse { String::new() } else { stock.topics(extract) };
    if let Some(earlier) = &stock.earlier[extract.section] {
        let old = &stock.passages[earlier.passage];
        let text = old.range.start..old.first_end;
        let has_room = text.len() + topics.len() <= MOST_POINTER_BYTES && page.may_edit(&text);
        let is_news = !page.text[text].contains(&topics);
        return (has_room && is_news).then(|| (old.first_end, Insertion::Addition(pointer::addition(&topics))));
    }
    Some((range.start, Insertion::Pointer(stock.pointer(extract, to, &topics))))
}

/// Copies the spans in the order of the file. Each definition goes wherever it is used, and keeps its place in that order.
fn fill(stock: &Stock, drafts: &mut [Draft], spans: &[Span], insertions: Vec<(usize, Insertion)>) {
    let page = &stock.page;
    let definitions = definition_homes(page, spans);
    let mut insertions = insertions.into_iter().peekable();
    let mut copy = |index: usize, mut range: Range<usize>, is_echo| {
        let draft = &mut drafts[index];
        while let Some((offset, new)) = insertions.next_if(|&(offset, _)| index == ORIGIN && offset <= range.end) {
            draft.copy(page, range.start..offset.max(range.start), is_echo);
            range.start = offset.max(range.start);
            match new {
                Insertion::Pointer(line) => draft.write(&line),
                Insertion::Addition(line) => draft.continue_with(&line),
            }
        }
        draft.copy(page, range, is_echo);
    };
    for span in spans {
        let mut start = span.range.start;
        for (range, homes) in within(&definitions, &span.range, |(range, _)| range.start) {
            copy(span.draft, start..range.start, span.is_echo);
            homes.iter().for_each(|&home| copy(home, range.clone(), Some(&home) != homes.first()));
            start = range.end;
        }
        copy(span.draft, start..span.range.end, span.is_echo);
    }
}

/// Each top-level definition with the drafts that need it.
fn definition_homes(page: &Page, spans: &[Span]) -> Vec<(Range<usize>, BTreeSet<usize>)> {
    let structure = &page.structure;
    let homes_at = |offset: usize| {
        let from = &spans[spans.partition_point(|span| span.range.end <= offset)..];
        from.iter().take_while(move |span| span.range.start <= offset).map(|span| span.draft)
    };
    let mut homes = vec![BTreeSet::new(); structure.definitions.len()];
    // A footnote takes along the definitions that it uses itself.
    let spread = |homes: &mut [BTreeSet<usize>], definition: usize, home: usize| {
        let mut pending = vec![definition];
        while let Some(definition) = pending.pop() {
            if homes[definition].insert(home) {
                let inner = within(&structure.references, &structure.definitions[definition].range, |r| r.range.start);
                pending.extend(inner.iter().map(|used| used.definition));
            }
        }
    };
    for used in structure.references.iter().filter(|used| !structure.is_in_footnote(used.range.start)) {
        homes_at(used.range.start).for_each(|home| spread(&mut homes, used.definition, home));
    }
    for (index, definition) in structure.definitions.iter().enumerate() {
        // Without the definition, an indented block after it could become a part of the block before.
        let rest = &page.text[definition.range.end..];
        let shields = rest[..rest.len() - rest.trim_start_matches(is_blank).len()].ends_with([' ', '\t']);
        if homes[index].is_empty() || shields || !page.may_edit(&definition.range) {
            homes_at(definition.range.start).for_each(|home| spread(&mut homes, index, home));
        }
    }
    let all = structure.definitions.iter().zip(homes).filter(|(definition, _)| structure.is_top_level(definition));
    all.map(|(definition, homes)| (definition.range.clone(), homes)).collect()
}
