//! What one file has to give: which passages may move, and what moving some of them gains and costs.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use super::page::{Page, within};
use super::passages::{self, Passage, Section};
use super::pointer::{self, Pointer};
use super::size::Size;
use super::{names, topics, worth};
use crate::text::RepoPath;

/// What another file and another pointer cost the reader, in bytes of prose.
const MOVE_COST: f64 = 800.0;
const STRANDING_COST: f64 = 3000.0;
/// An agent that wants one subsection should not have to read much more than this.
const HANDY_FILE_BYTES: usize = 16_000;
/// Text that no agent gets today can only gain from a pointer.
const LOST_WEIGHT: f64 = 0.5;
/// The words under the title say what the whole file is about.
const OPENING_WEIGHT: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// All of a section but its heading.
    Section,
    /// The same, and some of the sections that follow it.
    Sections,
    /// Some of a section's own passages.
    Part,
}

/// Passages that move together, and leave one pointer.
#[derive(Clone, Debug)]
pub struct Extract {
    pub section: usize,
    pub passages: Range<usize>,
    pub shape: Shape,
}

/// The pointer that an earlier run left in a section.
pub struct Earlier {
    pub passage: usize,
    pub page: Rc<Page>,
}

/// Sums over the passages before one.
#[derive(Clone, Copy, Default)]
struct Totals {
    size: Size,
    worth: f64,
    pinned: usize,
}

pub struct Stock {
    pub page: Rc<Page>,
    /// Where its text goes.
    pub folder: RepoPath,
    pub passages: Vec<Passage>,
    pub sections: Vec<Section>,
    /// For each section.
    pub earlier: Vec<Option<Earlier>>,
    /// For each passage, the worth of a byte by its words alone.
    pub weights: Vec<f64>,
    /// Whether it was given text that must stay.
    pub has_pins: bool,
    /// For each section, the most that a pointer takes without topics.
    pointer_sizes: Vec<Size>,
    /// For each section, the size of the pointer that it leaves when it moves whole.
    exact_sizes: Vec<OnceCell<Size>>,
    lists: Vec<Range<usize>>,
    seams: Vec<f64>,
    is_pointer: Vec<bool>,
    totals: Vec<Totals>,
}

impl Stock {
    /// Nothing moves that touches one of `pins`. `loaded` is the offset at which the text is cut today, and `reopen`
    /// gives the file behind an earlier pointer if more can be added to it.
    pub fn new(
        page: Rc<Page>,
        folder: RepoPath,
        pins: &[Range<usize>],
        loaded: usize,
        mut reopen: impl FnMut(&RepoPath) -> Option<Rc<Page>>,
    ) -> Self {
        let (passages, sections) = passages::divide(&page);
        let pointers: Vec<_> = passages.iter().map(|passage| pointer::target(&page, passage, &folder)).collect();
        let earlier = sections.iter().map(|section| {
            let mut own = section.own.clone();
            own.find_map(|passage| Some(Earlier { passage, page: reopen(pointers[passage].as_ref()?)? }))
        });
        let seams = passages.windows(2).map(|pair| worth::seam(&page, &pair[0], &pair[1]));
        let mut stock = Self {
            earlier: earlier.collect(),
            weights: passages.iter().map(|passage| worth::weight(&page, passage)).collect(),
            seams: [0.0].into_iter().chain(seams).chain([0.0]).collect(),
            is_pointer: pointers.iter().map(Option::is_some).collect(),
            has_pins: pins.iter().any(|pin| pin.end <= page.text.len()),
            pointer_sizes: Vec::new(),
            exact_sizes: vec![OnceCell::new(); sections.len()],
            lists: passages::lists(&passages),
            totals: Vec::new(),
            page,
            folder,
            passages,
            sections,
        };
        stock.pointer_sizes = (0..stock.sections.len()).map(|section| stock.pointer_size(section)).collect();
        let mut pinned = stock.is_pointer.clone();
        let title = stock.page.structure.outline.headings.first().filter(|heading| heading.level == 1);
        let title = title.map(|heading| heading.offset..heading.offset + 1);
        for pin in pins.iter().chain(&stock.page.sealed).chain(&title).chain(&stock.entangled()) {
            pinned[stock.touched(pin)].fill(true);
        }
        stock.totals = stock.add_up(&pinned, loaded);
        stock
    }

    fn touched(&self, range: &Range<usize>) -> Range<usize> {
        let first = self.passages.partition_point(|passage| passage.range.end <= range.start);
        first..self.passages.partition_point(|passage| passage.range.start < range.end).max(first)
    }

    /// A definition inside a list item or a quote cannot follow its uses, so it keeps those that are elsewhere.
    fn entangled(&self) -> Vec<Range<usize>> {
        let structure = &self.page.structure;
        let pairs = structure.references.iter().map(|used| (&structure.definitions[used.definition], &used.range));
        let pairs = pairs.filter(|(definition, used)| {
            let is_apart =
                structure.is_in_footnote(used.start) || self.touched(&definition.range) != self.touched(used);
            is_apart && !structure.is_top_level(definition)
        });
        pairs.flat_map(|(definition, used)| [definition.range.clone(), used.clone()]).collect()
    }

