//! Names what moved text is about, in the text's own words.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use crate::fix::divide::passages::{Passage, Role};
use crate::fix::divide::rules;
use crate::fix::read::page::{Page, within};
use crate::text::lines;
use crate::text::words;

const MOST_TOPIC_CHARS: usize = 72;
const FEWEST_TOPIC_BYTES: usize = 8;
/// A longer name says more, up to this length.
const TELLING_NAME_BYTES: usize = 20;
const ENOUGH_HEADINGS: usize = 3;
const SEPARATOR: &str = "; ";

/// Where a topic comes from, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    /// With its level, or 0 for one such as "Never", which must not go unnamed.
    Heading(u8),
    /// Bold text that a line begins with.
    Bold,
    /// Code that a block begins with, or the first cell of a table's row.
    Lead,
    /// Bold text that a nested item begins with.
    Nested,
    /// A name in code, further into a block.
    Mention,
    FirstWords,
}

impl Origin {
    /// A lesser kind of topic only makes a short list this long.
    fn fills_up_to(self, room: usize) -> usize {
        match self {
            Self::Heading(_) | Self::Bold => usize::MAX,
            Self::Lead => 8 + room / 100,
            Self::Nested | Self::Mention => 3 + room / 80,
            Self::FirstWords => 2,
        }
    }
}

struct Topic {
    origin: Origin,
    offset: usize,
    /// The bytes that it stands for, or that its mentions take.
    weight: usize,
}

/// The best topics that fit in `room` bytes, in the order of the text, as Markdown without links or imports.
pub fn list(page: &Page, passages: &[Passage], room: usize) -> String {
    let mut all = Vec::new();
    passages.iter().for_each(|passage| gather(page, passage, &mut all));
    // Subsections say enough by themselves.
    if all.iter().filter(|(topic, _)| matches!(topic.origin, Origin::Heading(_))).count() >= ENOUGH_HEADINGS {
        all.retain(|(topic, _)| matches!(topic.origin, Origin::Heading(_)));
    } else {
        let texts = passages.split(|passage| passage.role == Role::Pointer);
        all.extend(texts.flat_map(|passages| mentions(page, passages)));
    }
    all.sort_by_key(|(Topic { origin, weight, .. }, _)| match origin {
        Origin::Heading(_) | Origin::FirstWords => (*origin, Reverse(0)),
        _ => (*origin, Reverse(*weight)),
    });
    let (mut chosen, mut used): (Vec<(usize, String)>, _) = (Vec::new(), 0);
    for (topic, written) in all {
        if chosen.len() >= topic.origin.fills_up_to(room) || used + FEWEST_TOPIC_BYTES > room {
            break;
        }
        let text = plain(written);
        let is_news = text.contains(char::is_alphanumeric) && chosen.iter().all(|(_, known)| !repeats(&text, known));
        if is_news && used + text.len() <= room {
            used += text.len() + SEPARATOR.len();
            chosen.push((topic.offset, text));
        }
    }
    chosen.sort_unstable();
    chosen.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(SEPARATOR)
}

fn repeats(text: &str, known: &str) -> bool {
    let name = text.trim_matches('`');
    known == text || (name != text && known.contains(name))
}

fn is_name(code: &str) -> bool {
    (4..=MOST_TOPIC_CHARS).contains(&code.len())
        && !code.contains([' ', '`'])
        && !matches!(code, "true" | "false" | "null")
}

fn is_distinct(code: &str) -> bool {
    let inner = code.trim_matches(|c: char| !c.is_alphanumeric());
    inner.chars().skip(1).any(|c| c.is_uppercase() || "_./".contains(c))
}

/// The names in code that a task could turn on: `TaskQueue` or `uv.lock`, but no plain word such as `internal`.
fn mentions<'a>(page: &'a Page, passages: &[Passage]) -> Vec<(Topic, &'a str)> {
    let (Some(first), Some(last)) = (passages.first(), passages.last()) else { return Vec::new() };

    let (mut found, mut places) = (Vec::new(), HashMap::new());
    let spans = within(&page.structure.code_spans, &(first.range.start..last.range.end), |span| span.range.start);
    for span in spans.iter().filter(|span| is_name(&span.text) && is_distinct(&span.text)) {
        let place = *places.entry(span.text.trim_end_matches("()")).or_insert_with(|| {
            let topic = Topic { origin: Origin::Mention, offset: span.range.start, weight: 0 };
            found.push((topic, &page.text[span.range.clone()]));
            found.len() - 1
        });
        found[place].0.weight += span.text.len().min(TELLING_NAME_BYTES);
    }
    found
}

