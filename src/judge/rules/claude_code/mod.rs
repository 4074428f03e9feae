//! The rules about what Claude Code loads.

use super::Rule;

pub const RULES: &[&Rule] = &[];
