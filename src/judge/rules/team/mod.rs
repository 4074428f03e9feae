//! The rules that hold a repository to a team's own caps, protected sections and pointers.

use super::Rule;

pub const RULES: &[&Rule] = &[];
