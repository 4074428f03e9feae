//! The rules about text that lies outside every chain, and waits for a file or a task.

pub mod dead_glob;
pub mod skipped_skill;
