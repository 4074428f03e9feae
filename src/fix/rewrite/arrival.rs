//! Adds moves to the end of a file. A new file gets one title, and the headings below it shift so that no level is
//! skipped. In a file that has text, each move becomes a top-level section.

use std::ops::Range;

use super::draft::Draft;
use super::layout::{Labels, Layout};
use crate::fix::choose::listing;
use crate::fix::choose::moves::Move;
use crate::fix::pointer;
use crate::fix::read::page::Page;
use crate::text::RepoPath;

const DEEPEST_LEVEL: u8 = 6;
/// Markdown's way to end a list where another follows.
const LIST_BREAK: &str = "<!-- -->";

/// One move of one file.
#[derive(Clone, Copy)]
pub struct Arrival<'a> {
    pub layout: &'a Layout<'a>,
    pub index: usize,
    pub to: &'a RepoPath,
}

impl<'a> Arrival<'a> {
    pub fn moved(self) -> &'a Move {
        &self.layout.moves[self.index]
    }

    fn is_from_file_of(self, other: Self) -> bool {
        self.layout.giver.page.path == other.layout.giver.page.path
    }
}

/// A heading that later text can fall under.
struct Open {
    /// The bytes of the file that gives which belong under it.
    covers: Range<usize>,
    old_level: u8,
    new_level: u8,
}

struct Receiver<'a> {
    draft: &'a mut Draft,
    labels: &'a mut Labels,
    /// The level of the file's top-level sections, or 1 while it still needs its title.
    top_level: u8,
    open: Vec<Open>,
}

/// `text` is what the draft begins with. If that is nothing, the first heading that is written is the title of the file.
pub fn receive(draft: &mut Draft, labels: &mut Labels, text: Option<&Page>, arrivals: &[Arrival<'_>]) {
    let levels = text.map(|page| Vec::from_iter(page.structure.outline.headings.iter().map(|heading| heading.level)));
    let top_level = match levels.as_deref() {
        None => 1,
        Some([1, later @ ..]) if !later.contains(&1) => 2,
        Some(levels) => levels.iter().copied().min().unwrap_or(2),
    };
    Receiver { draft, labels, top_level, open: Vec::new() }.receive(arrivals, text.is_none());
}

impl Receiver<'_> {
    fn receive(mut self, arrivals: &[Arrival<'_>], needs_title: bool) {
        let (mut last, mut is_below_given_title) = (None::<Arrival<'_>>, false);
        for &arrival in arrivals {
            let (Arrival { layout, index, .. }, moved) = (arrival, arrival.moved());
            let (parts, bytes) = (&layout.giver.parts, layout.giver.parts.bytes(&moved.passages));
            let is_untitled = !is_below_given_title && moved.terms.title.is_none();
            let goes_on =
                last.filter(|last| last.is_from_file_of(arrival) && (is_untitled || last.moved().group == moved.group));
            is_below_given_title = moved.terms.title.is_some() || (is_below_given_title && goes_on.is_some());
            self.open.retain(|open| goes_on.is_some() && open.covers.contains(&bytes.start));

            match goes_on.filter(|last| last.moved().section == moved.section) {
                Some(last) => {
                    let end = &parts.passages[last.moved().passages.end - 1];
                    if end.series.is_some() || end.number.is_some() {
                        self.draft.write(&[LIST_BREAK]);
                    }
                }
                None if goes_on.is_some() => self.own_heading(arrival),
                None => self.headings_above(arrival, if needs_title && last.is_none() { arrivals } else { &[] }),
            }
            for heading in layout.giver.page.headings_in(&bytes) {
                self.shift(&layout.giver.page, heading.offset, heading.level, bytes.end);
            }
            layout.copy_move(self.draft, index, true, self.labels);
            layout.add_definitions(self.draft, index, self.labels);
            last = Some(arrival);
        }
    }

    /// Writes a title, unless the move's own heading serves as that, and then that heading. `whole_file` are all the moves
    /// of a file that needs its title, and otherwise none.
    fn headings_above(&mut self, arrival: Arrival<'_>, whole_file: &[Arrival<'_>]) {
        let (giver, moved) = (arrival.layout.giver, arrival.moved());
        let end =
            |other: &Arrival<'_>| if other.is_from_file_of(arrival) { other.moved().passages.end } else { usize::MAX };
        let around = whole_file.iter().map(end).max().map(|end| giver.parts.section_around(moved.section, end));
        let subject = giver.parts.titled(around.unwrap_or(moved.section));
        let title = match (&moved.terms.title, subject.and_then(|subject| giver.heading(subject))) {
            (Some(given), _) => given.value.clone(),
            (None, Some(heading)) if giver.is_titled(moved.section, &heading.title) => heading.title.clone(),
            (None, Some(heading)) => listing::as_prose(&giver.page, heading),
            (None, None) => pointer::label(&giver.page.path),
        };
        let is_own = giver.is_titled(moved.section, &title);
        if is_own {
            self.own_heading(arrival);
        } else {
            let origin = moved.terms.title.as_ref().map(|given| given.origin.as_str());
            self.draft.write_title(self.top_level, &title, origin);
            self.open.push(Open { covers: 0..usize::MAX, old_level: 0, new_level: self.top_level });
        }
        if !whole_file.is_empty() {
            self.top_level = 2;
        }
        // A title that the maintainer gave stands for the heading of a part.
        let is_covered = moved.terms.title.is_some() && !moved.is_retitled;
        if !is_own && !is_covered && !giver.parts.is_title(moved.section) {
            self.own_heading(arrival);
        }
    }

    /// Writes a copy of the heading of a move's section.
    fn own_heading(&mut self, arrival: Arrival<'_>) {
        let (giver, moved) = (arrival.layout.giver, arrival.moved());
        let (Some(heading), section) = (giver.heading(moved.section), &giver.parts.sections[moved.section]) else {
            return;
        };
        let level =
            self.shift(&giver.page, heading.offset, heading.level, giver.parts.bytes(&section.with_heading()).end);
        if moved.is_retitled || giver.page.heading_words(heading.offset).is_some() {
            let is_echo = !arrival.layout.takes_anchor(moved);
            self.draft.copy(&giver.page, giver.parts.content(&giver.page, section.own.start - 1), is_echo);
        } else {
            self.draft.write_title(level, &listing::as_prose(&giver.page, heading), None);
        }
    }

    /// Gives the heading at `offset` the level below the one that it falls under, and returns that.
    fn shift(&mut self, page: &Page, offset: usize, old_level: u8, end: usize) -> u8 {
        self.open.retain(|open| open.old_level < old_level);
        let new_level = self.open.last().map_or(self.top_level, |open| DEEPEST_LEVEL.min(open.new_level + 1));
        self.draft.levels.insert((page.path.clone(), offset), new_level);
        self.open.push(Open { covers: offset..end, old_level, new_level });
        new_level
    }
}
