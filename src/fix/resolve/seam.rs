//! Where added lines go when the lines above and below them are no longer next to each other.

use std::ops::Range;

use super::edition::{Edition, START};
use super::edits::Stretch;
use super::outcome::Trouble;
use super::whereabouts::{LineHome, SOURCE, Whereabouts};
use crate::text::markdown::BlockKind;

pub struct Seam<'a> {
    pub base: &'a Edition,
    pub editor: &'a Edition,
    pub found: &'a Whereabouts,
    pub stretch: Stretch,
    /// Whether the added lines belong where the removed ones are.
    pub replaces_removed: bool,
}

impl Seam<'_> {
    /// The added lines that go with the text above, and those that go with the text below.
    pub fn divide(&self) -> Result<(Range<usize>, Range<usize>), Trouble> {
        let (lines, added) = (&self.editor.lines, self.stretch.added());
        let (above, below) = (&lines[self.stretch.above.editor], &lines[self.stretch.below.editor]);
        // A file that the mover deleted, as a revert does a moved file, has no ends left to add to.
        if self.found.files[SOURCE].edition.text.is_empty() {
            if self.stretch.below.editor == self.editor.end() {
                return Ok((added.clone(), added.end..added.end));
            } else if self.stretch.above.editor == START {
                return Ok((added.start..added.start, added));
            }
        }
        let is_at_section_end = below.is_heading() || self.stretch.below.editor == self.editor.end();
        let only_introduces = above.is_copyable && !is_at_section_end && self.home_before_removed().is_none();

        let mut split = match self.first_heading_that_leaves(is_at_section_end)? {
            _ if only_introduces && above.kind().is_some() => added.start,
            Some(heading) => heading,
            None => added.end,
        };
        if below.is_item() {
            // New items at the top of a list, and a new lead-in, belong to that list.
            match added.clone().rfind(|&line| !lines[line].is_item()) {
                Some(line) if lines[line].is_copyable => split = split.min(self.editor.block_of(line).start),
                Some(line) => split = split.min(line + 1),
                None if above.is_item() => {}
                None => split = added.start,
            }
        }
        let last = added.end - 1;
        if lines[last].is_copyable && lines[last].kind() == Some(BlockKind::Paragraph) {
            // A new lead-in goes with what it announces.
            split = split.min(self.editor.block_of(last).start);
        }
        if below.kind() == Some(BlockKind::Table) {
            split = split
                .min(added.clone().rfind(|&line| lines[line].block != below.block).map_or(added.end, |line| line + 1));
        }
        split = split.min(self.editor.block_of(self.stretch.below.editor).start);
        if added.contains(&split) {
            split = self.editor.opening(split, added.start);
        }
        let split = split.max(self.editor.block_of(self.stretch.above.editor).end).clamp(added.start, added.end);
        Ok((added.start..split, split..added.end))
    }

    /// A new subsection stays with a section that has moved. Any other heading opens the text below, and so does a
    /// block between comments, which its generator will look for in the file itself.
    fn first_heading_that_leaves(&self, is_at_section_end: bool) -> Result<Option<usize>, Trouble> {
        let mut deepest = u8::MAX;
        if is_at_section_end
            && let Some(LineHome { file, .. }) = self.home_above()?
            && file != SOURCE
        {
            let next = self.base.level(self.stretch.below.base);
            deepest = self.found.top_level(self.base, file).map_or(u8::MAX, |own| own.max(next.unwrap_or(own)));
        }
        let is_generated = |line: usize| {
            self.editor.lines[line].text.starts_with("<!--") && self.editor.pairs.iter().any(|pair| pair.start == line)
        };
        let leaves = |&line: &usize| self.editor.level(line).map_or(is_generated(line), |level| level <= deepest);
        Ok(self.stretch.added().find(leaves))
    }

    /// The line above which the lines that go with the text above are inserted.
    pub fn after_text_above(&self) -> Result<LineHome, Trouble> {
        let first = &self.editor.lines[self.stretch.added().start];
        let is_below_found = !self.found.homes[self.stretch.below.base].is_empty();
        let Some(LineHome { file, line }) = self.home_above()? else { return self.after_changed_text(is_below_found) };
        let holder = &self.found.files[file];
        let continues_block = |line: usize| holder.is_new[line] && holder.edition.lines[line].gap.is_empty();
        let mut line = line + 1;
        while !first.gap.is_empty() && continues_block(line) {
            line += 1;
        }
        // Where both sides add to the same place, nothing says which comes first or whether both are wanted.
        let is_rival = match first.gap.is_empty() {
            true => continues_block(line),
            false => is_below_found && !holder.edition.lines[line].is_heading(),
        };
        if holder.is_addition(line) && is_rival { Err(Trouble::ChangedByBoth) } else { Ok(LineHome { file, line }) }
    }

    /// A new block can follow a block that the mover has reworded, but not one that it has deleted.
    fn after_changed_text(&self, is_below_found: bool) -> Result<LineHome, Trouble> {
        let (Some(last_found), true) = (self.last_found_above(), is_below_found) else {
            return Err(Trouble::ChangedByBoth);
        };
        let is_reworded = |home: &LineHome, line: usize| {
            let holder = &self.found.files[home.file];
            holder.is_addition(line) && !holder.edition.lines[line].is_heading()
        };
        let homes = self.found.homes[last_found].iter().filter(|home| is_reworded(home, home.line + 1));
        let [home] = homes.collect::<Vec<_>>()[..] else { return Err(Trouble::ChangedByBoth) };
        let reworded = (home.line + 1..).take_while(|&line| is_reworded(home, line)).count();
        Ok(LineHome { file: home.file, line: home.line + 1 + reworded })
    }

    /// The line above which the lines that go with the text below are inserted.
    pub fn before_text_below(&self) -> Result<LineHome, Trouble> {
        let home = self.only_home(self.stretch.below.base)?.ok_or(Trouble::ChangedByBoth)?;
        let holder = &self.found.files[home.file];
        let is_under_new_title =
            home.file != SOURCE && holder.is_new[START + 1..home.line].iter().all(|&is_new| is_new);
        let is_certain = match self.found.homes[self.stretch.above.base].is_empty() {
            true => self.last_found_above().is_some(),
            false => is_under_new_title || !holder.is_addition(home.line - 1),
        };
        if is_certain { Ok(home) } else { Err(Trouble::ChangedByBoth) }
    }

    /// Where the mover changed the line above: the last line before it that is found, if the added lines are a block of
    /// their own and their section is still there.
    fn last_found_above(&self) -> Option<usize> {
        if self.editor.lines[self.stretch.added().start].gap.is_empty() {
            return None;
        }
        let is_found = |line: usize| !self.found.homes[line].is_empty();
        let stop =
            (START..self.stretch.above.base + 1).rfind(|&line| is_found(line) || self.base.lines[line].is_heading());
        stop.filter(|&line| is_found(line))
    }

    fn home_above(&self) -> Result<Option<LineHome>, Trouble> {
        match self.home_before_removed() {
            Some(home) => Ok(Some(home)),
            None => self.only_home(self.stretch.above.base),
        }
    }

    /// The place of the line above at which the removed lines follow it.
    fn home_before_removed(&self) -> Option<LineHome> {
        if !self.replaces_removed {
            return None;
        }
        let first = self.stretch.removed().next()?;
        let is_followed =
            |home: &&LineHome| self.found.files[home.file].origins.get(home.line + 1) == Some(&Some(first));
        self.found.homes[self.stretch.above.base].iter().find(is_followed).copied()
    }

    /// Of a line with copies, the one that is loaded comes first.
    fn only_home(&self, line: usize) -> Result<Option<LineHome>, Trouble> {
        match self.found.homes[line][..] {
            [_, _, ..] if !self.base.lines[line].is_copyable => Err(Trouble::Ambiguous),
            ref homes => Ok(homes.first().copied()),
        }
    }
}