/// Adds the topics of a passage, each with its words as they are written.
fn gather<'a>(page: &'a Page, passage: &Passage, topics: &mut Vec<(Topic, &'a str)>) {
    let block = passage.range.start..passage.first_end;
    let mut add = |origin, range: Range<usize>, written| {
        topics.push((Topic { origin, offset: range.start, weight: range.len() }, written));
    };
    if passage.role == Role::Table {
        lines(page, &block).skip(2).for_each(|(range, row)| add(Origin::Lead, range, first_cell(row)));
    }
    let text = page.text[block.clone()].trim_start();
    let text = match passage.role {
        Role::Heading => {
            for heading in within(&page.structure.outline.headings, &block, |heading| heading.offset) {
                let written = text.lines().next().unwrap_or_default().trim_matches(['#', ' ']);
                let title = if written.contains(['<', '[']) { &heading.title } else { written };
                let level = if rules::is_general(&heading.title) { 0 } else { heading.level };
                add(Origin::Heading(level), block.clone(), title);
            }
            return;
        }
        Role::Row => return add(Origin::Lead, block, first_cell(text)),
        Role::Item => text.split_once(char::is_whitespace).unwrap_or_default().1.trim_start(),
        Role::Other if text.starts_with('>') => text.trim_start_matches(['>', ' ']),
        Role::Paragraph => text,
        _ => return,
    };
    let bold = |text: &'a str| Some(text.strip_prefix("**")?.split_once("**")?.0);
    // Some authors write a paragraph as one labelled line after another.
    for (range, line) in lines(page, &block).skip(1) {
        let item = line.trim_start().strip_prefix("- ").or_else(|| line.trim_start().strip_prefix("* "));
        if let Some(label) = bold(item.unwrap_or(line)).filter(|label| label.starts_with(char::is_uppercase)) {
            add(if item.is_some() { Origin::Nested } else { Origin::Bold }, range, label);
        }
    }
    let spans = within(&page.structure.code_spans, &block, |span| span.range.start);
    let lead = spans.first().filter(|span| is_name(&span.text) && span.range.start + text.len() == block.end);
    match (bold(text), lead) {
        (Some(label), _) => add(Origin::Bold, passage.range.clone(), label),
        (_, Some(span)) => add(Origin::Lead, passage.range.clone(), &page.text[span.range.clone()]),
        _ => add(Origin::FirstWords, passage.range.clone(), text),
    }
}

fn first_cell(row: &str) -> &str {
    row.trim_start_matches(['|', ' ']).split('|').next().unwrap_or_default()
}

fn lines<'a>(page: &'a Page, range: &Range<usize>) -> impl Iterator<Item = (Range<usize>, &'a str)> {
    let (start, text) = (range.start, &page.text[range.clone()]);
    lines::spans(text.as_bytes()).map(move |span| (start + span.start..start + span.end, &text[span]))
}

/// The first clause of `text`, with no markup but code spans.
fn plain(text: &str) -> String {
    let text = words::clip(text, 4 * MOST_TOPIC_CHARS);
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").replace(" vs. ", " vs ");
    let ends = [". ", "; ", " (", " — ", "]("].iter().filter_map(|end| text.find(end));
    let mut clause = &text[..ends.min().unwrap_or(text.len())];
    let mut is_cut_short = false;
    if let Some((limit, _)) = clause.char_indices().nth(MOST_TOPIC_CHARS) {
        let pauses = [", ", ": ", " + "].iter().filter_map(|pause| clause[..limit].rfind(pause));
        let pause = pauses.max().filter(|&pause| pause >= limit / 4);
        is_cut_short = pause.is_none();
        clause = &clause[..pause.or_else(|| clause[..limit].rfind(' ')).unwrap_or(limit)];
    }
    let keeps_code = clause.matches('`').count().is_multiple_of(2) && !clause.contains("``");
    let parts = clause.split('`').enumerate().map(|(index, part)| match keeps_code && index % 2 == 1 {
        true => format!("`{part}`"),
        false => part.replace(['*', '[', ']', '<', '>', '\\', '|', '~', '@'], ""),
    });
    let clause = parts.collect::<String>().replace(" @", " ").replace(char::is_control, "");
    clause.trim_end_matches(['.', ':', ',', ' ']).to_owned() + if is_cut_short { "…" } else { "" }
}
