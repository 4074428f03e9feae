//! The report of `fix`.

pub mod human;
pub mod json;
pub mod markdown;
mod outline;
pub mod plan_file;
pub mod prompt;
pub mod sentences;
pub mod stubs;
