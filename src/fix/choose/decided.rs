//! The moves that the maintainer has decided on, in a plan file or with `--move`, and the text that is to stay.

use std::ops::Range;

use super::moves::{Grouper, Groups, Move, Style};
use crate::fix::divide::passages::Role;
use crate::fix::divide::source::{Pin, Source};
use crate::fix::read::page::is_blank;
use crate::fix::request::{Action, Decision, SectionName};
use crate::text::{Error, Result, lines, words};

/// The anchor of the text above any heading.
pub const TOP_ANCHOR: &str = "top";

#[derive(Default)]
pub struct Decided {
    pub moves: Vec<Move>,
    /// Counted from 0.
    pub kept_lines: Vec<Range<usize>>,
}

/// Follows the `decisions` on one file. One on a subsection or on some lines overrides one on the section around it.
pub fn follow(source: &Source, decisions: &[&Decision]) -> Result<Decided> {
    let parts = &source.parts;
    let mut targets = Vec::new();
    for &decision in decisions {
        let located = |error: Error| error.at(&decision.origin);
        let section = find(source, &decision.section).map_err(located)?;
        let part = decision.lines.as_ref().map(|lines| part(source, section, *lines.start(), *lines.end()));
        targets.push((part.transpose().map_err(located)?, section, decision));
    }
    targets.sort_by_key(|(part, section, _)| (part.as_ref().map(|part| part.start), *section));
    let mut is_listed = vec![false; parts.sections.len()];
    targets.iter().for_each(|&(_, section, _)| is_listed[section] = true);
    // For each section, the nearest one at or above it that is listed.
    let mut listed_as = Vec::new();
    for (index, section) in parts.sections.iter().enumerate() {
        listed_as.push(section.parent.filter(|_| !is_listed[index]).map_or(index, |parent| listed_as[parent]));
    }

    let (mut groups, mut is_kept): (Groups, _) = (vec![None; parts.passages.len()], vec![false; parts.passages.len()]);
    // For each passage, the index of the target that decides on it.
    let mut deciders = vec![None; parts.passages.len()];
    for (index, (part, section, decision)) in targets.iter().enumerate() {
        let own = &parts.sections[*section].own;
        // A plan that lists subsections speaks of them one by one.
        let lists_subsections = parts.sections[*section].children.iter().any(|&child| is_listed[child]);
        let is_own_only = *section == 0 || (decision.action == Action::Keep && lists_subsections);
        let end = if is_own_only { own.end } else { parts.sections[*section].end };
        let passages = part.clone().unwrap_or(own.start.saturating_sub(1)..end);
        if let Some(other) = index.checked_sub(1).map(|last| &targets[last])
            && (other.0.as_ref(), other.1) == (part.as_ref(), *section)
            && other.2.action != decision.action
        {
            let message = format!("this section is to be both kept and moved (see {})", other.2.origin);
            return Err(Error::new(message).at(&decision.origin).help("remove one of the two"));
        }
        for passage in passages.filter(|&at| part.is_some() || listed_as[parts.passages[at].section] == *section) {
            (deciders[passage], is_kept[passage]) = (Some(index), decision.action == Action::Keep);
        }
    }

    let mut last: Option<(usize, usize)> = None;
    for (passage, decider) in deciders.iter().enumerate() {
        let Some(index) = decider.filter(|_| !is_kept[passage]) else { continue };
        let (_, section, decision) = &targets[index];
        // Text goes on with the move before it if it has the same file, or is a subsection that names none.
        let group = match last {
            Some((decider, group)) if decider == index => group,
            Some((_, group)) if decision.when.is_none() && decision.to == targets[group].2.to => {
                let is_subsection = passage < parts.sections[targets[group].1].end && *section != targets[group].1;
                if decision.to.is_some() || is_subsection { group } else { index }
            }
            _ => index,
        };
        last = Some((index, group));
        groups[passage] = can_leave(source, passage, *section, decision).then_some(group);
    }

    let mut grouper = Grouper::new(source, Style::AS_DECIDED);
    let mut moves = grouper.moves(groups.clone(), |group| targets[group].2.to.is_some());
    for moved in &mut moves {
        let group = moved.passages.clone().find_map(|passage| groups[passage]);
        let (_, section, decision) = &targets[group.expect("a move has a passage that was decided on")];
        let joined = moved.joins.and_then(|pointer| source.moved_file(pointer));
        if joined.is_some_and(|file| decision.to.as_ref().is_some_and(|to| *to != file.page.path)) {
            *moved = grouper.make(moved.passages.clone(), None);
        }
        moved.to = decision.to.clone();
        if let Some(when) = decision.when.as_ref().filter(|_| moved.section == *section) {
            moved.when = when.clone();
        }
    }
    for (index, (part, section, decision)) in targets.iter().enumerate() {
        let passages = part.clone().unwrap_or_else(|| parts.sections[*section].body());
        let is_text = |&passage: &usize| !matches!(parts.passages[passage].role, Role::Heading | Role::Divider);
        let mut own = passages.clone().filter(is_text).filter(|&passage| deciders[passage] == Some(index)).peekable();
        let is_moved = |passage: usize| {
            parts.passages[passage].role == Role::Pointer || moves.iter().any(|moved| moved.passages.contains(&passage))
        };
        if decision.action == Action::Move && own.peek().is_some() && !own.any(is_moved) {
            let what = source.title(*section).map_or_else(|| "the top".to_owned(), words::quoted);
            let error = Error::new(format!("nothing in {what} of {} can move", source.page.path)).at(&decision.origin);
            let help = "protected sections, generated blocks and imports stay, and so does a lead-in without its list";
            return Err(error.help(help));
        }
    }

    let starts = source.page.line_starts();
    let line = |offset: usize| starts.partition_point(|&start| start < offset);
    let kept = parts.passages.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept);
    let kept_lines = kept.map(|(passage, _)| line(passage.range.start)..line(passage.first_end)).collect();
    Ok(Decided { moves, kept_lines })
}

