//! A file as it will be: ranges of today's files and new lines, with a blank line at each joint.

use std::ops::Range;
use std::rc::Rc;

use super::page::{Page, is_blank};
use crate::text::RepoPath;

pub enum Piece {
    Copied {
        page: Rc<Page>,
        range: Range<usize>,
        /// A heading that is also in another file, which is where links to it lead.
        is_echo: bool,
    },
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
        while let Some(Piece::Copied { page, range, .. }) = self.pieces.last_mut() {
            if page.path == self.path && range.end == page.text.len() {
                return;
            }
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
                Piece::Copied { page, range, .. } => page.text[range.clone()].trim_start_matches('\u{feff}'),
                Piece::Written(text) => text,
            };
            let content = text.trim_end_matches(is_blank);
            let tail = &text[content.len()..];
            ends += tail.matches(['\r', '\n']).count() - tail.matches("\r\n").count();
            if !content.is_empty() {
                let missing = self.line_end.repeat(wanted.saturating_sub(ends));
                self.pieces.extend((!missing.is_empty()).then_some(Piece::Written(missing)));
                return;
            }
        }
    }
}
