//! A file as it will be: ranges of today's files and new lines, with a blank line at each joint.

use std::ops::Range;
use std::rc::Rc;

use crate::fix::read::page::{Page, is_blank, written_number};
use crate::text::encoding::without_bom;
use crate::text::{RepoPath, lines};

/// An echo is a heading that is also in another file, which is where links to it lead.
pub enum Piece {
    Copied { page: Rc<Page>, range: Range<usize>, is_echo: bool },
    Written(String),
}

pub struct Draft {
    pub path: RepoPath,
    /// The file as it is, unless it is new.
    pub old: Option<Rc<Page>>,
    pub pieces: Vec<Piece>,
    line_end: &'static str,
}

impl Draft {
    pub fn new(path: RepoPath, old: Option<Rc<Page>>, line_end: &'static str) -> Self {
        Self { path, old, pieces: Vec::new(), line_end }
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
    pub fn write(&mut self, line: &str) {
        self.end_lines(2);
        self.pieces.push(Piece::Written(format!("{line}{}", self.line_end)));
    }

    /// Adds a line to the last paragraph.
    pub fn continue_with(&mut self, line: &str) {
        self.end_lines(1);
        self.pieces.push(Piece::Written(format!("{line}{}", self.line_end)));
    }

    /// Drops blank lines at the end, unless they ended this file before.
    pub fn finish(&mut self) {
        let ends_as_before = matches!(self.pieces.last(), Some(Piece::Copied { page, range, .. })
            if page.path == self.path && range.end == page.text.len());
        if !ends_as_before {
            self.drop_last_blank_lines();
        }
    }

    /// For each line, the file that it comes from and its line there, counted from 0. `None` for a new one.
    pub fn line_origins(&self) -> Vec<Option<(&RepoPath, usize)>> {
        let mut origins = Vec::new();
        for piece in &self.pieces {
            match piece {
                Piece::Copied { page, range, .. } => {
                    let first = lines::line_at(page.text.as_bytes(), range.start) - 1;
                    let count = page.text[range.clone()].matches('\n').count();
                    origins.extend((first..first + count).map(|line| Some((&page.path, line))));
                }
                Piece::Written(text) => origins.extend(text.matches('\n').map(|_| None)),
            }
        }
        if let Some(Piece::Copied { page, range, .. }) = self.pieces.last()
            && !page.text[range.clone()].ends_with('\n')
        {
            origins.push(Some((&page.path, lines::line_at(page.text.as_bytes(), range.end) - 1)));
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
                Piece::Written(text) => text,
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
