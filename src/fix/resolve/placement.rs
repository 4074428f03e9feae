//! Makes each of the editor's changes where its lines are now.

use std::collections::BTreeSet;
use std::ops::Range;

use super::alignment::is_same_link;
use super::draft::{EditedFile, Gap, SlotText, wider};
use super::edition::{Edition, START};
use super::edits::{self, LinePair, Stretch};
use super::outcome::{StuckEdit, Trouble};
use super::own_words;
use super::seam::Seam;
use super::whereabouts::{LineHome, SOURCE, Whereabouts};
use crate::text::lines;

pub struct Placement<'a> {
    pub base: &'a Edition,
    pub editor: &'a Edition,
    pub found: &'a Whereabouts,
    /// One for each of `found.files`.
    pub drafts: Vec<EditedFile<'a>>,
    /// The kept lines and the reworded ones.
    pub pairs: Vec<LinePair>,
    /// The lines of the base that the editor has moved away too, in order.
    moved_by_both: &'a [usize],
}

impl<'a> Placement<'a> {
    pub fn new(
        base: &'a Edition,
        editor: &'a Edition,
        found: &'a Whereabouts,
        moved_by_both: &'a [usize],
    ) -> Result<Self, StuckEdit> {
        let drafts = found.files.iter().map(|file| EditedFile::new(&file.edition)).collect();
        let mut kept = edits::kept(base, editor);
        // A line that a new section shares with a deleted one, such as a code fence, is there by chance.
        let in_new_section = edits::in_new_sections(base, editor, &kept);
        kept.retain(|pair| !in_new_section[pair.editor]);
        let mut placement = Self { base, editor, found, drafts, pairs: vec![kept[0]], moved_by_both };
        let mut stretches = Vec::new();
        for stretch in Stretch::all(&kept) {
            if placement.is_made_already(stretch) {
                placement.pairs.push(stretch.below);
                continue;
            }
            let from = placement.pairs.len() - 1;
            if !placement.is_editors_move(stretch) {
                placement.pairs.extend(edits::reworded(base, editor, stretch, &in_new_section));
            }
            placement.pairs.push(stretch.below);
            stretches.extend(Stretch::all(&placement.pairs[from..]));
        }
        for pair in placement.pairs.clone() {
            placement.keep_or_reword(pair).map_err(|trouble| placement.stuck(trouble, pair.editor))?;
        }
        for stretch in stretches {
            for line in stretch.removed() {
                let quote = |stuck| StuckEdit { text: base.lines[line].text.clone(), ..stuck };
                placement.delete(line).map_err(|trouble| quote(placement.stuck(trouble, stretch.added().start)))?;
            }
            placement.insert(stretch).map_err(|trouble| placement.stuck(trouble, stretch.added().start))?;
        }
        Ok(placement)
    }

    /// `line` is the editor's.
    pub fn stuck(&self, trouble: Trouble, line: usize) -> StuckEdit {
        let above = self.pairs[..self.pairs.partition_point(|pair| pair.editor <= line)].iter().rev();
        let home = above.flat_map(|pair| self.found.homes[pair.base].last()).next();
        let line = &self.editor.lines[line];
        StuckEdit {
            trouble,
            line: lines::line_at(self.editor.text.as_bytes(), line.range.start),
            text: line.text.clone(),
            near: home.map(|home| self.found.files[home.file].edition.path.clone()),
        }
    }

    /// Whether the editor moved the removed lines to another file. What it added then stands in for them, as a pointer does.
    fn is_editors_move(&self, stretch: Stretch) -> bool {
        stretch.removed().any(|line| self.moved_by_both.binary_search(&line).is_ok())
    }

    /// Whether the mover's side has this very edit, as when a commit is picked that was merged before.
    fn is_made_already(&self, stretch: Stretch) -> bool {
        let (homes, added) = (&self.found.homes, stretch.added());
        if stretch.is_empty() || stretch.removed().any(|line| !homes[line].is_empty() && !self.is_retitled(line)) {
            return false;
        }
        let is_at = |file: usize, start: usize| {
            let holder = &self.found.files[file];
            added.clone().zip(start..).all(|(own, line)| {
                let (links, others) = (self.editor.links(own), || holder.edition.links(line));
                holder.is_new.get(line) == Some(&true)
                    && holder.edition.lines[line].key == self.editor.lines[own].key
                    && links.iter().zip(others()).all(|(a, b)| is_same_link((self.editor, a), (&holder.edition, b)))
            })
        };
        let (above, below) = (&homes[stretch.above.base], &homes[stretch.below.base]);
        if added.is_empty() {
            let is_followed = |home: &LineHome| self.found.files[home.file].is_addition(home.line + 1);
            return !above.is_empty() && !below.is_empty() && !above.iter().any(is_followed);
        }
        above.iter().any(|home| is_at(home.file, home.line + 1))
            || below.iter().any(|home| home.line > added.len() && is_at(home.file, home.line - added.len()))
    }

