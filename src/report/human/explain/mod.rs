//! `explain`: a path, or the rules.

mod path;
mod rules;

pub use self::path::path;
pub use self::rules::{list, rule};
