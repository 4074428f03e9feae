//! Divides a file into passages, the smallest pieces that can move, and groups those into sections and series.

use std::ops::Range;

use crate::fix::pointer::Pointer;
use crate::fix::read::page::{Page, is_blank, within, written_number};
use crate::fix::read::tags::TagKind;
use crate::text::markdown::{Block, BlockKind, Heading};

/// A larger table may be split between its rows.
const LARGEST_WHOLE_TABLE_BYTES: usize = 3000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Heading,
    Paragraph,
    Item,
    Code,
    /// A table that is not split.
    Table,
    /// The first two lines of one that may be.
    TableHead,
    Row,
    /// A rule, comment or bare anchor. At the end of a section, it belongs with the next one.
    Divider,
    Pointer,
    /// One of a pair of tags that stays.
    Tag,
    Other,
}

/// A top-level block with what cannot be parted from it, up to the next passage.
pub struct Passage {
    pub range: Range<usize>,
    pub role: Role,
    /// Where its first block ends.
    pub first_end: usize,
    /// For an item of a numbered list, the number that it is shown with.
    pub number: Option<u64>,
    pub section: usize,
    /// The series that it is a member of.
    pub series: Option<usize>,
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

impl Section {
    /// All of it but its heading.
    pub fn body(&self) -> Range<usize> {
        self.own.start..self.end
    }

    /// The passage of its heading, if it has one.
    pub fn head(&self) -> Range<usize> {
        self.own.start - usize::from(self.heading.is_some())..self.own.start
    }

    pub fn with_heading(&self) -> Range<usize> {
        self.head().start..self.end
    }
}

/// Passages that mean something only after their opening: the items of a list, or the rows of a table.
pub struct Series {
    /// The lead-in ("Never run these:") and the table's head, where there are any.
    pub opening: Range<usize>,
    pub members: Range<usize>,
}

pub struct Parts {
    pub passages: Vec<Passage>,
    pub sections: Vec<Section>,
    pub series: Vec<Series>,
    /// The section whose heading names the whole file.
    pub title: Option<usize>,
}

impl Parts {
    pub fn new(page: &Page, pointers: &[Pointer]) -> Self {
        let (mut passages, headings) = divide(page, pointers);
        let sections = sections(&page.structure.outline.headings, &headings, passages.len());
        for (index, section) in sections.iter().enumerate() {
            passages[section.head().start..section.own.end].iter_mut().for_each(|passage| passage.section = index);
        }
        let series = series(page, &passages);
        for (index, Series { members, .. }) in series.iter().enumerate() {
            passages[members.clone()].iter_mut().for_each(|passage| passage.series = Some(index));
        }
        let is_first_rank = page.structure.outline.headings.first().is_some_and(|heading| heading.level == 1);
        let is_alone = sections[0].children.len() == 1 && sections[0].own.is_empty();
        let title = (sections.len() > 1 && (is_first_rank || is_alone)).then_some(1);
        Self { passages, sections, series, title }
    }

    /// Whether the section's heading names the whole file, or it has none.
    pub fn is_title(&self, section: usize) -> bool {
        section == 0 || Some(section) == self.title
    }

    /// The section whose heading is the title for text of `section`. Text with no heading is titled after the file.
    pub fn titled(&self, section: usize) -> Option<usize> {
        if section == 0 { self.title } else { Some(section) }
    }

    /// The passages that the name of a section stands for. The top has no subsections.
    pub fn extent(&self, section: usize) -> Range<usize> {
        if section == 0 { self.sections[0].own.clone() } else { self.sections[section].with_heading() }
    }

    /// A section, and then each one above it.
    pub fn lineage(&self, section: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(section), |&section| self.sections[section].parent)
    }

    /// The smallest section that holds `section` and the passages up to `end`.
    pub fn section_around(&self, section: usize, end: usize) -> usize {
        self.lineage(section).find(|&around| self.sections[around].end >= end).unwrap_or(0)
    }

    /// The passages that hold some of these bytes.
    pub fn touched(&self, bytes: &Range<usize>) -> Range<usize> {
        let first = self.passages.partition_point(|passage| passage.range.end <= bytes.start);
        first..self.passages.partition_point(|passage| passage.range.start < bytes.end).max(first)
    }

    pub fn bytes(&self, passages: &Range<usize>) -> Range<usize> {
        self.passages[passages.start].range.start..self.passages[passages.end - 1].range.end
    }

    /// The bytes of a passage without the blank lines and the definitions after its last block.
    pub fn content(&self, page: &Page, passage: usize) -> Range<usize> {
        let Passage { range, first_end, .. } = &self.passages[passage];
        let last = page.blocks_in(range).iter().rfind(|block| block.kind != BlockKind::Footnote);
        range.start..last.map_or(*first_end, |block| block.range.end.min(range.end))
    }

