//! Turns the passages that leave a file into moves. Each move goes to one file, and leaves one pointer.

use std::collections::HashMap;
use std::ops::Range;

use super::{listing, names};
use crate::fix::divide::giver::Giver;
use crate::fix::divide::passages::Role;
use crate::fix::pointer::{self, NewPointer, Shape, Wording};
use crate::fix::read::size::{Size, UNITS};
use crate::fix::request::Located;
use crate::text::RepoPath;

/// What is said of some text that leaves.
#[derive(Clone, Default)]
pub struct Terms {
    /// The real file that it goes to, however large that gets. Without one, it gets files in the folder.
    pub to: Option<RepoPath>,
    pub title: Option<Located<String>>,
    pub wording: Wording,
}

impl Terms {
    pub fn title(&self) -> Option<&str> {
        Some(&self.title.as_ref()?.value)
    }
}

#[derive(Clone)]
pub struct Move {
    /// They begin below the heading of `section`.
    pub passages: Range<usize>,
    pub section: usize,
    pub shape: Shape,
    pub group: usize,
    pub terms: Terms,
    /// The pointer of an earlier run, just before or after the passages, whose file they join.
    pub joins: Option<usize>,
    /// Whether the heading of `section` leaves too, and the title of the terms takes its place.
    pub is_retitled: bool,
    /// Whether its text has come back, and replaces what its file has of it.
    pub has_returned: bool,
    /// By how much the file shrinks, unless links grow.
    pub gain: Size,
}

/// Passages that follow each other, and go to one file if they fit in it.
struct Stretch {
    section: usize,
    passages: Range<usize>,
    group: usize,
}

/// Passages leave in groups, and those of two groups never share a move.
pub struct Grouping<'a> {
    pub giver: &'a Giver,
    /// The group of a passage, or `None` if it stays.
    pub group_of: &'a dyn Fn(usize) -> Option<usize>,
    /// Whether the maintainer wants it to stay, even if it is a lead-in whose list leaves.
    pub is_kept: &'a dyn Fn(usize) -> bool,
    pub terms_of: &'a dyn Fn(usize) -> &'a Terms,
}

impl Grouping<'_> {
    /// The moves of the passages in `span`, in order. The parts of a text that is too large for one file come together.
    pub fn moves(&self, span: Range<usize>) -> Vec<Vec<Move>> {
        let mut joined_sizes = HashMap::new();
        let mut moves_of = |Stretch { section, passages, group }: Stretch| {
            let terms = (self.terms_of)(group);
            let parts = if terms.to.is_some() { vec![passages] } else { self.in_files(section, passages) };
            let moves = parts.into_iter().map(|passages| {
                let joins = self.pointer_to_join(section, &passages, terms, &mut joined_sizes);
                Move::new(self.giver, Stretch { section, passages, group }, terms, joins)
            });
            moves.collect()
        };
        let stretches = self.stretches(span).into_iter().map(|stretch| Stretch {
            passages: self.giver.parts.without_last_dividers(stretch.passages.clone()),
            ..stretch
        });
        stretches.filter(|stretch| !stretch.passages.is_empty()).map(&mut moves_of).collect()
    }

    /// A heading leaves only with all that is under it, and only to follow text that leaves. Otherwise it stays.
    fn stretches(&self, span: Range<usize>) -> Vec<Stretch> {
        let (giver, parts) = (self.giver, &self.giver.parts);
        // A lead-in may stand before the span.
        let first = parts.opening(span.start).next().unwrap_or(span.start);
        let groups = self.groups_with_openings(first..span.end);
        let group_at = |passage: usize| groups.get(passage - first).copied().flatten();
        let fits = |section, passages: Range<usize>, group| {
            (self.terms_of)(group).to.is_some() || giver.fits_in_a_file(section, &passages)
        };

        let (mut stretches, mut next) = (Vec::<Stretch>::new(), first);
        while next < span.end {
            let (start, index) = (next, parts.passages[next].section);
            next += 1;
            let (Some(group), section) = (group_at(start), &parts.sections[index]) else { continue };
            let group_ends = |end: usize| (start..end).find(|&later| group_at(later) != Some(group)).unwrap_or(end);
            if parts.passages[start].role != Role::Heading {
                next = group_ends(section.own.end);
                stretches.push(Stretch { section: index, passages: start..next, group });
                continue;
            }
            let end = group_ends(section.end);
            if end < parts.without_last_dividers(section.body()).end || !fits(index, next..end, group) {
                continue;
            }
            let goes_on = |last: &&mut Stretch| {
                (last.passages.end, last.group) == (start, group)
                    && fits(last.section, last.passages.start..end, group)
                    && !self
                        .beside(last.section, &last.passages)
                        .any(|pointer| self.may_join(pointer, (self.terms_of)(group)))
            };
            match stretches.last_mut().filter(goes_on) {
                Some(last) => last.passages.end = end,
                None if next < end => stretches.push(Stretch { section: index, passages: next..end, group }),
                None => {}
            }
            next = end;
        }
        stretches
    }

    /// The group of each passage in `span`. A lead-in or a table's head leaves only with all that it introduces.
    fn groups_with_openings(&self, span: Range<usize>) -> Vec<Option<usize>> {
        let (giver, all) = (self.giver, &self.giver.parts.series);
        let mut groups: Vec<_> = span.clone().map(self.group_of).collect();
        let later = &all[all.partition_point(|series| series.opening.start < span.start)..];
        for series in later.iter().take_while(|series| series.opening.start < span.end) {
            let group = (self.group_of)(series.members.start);
            let may_leave =
                series.opening.clone().all(|passage| giver.pins[passage].is_none() && !(self.is_kept)(passage))
                    || (self.group_of)(series.opening.start) == group;
            let all_leave = series.members.clone().all(|member| (self.group_of)(member).is_some());
            let opening = series.opening.start - span.start..series.opening.end.min(span.end) - span.start;
            groups[opening].fill(group.filter(|_| may_leave && all_leave));
        }
        groups
    }

    /// Splits some of a section's own passages into parts of about one size, each of which fits in a file.
    fn in_files(&self, section: usize, passages: Range<usize>) -> Vec<Range<usize>> {
        let giver = self.giver;
        if giver.fits_in_a_file(section, &passages) {
            return vec![passages];
        }
        let (whole, largest) = (giver.size_when_moved(section, &passages), giver.surroundings.largest_file);
        let files = UNITS.into_iter().map(|unit| whole[unit] / largest[unit].max(1) + 1).fold(1, i64::max);
        let (mut parts, mut start) = (Vec::new(), passages.start);
        let is_seam = |&next: &usize| giver.parts.opening(next).end != next;
        let seams: Vec<_> = (passages.start + 1..passages.end).filter(is_seam).chain([passages.end]).collect();
        for pair in seams.windows(2) {
            let has_enough = giver.size_when_moved(section, &(start..pair[0])).bytes >= whole.bytes / files;
            if has_enough || !giver.fits_in_a_file(section, &(start..pair[1])) {
                parts.push(start..pair[0]);
                start = pair[0];
            }
        }
        parts.push(start..passages.end);
        parts
    }

    /// The passages just before and after `passages`, if all are the section's own.
    fn beside(&self, section: usize, passages: &Range<usize>) -> impl Iterator<Item = usize> {
        let own = &self.giver.parts.sections[section].own;
        let is_own_text = passages.end <= own.end;
        [passages.start.wrapping_sub(1), passages.end].into_iter().filter(move |next| is_own_text && own.contains(next))
    }

    /// Whether `passage` is a pointer that stays, and that says all that these terms would have a new one say.
    fn may_join(&self, passage: usize, terms: &Terms) -> bool {
        self.giver.moved_file(passage).is_some_and(|file| {
            (self.group_of)(passage).is_none()
                && terms.to.as_ref().is_none_or(|to| *to == file.page.path)
                && self.giver.says_already(passage, terms.title(), &terms.wording)
        })
    }

    /// `sizes` has the size of the file behind each pointer that has been joined.
    fn pointer_to_join(
        &self,
        section: usize,
        passages: &Range<usize>,
        terms: &Terms,
        sizes: &mut HashMap<usize, Size>,
    ) -> Option<usize> {
        for pointer in self.beside(section, passages).filter(|&pointer| self.may_join(pointer, terms)) {
            let page = &self.giver.moved_file(pointer)?.page;
            let size = sizes.entry(pointer).or_insert_with(|| page.size(0..page.text.len()));
            let joined = *size + self.giver.size_when_moved(section, passages);
            if terms.to.is_some() || joined.fits_in(self.giver.surroundings.largest_file) {
                *size = joined;
                return Some(pointer);
            }
        }
        None
    }
}

