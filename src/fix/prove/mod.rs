//! Checks that edits lose nothing and keep the meaning. It parses the result afresh, and knows nothing of how it was made.

mod facts;
mod file_set;
pub mod loading;
mod order;
pub mod proof;

#[cfg(test)]
mod tests;
