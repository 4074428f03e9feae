//! What can move: the passages and sections of a file, which of them must stay, and which hold rules.

pub mod folder;
pub mod passages;
pub mod rules;
pub mod source;
pub mod sources;
