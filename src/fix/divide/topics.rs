//! Divides a file into topics, which `fix` moves whole: the sections at its top level, below its title.

use std::ops::Range;

use super::passages::Parts;

/// Agents read a longer file only in part.
pub const LARGEST_MOVED_FILE_BYTES: usize = 30_000;
/// A smaller topic shares its file and its pointer with small neighbours.
const SMALL_TOPIC_BYTES: usize = 1000;

pub struct Topic {
    /// With its heading.
    pub passages: Range<usize>,
    pub kind: TopicKind,
    /// The passages at which the text that it gives may begin, in order.
    pub starts: Vec<usize>,
    /// Its size, or that of the largest section of a run.
    weight: usize,
    /// The section that it lies in.
    parent: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TopicKind {
    /// The text above the first topic. It moves last, and gives only as much of its end as is needed.
    Opening,
    Whole,
    /// It is too large to be one topic, and has no subheadings. It gives only as much of its end as is needed.
    Long,
    /// Small neighbours. As many of the last ones move as are needed.
    Run,
}

/// The opening and then the topics. Together they hold each passage once, in order.
pub fn topics(parts: &Parts, file_bytes: usize) -> Vec<Topic> {
    let title = parts.title.map(|title| parts.sections[title].children.as_slice()).unwrap_or_default();
    let top_level = title.iter().chain(parts.sections[0].children.iter().filter(|&&top| Some(top) != parts.title));
    let opening = 0..parts.sections[parts.title.unwrap_or(0)].own.end;
    let starts = opening.clone().collect();
    let mut topics = vec![Topic { passages: opening, kind: TopicKind::Opening, starts, weight: 0, parent: 0 }];
    let is_too_large = |bytes: usize| bytes > LARGEST_MOVED_FILE_BYTES || bytes * 4 > file_bytes * 3;

    let mut pending: Vec<_> = top_level.rev().copied().collect();
    while let Some(index) = pending.pop() {
        let section = &parts.sections[index];
        let (mut passages, mut parent) = (section.with_heading(), section.parent.unwrap_or(0));
        if is_too_large(parts.bytes(&passages).len()) && !section.children.is_empty() {
            (passages.end, parent) = (section.own.end, index);
            pending.extend(section.children.iter().rev());
        }
        let weight = parts.bytes(&passages).len();
        let joins = |last: &&mut Topic| {
            last.kind != TopicKind::Opening && last.parent == parent && last.weight.max(weight) < SMALL_TOPIC_BYTES
        };
        if let Some(run) = topics.last_mut().filter(joins) {
            (run.kind, run.passages.end, run.weight) = (TopicKind::Run, passages.end, run.weight.max(weight));
            run.starts.push(passages.start);
        } else if is_too_large(weight) {
            topics.push(Topic { starts: passages.clone().collect(), passages, kind: TopicKind::Long, weight, parent });
        } else {
            topics.push(Topic { starts: vec![passages.start], passages, kind: TopicKind::Whole, weight, parent });
        }
    }
    topics
}
