//! Links, and where in the text their destinations are written.

use std::ops::Range;

/// A place where a destination is written: an inline link or image, a reference definition, or an HTML attribute.
pub struct Link {
    /// The whole link, definition or tag.
    pub range: Range<usize>,
    /// Without Markdown's escapes, but still percent-encoded.
    pub destination: String,
    /// The destination as written, without `<>` or quotes.
    pub written: Range<usize>,
}

/// `[label]: destination` or `[^label]: text`.
pub struct Definition {
    /// Whole lines.
    pub range: Range<usize>,
    /// In one case, and with a `^` for a footnote.
    pub label: String,
}

/// `[text][label]`, `[label]` or `[^label]`, where the label is defined.
pub struct Reference {
    pub range: Range<usize>,
    /// An index into the file's definitions.
    pub definition: usize,
}

/// Finds the destination that follows the first unescaped `opener` in `text[range]`.
pub(super) fn written_after(text: &str, range: Range<usize>, opener: &str) -> Option<Range<usize>> {
    let text = &text[..range.end];
    let opened = unescaped(text, range.start).find(|&(offset, _)| text[offset..].starts_with(opener))?.0;
    let mut rest = text[opened + opener.len()..].trim_start_matches([' ', '\t']);
    if rest.starts_with(['\r', '\n']) {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n', '>']);
    }
    let is_bracketed = rest.starts_with('<');
    let start = text.len() - rest.len() + usize::from(is_bracketed);
    let mut depth = 0;
    let end = unescaped(text, start).find(|&(_, c)| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        if is_bracketed { c == '>' } else { depth < 0 || c.is_ascii_whitespace() }
    });
    Some(start..end.map_or(text.len(), |(offset, _)| offset))
}

/// The characters from `start` that no backslash escapes, with their offsets.
fn unescaped(text: &str, start: usize) -> impl Iterator<Item = (usize, char)> {
    let mut after_backslash = false;
    text[start..].char_indices().map(move |(index, c)| (start + index, c)).filter(move |&(_, c)| {
        let is_escaped = after_backslash && c.is_ascii_punctuation();
        after_backslash = c == '\\' && !is_escaped;
        !is_escaped
    })
}
