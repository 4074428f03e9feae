//! The tags and comments in a piece of raw HTML. Only as much of HTML as Markdown files use.

use std::ops::Range;

pub enum Piece<'a> {
    Text(&'a str),
    Comment,
    Open(Tag<'a>),
    Close(&'a str),
}

pub struct Tag<'a> {
    pub name: &'a str,
    /// Everything after the name, and the offset at which that begins.
    rest: &'a str,
    offset: usize,
}

impl Tag<'_> {
    /// Where the value of the attribute `wanted` is written, without its quotes.
    pub fn attribute(&self, wanted: &str) -> Option<Range<usize>> {
        let mut rest = self.rest;
        loop {
            let (before, after) = rest.split_once('=')?;
            let after = after.trim_start();
            let (value, length) = match after.chars().next()? {
                quote @ ('"' | '\'') => (&after[1..], after[1..].find(quote)?),
                _ => (after, after.find(char::is_whitespace).unwrap_or(after.len())),
            };
            if before.split_whitespace().next_back().is_some_and(|name| name.eq_ignore_ascii_case(wanted)) {
                let start = self.offset + self.rest.len() - value.len();
                return Some(start..start + length);
            }
            rest = value[length..].strip_prefix(['"', '\'']).unwrap_or(&value[length..]);
        }
    }
}

/// Where each path is written in `text[value]`, the value of a `srcset` such as `a.png 1x, b.png 2x`.
pub fn image_sources(text: &str, value: Range<usize>) -> Vec<Range<usize>> {
    let (mut sources, mut rest) = (Vec::new(), &text[value.clone()]);
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        let Some(word) = rest.split_whitespace().next() else { return sources };
        let (start, path) = (value.end - rest.len(), word.trim_end_matches(','));
        sources.push(start..start + path.len());
        rest = rest[path.len()..].split_once(',').map_or("", |(_, next)| next);
    }
}

/// The level of `h1` to `h6`.
pub fn heading_level(name: &str) -> Option<u8> {
    match name.as_bytes() {
        [b'h' | b'H', digit @ b'1'..=b'6'] => Some(digit - b'0'),
        _ => None,
    }
}

/// Splits `text[range]`. The ranges are offsets in `text`.
pub fn pieces(text: &str, range: Range<usize>) -> impl Iterator<Item = (Piece<'_>, Range<usize>)> {
    let mut offset = range.start;
    std::iter::from_fn(move || {
        let rest = Some(&text[offset..range.end]).filter(|rest| !rest.is_empty())?;
        let (piece, length) = markup(rest, offset).unwrap_or_else(|| {
            let length = rest.bytes().skip(1).position(|byte| byte == b'<').map_or(rest.len(), |next| next + 1);
            (Piece::Text(&rest[..length]), length)
        });
        offset += length;
        Some((piece, offset - length..offset))
    })
}

/// The comment or tag that `text` begins with, and its length. An unclosed one runs to the end, as in a browser.
fn markup(text: &str, offset: usize) -> Option<(Piece<'_>, usize)> {
    if text.starts_with("<!--") {
        return Some((Piece::Comment, text.find("-->").map_or(text.len(), |end| end + 3)));
    }
    let named = text.strip_prefix("</").or_else(|| text.strip_prefix('<'))?;
    let after = named.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
    let name = Some(&named[..named.len() - after.len()]).filter(|name| name.starts_with(char::is_alphabetic))?;
    let mut quote = None;
    let end = after.find(|c| {
        match quote {
            None if c == '"' || c == '\'' => quote = Some(c),
            Some(open) if c == open => quote = None,
            _ => {}
        }
        c == '>' && quote.is_none()
    });
    let start = text.len() - after.len();
    let tag = Tag { name, rest: &after[..end.unwrap_or(after.len())], offset: offset + start };
    let piece = if text.starts_with("</") { Piece::Close(name) } else { Piece::Open(tag) };
    Some((piece, end.map_or(text.len(), |end| start + end + 1)))
}

/// Decodes the entities that escaping puts in a title or a destination.
pub fn unescape(text: &str) -> String {
    [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&nbsp;", "\u{a0}"), ("&amp;", "&")]
        .iter()
        .fold(text.to_owned(), |text, (entity, plain)| text.replace(entity, plain))
}
