//! A file that can give text: its passages, with their sizes and what holds each in place.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::passages::{Parts, Role};
use super::rules;
use crate::fix::pointer::Pointer;
use crate::fix::read::page::{Page, within};
use crate::fix::read::size::Size;
use crate::fix::read::tags::TagKind;
use crate::text::RepoPath;

/// Agents read a longer file only in part.
pub const LARGEST_MOVED_FILE_BYTES: i64 = 30_000;
/// By so much a link can grow when it is rebased, and when it is retargeted to a heading in another moved file.
const LINK_GROWTH: [i64; 2] = [6, 72];

/// Why a passage stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

/// What a section's own text is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Its title says that it holds rules, or it is mostly rules.
    Rules,
    /// An agent needs it for any work, as it does the commands that build and test.
    Essentials,
    SomeRules,
    NoRules,
}

/// The file behind a pointer that an earlier run left, to which more text can be added.
pub struct MovedFile {
    pub page: Rc<Page>,
    pub parts: Parts,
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

pub struct Source {
    pub page: Rc<Page>,
    pub parts: Parts,
    pub pointers: Vec<Pointer>,
    pub surroundings: Surroundings,
    /// For each passage.
    pub pins: Vec<Option<Pin>>,
    /// Sums over the passages before each: what leaves the file with them, and the most that arrives in another.
    leaving: Vec<Size>,
    arriving: Vec<Size>,
    /// For each section.
    contents: Vec<OnceCell<Content>>,
}

impl Source {
    pub fn new(page: Rc<Page>, pointers: Vec<Pointer>, surroundings: Surroundings) -> Self {
        let parts = Parts::new(&page, &pointers);
        let pins = pins(&page, &parts, &surroundings.pins);
        let (leaving, arriving) = sizes(&page, &parts);
        let sums = |sizes: Vec<Size>| {
            let mut sums = vec![Size::default()];
            sizes.into_iter().enumerate().for_each(|(index, size)| sums.push(sums[index] + size));
            sums
        };
        let contents = vec![OnceCell::new(); parts.sections.len()];
        Self { page, parts, pointers, surroundings, pins, leaving: sums(leaving), arriving: sums(arriving), contents }
    }

    /// By how much the file shrinks when these passages leave it.
    pub fn size(&self, passages: &Range<usize>) -> Size {
        self.leaving[passages.end] - self.leaving[passages.start]
    }

    /// The most that these passages take in another file, with a copy of the heading and the opening that they need.
    pub fn size_when_moved(&self, passages: &Range<usize>) -> Size {
        let arriving = |passages: Range<usize>| self.arriving[passages.end] - self.arriving[passages.start];
        let own = &self.parts.sections[self.parts.passages[passages.start].section].own;
        let heading = if own.start > 0 && passages.start >= own.start { own.start - 1..own.start } else { 0..0 };
        arriving(passages.clone()) + arriving(heading) + arriving(self.parts.opening(passages.start)) + Size([8, 8, 4])
    }

    pub fn is_cut(&self, passage: usize) -> bool {
        self.parts.passages[passage].first_end > self.surroundings.cut_at
    }

    /// The file behind `passage`, if that is a pointer which can stand for more.
    pub fn moved_file(&self, passage: usize) -> Option<&MovedFile> {
        self.surroundings.moved_files.get(&self.parts.passages.get(passage)?.range.start)
    }

    pub fn title(&self, section: usize) -> Option<&str> {
        Some(&self.page.structure.outline.headings[self.parts.sections[section].heading?].title)
    }

    /// Whether the section's heading names the whole file, or it has none.
    pub fn is_title(&self, section: usize) -> bool {
        section == 0 || (section == 1 && has_title(&self.page, &self.parts))
    }

    /// The titles of a section and of those above it, without the file's own.
    pub fn titles_above(&self, section: usize) -> impl Iterator<Item = &str> {
        let lineage = std::iter::successors(Some(section), |&section| self.parts.sections[section].parent);
        lineage.filter(|&section| !self.is_title(section)).filter_map(|section| self.title(section))
    }

