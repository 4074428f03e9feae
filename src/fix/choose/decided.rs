//! The moves that the maintainer has decided on, in a plan file or with `--move`, and the text that is to stay.

use std::ops::Range;

use super::locate::{Locator, Target};
use super::moves::{Grouping, Move, Terms};
use crate::fix::divide::giver::{Giver, Pin};
use crate::fix::divide::passages::Role;
use crate::fix::pointer::Wording;
use crate::fix::request::{Action, Decision};
use crate::text::{Error, Result, sort};

pub struct Decided {
    pub moves: Vec<Move>,
    /// Counted from 0.
    pub kept_lines: Vec<Range<usize>>,
}

/// A decision on one file, with the terms of the text that it moves.
pub struct Entry<'a> {
    pub decision: &'a Decision,
    pub terms: Terms,
}

/// Follows the `entries` on one file. One on a subsection or on some lines overrides one on the section around it.
pub fn follow(giver: &Giver, entries: &[Entry<'_>]) -> Result<Decided> {
    let (page, parts) = (&giver.page, &giver.parts);
    let targets = targets(giver, entries)?;
    let deciders = deciders(giver, entries, &targets);
    let action = |passage: usize| deciders[passage].map(|target| entries[target.entry].decision.action);
    let is_kept = |passage: usize| action(passage) == Some(Action::Keep);

    // A group has the index of its first entry, whose terms it follows.
    let (mut groups, mut entry_groups) = (vec![None; deciders.len()], vec![None; entries.len()]);
    let mut last: Option<(&Target, usize)> = None;
    for (passage, decider) in deciders.iter().enumerate() {
        let Some(target) = decider.filter(|_| action(passage) == Some(Action::Move)) else { continue };
        let continued = last.filter(|&(before, group)| {
            let is_subsection = passage < parts.sections[before.section].end && target.section != before.section;
            goes_on(&entries[target.entry].terms, &entries[group].terms, is_subsection)
        });
        let group = *entry_groups[target.entry].get_or_insert(continued.map_or(target.entry, |(_, group)| group));
        last = last.filter(|(_, known)| *known == group).or(Some((target, group)));
        groups[passage] = can_leave(giver, passage, target, &entries[target.entry].terms).then_some(group);
    }

    let grouping = Grouping {
        giver,
        group_of: &|passage| groups[passage],
        is_kept: &is_kept,
        terms_of: &|group| &entries[group].terms,
    };
    let mut moves: Vec<_> = grouping.moves(0..groups.len()).into_iter().flatten().collect();
    let (mut has_moves, mut is_moved) = (vec![false; entries.len()], vec![false; groups.len()]);
    for moved in &mut moves {
        let is_first = !std::mem::replace(&mut has_moves[moved.group], true);
        let is_renamed = moved.terms.title().is_some_and(|title| !giver.is_titled(moved.section, title));
        let heading_may_leave = !moved.shape.is_partial() && groups[moved.passages.start - 1].is_some();
        moved.is_retitled = is_first && is_renamed && heading_may_leave && moved.joins.is_none();
        // A file gets a title once, however many parts go to it.
        moved.terms.title.take_if(|_| !is_first && moved.terms.to.is_some());
        is_moved[moved.passages.clone()].fill(true);
    }

    // An entry that comes to nothing is a mistake, unless its text is a pointer because it was followed before.
    let mut outcomes = vec![Outcome::default(); entries.len()];
    for (passage, target) in deciders.iter().enumerate().filter_map(|(passage, target)| Some((passage, (*target)?))) {
        let (outcome, role, terms) =
            (&mut outcomes[target.entry], parts.passages[passage].role, &entries[target.entry].terms);
        outcome.has_text |= !matches!(role, Role::Heading | Role::Divider);
        outcome.has_left |= is_moved[passage] || role == Role::Pointer;
        outcome.is_said |= role == Role::Pointer && giver.says_already(passage, terms.title(), &terms.wording);
    }
    for target in targets.iter().filter(|target| entries[target.entry].decision.action == Action::Move) {
        let (decision, outcome, what) =
            (entries[target.entry].decision, outcomes[target.entry], giver.spoken(target.section));
        if outcome.has_text && !outcome.has_left {
            let error = Error::new(format!("nothing in {what} of {} can move", page.path)).at(&decision.section.origin);
            let help = "protected sections, generated blocks and imports stay, and so does a lead-in without its list";
            return Err(error.help(help));
        }
        let is_written = outcome.is_said || entry_groups[target.entry].is_some_and(|group| has_moves[group]);
        if let Some((key, origin)) = decision.own_words().filter(|_| !is_written) {
            let error = Error::new(format!("this `{key}` would not be written, since no text of {what} moves with it"));
            return Err(error.at(origin).help("put it on the entry whose text moves, or remove it"));
        }
    }

    let kept = (0..groups.len()).filter(|&passage| is_kept(passage)).map(|at| &parts.passages[at]);
    let kept_lines = kept.map(|passage| page.line_at(passage.range.start)..page.line_at(passage.first_end - 1) + 1);
    Ok(Decided { moves, kept_lines: kept_lines.collect() })
}

/// What became of the passages that an entry decides on.
#[derive(Clone, Copy, Default)]
struct Outcome {
    has_text: bool,
    has_left: bool,
    /// One is a pointer that has the entry's words.
    is_said: bool,
}

/// Whole sections in the order of the file, and then parts.
fn targets(giver: &Giver, entries: &[Entry<'_>]) -> Result<Vec<Target>> {
    let (locator, mut targets) = (Locator::new(giver), Vec::new());
    for (entry, Entry { decision, .. }) in entries.iter().enumerate() {
        targets.extend(locator.locate(entry, decision)?);
    }
    sort::by_key(&mut targets, |target| (target.part.as_ref().map(|part| part.start), target.section));
    for pair in targets.windows(2).filter(|pair| (pair[0].section, &pair[0].part) == (pair[1].section, &pair[1].part)) {
        let [earlier, later] = [&pair[0], &pair[1]].map(|target| entries[target.entry].decision);
        if earlier.action != later.action {
            let message = format!("this section is to be both kept and moved (see {})", earlier.section.origin);
            return Err(Error::new(message).at(&later.section.origin).help("remove one of the two"));
        }
    }
    Ok(targets)
}

/// For each passage, the target that decides on it.
fn deciders<'a>(giver: &Giver, entries: &[Entry<'_>], targets: &'a [Target]) -> Vec<Option<&'a Target>> {
    let parts = &giver.parts;
    let mut is_listed = vec![false; parts.sections.len()];
    targets.iter().for_each(|target| is_listed[target.section] = true);
    let mut deciders = vec![None; parts.passages.len()];
    for target in targets {
        let section = &parts.sections[target.section];
        // A plan that lists subsections speaks of them one by one.
        let lists_subsections = section.children.iter().any(|&child| is_listed[child]);
        let is_own_only = entries[target.entry].decision.action == Action::Keep && lists_subsections;
        let whole = if is_own_only { section.head().start..section.own.end } else { parts.extent(target.section) };
        let mut passages = target.part.clone().unwrap_or(whole);
        while let Some(passage) = passages.next() {
            let own = parts.passages[passage].section;
            if target.part.is_none() && own != target.section && is_listed[own] {
                passages.start = parts.sections[own].end;
            } else {
                deciders[passage] = Some(target);
            }
        }
    }
    deciders
}

/// Whether text goes on with the group before it: it has the same file, or is a subsection that names none, and it has
/// no other words.
fn goes_on(own: &Terms, group: &Terms, is_subsection: bool) -> bool {
    own.to == group.to
        && (own.to.is_some() || is_subsection)
        && (own.wording == Wording::Listing || own.wording == group.wording)
        && (own.title.is_none() || own.title() == group.title())
}

/// Whether a passage follows a decision to move `target`.
fn can_leave(giver: &Giver, passage: usize, target: &Target, terms: &Terms) -> bool {
    let start = giver.parts.passages[passage].range.start;
    let heading = giver.heading(target.section).map(|heading| heading.offset);
    // A section between tags ends with them.
    let mut around =
        giver.page.tags.iter().filter(|pair| heading.is_some_and(|heading| pair.range().contains(&heading)));
    if around.any(|pair| pair.close.start <= start) {
        return false;
    }
    // Following a plan twice must not move the pointer that the first time left.
    if giver.pointers_in(passage).iter().any(|pointer| terms.to.as_ref().is_none_or(|to| *to == pointer.target)) {
        return false;
    }
    match giver.pins[passage] {
        Some(Pin::InTags(open)) => target.part.is_none() && heading.is_some_and(|heading| heading > open),
        pin => pin.is_none(),
    }
}
