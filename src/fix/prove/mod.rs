//! Checks that edits lose nothing and keep the meaning. It parses the result afresh, and knows nothing of how it was made.

mod facts;
mod order;
pub mod proof;
mod version;

#[cfg(test)]
mod tests;
