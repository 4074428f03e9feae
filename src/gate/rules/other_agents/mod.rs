//! The rules about text that a team wrote and Codex gets none of.

mod case_overflow;
mod other_agents_only;
mod unexpanded_import;

use super::Rule;

pub const RULES: &[&Rule] = &[&other_agents_only::RULE, &unexpanded_import::RULE, &case_overflow::RULE];
