//! Finds the sections and the lines that the maintainer names.

use std::collections::HashMap;
use std::ops::Range;

use crate::fix::divide::giver::Giver;
use crate::fix::read::page::is_blank;
use crate::fix::request::{Decision, SectionName, TOP_ANCHOR};
use crate::text::{Error, Result, words};

/// One section or part that a decision is about.
pub struct Target {
    /// The index of the decision among those on the file.
    pub entry: usize,
    pub section: usize,
    /// Only these passages, the first of which lies in `section` or below it.
    pub part: Option<Range<usize>>,
}

pub struct Locator<'a> {
    giver: &'a Giver,
    /// By the offset of its heading.
    sections: HashMap<usize, usize>,
}

impl<'a> Locator<'a> {
    pub fn new(giver: &'a Giver) -> Self {
        let headed = (0..giver.parts.sections.len()).filter_map(|index| Some((giver.heading(index)?.offset, index)));
        Self { giver, sections: headed.collect() }
    }

    pub fn locate(&self, entry: usize, decision: &Decision) -> Result<Vec<Target>> {
        let at_anchor = |error: Error| error.at(&decision.section.origin);
        let first = self.section(&decision.section.value).map_err(at_anchor)?;
        let (mut last, mut sections) = (first, vec![first]);
        if let Some(through) = &decision.through {
            let at_through = |error: Error| error.at(&through.origin);
            last = self.section(&through.value).map_err(at_through)?;
            if decision.lines.is_none() {
                sections = self.siblings(first, last).map_err(at_through)?;
            }
        }
        let Some(lines) = &decision.lines else {
            return Ok(sections.into_iter().map(|section| Target { entry, section, part: None }).collect());
        };
        let whole = self.giver.parts.extent(first).start..self.giver.parts.extent(last).end;
        let part = self.part(whole, *lines.start(), *lines.end()).map_err(at_anchor)?;
        Ok(vec![Target { entry, section: first, part: Some(part) }])
    }

    fn siblings(&self, first: usize, last: usize) -> Result<Vec<usize>> {
        let (giver, all) = (self.giver, &self.giver.parts.sections);
        let [from, to] = [first, last].map(|section| giver.spoken(section));
        if last < first {
            return Err(Error::new(format!("{to} comes before {from}")).help("swap `anchor` and `through`"));
        }
        if !giver.are_siblings(first, last) {
            return Err(Error::new(format!("{to} is not at the level of {from}, below the same heading"))
                .help("give each an entry of its own; neighbours with the same `to` share a pointer"));
        }
        Ok((first..=last).filter(|&section| all[section].parent == all[first].parent).collect())
    }

    /// The passages on the lines from `first` to `last`, which count from 1 and must lie within the passages `whole`.
    fn part(&self, whole: Range<usize>, first: usize, last: usize) -> Result<Range<usize>> {
        let (page, parts) = (&self.giver.page, &self.giver.parts);
        let (starts, line) = (page.line_starts(), |offset| page.line_at(offset) + 1);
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

    fn section(&self, name: &SectionName) -> Result<usize> {
        let (giver, page) = (self.giver, &self.giver.page);
        let (SectionName::Anchor(typed) | SectionName::TitleOrAnchor(typed)) = name;
        let (anchors, all) = (&page.structure.anchors, 0..giver.parts.sections.len());
        let anchored = match anchors.exactly(&typed.to_lowercase()) {
            Some(offset) => self.sections.get(&offset).copied(),
            None => (typed == TOP_ANCHOR).then_some(0),
        };
        let is_titled =
            |&index: &usize| giver.title(index).is_some_and(|own| own.to_lowercase() == typed.to_lowercase());
        let titled: Vec<_> = match name {
            SectionName::Anchor(_) => Vec::new(),
            SectionName::TitleOrAnchor(_) => all.clone().filter(is_titled).collect(),
        };
        let anchors_of = |is_wanted: &dyn Fn(&usize) -> bool| -> Vec<_> {
            let theirs = anchors.iter().filter(|anchor| self.sections.get(&anchor.offset).is_some_and(is_wanted));
            theirs.map(|anchor| anchor.name.as_str()).collect()
        };
        match (titled.as_slice(), anchored) {
            (&[only], _) => Ok(only),
            (_, Some(section)) if titled.is_empty() || giver.title(section) != Some(typed) => Ok(section),
            ([], _) => {
                let (kind, known) = match name {
                    SectionName::Anchor(_) => ("section with the anchor", anchors_of(&|_| true)),
                    SectionName::TitleOrAnchor(_) => ("section", all.filter_map(|index| giver.title(index)).collect()),
                };
                let error = Error::new(format!("{} has no {kind} {}", page.path, words::quoted(typed)));
                let is_alike = |near: &&str| strsim::jaro_winkler(&typed.to_lowercase(), &near.to_lowercase()) > 0.8;
                Err(match words::nearest(typed, known.iter().copied()).filter(is_alike) {
                    Some(near) => error.help(format!("did you mean \"{near}\"?")),
                    None if known.is_empty() => error,
                    None => {
                        error.help(format!("it has {}", words::list(known.into_iter().map(words::quoted), "and", 6)))
                    }
                })
            }
            (several, _) => {
                let anchors = anchors_of(&|section| several.contains(section));
                let anchors = words::list(anchors.iter().map(|anchor| format!("#{anchor}")), "or", 5);
                let message = format!("{} has {} sections {}", page.path, several.len(), words::quoted(typed));
                Err(Error::new(message).help(format!("name one by its anchor: {anchors}")))
            }
        }
    }
}
