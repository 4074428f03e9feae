//! One version of a Markdown file, as the lines that have text. Blank lines are the gaps between those.

use std::ops::Range;

use crate::fix::read::tags;
use crate::text::RepoPath;
use crate::text::encoding::without_bom;
use crate::text::markdown::{self, BlockKind, Link, Structure};

/// The first line stands for the start of the file, and the last for its end.
pub struct Edition {
    pub path: RepoPath,
    pub text: String,
    pub structure: Structure,
    pub lines: Vec<TextLine>,
    pub line_end: &'static str,
    /// The lines of each pair of tags or of marking comments, with all that is between them.
    pub pairs: Vec<Range<usize>>,
}

pub const START: usize = 0;

/// A heading and its underline count as one.
#[derive(Default)]
pub struct TextLine {
    /// The blank lines above it.
    pub gap: String,
    pub text: String,
    /// Empty if the file ends without one.
    pub end: String,
    /// Where `text` is in the file.
    pub range: Range<usize>,
    /// The text without what a move may change: link destinations, a heading's marks and an item's number.
    pub key: String,
    /// Where `text` is in the file without the marks of a heading or the number of an item.
    pub words: Range<usize>,
    /// An index into the structure's blocks, and that block's kind.
    pub block: Option<(usize, BlockKind)>,
    /// Whether a move may leave it in one file and copy it to another: a heading, a lead-in, a table's header or a definition.
    pub is_copyable: bool,
}

impl TextLine {
    pub fn kind(&self) -> Option<BlockKind> {
        self.block.map(|(_, kind)| kind)
    }

    pub fn is_heading(&self) -> bool {
        self.kind() == Some(BlockKind::Heading)
    }

    pub fn is_item(&self) -> bool {
        self.kind() == Some(BlockKind::Item)
    }

    /// What stands before its words, and after them.
    pub fn marks(&self) -> [&str; 2] {
        [&self.text[..self.words.start - self.range.start], &self.text[self.words.end - self.range.start..]]
    }

    /// Whether the two cannot be in different files. The rows of a table can.
    pub fn is_bound_to(&self, other: &Self) -> bool {
        self.block == other.block && self.kind().is_some_and(|kind| kind != BlockKind::Table)
    }
}

