//! The structure of a Markdown file, by byte offset. [`Outline`] is the cheap part, and [`Structure`] the whole.

mod anchors;
mod headings;
mod html;
mod lead_in;
mod links;
mod markers;
mod outline;
mod parser_input;
mod structure;
mod target;

pub use anchors::{Anchors, heading_anchors, slug, unnumbered};
pub use headings::heading_words;
pub use links::{Definition, Link};
pub use markers::marked_blocks;
pub use outline::{Heading, Outline};
pub use parser_input::{MOST_PARSED_BYTES, decode_in_place, front_matter};
pub use structure::{Block, BlockKind, Structure};
pub use target::{Target, is_url, linked_paths};

pub const MARKDOWN_ENDINGS: &[&[u8]] = &[b".md", b".mdx", b".mdc", b".markdown"];

pub fn has_markdown_name(path: &super::RepoPath) -> bool {
    let name = path.name().to_ascii_lowercase();
    MARKDOWN_ENDINGS.iter().any(|ending| name.ends_with(ending))
}