impl Move {
    fn new(giver: &Giver, Stretch { section, passages, group }: Stretch, terms: &Terms, joins: Option<usize>) -> Self {
        let parts = &giver.parts;
        let body = parts.without_last_dividers(parts.sections[section].body());
        let starts_section = passages.start == body.start && !parts.is_title(section);
        let shape = match (passages.end > parts.sections[section].end, starts_section) {
            (true, true) => Shape::Sections,
            (true, false) => Shape::PartAndSections,
            (false, true) if passages.end >= body.end => Shape::Section,
            (false, _) => Shape::Part,
        };
        let (terms, gain) = (terms.clone(), giver.size(&passages));
        let made =
            Self { passages, section, shape, group, terms, joins, is_retitled: false, has_returned: false, gain };
        Self { gain: gain - made.left_behind(giver), ..made }
    }

    /// The section that its file is titled after: the smallest that holds all of it.
    pub fn subject(&self, giver: &Giver) -> usize {
        giver.parts.section_around(self.section, self.passages.end)
    }

    /// The name of its file without `.md`, unless that is taken.
    pub fn slug(&self, giver: &Giver) -> String {
        let own_title = || giver.title(giver.parts.titled(self.subject(giver))?);
        names::slug(self.terms.title().or_else(own_title).unwrap_or_default())
    }

    /// The lines of its pointer, if it goes to `to`.
    pub fn pointer(&self, giver: &Giver, to: &RepoPath, anchor: Option<&str>) -> Vec<String> {
        let (from, shape, wording) = (&giver.page.path, self.shape, &self.terms.wording);
        let listing = if *wording == Wording::Listing { listing::of(giver, &self.passages) } else { String::new() };
        NewPointer { from, to, anchor, shape, wording, listing: &listing }.lines(giver.is_wrapped)
    }

    /// The pointer, and the head that the rest of a table needs after it.
    fn left_behind(&self, giver: &Giver) -> Size {
        let (page, parts) = (&giver.page, &giver.parts);
        let mut size = giver.size(&parts.table_head(self.passages.end));
        if self.joins.is_none() {
            let to = giver.surroundings.folder.join(self.slug(giver) + ".md");
            let mut lines = self.pointer(giver, &to, None);
            lines.extend(giver.surroundings.writes_imports.then(|| pointer::import(&page.path, &to)));
            // One blank line follows, and one comes before where a list or a table is split.
            size = size + Size::of(&(lines.join(page.line_end) + &page.line_end.repeat(3)), page.adds_cr);
        }
        size
    }
}
