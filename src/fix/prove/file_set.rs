//! The files that a plan touches, before it or after it.

use std::ops::Range;

use crate::fix::read::page::{Page, is_blank};
use crate::text::encoding::without_bom;
use crate::text::markdown::Link;
use crate::text::{RepoPath, lines};

/// Gives the real file and the anchor that a link in some file names.
type AnchoredTarget<'a> = dyn Fn(&RepoPath, &Link) -> Option<(RepoPath, String)> + 'a;

pub struct FileSet<'a> {
    /// In the order of their paths.
    pub pages: Vec<&'a Page>,
    pub anchored_target: &'a AnchoredTarget<'a>,
}

impl FileSet<'_> {
    pub fn page(&self, path: &RepoPath) -> Option<&Page> {
        Some(self.pages[self.pages.binary_search_by(|page| page.path.cmp(path)).ok()?])
    }
}

/// The lines that are not blank, and not the underline of a heading.
pub fn text_lines(page: &Page) -> impl Iterator<Item = Range<usize>> {
    let start = page.text.len() - without_bom(page.text.as_str()).len();
    let lines = page.text[start..].split_inclusive(['\r', '\n']).scan(start, |end, line| {
        *end += line.len();
        Some(*end - line.len()..*end)
    });
    let is_underline = |line: &Range<usize>| page.heading_words(line.start).is_some_and(|words| words.end < line.start);
    lines.filter(move |line| !page.text[line.clone()].chars().all(is_blank) && !is_underline(line))
}

pub fn line_from(page: &Page, start: usize) -> Range<usize> {
    start..page.text[start..].find(['\r', '\n']).map_or(page.text.len(), |end| start + end)
}

pub fn is_in_definition(page: &Page, offset: usize) -> bool {
    let definitions = &page.structure.definitions;
    let before = &definitions[..definitions.partition_point(|definition| definition.range.start <= offset)];
    page.structure.is_in_footnote(offset) || before.last().is_some_and(|last| last.range.contains(&offset))
}

pub fn place(page: &Page, offset: usize) -> String {
    format!("{}:{}", page.path, lines::line_at(page.text.as_bytes(), offset))
}