    fn add_up(&self, pinned: &[bool], loaded: usize) -> Vec<Totals> {
        let sizes = self.sizes();
        let (mut totals, mut title_weights) = (vec![Totals::default()], Vec::new());
        for (index, section) in self.sections.iter().enumerate() {
            let is_title = self.is_title(index);
            let own = self.title(index).filter(|_| !is_title).and_then(worth::title_weight);
            let titled = own.unwrap_or_else(|| section.parent.map_or(1.0, |parent| title_weights[parent]));
            title_weights.push(titled);
            for passage in section.own.start - usize::from(section.heading.is_some())..section.own.end {
                let range = &self.passages[passage].range;
                let lost = range.end.saturating_sub(loaded.max(range.start)) as f64 / range.len() as f64;
                // Authors put first what matters most.
                let place = 1.1 - 0.2 * range.start as f64 / self.page.text.len() as f64;
                let opening = if is_title && passage == section.own.start { OPENING_WEIGHT } else { 1.0 };
                let weight = self.weights[passage] * titled * place * opening * (1.0 - lost * (1.0 - LOST_WEIGHT));
                let before = totals[passage];
                totals.push(Totals {
                    size: before.size + sizes[passage],
                    worth: before.worth + weight * range.len() as f64,
                    pinned: before.pinned + usize::from(pinned[passage]),
                });
            }
        }
        totals
    }

    /// What leaves with each passage. A definition counts for the passage that uses it, if that is only one.
    fn sizes(&self) -> Vec<Size> {
        let structure = &self.page.structure;
        let mut sizes: Vec<_> = self.passages.iter().map(|passage| self.page.size(passage.range.clone())).collect();
        let mut users = vec![Vec::new(); structure.definitions.len()];
        for used in &structure.references {
            users[used.definition].extend(self.touched(&used.range));
        }
        for (definition, users) in structure.definitions.iter().zip(users) {
            let Some(&user) = users.first().filter(|_| structure.is_top_level(definition)) else { continue };
            let size = self.page.size(definition.range.clone());
            self.touched(&definition.range).for_each(|holder| sizes[holder] = sizes[holder] - size);
            if users.iter().all(|&other| other == user) {
                sizes[user] = sizes[user] + size;
            }
        }
        sizes
    }

    fn pointer_size(&self, section: usize) -> Size {
        let (from, to, is_general) = (&self.page.path, &self.likely_path(section), self.is_general(section));
        self.paragraph_size(Pointer { from, to, is_part: true, binds: true, is_general, topics: " " }.line())
    }

    fn likely_path(&self, section: usize) -> RepoPath {
        self.folder.join(names::slug(self.title(section).unwrap_or_default()) + ".md")
    }

    fn paragraph_size(&self, line: String) -> Size {
        Size::of(&(line + &self.page.line_end.repeat(2)), self.page.adds_cr)
    }

    pub fn pointer(&self, extract: &Extract, to: &RepoPath, topics: &str) -> String {
        let binds = worth::rules(&self.page.text[self.bytes(&extract.passages)]) > 0;
        let (is_part, is_general) = (extract.shape == Shape::Part, self.is_general(extract.section));
        Pointer { from: &self.page.path, to, is_part, binds, is_general, topics }.line()
    }

    /// Whether neither the section's title nor one above it names a subject.
    fn is_general(&self, section: usize) -> bool {
        let lineage = std::iter::successors(Some(section), |&section| self.sections[section].parent);
        let mut titles = lineage.filter(|&section| !self.is_title(section)).filter_map(|section| self.title(section));
        !self.is_title(section) && titles.all(worth::is_general)
    }

    pub fn title(&self, section: usize) -> Option<&str> {
        Some(&self.page.structure.outline.headings[self.sections[section].heading?].title)
    }

    /// Whether the section's heading names the whole file, or it has none.
    pub fn is_title(&self, section: usize) -> bool {
        let is_first_rank = self.page.structure.outline.headings.first().is_some_and(|heading| heading.level == 1);
        let is_alone = self.sections[0].children.len() == 1 && self.sections[0].own.is_empty();
        section == 0 || (section == 1 && (is_first_rank || is_alone))
    }

    pub fn size(&self, passages: &Range<usize>) -> Size {
        self.totals[passages.end].size - self.totals[passages.start].size
    }

    pub fn bytes(&self, passages: &Range<usize>) -> Range<usize> {
        self.passages[passages.start].range.start..self.passages[passages.end - 1].range.end
    }

    pub fn is_free(&self, passages: &Range<usize>) -> bool {
        self.totals[passages.end].pinned == self.totals[passages.start].pinned
    }

    pub fn has_pointer(&self, passages: &Range<usize>) -> bool {
        self.is_pointer[passages.clone()].contains(&true)
    }

