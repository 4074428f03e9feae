//! Blocks the commit that pushes `AGENTS.md` files past the byte budget of OpenAI Codex.
//!
//! The interface is the command line; this library exists to hold its parts. Its layers are, from the lowest:
//! `text`, `repo`, `load`, `policy`, `gate`, `fix`, `commands`, `hooks`, `report` and `cli`.

mod cli;
mod commands;
mod fix;
mod gate;
mod hooks;
mod load;
mod policy;
mod repo;
mod report;
mod text;

pub use cli::run;
