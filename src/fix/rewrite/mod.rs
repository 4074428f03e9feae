//! Writes the new texts: `placing` gives each move its file and its pointer, `layout` and `arrival` arrange each file as
//! a `draft`, and `relink` turns that into text.

mod arrival;
mod definitions;
pub mod draft;
pub mod edits;
mod layout;
pub mod placing;
mod relink;
pub mod stale_paths;