    /// The sections from `first` to its sibling `last`, if they can move whole.
    pub fn whole(&self, first: usize, last: usize) -> Option<Extract> {
        let passages = self.without_dividers(self.sections[first].own.start..self.sections[last].end);
        let shape = if first == last { Shape::Section } else { Shape::Sections };
        let can_move = !passages.is_empty() && self.is_free(&passages) && !self.is_title(first);
        can_move.then_some(Extract { section: first, passages, shape })
    }

    /// The longest stretches of a section's own passages that are free, and that `admits` accepts.
    pub fn stretches(&self, section: usize, admits: impl Fn(usize) -> bool) -> Vec<Extract> {
        let own: Vec<_> = self.sections[section].own.clone().collect();
        let stretches = own.split(|&passage| !self.is_free(&(passage..passage + 1)) || !admits(passage));
        let stretches = stretches.filter_map(|own| Some(self.without_dividers(*own.first()?..own.last()? + 1)));
        let stretches = stretches.filter(|passages| !passages.is_empty());
        stretches.map(|passages| Extract { section, passages, shape: Shape::Part }).collect()
    }

    /// Divides a stretch before each paragraph that opens with a bold label, which many authors use as a heading.
    pub fn labelled_parts(&self, stretch: &Extract) -> Vec<Extract> {
        let all = &stretch.passages;
        let starts = all.clone().filter(|&passage| passages::is_labelled(&self.page, &self.passages[passage]));
        let bounds: Vec<_> = starts.chain([all.end]).collect();
        let parts = bounds.windows(2).map(|pair| self.without_dividers(pair[0]..pair[1])).filter(|part| part != all);
        parts.map(|passages| Extract { passages, ..stretch.clone() }).collect()
    }

    fn without_dividers(&self, passages: Range<usize>) -> Range<usize> {
        let last = passages.clone().rfind(|&passage| !self.passages[passage].is_divider);
        passages.start..last.map_or(passages.start, |last| last + 1)
    }

    /// By how much the file shrinks, at least, unless links grow. A terse pointer names no topics.
    pub fn gain(&self, extract: &Extract, is_terse: bool) -> Size {
        if extract.shape == Shape::Section && !is_terse {
            let line = || self.pointer(extract, &self.likely_path(extract.section), &self.topics(extract));
            let pointer = self.exact_sizes[extract.section].get_or_init(|| self.paragraph_size(line()));
            return self.size(&extract.passages) - *pointer;
        }
        // Too many of the others are weighed to word a pointer for each.
        let room = if is_terse { 0 } else { pointer::room_for_topics(self.bytes(&extract.passages).len()) as i64 };
        let pointer = match self.earlier[extract.section] {
            Some(_) if is_terse => Size::default(),
            Some(_) => Size::of(&(pointer::addition("") + self.page.line_end), self.page.adds_cr),
            None => self.pointer_sizes[extract.section],
        };
        self.size(&extract.passages) - pointer - Size([room, room, 0])
    }

    pub fn topics(&self, extract: &Extract) -> String {
        let room = pointer::room_for_topics(self.bytes(&extract.passages).len());
        topics::list(&self.page, &self.passages[extract.passages.clone()], room)
    }

    pub fn cost(&self, extract: &Extract) -> f64 {
        let Range { start, end } = extract.passages;
        let worth = self.totals[end].worth - self.totals[start].worth;
        match extract.shape {
            _ if self.earlier[extract.section].is_some() => worth + self.seams[end] + self.stranding(extract),
            Shape::Part => worth + MOVE_COST + self.seams[start] + self.seams[end] + self.stranding(extract),
            Shape::Section if self.sections[extract.section].children.is_empty() => worth + MOVE_COST,
            Shape::Section | Shape::Sections => {
                worth + MOVE_COST + self.bytes(&extract.passages).len().saturating_sub(HANDY_FILE_BYTES) as f64 / 2.0
            }
        }
    }

    /// The list that goes on from the passage before `passage`.
    pub fn list_around(&self, passage: usize) -> Option<&Range<usize>> {
        self.lists.get(self.lists.partition_point(|list| list.end <= passage)).filter(|list| list.start < passage)
    }

    /// The harm of taking the head of a list and leaving its last items, which nothing introduces any more.
    fn stranding(&self, extract: &Extract) -> f64 {
        let Range { start, end } = extract.passages;
        let list = self.list_around(end).filter(|list| start <= list.start);
        list.map_or(0.0, |list| STRANDING_COST + self.totals[list.end].worth - self.totals[end].worth)
    }

    /// The section's title, and those of the sections that move with it.
    pub fn titles(&self, extract: &Extract) -> Vec<String> {
        let headings = &self.page.structure.outline.headings;
        let inside = within(headings, &self.bytes(&extract.passages), |heading| heading.offset);
        let inside = inside.iter().map(|heading| heading.title.as_str());
        self.title(extract.section).into_iter().chain(inside).map(str::to_owned).collect()
    }
}
