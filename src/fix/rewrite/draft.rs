//! A file as it will be: ranges of today's files and new lines, with a blank line at each joint.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use crate::fix::read::page::{Page, is_blank, written_number};
use crate::text::RepoPath;
use crate::text::encoding::without_bom;
use crate::text::markdown::{Heading, Outline};

pub enum Piece {
    /// An echo is text that is also in another file, which is where links to it lead.
    Copied {
        page: Rc<Page>,
        range: Range<usize>,
        is_echo: bool,
    },
    Written(String),
    /// The line of a new heading. `origin` says where the maintainer gave it, if they did.
    Title {
        line: String,
        heading: Heading,
        origin: Option<String>,
    },
}

/// What to write in place of some bytes of a copied text.
pub struct Replacement {
    pub range: Range<usize>,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineOrigin<'a> {
    /// The line is counted from 0.
    Copied {
        path: &'a RepoPath,
        line: usize,
    },
    Written,
    /// It was added at a joint.
    Blank,
}

pub struct DraftHeading<'a> {
    pub heading: &'a Heading,
    /// The file that it comes from, if the links to it are to lead here.
    pub home_of: Option<&'a RepoPath>,
}

pub struct Draft {
    pub path: RepoPath,
    /// The file as it is, unless it is new.
    pub old: Option<Rc<Page>>,
    pub pieces: Vec<Piece>,
    pub line_end: &'static str,
    /// The new level of each heading that comes from another file, by that file and its offset there.
    pub levels: HashMap<(RepoPath, usize), u8>,
}

impl Draft {
    pub fn new(path: RepoPath, old: Option<Rc<Page>>, line_end: &'static str) -> Self {
        Self { path, old, pieces: Vec::new(), line_end, levels: HashMap::new() }
    }

    pub fn unchanged(page: &Rc<Page>) -> Self {
        let mut draft = Self::new(page.path.clone(), Some(page.clone()), page.line_end);
        draft.copy(page, 0..page.text.len(), false);
        draft
    }

    pub fn copy(&mut self, page: &Rc<Page>, mut range: Range<usize>, is_echo: bool) {
        let last = self.pieces.last();
        let follows = matches!(last, Some(Piece::Copied { page: last, range: before, .. })
            if last.path == page.path && before.end == range.start);
        if !follows && (last.is_some() || range.start > 0) {
            let text = &page.text[range.clone()];
            let Some(content) = text.find(|c| !is_blank(c)) else { return };
            range.start += text[..content].rfind(['\r', '\n']).map_or(0, |end| end + 1);
            self.end_lines(2);
        }
        if !range.is_empty() {
            self.pieces.push(Piece::Copied { page: page.clone(), range, is_echo });
        }
    }

    /// Copies text that begins with a list item, and writes out the `number` that the item is shown with.
    pub fn copy_numbered(&mut self, page: &Rc<Page>, range: Range<usize>, number: Option<u64>) {
        match number.zip(written_number(&page.text, range.start)) {
            Some((number, digits)) if page.text[digits.clone()].parse() != Ok(number) => {
                self.end_lines(2);
                self.pieces.push(Piece::Written(format!("{}{number}", &page.text[range.start..digits.start])));
                self.pieces.push(Piece::Copied { page: page.clone(), range: digits.end..range.end, is_echo: false });
            }
            _ => self.copy(page, range, false),
        }
    }

    /// Copies rows to the end of the table that the draft ends in.
    pub fn copy_rows(&mut self, page: &Rc<Page>, range: Range<usize>) {
        self.drop_last_blank_lines();
        self.end_lines(1);
        self.pieces.push(Piece::Copied { page: page.clone(), range, is_echo: false });
    }

    /// Adds a paragraph.
    pub fn write(&mut self, lines: &[impl AsRef<str>]) {
        if !lines.is_empty() {
            self.end_lines(2);
            self.pieces.push(Piece::Written(lines.iter().flat_map(|line| [line.as_ref(), self.line_end]).collect()));
        }
    }

    pub fn write_title(&mut self, level: u8, words: &str, origin: Option<&str>) {
        let line = format!("{} {words}{}", "#".repeat(level.into()), self.line_end);
        if let Some(heading) = Outline::parse(line.as_bytes()).headings.pop() {
            self.end_lines(2);
            self.pieces.push(Piece::Title { line, heading, origin: origin.map(str::to_owned) });
        }
    }

