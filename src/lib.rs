//! Blocks the commit that pushes `AGENTS.md` files past the byte budget of OpenAI Codex.
//!
//! The interface is the command line; this library exists to hold its parts.

mod chain;
mod cli;
mod compare;
mod error;
mod finding;
mod gate;
mod git;
mod harness;
mod history;
mod inventory;
mod lines;
mod outline;
mod outside;
mod path;
mod policy;
mod render;
mod rules;
mod settings;
mod snapshot;
mod survey;
mod words;

pub use cli::run;
