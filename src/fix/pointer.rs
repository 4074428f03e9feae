//! The line that stays where text was. It says where the text is, and when to read it.

use std::ops::Range;

use bstr::ByteSlice;

use super::links;
use crate::text::RepoPath;
use crate::text::markdown::{Structure, Target};

/// What a pointer stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

impl Shape {
    const ALL: [Self; 4] = [Self::Section, Self::Sections, Self::Part, Self::PartAndSections];

    pub fn is_partial(self) -> bool {
        matches!(self, Self::Part | Self::PartAndSections)
    }

    pub fn has_later_sections(self) -> bool {
        matches!(self, Self::Sections | Self::PartAndSections)
    }

    /// Users have these words in their files, and `find` knows a pointer by them.
    fn opening(self) -> &'static str {
        match self {
            Self::Section => "This section is in ",
            Self::Sections => "This section and the next ones are in ",
            Self::Part => "More of this section is in ",
            Self::PartAndSections => "More of this section, and the next ones, are in ",
        }
    }
}

/// The pointer in the file `from` to the file `to`. `when` is the sentence that says when to read it.
///
/// Agents get their files joined without names, so the text has the path from the root, and the link the relative one.
pub fn line(from: &RepoPath, to: &RepoPath, shape: Shape, when: &str) -> String {
    let line = format!("{}[{}]({}). {when}", shape.opening(), label(to), links::relative(&from.dir(), to));
    line.trim_end().to_owned()
}

/// A path as the text of a pointer's link.
pub fn label(path: &RepoPath) -> String {
    let path = path.to_string().replace(char::is_control, "?");
    if path.contains('`') { format!("`` {path} ``") } else { format!("`{path}`") }
}

/// The line that imports the file `to` into the file `from`.
pub fn import(from: &RepoPath, to: &RepoPath) -> String {
    let path = links::unencoded(&from.dir(), to).to_str_lossy().replace(char::is_control, "?").replace(' ', "\\ ");
    format!("@{path}")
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

/// A quick test that spares most files the parser.
pub fn may_have_one(text: &[u8], fix_dir: &str) -> bool {
    text.contains_str(format!("{fix_dir}/")) || text.contains_str(" in [`")
}

/// The pointers in the file `path`, in order. One to a file in a folder named `fix_dir` may have been reworded at will.
pub fn find(path: &RepoPath, text: &str, structure: &Structure, fix_dir: &str) -> Vec<Pointer> {
    let mut pointers = Vec::new();
    for link in &structure.links {
        let Some(block) = structure.block_at(link.range.start) else { continue };
        let Some(Target { path: target, anchor: None }) = Target::resolve(path, &link.destination) else { continue };
        let (before, shown) = (&text[block.range.start..link.range.start], &text[link.range.start..link.written.start]);
        let is_in_folder = target.dir().name() == fix_dir.as_bytes();
        let names_it = || shown.contains(&format!("{fix_dir}/{}", RepoPath::new(target.name())));
        if (is_in_folder && names_it()) || Shape::ALL.iter().any(|shape| shape.opening() == before) {
            let spans = &structure.code_spans;
            let span = spans.get(spans.partition_point(|span| span.range.start < link.range.start));
            let label = span.filter(|span| span.range.end <= link.written.start).map(|span| span.range.clone());
            pointers.push(Pointer { block: block.range.clone(), target, label });
        }
    }
    pointers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pointer_is_known_by_its_folder_or_by_its_first_words() {
        let (from, moved, chosen) = ["a/AGENTS.md", "a/AGENTS.d/x.md", "docs/y z.md"].map(RepoPath::new).into();
        let text = [
            line(&from, &moved, Shape::Part, "").replace("More of this section is in", "See"),
            line(&from, &chosen, Shape::Sections, "Read it."),
            "See [`docs/x.md`](../docs/x.md) and [the notes](AGENTS.d/notes.md).".to_owned(),
        ];
        let text = text.join("\n\n");
        let found = find(&from, &text, &Structure::parse(text.as_bytes()), "AGENTS.d");
        assert_eq!(found.iter().map(|pointer| &pointer.target).collect::<Vec<_>>(), [&moved, &chosen]);
        assert_eq!(&text[found[1].label.clone().unwrap()], "`docs/y z.md`");
    }
}
