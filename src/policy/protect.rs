//! The titles of the sections that must never be cut or moved.

use std::ops::Range;

use toml::Spanned;

use crate::text::markdown::{Heading, Outline};

#[derive(Default)]
pub struct Protected(Vec<Title>);

pub struct Title {
    pub text: String,
    /// Where it stands in the policy file.
    pub offset: usize,
    /// What lies between the stars, in one case.
    parts: Vec<String>,
}

impl Protected {
    pub(super) fn new(titles: &[Spanned<String>]) -> Self {
        Self(titles.iter().map(|title| Title::new(title.get_ref(), title.span().start)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Title> {
        self.0.iter()
    }

    /// The protected sections of a file of `file_bytes`, each with its subsections. One may lie within another.
    pub fn sections<'a>(
        &'a self,
        outline: &'a Outline,
        file_bytes: usize,
    ) -> impl Iterator<Item = (&'a Heading, Range<usize>)> {
        outline.whole_sections(file_bytes).filter(|(heading, _)| self.names(&heading.title))
    }

    /// Whether a heading with this plain title is protected, and with it its subsections.
    pub fn names(&self, title: &str) -> bool {
        self.0.iter().any(|protected| protected.names(title))
    }
}

impl Title {
    fn new(text: &str, offset: usize) -> Self {
        Self { text: text.to_owned(), offset, parts: fold(text).split('*').map(str::to_owned).collect() }
    }

    pub fn names(&self, title: &str) -> bool {
        let title = fold(title);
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
