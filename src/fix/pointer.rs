//! The paragraph that stays where text was. It says where the text is, and when to read it.

use std::ops::Range;

use super::links;
use crate::text::RepoPath;
use crate::text::markdown::{BlockKind, Structure, Target};

/// The width at which a pointer is wrapped.
const WRAP_COLUMNS: usize = 80;
/// A file with wider prose gets pointers on one line. Teams that wrap theirs at 88 or 100 columns check that too.
pub const WIDEST_WRAPPED_PROSE: usize = 100;

/// What a pointer stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// All of a section but its heading.
    Section,
    /// The same, and some of the sections that follow it.
    Sections,
    /// Some of a section.
    Part,
    /// The end of a section, and some of the sections that follow it.
    PartAndSections,
}

/// Users have these words in their files, and `find` knows a pointer by them.
pub const OPENINGS: [&str; 6] = [
    Shape::Section.opening(),
    Shape::Sections.opening(),
    Shape::Part.opening(),
    Shape::PartAndSections.opening(),
    // Formats 2 and 3.
    "More of this section is in",
    "More of this section, and the next ones, are in",
];

impl Shape {
    pub fn is_partial(self) -> bool {
        matches!(self, Self::Part | Self::PartAndSections)
    }

    const fn opening(self) -> &'static str {
        match self {
            Self::Section => "This section is in",
            Self::Sections => "This section and the next ones are in",
            Self::Part => "Part of this section is in",
            Self::PartAndSections => "Part of this section, and the next ones, are in",
        }
    }
}

/// What a pointer says beside its link.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Wording {
    /// Our sentence, and the headings that moved.
    #[default]
    Listing,
    /// Our sentence alone.
    Brief,
    /// The maintainer's sentence alone.
    When(String),
}

/// A pointer that is yet to be written.
pub struct NewPointer<'a> {
    pub from: &'a RepoPath,
    pub to: &'a RepoPath,
    pub anchor: Option<&'a str>,
    pub shape: Shape,
    pub wording: &'a Wording,
    /// The headings that moved, as a list that ends a sentence. It may be empty.
    pub listing: &'a str,
}

impl NewPointer<'_> {
    /// Agents get their files joined without names, so the text has the path from the root, and the link the relative one.
    pub fn lines(&self, wraps: bool) -> Vec<String> {
        let anchor = self.anchor.map(|anchor| format!("#{anchor}")).unwrap_or_default();
        let link = format!("[{}]({}{anchor})", label(self.to), links::relative(&self.from.dir(), self.to));
        let advice = "Read all of it before work on this topic.";
        let (opening, link, rest) = match self.wording {
            Wording::When(sentence) => ("", link + ":", sentence.clone()),
            Wording::Listing if !self.listing.is_empty() => {
                (self.shape.opening(), link + ".", format!("{advice} It covers: {}", self.listing))
            }
            _ => (self.shape.opening(), link + ".", advice.to_owned()),
        };
        let width = if wraps { WRAP_COLUMNS } else { usize::MAX };
        let mut lines = vec![opening.to_owned()];
        for word in [link].into_iter().chain(unbreakable_words(&rest)) {
            match lines.last_mut() {
                Some(line) if line.is_empty() => *line = word,
                Some(line) if line.chars().count() + word.chars().count() < width => line.extend([" ", &word]),
                _ => lines.push(word),
            }
        }
        lines
    }
}

/// A line must not begin inside a code span, or with a word such as `-` or `1.`, which would begin another block.
fn unbreakable_words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in text.split(' ') {
        let is_plain = word.trim_start_matches(['`', '(', '"']).starts_with(char::is_alphabetic);
        match words.last_mut() {
            Some(last) if !is_plain || word.starts_with("``") || last.matches('`').count() % 2 == 1 => {
                last.extend([" ", word]);
            }
            _ => words.push(word.to_owned()),
        }
    }
    words
}

/// A path as the text of a pointer's link.
pub fn label(path: &RepoPath) -> String {
    let path = path.to_string().replace(char::is_control, "?");
    if path.contains('`') { format!("`` {path} ``") } else { format!("`{path}`") }
}

