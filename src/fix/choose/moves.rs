//! Groups the passages that leave a file into moves. Each move goes to one file, and leaves one pointer.

use std::collections::HashMap;
use std::ops::Range;

use super::{names, when};
use crate::fix::divide::passages::{Role, Section, Series};
use crate::fix::divide::source::Source;
use crate::fix::pointer::{self, Shape};
use crate::fix::read::size::Size;
use crate::text::RepoPath;

/// An agent that wants one subsection should not have to read much more than this.
const HANDY_FILE_BYTES: i64 = 16_000;

#[derive(Clone, Debug)]
pub struct Move {
    /// They begin below the heading of `section`, which stays above the pointer.
    pub passages: Range<usize>,
    pub section: usize,
    pub shape: Shape,
    /// The pointer of an earlier run, just before or after the passages, whose file they join.
    pub joins: Option<usize>,
    /// The file that the maintainer named.
    pub to: Option<RepoPath>,
    /// The sentence that says when to read the text, or the line to add to the earlier pointer.
    pub when: String,
    /// By how much the file shrinks, unless links grow.
    pub gain: Size,
}

/// How much room the pointers may take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Style {
    /// Neighbouring sections share a file and a pointer up to this size.
    pub bundle_bytes: i64,
    /// Whether any neighbours may, and not only whole sections of one parent.
    pub bundles_anything: bool,
    pub most_topic_bytes: usize,
}

impl Style {
    /// For what the maintainer has grouped.
    pub const AS_DECIDED: Self = Self { bundle_bytes: i64::MAX, bundles_anything: true, most_topic_bytes: usize::MAX };
}

/// For each passage, the group that it leaves with, or `None` if it stays. Passages of two groups never share a move.
pub type Groups = Vec<Option<usize>>;

/// Makes moves for one file, and remembers their sentences, since a search asks for the same ones many times.
pub struct Grouper<'a> {
    source: &'a Source,
    style: Style,
    known: HashMap<(Range<usize>, Option<usize>), Move>,
}

impl<'a> Grouper<'a> {
    pub fn new(source: &'a Source, style: Style) -> Self {
        Self { source, style, known: HashMap::new() }
    }

    /// The moves, in the order of the file. `has_file` says which groups go to one file, however large that gets.
    pub fn moves(&mut self, mut groups: Groups, has_file: impl Fn(usize) -> bool) -> Vec<Move> {
        self.add_openings_and_headings(&mut groups, &has_file);
        let (source, parts) = (self.source, &self.source.parts);
        let mut ranges: Vec<Range<usize>> = Vec::new();
        let mut start = 0;
        while start < groups.len() {
            let Some(group) = groups[start] else {
                start += 1;
                continue;
            };
            let section = &parts.sections[parts.passages[start].section];
            if parts.passages[start].role == Role::Heading {
                let last = ranges.last_mut().filter(|last| last.end == start && groups[last.start] == Some(group));
                match last {
                    Some(last) if has_file(group) || self.can_bundle(last, section) => last.end = section.end,
                    _ if section.body().is_empty() => {}
                    _ if has_file(group) => ranges.push(section.body()),
                    _ => ranges.extend(self.in_files(section.body())),
                }
                start = section.end;
            } else {
                let end = (start..section.own.end).find(|&next| groups[next] != Some(group)).unwrap_or(section.own.end);
                if has_file(group) {
                    ranges.push(start..end);
                } else {
                    ranges.extend(self.in_files(start..end));
                }
                start = end;
            }
        }

        let mut added = HashMap::<usize, Size>::new();
        let mut moves = Vec::new();
        for passages in ranges.into_iter().map(|range| parts.without_last_dividers(range)).filter(|r| !r.is_empty()) {
            let joins = self.neighbouring_pointers(&passages).find(|&pointer| {
                let Some(file) = source.moved_file(pointer).filter(|_| groups[pointer].is_none()) else { return false };
                let size = added.get(&pointer).copied().unwrap_or_else(|| file.page.size(0..file.page.text.len()));
                let size = size + source.size_when_moved(&passages);
                let has_room = self.fits(size);
                if has_room {
                    added.insert(pointer, size);
                }
                has_room
            });
            moves.push(self.make(passages, joins));
        }
        moves
    }

    /// A lead-in, a table's head or a heading leaves only with all that it introduces.
    fn add_openings_and_headings(&self, groups: &mut Groups, has_file: impl Fn(usize) -> bool) {
        let (source, parts) = (self.source, &self.source.parts);
        for Series { opening, members } in &parts.series {
            let is_free = source.pins[opening.clone()].iter().all(|pin| pin.is_none());
            let all_leave = groups[members.clone()].iter().all(Option::is_some);
            let was_given = groups[opening.start] == groups[members.start];
            let group = groups[members.start].filter(|_| all_leave && (is_free || was_given));
            groups[opening.clone()].fill(group);
        }
        for section in parts.sections.iter().skip(1).rev().filter(|section| !section.body().is_empty()) {
            let (heading, body) = (section.own.start - 1, section.body());
            let group = groups[body.start];
            let is_whole = groups[body.clone()].iter().all(|other| *other == group);
            let is_free =
                if self.style == Style::AS_DECIDED { groups[heading] == group } else { source.pins[heading].is_none() };
            // The subsections of a large section go to files of their own.
            let size = source.size_when_moved(&body);
            let is_handy = size.bytes() <= HANDY_FILE_BYTES.max(self.style.bundle_bytes) && self.fits(size);
            let stays_together = section.children.is_empty() || is_handy || group.is_some_and(&has_file);
            groups[heading] = if is_whole && is_free && stays_together { group } else { None };
        }
    }

