//! Writes the new texts: `layout` arranges each file as a `draft`, and `relink` turns that into text.

mod definitions;
pub mod draft;
pub mod edits;
mod layout;
mod relink;
pub mod stale_paths;