/// The line that imports the file `to` into the file `from`.
pub fn import(from: &RepoPath, to: &RepoPath) -> String {
    let path = String::from_utf8_lossy(&links::unencoded(&from.dir(), to)).replace(char::is_control, "?");
    format!("@{}", path.replace(' ', "\\ "))
}

/// The text with one space wherever it had white space, so that wrapping makes no difference.
pub fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A pointer in a file.
pub struct Pointer {
    /// The paragraph or list item that holds it.
    pub block: Range<usize>,
    /// The file that its link leads to, which may not exist.
    pub target: RepoPath,
    /// The code span that is the text of its link, if it still has one.
    pub label: Option<Range<usize>>,
}

/// The pointers in the file `path`, in order. One to a file in a folder named `fix_dir` may have been reworded at will.
pub fn find(path: &RepoPath, text: &str, structure: &Structure, fix_dir: &str) -> Vec<Pointer> {
    let mut pointers = Vec::new();
    for link in &structure.links {
        let Some(block) = structure.block_at(link.range.start) else { continue };
        let Some(Target { path: target, anchor }) = Target::resolve(path, &link.destination) else { continue };
        let spans = &structure.code_spans;
        let span = spans.get(spans.partition_point(|span| span.range.start < link.range.start));
        let span = span.filter(|span| span.range.end <= link.written.start).map(|span| span.range.clone());
        let (before, shown) = (&text[block.range.start..link.range.start], &text[link.range.start..link.written.start]);

        let has_our_words = before.len() < WRAP_COLUMNS && OPENINGS.contains(&unwrapped(before).as_str());
        let has_their_sentence = block.kind == BlockKind::Paragraph
            && before.is_empty()
            && text[link.range.end..].starts_with(':')
            && span.clone().is_some_and(|span| text[span] == label(&target));
        let names_moved_file = anchor.is_none()
            && target.dir().name() == fix_dir.as_bytes()
            && shown.contains(&format!("{fix_dir}/{}", RepoPath::new(target.name())));
        if has_our_words || has_their_sentence || names_moved_file {
            pointers.push(Pointer { block: block.range.clone(), target, label: span });
        }
    }
    pointers
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(to: &RepoPath, wording: &Wording) -> String {
        let (from, listing) = (&RepoPath::new("a/AGENTS.md"), "One; Two.");
        NewPointer { from, to, anchor: None, shape: Shape::Sections, wording, listing }.lines(true).join("\n")
    }

    #[test]
    fn a_pointer_is_known_by_its_folder_or_by_its_form() {
        let [moved, chosen] = ["a/AGENTS.d/x.md", "docs/a rather long name.md"].map(RepoPath::new);
        let text = [
            written(&moved, &Wording::Brief).replace(Shape::Sections.opening(), "See"),
            written(&chosen, &Wording::Listing),
            written(&chosen, &Wording::When("Lies es.".into())),
            "See [`docs/x.md`](../docs/x.md) and [the notes](AGENTS.d/notes.md).".to_owned(),
        ];
        let text = text.join("\n\n");
        let found = find(&RepoPath::new("a/AGENTS.md"), &text, &Structure::parse(text.as_bytes()), "AGENTS.d");
        assert_eq!(found.iter().map(|pointer| &pointer.target).collect::<Vec<_>>(), [&moved, &chosen, &chosen]);
        assert_eq!(&text[found[1].label.clone().unwrap()], "`docs/a rather long name.md`");
    }

    #[test]
    fn a_wrapped_pointer_is_one_paragraph_wherever_its_lines_end() {
        for padding in 0..WRAP_COLUMNS {
            let when = format!("{} a - b 1. c # d > e ``` f ``` g `h i` j === k", "x".repeat(padding + 1));
            let text = written(&RepoPath::new("x.md"), &Wording::When(when.clone()));
            assert!(unwrapped(&text).ends_with(&when) && text.contains("`h i`"));
            assert_eq!(
                Structure::parse(text.as_bytes()).blocks.iter().map(|b| b.kind).collect::<Vec<_>>(),
                [BlockKind::Paragraph]
            );
        }
    }
}