    fn fits(&self, size: Size) -> bool {
        size.fits_in(self.source.surroundings.largest_file)
    }

    /// Whether the section `next` may share the file of the passages before it.
    fn can_bundle(&self, last: &Range<usize>, next: &Section) -> bool {
        let parts = &self.source.parts;
        let (index, size) = (parts.passages[last.start].section, self.source.size_when_moved(&(last.start..next.end)));
        let section = &parts.sections[index];
        let is_related = last.start == section.own.start && [Some(index), section.parent].contains(&next.parent);
        let joins_pointer = self.neighbouring_pointers(last).any(|pointer| self.source.moved_file(pointer).is_some());
        (self.style.bundles_anything || is_related)
            && !joins_pointer
            && size.bytes() <= self.style.bundle_bytes
            && self.fits(size)
    }

    /// Splits some of a section's own passages into parts of about one size, each of which fits in a file.
    fn in_files(&self, passages: Range<usize>) -> Vec<Range<usize>> {
        let source = self.source;
        let (whole, largest) = (source.size_when_moved(&passages), source.surroundings.largest_file);
        if self.fits(whole) {
            return vec![passages];
        }
        let files = whole.zip(largest, |size, most| size / most.max(1) + 1).0.into_iter().fold(1, i64::max);
        let (mut parts, mut start) = (Vec::new(), passages.start);
        let is_seam = |&next: &usize| source.parts.opening(next).end != next || next == 0;
        let seams: Vec<_> = (passages.start + 1..passages.end).filter(is_seam).chain([passages.end]).collect();
        for pair in seams.windows(2) {
            let has_enough = source.size_when_moved(&(start..pair[0])).bytes() >= whole.bytes() / files;
            if has_enough || !self.fits(source.size_when_moved(&(start..pair[1]))) {
                parts.push(start..pair[0]);
                start = pair[0];
            }
        }
        parts.push(start..passages.end);
        parts
    }

    /// The pointers that touch `passages`, if those hold no heading.
    fn neighbouring_pointers(&self, passages: &Range<usize>) -> impl Iterator<Item = usize> + use<'a> {
        let parts = &self.source.parts;
        let own = &parts.sections[parts.passages[passages.start].section].own;
        let neighbours =
            if passages.end <= own.end { vec![passages.start.wrapping_sub(1), passages.end] } else { vec![] };
        neighbours.into_iter().filter(move |index| own.contains(index) && parts.passages[*index].role == Role::Pointer)
    }

    /// One move, whose pointer has a generated sentence.
    pub fn make(&mut self, passages: Range<usize>, joins: Option<usize>) -> Move {
        let (source, most_topic_bytes) = (self.source, self.style.most_topic_bytes);
        let make = || {
            let section = source.parts.passages[passages.start].section;
            let body = source.parts.without_last_dividers(source.parts.sections[section].body());
            let starts_section = passages.start == body.start && !source.is_title(section);
            let shape = match (passages.end > source.parts.sections[section].end, starts_section) {
                (true, true) => Shape::Sections,
                (true, false) => Shape::PartAndSections,
                (false, true) if passages.end >= body.end => Shape::Section,
                (false, _) => Shape::Part,
            };
            let when = match joins {
                Some(pointer) => when::addition(source, pointer, &passages, most_topic_bytes),
                None => when::sentence(source, &passages, most_topic_bytes),
            };
            let mut made =
                Move { passages: passages.clone(), section, shape, joins, to: None, when, gain: Size::default() };
            made.gain = source.size(&passages) - made.left_behind(source);
            made
        };
        self.known.entry((passages.clone(), joins)).or_insert_with(make).clone()
    }
}

impl Move {
    /// The name of its file without `.md`, unless that is taken.
    pub fn slug(&self, source: &Source) -> String {
        let slug = match source.title(self.section) {
            Some(title) => names::slug(title),
            None => names::slug(&when::first_topic(source, self.passages.start)),
        };
        if self.shape.has_later_sections() { slug + "-and-more" } else { slug }
    }

    /// The lines that take its place, if it goes to `to`.
    pub fn pointer_lines(&self, source: &Source, to: &RepoPath) -> Vec<String> {
        if self.joins.is_some() {
            return if self.when.is_empty() { Vec::new() } else { vec![self.when.clone()] };
        }
        let mut lines = vec![pointer::line(&source.page.path, to, self.shape, &self.when)];
        if source.surroundings.writes_imports {
            lines.push(pointer::import(&source.page.path, to));
        }
        lines
    }

    /// The pointer, and the head that the rest of a table needs after it.
    fn left_behind(&self, source: &Source) -> Size {
        let (page, parts) = (&source.page, &source.parts);
        let to = source.surroundings.folder.join(self.slug(source) + ".md");
        let mut lines = self.pointer_lines(source, &to);
        if self.joins.is_none() {
            // One blank line follows, and one comes before where a list or a table is split.
            lines.extend([String::new(), String::new()]);
        }
        let written: String = lines.into_iter().map(|line| line + page.line_end).collect();
        let is_table_split = parts.passages.get(self.passages.end).is_some_and(|next| next.role == Role::Row);
        let head = parts.opening(self.passages.end).end;
        Size::of(&written, page.adds_cr) + if is_table_split { source.size(&(head - 1..head)) } else { Size::default() }
    }
}
