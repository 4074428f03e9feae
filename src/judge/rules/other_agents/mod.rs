//! The rules about text that a team wrote and Codex gets none of.

use super::Rule;

pub const RULES: &[&Rule] = &[];
