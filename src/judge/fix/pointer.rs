//! The line that stays where text was, and says what is there and when to read it.

use super::page::{Page, within};
use super::passages::Passage;
use super::relink::relative;
use crate::text::RepoPath;
use crate::text::markdown::Target;

/// Topics that a pointer has gathered over many runs stop at this size.
pub const MOST_POINTER_BYTES: usize = 1200;

/// The bytes that a pointer may spend on the topics of `moved` bytes.
pub fn room_for_topics(moved: usize) -> usize {
    (moved / 14).clamp(70, 800)
}

pub struct Pointer<'a> {
    pub from: &'a RepoPath,
    pub to: &'a RepoPath,
    /// Whether more of the section stays than its heading.
    pub is_part: bool,
    /// Whether the text says what must be done.
    pub binds: bool,
    pub topics: &'a str,
}

impl Pointer<'_> {
    /// Codex joins files without their names, so the text has the path from the root, and the link the relative one.
    pub fn line(&self) -> String {
        let path = self.to.to_string().replace(char::is_control, "?");
        let path = if path.contains('`') { format!("`` {path} ``") } else { format!("`{path}`") };
        format!(
            "{} in [{path}]({}). {} it when your task touches this topic{}{}.",
            if self.is_part { "More of this section is" } else { "This section is" },
            relative(&self.from.dir(), self.to),
            if self.binds { "Read and follow" } else { "Read" },
            if self.topics.is_empty() { "" } else { " or any of: " },
            self.topics,
        )
    }
}

/// The line that a later run adds to a pointer.
pub fn addition(topics: &str) -> String {
    format!("Also: {topics}.")
}

/// The file in `folder` that a passage points to, if it is a pointer, however its words were changed since.
pub fn target(page: &Page, passage: &Passage, folder: &RepoPath) -> Option<RepoPath> {
    within(&page.structure.links, &passage.range, |link| link.written.start).iter().find_map(|link| {
        let Target { path, anchor: None } = Target::resolve(&page.path, &link.destination)? else { return None };
        let tail = format!("{}/{}", RepoPath::new(folder.name()), RepoPath::new(path.name()));
        (path.dir() == *folder && page.text[link.range.start..link.written.start].contains(&tail)).then_some(path)
    })
}
