//! One version of a Markdown file, as the lines that have text. Blank lines are the gaps between those.

use std::ops::Range;

use crate::text::RepoPath;
use crate::text::encoding::without_bom;
use crate::text::markdown::{BlockKind, Link, Structure};

/// The first line stands for the start of the file, and the last for its end.
pub struct Version {
    pub path: RepoPath,
    pub text: String,
    pub structure: Structure,
    pub lines: Vec<Line>,
    pub line_end: &'static str,
}

pub const START: usize = 0;

#[derive(Default)]
pub struct Line {
    /// The blank lines above it.
    pub gap: String,
    pub text: String,
    /// Empty if the file ends without one.
    pub end: String,
    /// Where `text` is in the file.
    pub range: Range<usize>,
    /// The text without what a move may change: link destinations, a heading's level and an item's number.
    pub key: String,
    /// How long the `#`s of a heading or the number of an item are.
    pub marker_len: usize,
    /// An index into the structure's blocks, and that block's kind.
    pub block: Option<(usize, BlockKind)>,
    /// Whether a move may leave it in one file and copy it to another: a heading, a lead-in, a table's header or a definition.
    pub is_copyable: bool,
}

impl Line {
    pub fn kind(&self) -> Option<BlockKind> {
        self.block.map(|(_, kind)| kind)
    }

    pub fn is_heading(&self) -> bool {
        self.kind() == Some(BlockKind::Heading)
    }

    pub fn is_item(&self) -> bool {
        self.kind() == Some(BlockKind::Item)
    }

    pub fn marker(&self) -> &str {
        &self.text[..self.marker_len]
    }

    /// Whether the two cannot be in different files. The rows of a table can.
    pub fn is_bound_to(&self, other: &Self) -> bool {
        self.block == other.block && self.kind().is_some_and(|kind| kind != BlockKind::Table)
    }
}

impl Version {
    pub fn new(path: RepoPath, text: String) -> Self {
        let structure = Structure::parse(text.as_bytes());
        let line_end = if text.find('\n').is_some_and(|end| text[..end].ends_with('\r')) { "\r\n" } else { "\n" };
        let mut version = Self { path, lines: split(&text), text, structure, line_end };
        for index in version.inner() {
            version.describe(index);
        }
        version
    }

    /// The lines between the start and the end.
    pub fn inner(&self) -> Range<usize> {
        START + 1..self.end()
    }

    pub fn end(&self) -> usize {
        self.lines.len() - 1
    }

    /// The line that holds the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.range.start <= offset).saturating_sub(1)
    }

    /// The lines of the block that holds `line`, or that line alone if it is a row of a table or in no block.
    pub fn block_of(&self, line: usize) -> Range<usize> {
        let is_bound = |other: &&Line| other.is_bound_to(&self.lines[line]);
        let before = self.lines[..line].iter().rev().take_while(is_bound).count();
        line - before..line + 1 + self.lines[line + 1..].iter().take_while(is_bound).count()
    }

    pub fn links(&self, line: usize) -> &[Link] {
        let (all, range) = (&self.structure.links, &self.lines[line].range);
        let rest = &all[all.partition_point(|link| link.written.start < range.start)..];
        &rest[..rest.partition_point(|link| link.written.end <= range.end)]
    }

    pub fn written(&self, link: &Link) -> &str {
        &self.text[link.written.clone()]
    }

    /// The level of the heading that begins on this line.
    pub fn level(&self, line: usize) -> Option<u8> {
        let (headings, range) = (&self.structure.outline.headings, &self.lines[line].range);
        let next = headings.get(headings.partition_point(|heading| heading.offset < range.start))?;
        (self.lines[line].is_heading() && next.offset < range.end).then_some(next.level)
    }

    /// The line with another marker, and with each link's destination as `destination` gives it.
    pub fn rewritten(&self, line: usize, marker: &str, mut destination: impl FnMut(&Link) -> String) -> String {
        let Line { range, marker_len, .. } = &self.lines[line];
        let (mut text, mut copied_to) = (marker.to_owned(), range.start + marker_len);
        for link in self.links(line) {
            text += &self.text[copied_to..link.written.start];
            text += &destination(link);
            copied_to = link.written.end;
        }
        text + &self.text[copied_to..range.end]
    }

    fn describe(&mut self, index: usize) {
        let (blocks, start) = (&self.structure.blocks, self.lines[index].range.start);
        let number = blocks.partition_point(|block| block.range.end <= start);
        let block = blocks.get(number).filter(|block| block.range.start <= start);
        let is_first = block.is_some_and(|block| block.range.start == start);
        let is_second = block.is_some_and(|block| block.range.start == self.lines[index - 1].range.start);
        let next = blocks.get(number + 1).map(|next| next.kind);

        let line = &mut self.lines[index];
        line.block = block.map(|block| (number, block.kind));
        line.is_copyable = match line.kind() {
            Some(BlockKind::Heading | BlockKind::Footnote) => true,
            Some(BlockKind::Paragraph) => matches!(next, Some(BlockKind::Item | BlockKind::Table)),
            Some(BlockKind::Table) => is_first || is_second,
            Some(_) => false,
            None => start >= self.structure.body,
        };
        line.marker_len = match line.kind() {
            Some(BlockKind::Heading) => line.text.bytes().take_while(|&byte| byte == b'#').count(),
            Some(BlockKind::Item) if is_first => line.text.bytes().take_while(u8::is_ascii_digit).count(),
            _ => 0,
        };
        let marker = match line.marker().chars().next() {
            Some('#') => "#",
            Some(_) => "1",
            None => "",
        };
        self.lines[index].key = self.rewritten(index, marker, |_| String::new());
    }
}

fn split(text: &str) -> Vec<Line> {
    // A byte order mark stays at the start of its file, whatever becomes of the first line.
    let body = without_bom(text);
    let mut offset = text.len() - body.len();
    let mut lines = vec![Line { text: text[..offset].to_owned(), range: 0..offset, ..Line::default() }];
    let mut gap = String::new();
    for whole in body.split_inclusive('\n') {
        let (content, end) = whole.split_at(whole.trim_end_matches(['\r', '\n']).len());
        if content.trim_ascii().is_empty() {
            gap += whole;
        } else {
            let (gap, range) = (std::mem::take(&mut gap), offset..offset + content.len());
            lines.push(Line { gap, text: content.to_owned(), end: end.to_owned(), range, ..Line::default() });
        }
        offset += whole.len();
    }
    lines.push(Line { gap, range: offset..offset, ..Line::default() });
    lines
}
