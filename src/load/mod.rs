//! What a harness loads in a directory. Each loader has a folder, and the files here are what they share.

mod chain;
pub mod claude_code;
pub mod codex;
mod loader;
mod names;
mod opencode;
mod problem;
mod select;
mod settings;
mod shipfox;
mod skills;
mod uncharged;
mod view;
mod watchlist;

pub use self::chain::{Chain, ChainFile, Outcome, Pick, Status, Tightness};
pub use self::loader::{Assumptions, Harness, Imports};
pub use self::names::{FileKind, usable_fallback};
pub use self::problem::{Problem, Refusal};
pub use self::select::Candidate;
pub use self::settings::{Limit, Origin, Setting};
pub use self::uncharged::Uncharged;
pub use self::view::{View, WatchedDirs};
pub use self::watchlist::Watchlist;

/// The first is the default.
pub const HARNESSES: &[&Harness] =
    &[&codex::HARNESS, &shipfox::PI, &shipfox::CLAUDE, &claude_code::HARNESS, &opencode::HARNESS];
