//! A file as Claude Code's Markdown parser sees it, with offsets that stay those of the file.

use std::ops::Range;

use bstr::ByteSlice;
use pulldown_cmark::{Event, Options, Parser};

use crate::text::encoding::{is_js_space, without_bom};
use crate::text::markdown::decode_in_place;

pub const COMMENT_START: &str = "<!--";
const COMMENT_END: &str = "-->";
const FENCE: &str = "---";
/// Stands for one byte that is not UTF-8. Like U+FFFD, it is neither a space nor punctuation.
const INVALID: char = '\u{1a}';

pub struct Markup {
    pub text: String,
    pub front_matter: Option<Range<usize>>,
    /// Where the Markdown begins.
    pub body: usize,
}

impl Markup {
    pub fn new(bytes: &[u8]) -> Self {
        let text = decode_in_place(bytes, INVALID);
        let front_matter = front_matter(&text, bytes);
        let after = |inner: &Range<usize>| text[inner.end + FENCE.len()..].trim_start_matches(is_js_space).len();
        let body = front_matter.as_ref().map_or(0, |inner| text.len() - after(inner));

        Self { text, front_matter, body }
    }

    pub fn may_have_front_matter(bytes: &[u8]) -> bool {
        without_bom(bytes).starts_with(FENCE.as_bytes())
    }

    pub fn events(&self) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
        let events = Parser::new_ext(&self.text[self.body..], options).into_offset_iter();
        events.map(|(event, range)| (event, range.start + self.body..range.end + self.body))
    }

    /// What is left of an HTML block without its comments, if it begins with one that is closed.
    pub fn around_comments(&self, block: Range<usize>) -> Option<Vec<Range<usize>>> {
        let raw = &self.text[block.clone()];
        if !raw.trim_start_matches(is_js_space).starts_with(COMMENT_START) || !raw.contains(COMMENT_END) {
            return None;
        }
        let (mut left, mut from) = (Vec::new(), block.start);
        while let Some(start) = self.text[from..block.end].find(COMMENT_START).map(|at| from + at)
            && let Some(length) = self.text[start + COMMENT_START.len()..block.end].find(COMMENT_END)
        {
            left.push(from..start);
            from = start + COMMENT_START.len() + length + COMMENT_END.len();
        }
        left.push(from..block.end);
        Some(left)
    }
}

/// It ends at the next three dashes, even in the middle of a line.
fn front_matter(text: &str, bytes: &[u8]) -> Option<Range<usize>> {
    let rest = without_bom(text).strip_prefix(FENCE)?;
    let spaces = &rest[..rest.len() - rest.trim_start_matches(is_js_space).len()];
    // The line must end in a real LF: `text` has one for each lone CR too.
    let start = bytes[..text.len() - rest.len() + spaces.len()].rfind_byte(b'\n')? + 1;
    Some(start..start + text[start..].find(FENCE)?)
}
