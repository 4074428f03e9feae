//! Paths, lines, wording and Markdown structure. Nothing here knows of git or of any agent.

pub mod encoding;
pub mod error;
pub mod hunks;
pub mod lines;
pub mod markdown;
pub mod path;
pub mod place;
pub mod size;
pub mod sort;
pub mod words;
pub mod yaml;

pub use self::error::{Context, Error, Result};
pub use self::path::RepoPath;
pub use self::place::Place;