    fn keep_or_reword(&mut self, LinePair { base, editor }: LinePair) -> Result<(), Trouble> {
        let is_kept =
            !self.base.inner().contains(&base) || self.base.lines[base].text == self.editor.lines[editor].text;
        for &LineHome { file, line } in if is_kept { &self.found.homes[base] } else { self.homes_to_edit(base)? } {
            self.drafts[file].slots[line].content = Some(match is_kept {
                true => SlotText::Own { line, editor: Some(editor) },
                false => SlotText::Carried { editor, replaces: Some(line) },
            });
        }
        Ok(())
    }

    fn delete(&mut self, line: usize) -> Result<(), Trouble> {
        for &LineHome { file, line } in self.homes_to_edit(line)? {
            let holder = &self.found.files[file];
            // What the mover added to deleted text would be left without it.
            let next = &holder.edition.lines[line + 1];
            if holder.is_addition(line + 1) && !next.is_heading() && !own_words::is_frame(&next.text, self.base) {
                return Err(Trouble::ChangedByBoth);
            }
            self.drafts[file].slots[line].content = None;
        }
        Ok(())
    }

    /// Every place of a line of the base, if they are all known and all meant.
    fn homes_to_edit(&self, line: usize) -> Result<&'a [LineHome], Trouble> {
        let (homes, own) = (&self.found.homes[line][..], &self.base.lines[line]);
        let has_unmatched_copy = |except: Option<usize>| {
            let mut files = self.found.files.iter().enumerate().filter(|&(file, _)| Some(file) != except);
            files.any(|(_, file)| {
                file.edition.inner().any(|line| file.is_new[line] && file.edition.lines[line].text == own.text)
            })
        };
        match homes {
            [] if has_unmatched_copy(None) => Err(Trouble::Ambiguous),
            [] => Err(Trouble::ChangedByBoth),
            _ if self.is_retitled(line) => Err(Trouble::ChangedByBoth),
            [_, _, ..] if !self.found.may_be_copied(self.base, line) => Err(Trouble::Ambiguous),
            [LineHome { file, .. }] if own.is_heading() && has_unmatched_copy(Some(*file)) => Err(Trouble::Ambiguous),
            _ => Ok(homes),
        }
    }

    fn is_retitled(&self, line: usize) -> bool {
        self.found.homes[line].iter().any(|home| self.found.files[home.file].is_new[home.line])
    }

    fn insert(&mut self, stretch: Stretch) -> Result<(), Trouble> {
        let (above, below) = (&self.found.homes[stretch.above.base], &self.found.homes[stretch.below.base]);
        let is_intact = |(first, last): &(&LineHome, &LineHome)| {
            let between = self.found.files[first.file].origins.get(first.line + 1..last.line);
            let is_removed = |origin: &Option<usize>| origin.is_some_and(|origin| stretch.removed().contains(&origin));
            first.file == last.file && between.is_some_and(|between| between.iter().all(is_removed))
        };
        // A moved file may have borrowed the title, but nothing that follows the title belongs there for that.
        let above = if self.base.title() == Some(stretch.above.base) { &above[..above.len().min(1)] } else { above };
        let pairs = above.iter().flat_map(|first| below.iter().map(move |last| (first, last)));
        let intact: Vec<_> = pairs.filter(is_intact).collect();
        let gap_below = &self.editor.lines[stretch.below.editor].gap;
        if stretch.is_empty() && gap_below.lines().eq(self.base.lines[stretch.below.base].gap.lines()) {
            return self.check_block(stretch);
        }
        if intact.len() > 1 && !self.base.lines[stretch.above.base].is_copyable {
            return Err(Trouble::Ambiguous);
        }
        let taken = match intact.first() {
            Some(&(&first, &last)) => {
                self.put(last, stretch.added());
                self.drafts[last.file].slots[last.line].gap = Gap::Exactly(gap_below.clone());
                [Some(first.file), Some(last.file)]
            }
            None => self.insert_at_seam(stretch)?,
        };
        self.extend_copies(stretch, taken);
        Ok(())
    }

    /// Returns the files in which lines were put next to the line above, and next to the line below.
    fn insert_at_seam(&mut self, stretch: Stretch) -> Result<[Option<usize>; 2], Trouble> {
        self.check_block(stretch)?;
        let mut taken = [None; 2];
        if stretch.added().is_empty() {
            return Ok(taken);
        }
        let replaces_removed = !self.is_editors_move(stretch);
        let seam = Seam { base: self.base, editor: self.editor, found: self.found, stretch, replaces_removed };
        let (upper, lower) = seam.divide()?;
        let gap_at = |line: usize| self.editor.lines[line].gap.as_str();
        if !upper.is_empty() {
            let home = seam.after_text_above()?;
            self.put(home, upper.clone());
            let draft = &mut self.drafts[home.file];
            if home.line != draft.mover.end() {
                draft.slots[home.line].gap =
                    Gap::AtLeast(wider(&draft.mover.lines[home.line].gap, gap_at(upper.end)).into());
            }
            taken[0] = Some(home.file);
        }
        if !lower.is_empty() {
            let home = seam.before_text_below()?;
            let first = self.drafts[home.file].slots[home.line].inserted.len();
            self.put(home, lower.clone());
            let draft = &mut self.drafts[home.file];
            let (own_gap, slot) = (&draft.mover.lines[home.line].gap, &mut draft.slots[home.line]);
            slot.inserted[first].0 = Gap::AtLeast(wider(own_gap, gap_at(lower.start)).to_owned());
            slot.gap = Gap::Exactly(gap_at(lower.end).to_owned());
            taken[1] = Some(home.file);
        }
        Ok(taken)
    }

    /// A line that is added to a copied lead-in is added to each copy.
    fn extend_copies(&mut self, stretch: Stretch, [upper_file, lower_file]: [Option<usize>; 2]) {
        let (Stretch { above, below }, added) = (stretch, stretch.added());
        let (base, found, editor) = (self.base, self.found, self.editor);
        let copies = |line: usize, done: Option<usize>| {
            let done = done.filter(|_| found.homes[line].len() > 1 && found.may_be_copied(base, line));
            found.homes[line].iter().filter(move |home| done.is_some_and(|done| done != home.file))
        };
        for home in copies(above.base, upper_file) {
            let end = editor.block_of(above.editor).end.min(added.end);
            self.put(LineHome { line: home.line + 1, ..*home }, added.start..end);
        }
        let start = editor.block_of(below.editor).start;
        if !added.contains(&start) {
            return;
        }
        for &home in copies(below.base, lower_file) {
            self.put(home, start..added.end);
            self.drafts[home.file].slots[home.line].gap = Gap::Exactly(editor.lines[below.editor].gap.clone());
        }
    }

    /// Inserts lines of the editor's above a line of the mover's.
    pub fn put(&mut self, above: LineHome, lines: Range<usize>) {
        let lines = lines.map(|line| (Gap::Exactly(self.editor.lines[line].gap.clone()), line));
        self.drafts[above.file].slots[above.line].inserted.extend(lines);
    }

    /// An edit can join into one block, such as a code fence, lines that are now in different files.
    fn check_block(&self, Stretch { above, below }: Stretch) -> Result<(), Trouble> {
        let is_joined = self.editor.lines[above.editor].is_bound_to(&self.editor.lines[below.editor])
            && !self.base.lines[above.base].is_bound_to(&self.base.lines[below.base]);
        let (first, last) = (&self.found.homes[above.base], &self.found.homes[below.base]);
        let is_parted =
            !first.is_empty() && !last.is_empty() && !first.iter().any(|a| last.iter().any(|b| a.file == b.file));
        if is_joined && is_parted { Err(Trouble::SpansFiles) } else { Ok(()) }
    }

    /// The title of a moved file, if that is borrowed and so stands for none of its text.
    pub fn borrowed_title(&self, file: usize) -> Option<SlotText> {
        self.drafts[file].slots[START + 1]
            .content
            .filter(|_| file != SOURCE && self.found.borrows_title(self.base, file))
    }

    /// For each line of the editor's edition, the files that it ends up in.
    pub fn files_by_line(&self) -> Vec<BTreeSet<usize>> {
        let mut files = vec![BTreeSet::new(); self.editor.lines.len()];
        for (file, draft) in self.drafts.iter().enumerate() {
            for line in draft.contents().into_iter().filter_map(SlotText::editor_line) {
                files[line].insert(file);
            }
        }
        files
    }
}
