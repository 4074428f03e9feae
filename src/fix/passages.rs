//! Divides a file into passages, the smallest pieces that can move, and groups those into sections.

use std::ops::Range;

use super::managed::overlap;
use super::page::{Page, is_blank, within};
use crate::text::markdown::{Block, BlockKind, Heading};

/// A top-level block with what cannot be parted from it, up to the next passage.
pub struct Passage {
    pub range: Range<usize>,
    pub kind: BlockKind,
    /// Where its first block ends.
    pub first_end: usize,
    /// A rule, comment or bare anchor. At the end of a section, it belongs with the next one.
    pub is_divider: bool,
}

/// The ranges count passages. The first section is the text above any heading.
pub struct Section {
    /// An index into the outline. The heading is the passage before `own`.
    pub heading: Option<usize>,
    /// Up to the first subsection.
    pub own: Range<usize>,
    /// After the last subsection.
    pub end: usize,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
}

pub fn divide(page: &Page) -> (Vec<Passage>, Vec<Section>) {
    let elements = open_elements(page);
    let mut passages: Vec<Passage> = Vec::new();
    let mut headings = Vec::new();
    for block in page.structure.blocks.iter().filter(|block| block.kind != BlockKind::Footnote) {
        let (start, text) = (block.range.start, page.text[block.range.clone()].trim_end_matches(is_blank));
        let heading = heading_of(page, block, text);
        let next_element = elements.get(elements.partition_point(|element| element.end <= start));
        let is_enclosed = next_element.is_some_and(|element| element.start < start);
        // After a list, an indented block would turn into a part of the last item.
        let is_indented = text.starts_with(is_blank) && block.kind != BlockKind::Item && heading.is_none();
        let is_introduced = matches!(block.kind, BlockKind::Code | BlockKind::Table)
            && passages.last().is_some_and(|last| last.kind == BlockKind::Paragraph && leads_in(page, last, start));
        if let Some(last) = passages.last_mut() {
            if is_enclosed || is_introduced || (is_indented && last.kind != BlockKind::Heading) {
                continue;
            }
            last.range.end = start;
        }
        let is_comment = text.starts_with("<!--") && text.find("-->").is_some_and(|end| end + 3 == text.len());
        let is_anchor = text.starts_with("<a ") && text.find('>').is_some_and(|end| &text[end..] == "></a>");
        headings.extend(heading.map(|heading| (passages.len(), heading)));
        passages.push(Passage {
            range: start..page.text.len(),
            kind: if heading.is_some() { BlockKind::Heading } else { block.kind },
            first_end: block.range.end,
            is_divider: block.kind == BlockKind::Rule || is_comment || is_anchor,
        });
    }
    let sections = sections(&page.structure.outline.headings, &headings, passages.len());
    (passages, sections)
}

/// Each run of list items.
pub fn lists(passages: &[Passage]) -> Vec<Range<usize>> {
    let runs = passages.chunk_by(|a, b| a.kind == BlockKind::Item && b.kind == BlockKind::Item);
    let ranges = runs.scan(0, |end, run| {
        *end += run.len();
        Some(*end - run.len()..*end)
    });
    ranges.filter(|run| run.len() > 1).collect()
}

/// Whether the text of `passage` before `next` announces what follows.
pub fn leads_in(page: &Page, passage: &Passage, next: usize) -> bool {
    page.text[passage.range.start..next].trim_end_matches(|c| is_blank(c) || c == '*').ends_with([':', '：'])
}

pub fn is_labelled(page: &Page, passage: &Passage) -> bool {
    passage.kind == BlockKind::Paragraph && page.text[passage.range.clone()].starts_with("**")
}

/// The heading that a block is, and nothing besides.
fn heading_of(page: &Page, block: &Block, text: &str) -> Option<usize> {
    let headings = &page.structure.outline.headings;
    let index = headings.partition_point(|heading| heading.offset < block.range.start);
    let [heading] = within(headings, &block.range, |heading| heading.offset) else { return None };
    let is_tag = block.kind == BlockKind::Html
        && heading.offset == block.range.start
        && text.to_ascii_lowercase().ends_with(&format!("</h{}>", heading.level));
    (block.kind == BlockKind::Heading || is_tag).then_some(index)
}

/// The outermost elements, such as `<details>`, in order.
fn open_elements(page: &Page) -> Vec<Range<usize>> {
    let (mut open, mut elements) = (Vec::new(), Vec::new());
    for &(offset, change) in &page.structure.nesting {
        if change > 0 {
            open.push(offset);
        } else if let Some(start) = open.pop() {
            let element = start..offset + 1;
            while elements.pop_if(|inner| overlap(inner, &element)).is_some() {}
            elements.push(element);
        }
    }
    elements
}

/// `starts` has the passage and the outline's index of each heading.
fn sections(outline: &[Heading], starts: &[(usize, usize)], passages: usize) -> Vec<Section> {
    let own_end = |next: usize| starts.get(next).map_or(passages, |&(passage, _)| passage);
    let level = |section: &Section| section.heading.map_or(0, |heading| outline[heading].level);
    let top = Section { heading: None, own: 0..own_end(0), end: passages, parent: None, children: Vec::new() };
    let (mut sections, mut parent) = (vec![top], 0);
    for (index, &(passage, heading)) in starts.iter().enumerate() {
        while level(&sections[parent]) >= outline[heading].level {
            sections[parent].end = passage;
            parent = sections[parent].parent.unwrap_or(0);
        }
        sections[parent].children.push(index + 1);
        let own = passage + 1..own_end(index + 1);
        sections.push(Section { heading: Some(heading), own, end: passages, parent: Some(parent), children: vec![] });
        parent = index + 1;
    }
    sections
}