    /// The passages that must be copied in front of text that begins with `passage`.
    pub fn opening(&self, passage: usize) -> Range<usize> {
        match self.passages.get(passage) {
            Some(Passage { series: Some(series), .. }) => self.series[*series].opening.clone(),
            Some(Passage { role: Role::TableHead, .. }) => self.opening(passage + 1).start..passage,
            _ => 0..0,
        }
    }

    /// The head of the table, if `passage` is a row.
    pub fn table_head(&self, passage: usize) -> Range<usize> {
        let end = self.opening(passage).end;
        if self.passages.get(passage).is_some_and(|found| found.role == Role::Row) { end - 1..end } else { 0..0 }
    }

    pub fn without_last_dividers(&self, passages: Range<usize>) -> Range<usize> {
        let last = passages.clone().rfind(|&passage| self.passages[passage].role != Role::Divider);
        passages.start..last.map_or(passages.start, |last| last + 1)
    }
}

/// The passages, and for each heading its passage and its index in the outline.
fn divide(page: &Page, pointers: &[Pointer]) -> (Vec<Passage>, Vec<(usize, usize)>) {
    let (mut passages, mut headings) = (Vec::<Passage>::new(), Vec::new());
    let whole_file = page.tags.iter().find(|pair| pair.kind == TagKind::WholeFile).map_or(0..0, |pair| pair.range());
    let staying = page.tags.iter().filter(|pair| pair.kind != TagKind::Html);
    let mut tag_lines: Vec<_> = staying.flat_map(|pair| [pair.open.start, pair.close.start]).collect();
    tag_lines.sort_unstable();
    let mut html = page.tags.iter().filter(|pair| pair.kind == TagKind::Html).peekable();
    let (mut html_end, mut open_step) = (0, None);
    let begin = |passages: &mut Vec<Passage>, start, role, first_end, number| {
        if let Some(last) = passages.last_mut() {
            (last.range.end, last.first_end) = (start, last.first_end.min(start));
        }
        passages.push(Passage { range: start..page.text.len(), role, first_end, number, section: 0, series: None });
    };
    for block in page.structure.blocks.iter().filter(|block| block.kind != BlockKind::Footnote) {
        let Range { start, end } = block.range;
        while let Some(pair) = html.next_if(|pair| pair.open.start < start) {
            html_end = html_end.max(pair.close.end);
        }
        if start < html_end {
            continue;
        }
        let (heading, tags) = (heading_of(page, block), within(&tag_lines, &block.range, |&line| line));
        let role = match block.kind {
            _ if tags.first() == Some(&start) => Role::Tag,
            _ if heading.is_some() => Role::Heading,
            _ if pointers.binary_search_by_key(&start, |pointer| pointer.block.start).is_ok() => Role::Pointer,
            _ => role_of(page, block),
        };
        let is_free_text = |role| !matches!(role, Role::Heading | Role::Tag | Role::Pointer);
        let joins_last = passages.last().is_some_and(|last| {
            let is_in_whole_section = whole_file.contains(&start) && is_free_text(last.role) && is_free_text(role);
            let is_announced =
                is_free_text(last.role) && open_step.is_some_and(|step| belongs_to_step(step, block, role));
            is_in_whole_section
                || is_announced
                || (role != Role::Heading && last.role != Role::Heading && depends_on_last(page, block))
        });
        let goes_on = joins_last && role == Role::Item;
        open_step =
            open_step.filter(|_| goes_on).or((role == Role::Item && block.ends_in_colon(&page.text)).then_some(block));
        if !joins_last {
            if let Some(heading) = heading.filter(|_| role == Role::Heading) {
                headings.push((passages.len(), heading));
            }
            begin(&mut passages, start, role, end, block.number);
            let is_large =
                block.range.len() > LARGEST_WHOLE_TABLE_BYTES && page.text[start..end].lines().nth(2).is_some();
            if role == Role::Table && is_large && !whole_file.contains(&start) {
                passages.last_mut().expect("it was just begun").role = Role::TableHead;
                for row in page.text[start..end].match_indices('\n').skip(1).map(|(at, _)| start + at + 1) {
                    if row < end {
                        begin(&mut passages, row, Role::Row, end, None);
                    }
                }
                continue;
            }
        }
        // A closing tag often follows the text without a blank line, and so is part of its block.
        if let Some(&line) = tags.iter().find(|&&line| line > start && !page.text[line..].starts_with(is_blank))
            && role != Role::Tag
            && html.peek().is_none_or(|pair| pair.open.start >= end)
        {
            begin(&mut passages, line, Role::Tag, end, None);
        }
    }
    (passages, headings)
}

