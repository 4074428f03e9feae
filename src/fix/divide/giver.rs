//! A file that can give text: its passages, with their sizes and what holds each in place.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::passages::{Parts, Role};
use super::topics::{self, Topic};
use crate::fix::pointer::{self, Pointer, Wording};
use crate::fix::read::page::{Page, within};
use crate::fix::read::size::Size;
use crate::fix::read::tags::TagKind;
use crate::text::markdown::Heading;
use crate::text::{RepoPath, words};

/// By so much a link can grow when it is rebased, and when it is retargeted to a heading in another moved file.
const LINK_GROWTH: [i64; 2] = [6, 72];
/// A heading can get more `#`s, or get them in place of an underline.
const HEADING_GROWTH: Size = Size::ascii(6, 0);

/// Why a passage stays.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pin {
    /// It lies within a pair of tags, the innermost of which opens at this offset.
    InTags(usize),
    Title,
    Tag,
    /// A plan file or `--keep` says so.
    Kept,
    /// It is protected, or lies between markers.
    Sealed,
    Import,
    /// It has an anchor or a definition that a link relies on, and that link cannot follow.
    Linked,
}

/// The file behind a pointer that an earlier run left, to which more text can be added.
pub struct MovedFile {
    pub page: Rc<Page>,
    pub parts: Parts,
    /// Whether the pointer imports it too.
    pub is_imported: bool,
}

/// What the rest of the repository means for one file.
pub struct Surroundings {
    pub folder: RepoPath,
    /// The most that a file in the folder may hold.
    pub largest_file: Size,
    /// The offset at which the tightest chain cuts the file today.
    pub cut_at: usize,
    pub pins: Vec<(Range<usize>, Pin)>,
    /// By the offset of the pointer's block.
    pub moved_files: HashMap<usize, MovedFile>,
    /// Whether each new pointer gets an `@path` import too.
    pub writes_imports: bool,
}

pub struct Giver {
    pub page: Rc<Page>,
    pub parts: Parts,
    pub topics: Vec<Topic>,
    pub pointers: Vec<Pointer>,
    /// Whether new pointers are wrapped.
    pub is_wrapped: bool,
    pub surroundings: Surroundings,
    /// For each passage.
    pub pins: Vec<Option<Pin>>,
    /// Sums over the passages before each: what leaves the file with them, and the most that arrives in another.
    leaving: Vec<Size>,
    arriving: Vec<Size>,
}

impl Giver {
    pub fn new(page: Rc<Page>, pointers: Vec<Pointer>, surroundings: Surroundings) -> Self {
        let parts = Parts::new(&page, &pointers);
        let pins = pins(&page, &parts, &surroundings.pins);
        let (leaving, arriving) = sizes(&page, &parts);
        let (leaving, arriving) = (running_sums(&leaving), running_sums(&arriving));
        let topics = topics::topics(&parts, page.text.len());
        let is_wrapped = page.is_wrapped_at(pointer::WIDEST_WRAPPED_PROSE);
        Self { page, parts, topics, pointers, is_wrapped, surroundings, pins, leaving, arriving }
    }

    /// By how much the file shrinks when these passages leave it.
    pub fn size(&self, passages: &Range<usize>) -> Size {
        self.leaving[passages.end] - self.leaving[passages.start]
    }

    /// The most that these passages of `section` take in another file, with the headings and the opening that they need.
    pub fn size_when_moved(&self, section: usize, passages: &Range<usize>) -> Size {
        let arriving = |passages: Range<usize>| self.arriving[passages.end] - self.arriving[passages.start];
        let heading = |section: usize| arriving(self.parts.sections[section].head());
        let title = self.parts.titled(self.parts.section_around(section, passages.end));
        let path_as_title = Size::ascii(self.page.path.bytes().len() as i64 + 8, 2);
        let title =
            title.map_or(path_as_title, |title| if title == section { Size::default() } else { heading(title) });
        let blank_lines = Size::ascii(8, 4);
        arriving(passages.clone())
            + title
            + heading(section)
            + arriving(self.parts.opening(passages.start))
            + blank_lines
    }

    pub fn fits_in_a_file(&self, section: usize, passages: &Range<usize>) -> bool {
        passages.is_empty() || self.size_when_moved(section, passages).fits_in(self.surroundings.largest_file)
    }

    /// The file behind `passage`, if that is a pointer which can stand for more.
    pub fn moved_file(&self, passage: usize) -> Option<&MovedFile> {
        self.surroundings.moved_files.get(&self.parts.passages.get(passage)?.range.start)
    }

    /// Those of the first block of `passage`.
    pub fn pointers_in(&self, passage: usize) -> &[Pointer] {
        let start = self.parts.passages[passage].range.start;
        within(&self.pointers, &(start..start + 1), |pointer| pointer.block.start)
    }

    /// Whether the pointer `passage` stands below this title, and has the maintainer's sentence, if there are any.
    pub fn says_already(&self, passage: usize, title: Option<&str>, wording: &Wording) -> bool {
        let passage = &self.parts.passages[passage];
        let has = |sentence| {
            pointer::unwrapped(&self.page.text[passage.range.clone()]).contains(&pointer::unwrapped(sentence))
        };
        title.is_none_or(|title| self.is_titled(passage.section, title))
            && !matches!(wording, Wording::When(sentence) if !has(sentence))
    }

