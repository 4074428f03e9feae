//! What a harness loads in a directory. Each loader has a folder, and the files here are what they share.

mod assumptions;
mod chain;
pub mod claude_code;
pub mod codex;
mod cursor;
mod file;
pub mod flaws;
mod folders;
mod harnesses;
mod import;
mod loader;
mod names;
mod node;
mod opencode;
mod problem;
mod select;
mod settings;
mod shipfox;
mod skills;
mod trail;
mod uncharged;
mod view;
mod watchlist;

pub use self::assumptions::{Assumptions, Imports, Trust, UserConfig};
pub use self::chain::{Chain, Tightness};
pub use self::file::{ChainFile, Pick, Status};
pub use self::harnesses::{HARNESSES, imports};
pub use self::import::Import;
pub use self::loader::Harness;
pub use self::names::FileKind;
pub use self::problem::{Problem, Refusal};
pub use self::select::Candidate;
pub use self::settings::{Limit, LimitSetting, Origin, Setting};
pub use self::uncharged::{SkippedSkill, Uncharged, UnchargedText};
pub use self::view::View;
pub use self::watchlist::{WatchedDirs, Watchlist};
