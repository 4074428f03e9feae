//! What a harness loads in a directory.

pub mod chain;
pub mod harness;
pub mod outside;
pub mod settings;
pub mod survey;
