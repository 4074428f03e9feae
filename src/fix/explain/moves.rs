//! Describes moves and sections by their places in the file as it is today.

use std::ops::Range;

use crate::fix::choose::decided::TOP_ANCHOR;
use crate::fix::choose::moves::Move;
use crate::fix::divide::source::{Content, Source};
use crate::fix::plan::{PlannedMove, PlannedSection};
use crate::fix::read::library::Library;
use crate::fix::read::page::within;
use crate::text::markdown;
use crate::text::{RepoPath, Result};

/// `today` is the snapshot before any edit. If earlier edits moved lines of `source`, `old_lines` has where each was.
pub fn describe(
    today: &Library,
    source: &Source,
    moves: &[Move],
    destinations: &[RepoPath],
    old_lines: Option<&Vec<usize>>,
) -> Result<Vec<PlannedMove>> {
    let (page, parts, old) = (&source.page, &source.parts, today.page(&source.page.path)?);
    let (starts, old_starts) = (page.line_starts(), old.line_starts());
    let old_line = |offset: usize| {
        let line = starts.partition_point(|&start| start <= offset) - 1;
        old_lines.map_or(line, |old_lines| old_lines[line.min(old_lines.len() - 1)])
    };
    let describe = |(moved, to): (&Move, &RepoPath)| {
        let bytes = parts.bytes(&moved.passages);
        let (first, last) = (old_line(bytes.start), old_line(parts.content(page, moved.passages.end - 1).end - 1));
        let [start, end] = [first, last + 1].map(|line| old.size(0..old_starts[line]).bytes() as u64);
        let readers = today.readers().get(&page.path);
        let audiences = today.project.views.iter().filter_map(|view| readers?.audience(view.harness, start..end));
        let inside = within(&page.structure.outline.headings, &bytes, |heading| heading.offset);
        let titles = source.title(moved.section).into_iter().chain(inside.iter().map(|heading| heading.title.as_str()));
        PlannedMove {
            to: to.clone(),
            titles: titles.map(str::to_owned).collect(),
            shape: moved.shape,
            bytes: page.size(bytes).bytes() as u64,
            lines: first + 1..=last + 1,
            when: moved.when.clone(),
            audiences: audiences.collect(),
        }
    };
    Ok(moves.iter().zip(destinations).map(describe).collect())
}

/// The entries of a plan file that lead to the same `moves`. `source` is the file as it is today.
pub fn sections(source: &Source, moves: &[PlannedMove]) -> Vec<PlannedSection> {
    let (page, parts, starts) = (&source.page, &source.parts, source.page.line_starts());
    let line = |offset: usize| starts.partition_point(|&start| start <= offset);
    let move_of = |passage: usize| {
        let line = line(parts.passages[passage].range.start);
        let next = moves.partition_point(|moved| *moved.lines.end() < line);
        moves.get(next).is_some_and(|moved| moved.lines.contains(&line)).then_some(next)
    };
    let anchors = markdown::heading_anchors(&page.structure.outline.headings);
    let (mut entries, mut last_move) = (Vec::new(), None);
    let has_empty_top = parts.sections[0].own.is_empty();
    for (index, section) in parts.sections.iter().enumerate().skip(usize::from(has_empty_top)) {
        let mut add = |passages: Range<usize>, is_part: bool, moved: Option<usize>| {
            let bytes = parts.bytes(&passages);
            let cut = source.surroundings.cut_at.clamp(bytes.start, bytes.end)..bytes.end;
            let is_first_entry = moved.is_some() && std::mem::replace(&mut last_move, moved) != moved;
            entries.push(PlannedSection {
                anchor: section.heading.map_or(TOP_ANCHOR, |heading| &anchors[heading]).to_owned(),
                title: source.title(index).map(str::to_owned),
                bytes: page.size(bytes.clone()).bytes() as u64,
                cut_bytes: page.size(cut).bytes() as u64,
                holds_rules: source.content(index) == Content::Rules,
                lines: is_part.then(|| line(bytes.start)..=line(parts.content(page, passages.end - 1).end - 1)),
                to: moved.map(|moved| moves[moved].to.clone()),
                when: moved.filter(|_| is_first_entry).map(|moved| moves[moved].when.clone()),
            });
        };
        let with_heading = section.own.start.saturating_sub(1)..section.own.end;
        let text = parts.without_last_dividers(section.own.clone());
        if text.is_empty() {
            // Its heading moves, or stays above the pointer to its subsections.
            let moved = move_of(with_heading.start).or_else(|| section.body().next().and_then(move_of));
            add(with_heading, false, moved);
            continue;
        }
        let own: Vec<_> = section.own.clone().map(|passage| (passage, move_of(passage))).collect();
        if own[..text.len()].iter().all(|(_, moved)| *moved == own[0].1) {
            add(with_heading, false, own[0].1);
            continue;
        }
        for part in own.chunk_by(|a, b| a.1 == b.1).filter(|part| part[0].1.is_some()) {
            add(part[0].0..part[0].0 + part.len(), true, part[0].1);
        }
    }
    entries
}
