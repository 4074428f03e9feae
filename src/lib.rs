//! Blocks the commit that pushes `AGENTS.md` files past the byte budget of OpenAI Codex.
//!
//! The interface is the command line; this library exists to hold its parts. Its layers are, from the lowest:
//! `text`, `repo`, `load`, `judge`, `report` and `cli`.

mod cli;
mod judge;
mod load;
mod repo;
mod report;
mod text;

pub use cli::run;