    /// The new marks of the headings in some copied text, in order.
    pub fn shifts(&self, page: &Page, range: &Range<usize>) -> Vec<Replacement> {
        let mut shifts = Vec::new();
        for heading in page.headings_in(range) {
            if let Some(&level) = self.levels.get(&(page.path.clone(), heading.offset))
                && let Some((block, words)) =
                    page.structure.block_at(heading.offset).zip(page.heading_words(heading.offset))
            {
                let marks = "#".repeat(level.into()) + if words.is_empty() { "" } else { " " };
                let end = block.range.start + page.text[block.range.clone()].trim_end_matches(['\r', '\n']).len();
                shifts.push(Replacement { range: block.range.start..words.start, text: marks });
                shifts.push(Replacement { range: words.end..end, text: String::new() });
            }
        }
        shifts
    }

    /// Where the maintainer gave a title that another heading of the file has too.
    pub fn repeated_title(&self) -> Option<(&str, &str)> {
        let mut counts = HashMap::<_, usize>::new();
        self.headings().iter().for_each(|found| *counts.entry(&found.heading.title).or_default() += 1);
        self.pieces.iter().find_map(|piece| match piece {
            Piece::Title { heading, origin: Some(origin), .. } if counts[&heading.title] > 1 => {
                Some((&*heading.title, &**origin))
            }
            _ => None,
        })
    }

    pub fn headings(&self) -> Vec<DraftHeading<'_>> {
        let mut all = Vec::new();
        for piece in &self.pieces {
            match piece {
                Piece::Copied { page, range, is_echo } => {
                    let home_of = (!is_echo).then_some(&page.path);
                    all.extend(page.headings_in(range).iter().map(|heading| DraftHeading { heading, home_of }));
                }
                Piece::Title { heading, .. } => all.push(DraftHeading { heading, home_of: None }),
                Piece::Written(_) => {}
            }
        }
        all
    }

    /// Drops blank lines at the end, unless they ended this file before.
    pub fn finish(&mut self) {
        let ends_as_before = matches!(self.pieces.last(), Some(Piece::Copied { page, range, .. })
            if page.path == self.path && range.end == page.text.len());
        if !ends_as_before {
            self.drop_last_blank_lines();
        }
    }

    pub fn line_origins(&self) -> Vec<LineOrigin<'_>> {
        let mut origins = Vec::new();
        for piece in &self.pieces {
            match piece {
                Piece::Copied { page, range, .. } => {
                    // An underline that is dropped takes its line along.
                    let mut shifts = self.shifts(page, range);
                    shifts.retain(|shift| page.text[shift.range.clone()].contains('\n'));
                    let dropped: Vec<_> = shifts.iter().map(|shift| page.line_at(shift.range.end - 1)).collect();
                    let first = page.line_at(range.start);
                    let lines = first..first + page.text[range.clone()].matches('\n').count();
                    let kept = lines.filter(|line| dropped.binary_search(line).is_err());
                    origins.extend(kept.map(|line| LineOrigin::Copied { path: &page.path, line }));
                }
                Piece::Written(text) | Piece::Title { line: text, .. } => {
                    let origin = if text.trim().is_empty() { LineOrigin::Blank } else { LineOrigin::Written };
                    origins.extend(text.matches('\n').map(|_| origin));
                }
            }
        }
        if let Some(Piece::Copied { page, range, .. }) = self.pieces.last()
            && !page.text[range.clone()].ends_with('\n')
        {
            origins.push(LineOrigin::Copied { path: &page.path, line: page.line_at(range.end - 1) });
        }
        origins
    }

    fn drop_last_blank_lines(&mut self) {
        while let Some(Piece::Copied { page, range, .. }) = self.pieces.last_mut() {
            let text = &page.text[range.clone()];
            let content = text.trim_end_matches(is_blank).len();
            if content > 0 {
                let end = text[content..].find(['\r', '\n']).map_or(text.len(), |end| content + end + 1);
                range.end =
                    range.start + end + usize::from(text[..end].ends_with('\r') && text[end..].starts_with('\n'));
                return;
            }
            self.pieces.pop();
        }
    }

    /// Makes any text so far end in so many line ends.
    fn end_lines(&mut self, wanted: usize) {
        let mut ends = 0;
        for piece in self.pieces.iter().rev() {
            let text = match piece {
                Piece::Copied { page, range, .. } => without_bom(&page.text[range.clone()]),
                Piece::Written(text) | Piece::Title { line: text, .. } => text,
            };
            let content = text.trim_end_matches(is_blank);
            let tail = &text[content.len()..];
            ends += tail.matches(['\r', '\n']).count() - tail.matches("\r\n").count();
            if !content.is_empty() {
                let missing = self.line_end.repeat(wanted.saturating_sub(ends));
                if !missing.is_empty() {
                    self.pieces.push(Piece::Written(missing));
                }
                return;
            }
        }
    }
}