/// Whether a passage follows a `decision` to move `section`.
fn can_leave(source: &Source, passage: usize, section: usize, decision: &Decision) -> bool {
    let passages = &source.parts.passages;
    let start = passages[passage].range.start;
    let heading = source.parts.sections[section].own.start.checked_sub(1).map(|heading| passages[heading].range.start);
    // A section between tags ends with them.
    let mut around =
        source.page.tags.iter().filter(|pair| heading.is_some_and(|heading| pair.range().contains(&heading)));
    if around.any(|pair| pair.close.start <= start) {
        return false;
    }
    // Following a plan twice must not move the pointer that the first time left.
    let mut pointers = source.pointers.iter().filter(|pointer| pointer.block.start == start);
    if pointers.any(|pointer| decision.to.as_ref().is_none_or(|to| *to == pointer.target)) {
        return false;
    }
    match source.pins[passage] {
        Some(Pin::InTags(open)) => decision.lines.is_none() && heading.is_some_and(|heading| heading > open),
        pin => pin.is_none(),
    }
}

/// The passages on the lines from `first` to `last`, which count from 1.
fn part(source: &Source, section: usize, first: usize, last: usize) -> Result<Range<usize>> {
    let (page, parts, starts) = (&source.page, &source.parts, source.page.line_starts());
    let line = |offset| lines::line_at(page.text.as_bytes(), offset);
    let own = &parts.sections[section];
    let whole = own.own.start.saturating_sub(1)..if section == 0 { own.own.end } else { own.end };
    let whole = if whole.is_empty() { 0..0 } else { parts.bytes(&whole) };
    let wanted = starts.get(first - 1).zip(starts.get(last)).map(|(&start, &end)| start..end);
    let Some(wanted) = wanted.filter(|wanted| whole.start <= wanted.start && wanted.end <= whole.end) else {
        let (start, end) = (line(whole.start), line(whole.end.saturating_sub(1)));
        return Err(Error::new(format!("lines {first}-{last} are not all in this section of {}", page.path))
            .help(format!("the section has lines {start}-{end}")));
    };
    let text = &page.text[wanted.clone()];
    let content =
        wanted.end - text.trim_start_matches(is_blank).len()..wanted.start + text.trim_end_matches(is_blank).len();
    let passages = parts.touched(&content);
    if passages.is_empty() || content.is_empty() {
        return Err(Error::new(format!("lines {first}-{last} of {} hold no text", page.path)));
    }
    let bytes = parts.bytes(&passages);
    let end = parts.content(page, passages.end - 1).end;
    if bytes.start < wanted.start || end > wanted.end {
        let message = format!("lines {first}-{last} of {} begin or end inside a block", page.path);
        let help = format!("whole blocks are lines {}-{}", line(bytes.start), line(end - 1));
        return Err(Error::new(message).help(help));
    }
    Ok(passages)
}

fn find(source: &Source, name: &SectionName) -> Result<usize> {
    let (page, all) = (&source.page, 0..source.parts.sections.len());
    let offset = |section: usize| Some(page.structure.outline.headings[source.parts.sections[section].heading?].offset);
    let anchors_of = |sections: &[usize]| -> Vec<_> {
        let is_theirs = |at: usize| sections.iter().any(|&section| offset(section) == Some(at));
        page.structure.anchors.iter().filter(|anchor| is_theirs(anchor.offset)).map(|anchor| &*anchor.name).collect()
    };
    let (SectionName::Anchor(typed) | SectionName::TitleOrAnchor(typed)) = name;
    let anchored = match page.structure.anchors.iter().find(|anchor| anchor.name == typed.to_lowercase()) {
        Some(anchor) => all.clone().find(|&section| offset(section) == Some(anchor.offset)),
        None => (typed == TOP_ANCHOR).then_some(0),
    };
    let is_titled =
        |&section: &usize| source.title(section).is_some_and(|own| own.to_lowercase() == typed.to_lowercase());
    let titled: Vec<_> = match name {
        SectionName::Anchor(_) => Vec::new(),
        SectionName::TitleOrAnchor(_) => all.clone().filter(is_titled).collect(),
    };
    match (titled.as_slice(), anchored) {
        (&[only], _) => Ok(only),
        (_, Some(section)) if titled.is_empty() || source.title(section) != Some(typed) => Ok(section),
        ([], _) => {
            let (kind, known) = match name {
                SectionName::Anchor(_) => ("section with the anchor", anchors_of(&Vec::from_iter(all))),
                SectionName::TitleOrAnchor(_) => ("section", all.filter_map(|section| source.title(section)).collect()),
            };
            let error = Error::new(format!("{} has no {kind} {}", page.path, words::quoted(typed)));
            let is_alike = |near: &&str| strsim::jaro_winkler(&typed.to_lowercase(), &near.to_lowercase()) > 0.8;
            Err(match words::nearest(typed, known.iter().copied()).filter(is_alike) {
                Some(near) => error.help(format!("did you mean \"{near}\"?")),
                None if known.is_empty() => error,
                None => error.help(format!("it has {}", words::list(known.into_iter().map(words::quoted), "and", 6))),
            })
        }
        (several, _) => {
            let anchors = words::list(anchors_of(several).iter().map(|anchor| format!("#{anchor}")), "or", 5);
            let message = format!("{} has {} sections {}", page.path, several.len(), words::quoted(typed));
            Err(Error::new(message).help(format!("name one by its anchor: {anchors}")))
        }
    }
}
