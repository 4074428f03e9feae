//! The sentence in a pointer that says when to read the moved text.

use std::ops::Range;

use super::topics;
use crate::fix::divide::rules;
use crate::fix::divide::source::Source;

/// The topics of `passages`, in at most `most_bytes`. Longer text may have more of them.
fn topics_of(source: &Source, passages: &Range<usize>, most_bytes: usize) -> String {
    let room = (source.parts.bytes(passages).len() / 16).clamp(70, 800).min(most_bytes);
    topics::list(&source.page, &source.parts.passages[passages.clone()], room)
}

pub fn sentence(source: &Source, passages: &Range<usize>, most_topic_bytes: usize) -> String {
    let [first, last] = [passages.start, passages.end - 1].map(|passage| source.parts.passages[passage].section);
    let (opening, before_topics) = if (first..=last).any(|section| source.always_applies(section)) {
        ("It holds rules that always apply: read it before any change", ". It covers")
    } else if rules::has_rule(&source.page.text[source.parts.bytes(passages)]) {
        ("Read and follow it before work on this topic", " or on")
    } else {
        ("Read it before work on this topic", " or on")
    };
    match topics_of(source, passages, most_topic_bytes).as_str() {
        "" => format!("{opening}."),
        topics => format!("{opening}{before_topics}: {}", with_full_stop(topics)),
    }
}

/// The line to add to the `pointer` of an earlier run, which now stands for `passages` too. Empty if there is no news.
pub fn addition(source: &Source, pointer: usize, passages: &Range<usize>, most_topic_bytes: usize) -> String {
    let pointer = &source.parts.passages[pointer];
    let pointer = pointer.range.start..pointer.first_end;
    // The topics that a pointer gathers over many runs must not crowd out the text.
    let room = (most_topic_bytes.min(500) * 2 + 200).saturating_sub(pointer.len());
    let topics = topics_of(source, passages, most_topic_bytes.min(room));
    if source.page.text[pointer.clone()].contains(&topics) || !source.page.may_edit(&pointer) {
        return String::new();
    }
    format!("Also: {}", with_full_stop(&topics))
}

fn with_full_stop(topics: &str) -> String {
    format!("{topics}{}", if topics.ends_with(['…', '?', '!', '。']) { "" } else { "." })
}

/// A few words for text that has no title.
pub fn first_topic(source: &Source, passage: usize) -> String {
    topics::list(&source.page, &source.parts.passages[passage..=passage], usize::MAX)
}
