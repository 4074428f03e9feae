//! A Markdown file as `fix` reads it: the stored text, its structure, and what must stay as it is.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use bstr::ByteSlice;
use foldhash::quality::FixedState;

use super::size::Size;
use super::tags::{self, TagKind, TagPair};
use crate::repo::snapshot::{File, Kind, MAX_DOCUMENT_BYTES, Snapshot};
use crate::text::markdown::{self, Block, BlockKind, Heading, Link, MOST_PARSED_BYTES, Structure};
use crate::text::{Error, RepoPath, Result, lines, words};

const NOT_TEXT: &str = "is not UTF-8, or has a NUL byte";

pub struct Page {
    /// The real file.
    pub path: RepoPath,
    /// As git stores it.
    pub text: String,
    pub structure: Structure,
    pub tags: Vec<TagPair>,
    pub line_end: &'static str,
    /// Whether a checkout turns its LFs into CRLFs.
    pub adds_cr: bool,
    /// Why the file must not be edited at all, to follow "it".
    pub frozen: Option<String>,
    /// Protected sections and blocks between markers, in which not a byte may change.
    pub sealed: Vec<Range<usize>>,
    line_starts: OnceCell<Vec<usize>>,
}

/// A line that defines a link label or a footnote again. It has no effect while the first definition is above it.
pub struct Redefinition {
    pub line: Range<usize>,
    /// The index of the first.
    pub definition: usize,
}

impl Page {
    /// `path` is that of a real file.
    pub fn read(snapshot: &Snapshot, path: &RepoPath) -> Result<Self> {
        let file = match snapshot.entry(path)? {
            Some(entry) if entry.kind == Kind::File => File { path: path.clone(), id: entry.id },
            _ => return Err(Error::new(format!("{path} is not a tracked file"))),
        };
        let stored = snapshot.open_stored(&file, MAX_DOCUMENT_BYTES)?.text()?;
        let checked_out = snapshot.open(&file, MAX_DOCUMENT_BYTES)?.text()?;
        let mut page = Self::new(file.path, &stored);
        page.adds_cr = checked_out.len() > stored.len() && checked_out.contains_str("\r\n");
        if !checked_out.is_utf8() || checked_out.contains(&0) {
            page.frozen = Some(NOT_TEXT.to_owned());
        }
        Ok(page)
    }

