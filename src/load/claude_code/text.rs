//! The text that Claude Code sends for a file.

use std::borrow::Cow;

use bstr::ByteSlice;
use pulldown_cmark::{Event, Tag};

use super::markup::{COMMENT_START, Markup, is_space};

pub fn sent(bytes: &[u8]) -> Cow<'_, str> {
    match untrimmed(bytes) {
        Cow::Borrowed(text) => text.trim_matches(is_space).into(),
        Cow::Owned(text) => text.trim_matches(is_space).to_owned().into(),
    }
}

/// Without front matter, and without the comments that begin a top-level block.
pub fn untrimmed(bytes: &[u8]) -> Cow<'_, str> {
    let has_comment = bytes.contains_str(COMMENT_START);
    if !has_comment && !Markup::may_have_front_matter(bytes) {
        return decode(bytes);
    }
    let markup = Markup::new(bytes);
    let (mut kept, mut from, mut depth) = (Vec::new(), markup.body, 0);
    for (event, range) in has_comment.then(|| markup.events()).into_iter().flatten() {
        if depth == 0 && event == Event::Start(Tag::HtmlBlock) {
            // To Claude Code's parser, a block holds its indentation and the empty lines after it.
            let start = markup.text[..range.start].trim_end_matches(' ').len().max(from);
            let end = markup.text.len() - markup.text[range.end..].trim_start_matches(['\r', '\n']).len();
            if let Some(left) = markup.around_comments(start..end) {
                let has_text = left.iter().any(|part| !markup.text[part.clone()].chars().all(is_space));
                kept.push(from..start);
                kept.extend(left.into_iter().filter(|_| has_text));
                from = end;
            }
        }
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
    }
    if kept.is_empty() {
        return decode(&bytes[from..]);
    }
    kept.push(from..bytes.len());
    kept.into_iter().map(|part| decode(&bytes[part]).replace("\r\n", "\n").replace('\r', "\n")).collect()
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // Checking first is several times quicker for the usual, valid file.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}
