//! The names that `#anchor` can reach in a file, as GitHub makes them.

use std::collections::HashMap;

use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use super::outline::Heading;
use crate::text::sort;

pub struct Anchor {
    /// In lower case.
    pub name: String,
    /// Where its heading or tag begins.
    pub offset: usize,
}

#[derive(Default)]
pub struct Anchors {
    /// Sorted by name, then by offset.
    anchors: Vec<Anchor>,
}

impl Anchors {
    /// `written` are the `id` and `name` attributes of the file's tags.
    pub(super) fn new(headings: &[Heading], written: Vec<Anchor>) -> Self {
        let mut anchors = written;
        let named = heading_anchors(headings).into_iter().zip(headings);
        anchors.extend(named.map(|(name, heading)| Anchor { name, offset: heading.offset }));
        sort::by(&mut anchors, |a, b| (&a.name, a.offset).cmp(&(&b.name, b.offset)));
        Self { anchors }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Anchor> {
        self.anchors.iter()
    }

    /// The offset that a decoded `#name` leads to. `#top` or a bare `#` is the top of any file.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.named(name).or((name.is_empty() || name.eq_ignore_ascii_case("top")).then_some(0))
    }

    /// The offset of the heading or tag that has this name, in any case.
    pub fn named(&self, name: &str) -> Option<usize> {
        let name = name.to_lowercase();
        self.exactly(name.strip_prefix("user-content-").unwrap_or(&name)).filter(|_| !name.is_empty())
    }

    /// The same for a name as `iter` gives it. That is empty for a heading such as "⚠".
    pub fn exactly(&self, name: &str) -> Option<usize> {
        let first = self.anchors.get(self.anchors.partition_point(|anchor| anchor.name.as_str() < name));
        first.filter(|anchor| anchor.name == name).map(|anchor| anchor.offset)
    }
}

/// The anchor of each heading of one file. Repeats are numbered.
pub fn heading_anchors<'a>(headings: impl IntoIterator<Item = &'a Heading>) -> Vec<String> {
    let mut repeats: HashMap<String, usize> = HashMap::new();
    let anchor = |heading: &Heading| {
        let plain = slug(&heading.shown);
        let mut name = plain.clone();
        while repeats.contains_key(&name) {
            let count = repeats.entry(plain.clone()).or_default();
            *count += 1;
            name = format!("{plain}-{count}");
        }
        repeats.insert(name.clone(), 0);
        name
    };
    headings.into_iter().map(anchor).collect()
}

/// An anchor in lower case, without the number that tells repeated titles apart.
pub fn unnumbered(anchor: &str) -> String {
    anchor.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-').to_lowercase()
}

/// A title in lower case, with a hyphen for each space and no other punctuation.
pub fn slug(title: &str) -> String {
    let kept = |&c: &char| {
        c.is_alphabetic()
            || matches!(c, ' ' | '-')
            || matches!(c.general_category(), GeneralCategory::DecimalNumber | GeneralCategory::ConnectorPunctuation)
            || c.general_category_group() == GeneralCategoryGroup::Mark
    };
    title.to_lowercase().chars().filter(kept).map(|c| if c == ' ' { '-' } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use crate::text::markdown::Structure;

    #[test]
    fn anchors_are_those_of_github() {
        let lines = [
            ("# API: `run()` & more!", "api-run--more"),
            ("## Notes", "notes"),
            ("## Notes 1", "notes-1"),
            ("## Notes", "notes-2"),
            ("## 🚀 Größe हिन्दी", "-größe-हिन्दी"),
            ("## Avoid O(n²) loops", "avoid-on-loops"),
            ("## ½ of ① in Ⅳ‿٣", "-of--in-ⅳ‿٣"),
            ("<a name=Old></a>", "old"),
            ("<h2 id='own'>Html</h2>", "html"),
        ];
        let text = lines.map(|(line, _)| line).join("\n\n");
        let anchors = Structure::parse(text.as_bytes()).anchors;
        let mut offset = 0;
        for (line, name) in lines {
            assert_eq!(anchors.find(name), Some(offset), "{name}");
            offset += line.len() + 2;
        }
        assert_eq!(anchors.find("OWN"), anchors.find("html"));
        assert_eq!([anchors.find("top"), anchors.find("notes-3")], [Some(0), None]);
    }
}
