//! The line that stays where text was, and says what is there and when to read it.

use super::links::relative;
use super::page::{Page, within};
use super::passages::Passage;
use crate::text::RepoPath;
use crate::text::markdown::Target;

/// Topics that a pointer has gathered over many runs stop at this size.
pub const MOST_POINTER_BYTES: usize = 1200;

/// The bytes that a pointer may spend on the topics of `moved` bytes.
pub fn room_for_topics(moved: usize) -> usize {
    (moved / 16).clamp(70, 800)
}

pub struct Pointer<'a> {
    pub from: &'a RepoPath,
    pub to: &'a RepoPath,
    /// Whether more of the section stays than its heading.
    pub is_part: bool,
    /// Whether the text says what must be done.
    pub binds: bool,
    /// Whether its title names no subject that would tell an agent when it applies.
    pub is_general: bool,
    pub topics: &'a str,
}

impl Pointer<'_> {
    /// Codex joins files without their names, so the text has the path from the root, and the link the relative one.
    pub fn line(&self) -> String {
        let path = self.to.to_string().replace(char::is_control, "?");
        let path = if path.contains('`') { format!("`` {path} ``") } else { format!("`{path}`") };
        let (when, before_topics) = match self.is_general {
            true => ("any change", ". It covers"),
            false => ("work on this topic", " or on"),
        };
        let end = if self.topics.is_empty() { ".".to_owned() } else { sentence(before_topics, self.topics) };
        format!(
            "{} in [{path}]({}). {} it before {when}{end}",
            if self.is_part { "More of this section is" } else { "This section is" },
            relative(&self.from.dir(), self.to),
            if self.binds { "Read and follow" } else { "Read" },
        )
    }
}

/// The line that a later run adds to a pointer.
pub fn addition(topics: &str) -> String {
    sentence("Also", topics)
}

fn sentence(opening: &str, topics: &str) -> String {
    format!("{opening}: {topics}{}", if topics.ends_with(['…', '?', '!', '。']) { "" } else { "." })
}

/// The file in `folder` that a passage points to, if it is a pointer, however its words were changed since.
pub fn target(page: &Page, passage: &Passage, folder: &RepoPath) -> Option<RepoPath> {
    within(&page.structure.links, &passage.range, |link| link.written.start).iter().find_map(|link| {
        let Target { path, anchor: None } = Target::resolve(&page.path, &link.destination)? else { return None };
        let tail = format!("{}/{}", RepoPath::new(folder.name()), RepoPath::new(path.name()));
        (path.dir() == *folder && page.text[link.range.start..link.written.start].contains(&tail)).then_some(path)
    })
}