    pub fn content(&self, section: usize) -> Content {
        *self.contents[section].get_or_init(|| {
            if self.titles_above(section).any(rules::title_names_rules) {
                return Content::Rules;
            }
            let (mut in_rules, mut total) = (0, 0);
            let text = |passages: Range<usize>| &self.page.text[self.parts.bytes(&passages)];
            for index in self.parts.sections[section].own.clone() {
                let (passage, opening) = (&self.parts.passages[index], self.parts.opening(index));
                // "Never run these:" makes a rule of each item.
                let is_ordered = !opening.is_empty() && {
                    let lead_in = text(opening.start..opening.start + 1).trim_end();
                    lead_in.ends_with([':', '：']) && rules::has_rule(lead_in.rsplit(". ").next().unwrap_or_default())
                };
                in_rules += match passage.role {
                    Role::Pointer => continue,
                    _ if is_ordered => passage.range.len(),
                    Role::Code => 0,
                    _ => rules::rule_bytes(text(index..index + 1)),
                };
                total += passage.range.len();
            }
            match in_rules {
                _ if in_rules * 2 > total => Content::Rules,
                _ if self.titles_above(section).take(1).any(rules::is_essential) => Content::Essentials,
                0 => Content::NoRules,
                _ => Content::SomeRules,
            }
        })
    }

    /// Whether a section holds rules for any work: neither its title nor one above it names a subject.
    pub fn always_applies(&self, section: usize) -> bool {
        let mut titles = self.titles_above(section);
        match titles.next() {
            Some(own) => rules::is_general(own) && titles.all(rules::is_general),
            None => self.content(section) == Content::Rules,
        }
    }
}

/// Whether the first heading names the whole file.
fn has_title(page: &Page, parts: &Parts) -> bool {
    let is_first_rank = page.structure.outline.headings.first().is_some_and(|heading| heading.level == 1);
    let is_alone = parts.sections[0].children.len() == 1 && parts.sections[0].own.is_empty();
    parts.sections.len() > 1 && (is_first_rank || is_alone)
}

fn pins(page: &Page, parts: &Parts, given: &[(Range<usize>, Pin)]) -> Vec<Option<Pin>> {
    let mut pins = vec![None; parts.passages.len()];
    let mut pin = |bytes: &Range<usize>, pin| {
        pins[parts.touched(bytes)].iter_mut().for_each(|known| *known = Some(pin).max(*known));
    };
    given.iter().for_each(|(bytes, why)| pin(bytes, *why));
    page.sealed.iter().for_each(|bytes| pin(bytes, Pin::Sealed));
    if has_title(page, parts) {
        pin(&parts.passages[parts.sections[1].own.start - 1].range, Pin::Title);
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
    pins
}

/// What leaves with each passage, and the most that arrives. A definition leaves with its user, if that is only one.
fn sizes(page: &Page, parts: &Parts) -> (Vec<Size>, Vec<Size>) {
    let structure = &page.structure;
    let with_longer_links = |bytes: &Range<usize>| {
        let links = within(&structure.links, bytes, |link| link.written.start).iter();
        let growth: i64 = links.map(|link| LINK_GROWTH[usize::from(link.destination.contains('#'))]).sum();
        page.size(bytes.clone()) + Size([growth, growth, 0])
    };
    let mut leaving: Vec<_> = parts.passages.iter().map(|passage| page.size(passage.range.clone())).collect();
    let mut arriving: Vec<_> = parts.passages.iter().map(|passage| with_longer_links(&passage.range)).collect();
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
        let copy = with_longer_links(&definition.range) + Size([2, 2, 1]);
        users.into_iter().for_each(|user| arriving[user] = arriving[user] + copy);
    }
    (leaving, arriving)
}