impl Edition {
    pub fn new(path: RepoPath, text: String) -> Self {
        let structure = Structure::parse(text.as_bytes());
        let line_end = if text.find('\n').is_some_and(|end| text[..end].ends_with('\r')) { "\r\n" } else { "\n" };
        let mut edition = Self { path, lines: split(&text), text, structure, line_end, pairs: Vec::new() };
        edition.join_underlines();
        for index in edition.inner() {
            edition.describe(index);
        }
        edition.pairs = edition.find_pairs();
        edition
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
        let is_bound = |other: &&TextLine| other.is_bound_to(&self.lines[line]);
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

    /// The line of the file's title.
    pub fn title(&self) -> Option<usize> {
        self.structure.title().map(|title| self.line_at(title.start))
    }

    /// Where the text that begins at `line` must be cut off: above any pair around it, and any comment or anchor that
    /// stands before it. That is never above `floor`.
    pub fn opening(&self, mut line: usize, floor: usize) -> usize {
        loop {
            let around = self.pairs.iter().filter(|pair| (floor..line).contains(&pair.start) && line < pair.end);
            let follows_mark = line > floor
                && self.lines[line - 1].kind() == Some(BlockKind::Html)
                && self.pairs.iter().all(|pair| pair.end != line);
            line = match around.map(|pair| pair.start).min() {
                Some(start) => start,
                None if follows_mark => self.block_of(line - 1).start.max(floor),
                None => return line,
            };
        }
    }

    /// The level of the heading that begins on this line.
    pub fn level(&self, line: usize) -> Option<u8> {
        let (headings, range) = (&self.structure.outline.headings, &self.lines[line].range);
        let next = headings.get(headings.partition_point(|heading| heading.offset < range.start))?;
        (self.lines[line].is_heading() && next.offset < range.end).then_some(next.level)
    }

    /// The line between other marks, and with each link's destination as `destination` gives it.
    pub fn rewritten(&self, line: usize, marks: [&str; 2], mut destination: impl FnMut(&Link) -> String) -> String {
        let words = &self.lines[line].words;
        let (mut text, mut copied_to) = (marks[0].to_owned(), words.start);
        for link in self.links(line) {
            text += &self.text[copied_to..link.written.start];
            text += &destination(link);
            copied_to = link.written.end;
        }
        text + &self.text[copied_to..words.end] + marks[1]
    }

    fn join_underlines(&mut self) {
        let (text, structure) = (&self.text, &self.structure);
        self.lines.dedup_by(|below, above| {
            let is_underline = structure.block_at(below.range.start).is_some_and(|block| {
                block.kind == BlockKind::Heading
                    && block.range.start < below.range.start
                    && markdown::heading_words(&text[block.range.clone()]).is_some()
            });
            if is_underline {
                above.range.end = below.range.end;
                (above.text, above.end) = (text[above.range.clone()].to_owned(), below.end.clone());
            }
            is_underline
        });
    }

    fn find_pairs(&self) -> Vec<Range<usize>> {
        let comments = &self.structure.comments;
        // Where a marker lacks its partner, any two comments may belong together.
        let all = || Vec::from_iter(comments.first().zip(comments.last()).map(|(first, last)| first.start..last.end));
        let marked = markdown::marked_blocks(&self.text, &self.structure).unwrap_or_else(|_| all());
        let tagged = tags::pairs(&self.text, &self.structure).into_iter().map(|pair| pair.range());
        tagged.chain(marked).map(|bytes| self.line_at(bytes.start)..self.line_at(bytes.end - 1) + 1).collect()
    }

    fn describe(&mut self, index: usize) {
        let (blocks, start) = (&self.structure.blocks, self.lines[index].range.start);
        let number = blocks.partition_point(|block| block.range.end <= start);
        let block = blocks.get(number).filter(|block| block.range.start <= start);
        let is_first = block.is_some_and(|block| block.range.start == start);
        let is_second = block.is_some_and(|block| block.range.start == self.lines[index - 1].range.start);
        let mut later = blocks.iter().skip(number + 1).filter(|later| later.kind != BlockKind::Footnote);
        let is_lead_in = block.zip(later.next()).is_some_and(|(block, next)| block.announces(next, &self.text));
        let heading = block.filter(|block| block.kind == BlockKind::Heading);
        let heading_words = heading.and_then(|block| markdown::heading_words(&self.text[block.range.clone()]));

        let line = &mut self.lines[index];
        line.block = block.map(|block| (number, block.kind));
        line.is_copyable = match line.kind() {
            Some(BlockKind::Heading | BlockKind::Footnote) => true,
            Some(BlockKind::Paragraph) => is_lead_in,
            Some(BlockKind::Table) => is_first || is_second,
            Some(_) => false,
            None => start >= self.structure.body,
        };
        let digits =
            if is_first && line.is_item() { line.text.bytes().take_while(u8::is_ascii_digit).count() } else { 0 };
        let (words, mark) = match heading_words {
            Some(words) => (words, "#"),
            None => (digits..line.text.len(), if digits > 0 { "1" } else { "" }),
        };
        line.words = start + words.start..start + words.end;
        self.lines[index].key = self.rewritten(index, [mark, ""], |_| String::new());
    }
}

fn split(text: &str) -> Vec<TextLine> {
    // A byte order mark stays at the start of its file, whatever becomes of the first line.
    let body = without_bom(text);
    let mut offset = text.len() - body.len();
    let mut lines =
        vec![TextLine { text: text[..offset].to_owned(), range: 0..offset, words: 0..offset, ..TextLine::default() }];
    let mut gap = String::new();
    for whole in body.split_inclusive('\n') {
        let (content, end) = whole.split_at(whole.trim_end_matches(['\r', '\n']).len());
        if content.trim_ascii().is_empty() {
            gap += whole;
        } else {
            let (gap, range) = (std::mem::take(&mut gap), offset..offset + content.len());
            lines.push(TextLine { gap, text: content.to_owned(), end: end.to_owned(), range, ..TextLine::default() });
        }
        offset += whole.len();
    }
    lines.push(TextLine { gap, range: offset..offset, words: offset..offset, ..TextLine::default() });
    lines
}
