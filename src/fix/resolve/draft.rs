//! A file of the mover's with the editor's changes marked on it, and the lines that result.

use super::edition::{Edition, START};

/// The blank lines above a line.
#[derive(Clone)]
pub enum Gap {
    Exactly(String),
    /// Or more, where lines above it are deleted.
    AtLeast(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SlotText {
    /// A line of the mover's file, with the editor's line that it is too, if any.
    Own { line: usize, editor: Option<usize> },
    /// A line of the editor's, with the mover's line that it replaces, if any.
    Carried { editor: usize, replaces: Option<usize> },
}

impl SlotText {
    pub fn editor_line(self) -> Option<usize> {
        match self {
            Self::Own { editor, .. } => editor,
            Self::Carried { editor, .. } => Some(editor),
        }
    }
}

/// One line of the mover's file.
pub struct Slot {
    /// The editor's lines that go above it.
    pub inserted: Vec<(Gap, usize)>,
    pub gap: Gap,
    /// `None` once it is deleted.
    pub content: Option<SlotText>,
}

pub struct EditedFile<'a> {
    pub mover: &'a Edition,
    pub slots: Vec<Slot>,
    /// Set if nothing of its own is left in it.
    pub is_deleted: bool,
}

impl<'a> EditedFile<'a> {
    pub fn new(mover: &'a Edition) -> Self {
        let slot = |line: usize| Slot {
            inserted: Vec::new(),
            gap: Gap::AtLeast(mover.lines[line].gap.clone()),
            content: Some(SlotText::Own { line, editor: None }),
        };
        Self { mover, slots: (0..mover.lines.len()).map(slot).collect(), is_deleted: false }
    }

    /// Every line that results, from the start to the end, with the blank lines above it.
    pub fn lines(&self) -> Vec<(&str, SlotText)> {
        let mut lines = Vec::new();
        let mut deleted_gap = None;
        for (index, slot) in self.slots.iter().enumerate() {
            let inserted =
                slot.inserted.iter().map(|(gap, editor)| (gap, SlotText::Carried { editor: *editor, replaces: None }));
            for (gap, content) in inserted.chain(slot.content.map(|content| (&slot.gap, content))) {
                let is_end = index == self.mover.end() && Some(content) == slot.content;
                let gap = match (gap, deleted_gap.take()) {
                    (Gap::Exactly(gap), _) => gap.as_str(),
                    (Gap::AtLeast(gap), _) if is_end => gap,
                    (Gap::AtLeast(_), _) if lines.len() == START + 1 => &self.mover.lines[START + 1].gap,
                    (Gap::AtLeast(gap), deleted) => wider(gap, deleted.unwrap_or_default()),
                };
                lines.push((gap, content));
            }
            if slot.content.is_none() {
                deleted_gap.get_or_insert(self.mover.lines[index].gap.as_str());
            }
        }
        lines
    }

    /// The lines that result, without the start and the end.
    pub fn contents(&self) -> Vec<SlotText> {
        let lines = self.lines();
        lines[START + 1..lines.len() - 1].iter().map(|&(_, content)| content).collect()
    }

    pub fn lines_added(&self) -> usize {
        self.contents().iter().filter(|content| matches!(content, SlotText::Carried { .. })).count()
    }

    pub fn lines_removed(&self) -> usize {
        self.slots.iter().filter(|slot| !matches!(slot.content, Some(SlotText::Own { .. }))).count()
    }

    /// `carried` words a line of the editor's for this file, given the line that it replaces.
    pub fn text(&self, editor: &Edition, carried: impl Fn(usize, Option<usize>) -> String) -> String {
        let adapted = |line_ends: &str| match editor.line_end == self.mover.line_end {
            true => line_ends.to_owned(),
            false => line_ends.replace("\r\n", "\n").replace('\n', self.mover.line_end),
        };
        let lines = self.lines();
        let mut text = String::new();
        for (index, &(gap, content)) in lines.iter().enumerate() {
            let (line, end) = match content {
                SlotText::Own { line, .. } => (self.mover.lines[line].text.clone(), self.mover.lines[line].end.clone()),
                SlotText::Carried { editor: line, replaces } => {
                    (adapted(&carried(line, replaces)), adapted(&editor.lines[line].end))
                }
            };
            text.extend([adapted(gap), line]);
            let is_followed = index > START && index + 2 < lines.len();
            text += if end.is_empty() && is_followed { self.mover.line_end } else { &end };
        }
        text
    }
}

pub fn wider<'a>(gap: &'a str, other: &'a str) -> &'a str {
    if other.matches('\n').count() > gap.matches('\n').count() { other } else { gap }
}
