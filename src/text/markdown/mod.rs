//! The structure of a Markdown file, by byte offset. [`Outline`] is the cheap part, and [`Structure`] the whole.

mod anchors;
mod html;
mod links;
mod outline;
mod parser_input;
mod structure;
mod target;

pub use anchors::{Anchors, heading_anchors, slug};
pub use links::Link;
pub use outline::{Heading, Outline};
pub use parser_input::{MOST_PARSED_BYTES, decode_in_place, front_matter};
pub use structure::{Block, BlockKind, Structure};
pub use target::{Target, is_url};
