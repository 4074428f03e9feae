//! The rules, by subject and one to a file, each with its documentation. They return violations and never print.

pub mod budget;
mod config;
mod files;
mod imports;
mod on_demand;
mod other_agents;
pub mod team;

use std::sync::LazyLock;

use super::rule::Rule;

/// Within a severity, findings are sorted in this order.
pub const ALL: &[&Rule] = &[
    &budget::overflow::RULE,
    &files::incomplete::RULE,
    &config::invalid_config::RULE,
    &files::broken_link::RULE,
    &budget::displaced::RULE,
    &budget::low_headroom::RULE,
    &config::needs_trust::RULE,
    &files::empty_override::RULE,
    &config::misplaced_setting::RULE,
    &config::ignored_fallback::RULE,
    &files::dangling_link::RULE,
    &files::wrong_case::RULE,
    &files::invalid_encoding::RULE,
    &budget::oversized_file::RULE,
    &config::unmatched_pattern::RULE,
    &files::empty_file::RULE,
    &files::shadowed::RULE,
    &files::empty_scope::RULE,
    &budget::duplicate_line::RULE,
    &team::over_budget::RULE,
    &team::protected_section::RULE,
    &team::dead_pointer::RULE,
    &team::orphaned_file::RULE,
    &team::diverged_copy::RULE,
    &other_agents::hidden_agents_md::RULE,
    &imports::dead_import::RULE,
    &imports::needs_approval::RULE,
    &other_agents::other_agents_only::RULE,
    &imports::unexpanded_import::RULE,
    &budget::case_overflow::RULE,
    &config::ignored_config::RULE,
    &files::unsent_file::RULE,
    &files::misread_front_matter::RULE,
    &on_demand::dead_glob::RULE,
    &on_demand::skipped_skill::RULE,
];

pub static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| ALL.iter().map(|rule| rule.name).collect());

/// The rule that commands without findings run too, since their patterns decide what they list.
pub const PATTERNS: &[&Rule] = &[&config::unmatched_pattern::RULE];

/// The rules that explain why a chain does not load in the ordinary way.
pub const PROBLEMS: &[&Rule] = &[&files::incomplete::RULE, &config::invalid_config::RULE, &files::broken_link::RULE];
