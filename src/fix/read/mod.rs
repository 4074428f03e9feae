//! Reads the Markdown files of a snapshot, and finds out who relies on them.

pub mod copies;
pub mod corpus;
pub mod page;
pub mod readers;
pub mod size;
pub mod tags;