    pub fn heading(&self, section: usize) -> Option<&Heading> {
        Some(&self.page.structure.outline.headings[self.parts.sections[section].heading?])
    }

    pub fn title(&self, section: usize) -> Option<&str> {
        Some(&self.heading(section)?.title)
    }

    /// Whether the heading of `section` has these words, with or without its markup.
    pub fn is_titled(&self, section: usize, title: &str) -> bool {
        self.heading(section).is_some_and(|heading| {
            heading.title == title
                || self.page.heading_words(heading.offset).is_some_and(|words| self.page.text[words] == *title)
        })
    }

    /// Whether two sections are at one level, below the same heading.
    pub fn are_siblings(&self, one: usize, other: usize) -> bool {
        let level = |section| self.heading(section).map(|heading| heading.level);
        self.parts.sections[one].parent == self.parts.sections[other].parent && level(one) == level(other)
    }

    /// A section as a sentence names it.
    pub fn spoken(&self, section: usize) -> String {
        self.title(section).map_or_else(|| "the top".to_owned(), words::quoted)
    }
}

fn pins(page: &Page, parts: &Parts, given: &[(Range<usize>, Pin)]) -> Vec<Option<Pin>> {
    let mut pins = vec![None; parts.passages.len()];
    let mut pin = |bytes: &Range<usize>, pin| {
        pins[parts.touched(bytes)].iter_mut().for_each(|known| *known = Some(pin).max(*known));
    };
    given.iter().for_each(|(bytes, why)| pin(bytes, *why));
    page.sealed.iter().for_each(|bytes| pin(bytes, Pin::Sealed));
    if let Some(title) = parts.title {
        pin(&parts.passages[parts.sections[title].own.start - 1].range, Pin::Title);
    }
    for pair in page.tags.iter().filter(|pair| pair.kind != TagKind::Html) {
        let held_to = match pair.kind {
            TagKind::WholeFile => page.structure.outline.from(pair.open.start).first().map_or(0, |first| first.offset),
            _ => pair.close.end,
        };
        pin(&(pair.open.start..held_to), Pin::InTags(pair.open.start));
        pin(&pair.open, Pin::Tag);
        pin(&pair.close, Pin::Tag);
    }
    // A definition inside a list item or a quote cannot follow its uses, so it keeps those that are elsewhere.
    let structure = &page.structure;
    for used in &structure.references {
        let definition = &structure.definitions[used.definition];
        let is_apart = structure.is_in_footnote(used.range.start)
            || parts.touched(&definition.range) != parts.touched(&used.range);
        if is_apart && !structure.is_top_level(definition) {
            pin(&definition.range, Pin::Linked);
            pin(&used.range, Pin::Linked);
        }
    }
    // In a file without the first definition above it, a second would take its place.
    for again in page.redefinitions() {
        let first = &structure.definitions[again.definition];
        pin(&again.line, Pin::Linked);
        if !structure.is_top_level(first) {
            pin(&first.range, Pin::Linked);
        }
    }
    pins
}

/// The sum of the sizes before each, and then of all.
fn running_sums(sizes: &[Size]) -> Vec<Size> {
    let mut sums = vec![Size::default()];
    for (index, &size) in sizes.iter().enumerate() {
        sums.push(sums[index] + size);
    }
    sums
}

/// What leaves with each passage, and the most that arrives. A definition leaves with its user, if that is only one.
fn sizes(page: &Page, parts: &Parts) -> (Vec<Size>, Vec<Size>) {
    let structure = &page.structure;
    let with_longer_links = |bytes: &Range<usize>| {
        let links = page.links_in(bytes).iter();
        let growth: i64 = links.map(|link| LINK_GROWTH[usize::from(link.destination.contains('#'))]).sum();
        page.size(bytes.clone()) + Size::ascii(growth, 0)
    };
    let mut leaving: Vec<_> = parts.passages.iter().map(|passage| page.size(passage.range.clone())).collect();
    let growth = |role| if role == Role::Heading { HEADING_GROWTH } else { Size::default() };
    let mut arriving: Vec<_> =
        parts.passages.iter().map(|passage| with_longer_links(&passage.range) + growth(passage.role)).collect();
    let mut users = vec![Vec::new(); structure.definitions.len()];
    for used in &structure.references {
        users[used.definition].extend(parts.touched(&used.range));
    }
    for (definition, mut users) in structure.definitions.iter().zip(users) {
        users.dedup();
        if users.is_empty() || !structure.is_top_level(definition) {
            continue;
        }
        let size = page.size(definition.range.clone());
        parts.touched(&definition.range).for_each(|holder| leaving[holder] = leaving[holder] - size);
        if let [only] = users[..] {
            leaving[only] = leaving[only] + size;
        }
        let copy = with_longer_links(&definition.range) + Size::ascii(2, 1);
        users.into_iter().for_each(|user| arriving[user] = arriving[user] + copy);
    }
    (leaving, arriving)
}
