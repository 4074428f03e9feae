//! The text that Claude Code sends for a file.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;
use pulldown_cmark::{Event, Tag};

use super::markup::{COMMENT_START, Markup};
use crate::text::encoding::is_js_space;

pub fn sent(bytes: &[u8]) -> Cow<'_, str> {
    match untrimmed(bytes) {
        Cow::Borrowed(text) => text.trim_matches(is_js_space).into(),
        Cow::Owned(text) => text.trim_matches(is_js_space).to_owned().into(),
    }
}

pub fn untrimmed(bytes: &[u8]) -> Cow<'_, str> {
    let with_lf = |part: &Range<usize>| bytes[part.clone()].to_str_lossy().replace("\r\n", "\n").replace('\r', "\n");
    match &kept_parts(bytes)[..] {
        [only] => bytes[only.clone()].to_str_lossy(),
        parts => parts.iter().map(with_lf).collect(),
    }
}

/// All but front matter and the comments that begin a top-level block. There is one part unless a comment goes.
pub fn kept_parts(bytes: &[u8]) -> Vec<Range<usize>> {
    let has_comment = bytes.contains_str(COMMENT_START);
    if !has_comment && !Markup::may_have_front_matter(bytes) {
        return Vec::from_iter(Some(0..bytes.len()));
    }
    let markup = Markup::new(bytes);
    let (mut kept, mut from, mut depth) = (Vec::new(), markup.body, 0);
    for (event, range) in has_comment.then(|| markup.events()).into_iter().flatten() {
        if depth == 0 && event == Event::Start(Tag::HtmlBlock) {
            // To Claude Code's parser, a block holds its indentation and the empty lines after it.
            let start = markup.text[..range.start].trim_end_matches(' ').len().max(from);
            let end = markup.text.len() - markup.text[range.end..].trim_start_matches(['\r', '\n']).len();
            if let Some(left) = markup.around_comments(start..end) {
                let has_text = left.iter().any(|part| !markup.text[part.clone()].chars().all(is_js_space));
                kept.push(from..start);
                if has_text {
                    kept.extend(left);
                }
                from = end;
            }
        }
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
    }
    kept.push(from..bytes.len());
    kept
}
