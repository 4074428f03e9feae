//! The titles of the sections that must never be cut or moved.

use std::ops::Range;

use foldhash::HashSet;
use toml::Spanned;

use crate::repo::snapshot::Document;
use crate::text::markdown::{Heading, Outline};

#[derive(Default)]
pub struct Protected {
    titles: Vec<Title>,
    /// The titles without a star, in one case, so that thousands of them cost one look-up.
    exact: HashSet<String>,
    /// The indices of the others.
    starred: Vec<usize>,
}

pub struct Title {
    pub text: String,
    /// Where it stands in the policy file.
    pub offset: usize,
    /// What lies between the stars, in one case.
    parts: Vec<String>,
}

impl Protected {
    pub(super) fn new(titles: &[Spanned<String>]) -> Self {
        let titles: Vec<_> = titles.iter().map(|title| Title::new(title.get_ref(), title.span().start)).collect();
        let (exact, starred): (Vec<_>, _) = (0..titles.len()).partition(|&index| titles[index].parts.len() == 1);
        Self { exact: exact.into_iter().map(|index| titles[index].parts[0].clone()).collect(), starred, titles }
    }

    pub fn is_empty(&self) -> bool {
        self.titles.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Title> {
        self.titles.iter()
    }

    /// The protected sections of a file of `len` bytes, each with its subsections. One may lie within another.
    pub fn sections<'a>(&self, outline: &'a Outline, len: usize) -> impl Iterator<Item = (&'a Heading, Range<usize>)> {
        outline.whole_sections(len).filter(|(heading, _)| self.names(&heading.title))
    }

    /// The protected parts of a file, in order. None lies within another.
    pub fn ranges(&self, document: &Document) -> Vec<Range<usize>> {
        if self.is_empty() {
            return Vec::new();
        }
        let mut ranges: Vec<_> = self.sections(document.outline(), document.len as usize).map(|(_, at)| at).collect();
        ranges.dedup_by(|later, earlier| later.start < earlier.end);
        ranges
    }

    /// Whether a heading with this plain title is protected, and with it its subsections.
    pub fn names(&self, title: &str) -> bool {
        if self.is_empty() {
            return false;
        }
        let title = fold(title);
        self.exact.contains(&title) || self.starred.iter().any(|&index| self.titles[index].names_folded(&title))
    }
}

impl Title {
    fn new(text: &str, offset: usize) -> Self {
        Self { text: text.to_owned(), offset, parts: fold(text).split('*').map(str::to_owned).collect() }
    }

    pub fn names(&self, title: &str) -> bool {
        self.names_folded(&fold(title))
    }

    fn names_folded(&self, title: &str) -> bool {
        let [first, middle @ .., last] = self.parts.as_slice() else { return self.parts == [title] };
        let inner = title.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
        inner.and_then(|inner| middle.iter().try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))).is_some()
    }
}

/// Headings lose their backticks when they are read, so a title that was copied with them must too.
fn fold(title: &str) -> String {
    title.replace('`', "").split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().to_uppercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_matches_whole_in_any_case_and_a_star_is_any_text() {
        for (pattern, title, is_named) in [
            ("Never", "NEVER", true),
            ("Never", "Never do this", false),
            ("Security*", "security", true),
            ("*größe*/*", "Die GRÖSSE in I/O", true),
            ("a*a", "a", false),
            ("The  `db` rules", "The db rules", true),
            ("Why?", "Whys", false),
        ] {
            assert_eq!(Title::new(pattern, 0).names(title), is_named, "{pattern} on {title}");
        }
    }
}
