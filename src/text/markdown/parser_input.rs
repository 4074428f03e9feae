//! A file's bytes as the parser must see them, with offsets that stay those of the file.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser};

use crate::text::encoding::without_bom;
use crate::text::lines;

/// The parser's memory is many times its input, so it sees only this much of a file.
pub const MOST_PARSED_BYTES: usize = 2 << 20;

pub struct ParserInput {
    pub text: String,
    /// Where the Markdown begins: after a BOM and front matter.
    pub body: usize,
}

impl ParserInput {
    pub fn new(bytes: &[u8]) -> Self {
        let text = decode_in_place(&bytes[..bytes.len().min(MOST_PARSED_BYTES)], '?');
        let rest = without_bom(text.as_str());
        // The parser's own option would take any later pair of `---` rules for front matter too.
        let front = front_matter(rest).map_or(0, |inner| line_end(rest, inner.end));
        Self { body: text.len() - rest.len() + front, text }
    }

    pub fn parser(&self) -> Parser<'_> {
        Parser::new_ext(&self.text[self.body..], Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES)
    }

    pub fn events<'a>(&self, parser: Parser<'a>) -> impl Iterator<Item = (Event<'a>, Range<usize>)> {
        parser.into_offset_iter().map(|(event, range)| (event, self.in_file(range)))
    }

    pub fn in_file(&self, parsed: Range<usize>) -> Range<usize> {
        parsed.start + self.body..parsed.end + self.body
    }

    /// The whole lines that `range` touches, without blank ones at the end.
    pub fn lines(&self, range: Range<usize>) -> Range<usize> {
        let start = self.text[..range.start].rfind('\n').map_or(0, |newline| newline + 1).max(self.body);
        let content = self.text[range.clone()].trim_end_matches([' ', '\t', '\r', '\n']);
        start..line_end(&self.text, range.start + content.len())
    }
}

fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |newline| offset + newline + 1)
}

/// The text between a first line of `---` and the next such line.
pub fn front_matter(text: &str) -> Option<Range<usize>> {
    let mut lines = lines::spans(text.as_bytes());
    let is_fence = |line: &Range<usize>| text[line.clone()].trim_end() == "---";
    Some(lines.next().filter(is_fence)?.end..lines.find(is_fence)?.start)
}

/// Replaces each invalid byte with one ASCII `filler`, so that offsets stay those of the file.
pub fn decode_in_place(text: &[u8], filler: char) -> String {
    let mut decoded = String::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        decoded.push_str(chunk.valid());
        decoded.extend(chunk.invalid().iter().map(|_| filler));
    }
    if !decoded.contains('\r') {
        return decoded;
    }
    // A lone CR ends a line in Markdown, but the parser misses it after a code fence.
    decoded.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
}