    pub fn new(path: RepoPath, stored: &[u8]) -> Self {
        let structure = Structure::parse(stored);
        let text = stored.to_str().map_or_else(|_| markdown::decode_in_place(stored, '?'), str::to_owned);
        let blocks = markdown::marked_blocks(&text, &structure);
        let frozen = match &blocks {
            _ if !stored.is_utf8() || stored.contains(&0) => Some(NOT_TEXT.to_owned()),
            _ if structure.is_partial => Some(format!("is over {}", words::bytes(MOST_PARSED_BYTES as u64))),
            &Err(at) => {
                Some(format!("has a begin or end marker without its partner on line {}", lines::line_at(stored, at)))
            }
            Ok(_) => None,
        };
        let line_end = match text.find(['\r', '\n']).map(|end| &stored[end..]) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        };
        let (tags, sealed) = (tags::pairs(&text, &structure), blocks.unwrap_or_default());
        Self { path, text, structure, tags, line_end, adds_cr: false, frozen, sealed, line_starts: OnceCell::new() }
    }

    /// As checked out.
    pub fn size(&self, range: Range<usize>) -> Size {
        Size::of(&self.text[range], self.adds_cr)
    }

    pub fn may_edit(&self, range: &Range<usize>) -> bool {
        self.frozen.is_none()
            && !self.sealed.iter().any(|sealed| overlap(sealed, range))
            && !self.tags.iter().any(|pair| pair.kind == TagKind::Custom && overlap(&pair.range(), range))
    }

    /// The offset in the stored text of the character at an offset in the checked-out one.
    pub fn stored_offset(&self, checked_out: usize) -> usize {
        if !self.adds_cr {
            return self.text.floor_char_boundary(checked_out);
        }
        let ends = self.text.match_indices('\n').enumerate();
        let added = ends.take_while(|(added, (offset, _))| offset + added < checked_out).count();
        self.text.floor_char_boundary(checked_out - added)
    }

    /// The offset at which each line begins, and then the end of the text.
    pub fn line_starts(&self) -> &[usize] {
        let find = || lines::spans(self.text.as_bytes()).map(|span| span.start).chain([self.text.len()]).collect();
        self.line_starts.get_or_init(find)
    }

    /// The line that holds the byte at `offset`, counted from 0.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    pub fn headings_in(&self, range: &Range<usize>) -> &[Heading] {
        within(&self.structure.outline.headings, range, |heading| heading.offset)
    }

    pub fn blocks_in(&self, range: &Range<usize>) -> &[Block] {
        within(&self.structure.blocks, range, |block| block.range.start)
    }

    /// Those whose destinations are written in `range`.
    pub fn links_in(&self, range: &Range<usize>) -> &[Link] {
        within(&self.structure.links, range, |link| link.written.start)
    }

    /// The words of the heading at `offset`, if it is one whose level can change.
    pub fn heading_words(&self, offset: usize) -> Option<Range<usize>> {
        let block = &self.structure.block_at(offset).filter(|block| block.kind == BlockKind::Heading)?.range;
        let words = markdown::heading_words(&self.text[block.clone()])?;
        Some(block.start + words.start..block.start + words.end)
    }

    /// Whether no line of prose has a space beyond this column, which is how linters judge the length of a line.
    pub fn is_wrapped_at(&self, columns: usize) -> bool {
        let is_prose = |kind| matches!(kind, BlockKind::Paragraph | BlockKind::Item | BlockKind::Quote);
        let prose = self.structure.blocks.iter().filter(|block| is_prose(block.kind));
        prose.flat_map(|block| self.text[block.range.clone()].split(['\r', '\n'])).all(|line| {
            let is_one_link = line.starts_with(['[', '!']) && line.ends_with(')');
            is_one_link || !line.trim_end().chars().skip(columns).any(is_blank)
        })
    }

    pub fn redefinitions(&self) -> Vec<Redefinition> {
        let definitions = &self.structure.definitions;
        let first: HashMap<_, _> =
            (0..definitions.len()).rev().map(|index| (&definitions[index].label, index)).collect();
        let later = definitions.first().map_or(&[][..], |top| &self.line_starts()[self.line_at(top.range.start)..]);
        let redefinition = |ends: &[usize]| {
            let line =
                self.text[ends[0]..ends[1]].trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-*+.)".contains(c));
            let label = line.strip_prefix('[')?.split_once("]:")?.0.split_whitespace().collect::<Vec<_>>().join(" ");
            let definition = *first.get(&label.to_lowercase().to_uppercase())?;
            let is_again =
                definitions[definition].range.start < ends[0] && !self.structure.outline.is_verbatim(ends[1] - 1);
            is_again.then(|| Redefinition { line: ends[0]..ends[1], definition })
        };
        later.windows(2).filter_map(redefinition).collect()
    }

    /// A digest of some text without what a move may change: link destinations, a heading's marks, an item's number and
    /// line ends.
    pub fn digest(&self, range: &Range<usize>) -> u64 {
        let range = match self.heading_words(range.start).filter(|words| range.start < words.end) {
            Some(words) => range.start.max(words.start).min(range.end)..range.end.min(words.end),
            None => range.clone(),
        };
        let end = range.start + self.text[range.clone()].trim_end_matches(is_blank).len();
        let mut hasher = FixedState::default().build_hasher();
        let mut add = |text: &str| {
            text.split(['\r', '\n']).filter(|line| !line.is_empty()).for_each(|line| line.hash(&mut hasher))
        };
        let mut start = written_number(&self.text, range.start).map_or(range.start, |digits| digits.end.min(end));
        for link in self.links_in(&(start..end)) {
            add(&self.text[start..link.written.start]);
            start = link.written.end.min(end);
        }
        add(&self.text[start..end]);
        hasher.finish()
    }
}

/// The digits of the numbered item whose line begins at `start`.
pub fn written_number(text: &str, start: usize) -> Option<Range<usize>> {
    let item = text[start..].trim_start_matches(' ');
    let rest = item.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_item = rest.len() < item.len() && rest.starts_with(['.', ')']) && rest[1..].starts_with(is_blank);
    is_item.then(|| text.len() - item.len()..text.len() - rest.len())
}

/// Those of `items`, which are in the order of the file, that begin in `range`.
pub fn within<'a, T>(items: &'a [T], range: &Range<usize>, start: impl Fn(&T) -> usize) -> &'a [T] {
    let rest = &items[items.partition_point(|item| start(item) < range.start)..];
    &rest[..rest.partition_point(|item| start(item) < range.end)]
}

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

pub fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n')
}