fn role_of(page: &Page, block: &Block) -> Role {
    let text = page.text[block.range.clone()].trim_end_matches(is_blank);
    let is_comment = text.starts_with("<!--") && text.find("-->").is_some_and(|end| end + 3 == text.len());
    let is_anchor = text.starts_with("<a ") && text.find('>').is_some_and(|end| &text[end..] == "></a>");
    match block.kind {
        _ if is_comment || is_anchor => Role::Divider,
        BlockKind::Rule => Role::Divider,
        BlockKind::Paragraph => Role::Paragraph,
        BlockKind::Item => Role::Item,
        BlockKind::Code => Role::Code,
        BlockKind::Table => Role::Table,
        _ => Role::Other,
    }
}

/// Whether `block` is what a list item that ends in a colon announces, though it is not indented below that `step`.
fn belongs_to_step(step: &Block, block: &Block, role: Role) -> bool {
    match role {
        Role::Item => step.number.is_some() && block.number.is_none(),
        Role::Paragraph | Role::Code | Role::Table | Role::Other => true,
        _ => false,
    }
}

/// Whether a block would read differently at the start of a part.
fn depends_on_last(page: &Page, block: &Block) -> bool {
    let text = page.text[block.range.clone()].trim_end_matches(is_blank);
    match (block.kind, block.number.zip(written_number(&page.text, block.range.start))) {
        // Writing out `10.` for `1.` would leave what is nested in the item indented too little.
        (BlockKind::Item, Some((number, digits))) => {
            let has_nested_blocks = text.lines().skip(1).any(|line| !line.trim().starts_with(char::is_alphabetic));
            number.to_string().len() != digits.len() && has_nested_blocks
        }
        (BlockKind::Item, None) => false,
        // After a list, an indented block would turn into a part of the last item.
        _ => text.starts_with(is_blank),
    }
}

/// The heading that a block is, and nothing besides.
fn heading_of(page: &Page, block: &Block) -> Option<usize> {
    let headings = &page.structure.outline.headings;
    let index = headings.partition_point(|heading| heading.offset < block.range.start);
    let [heading] = within(headings, &block.range, |heading| heading.offset) else { return None };
    let is_tag = block.kind == BlockKind::Html
        && heading.offset == block.range.start
        && page.text[block.range.clone()].trim_end().to_ascii_lowercase().ends_with(&format!("</h{}>", heading.level));
    (block.kind == BlockKind::Heading || is_tag).then_some(index)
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

fn series(page: &Page, passages: &[Passage]) -> Vec<Series> {
    let role = |index: usize| passages.get(index).map(|passage| passage.role);
    // An earlier run may have left pointers between the members of a series.
    let after_pointers = |index: usize| (index..).find(|&next| role(next) != Some(Role::Pointer)).unwrap_or(index);
    let (mut all, mut start) = (Vec::new(), 0);
    while start < passages.len() {
        let mut opening = start..start;
        if role(start) == Some(Role::Paragraph) && leads_in(page, passages, start, after_pointers(start + 1)) {
            opening.end += 1;
        }
        if role(opening.end) == Some(Role::TableHead) {
            opening.end += 1;
        }
        let first = if opening.is_empty() { start } else { after_pointers(opening.end) };
        let mut end = first + 1;
        if matches!(role(first), Some(Role::Item | Role::Row | Role::Code)) {
            while role(after_pointers(end)) == role(first) {
                end = after_pointers(end) + 1;
            }
        }
        if !opening.is_empty() && first < passages.len() && role(first) != Some(Role::TableHead) {
            all.push(Series { members: opening.end..end, opening });
            start = end;
        } else {
            start += 1;
        }
    }
    all
}

/// Whether the paragraph `index` announces the passage `next`.
fn leads_in(page: &Page, passages: &[Passage], index: usize, next: usize) -> bool {
    let Some(following) = passages.get(next) else { return false };
    // An indented block that was joined to it is what it announces.
    let mut own = page.blocks_in(&passages[index].range).iter().filter(|block| block.kind != BlockKind::Footnote);
    let (Some(paragraph), None, Some(announced)) = (own.next(), own.next(), page.blocks_in(&following.range).first())
    else {
        return false;
    };
    match following.role {
        Role::Divider | Role::Tag | Role::Heading => false,
        // The pointer between them stands for the paragraph that was announced.
        Role::Paragraph if next > index + 1 => false,
        _ => paragraph.announces(announced, &page.text),
    }
}
