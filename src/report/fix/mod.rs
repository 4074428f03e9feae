//! The report of `fix`.

pub mod human;
pub mod json;
pub mod markdown;
pub mod plan_file;
pub mod sentences;
