//! The rules, one to a file, each with its documentation. They return findings and never print.

mod aging;
mod broken_link;
mod claude_code;
mod dangling_link;
mod displaced;
mod duplicate_line;
mod edits;
mod empty_file;
mod empty_override;
mod empty_scope;
mod ignored_fallback;
mod incomplete;
mod input;
mod invalid_config;
mod invalid_encoding;
pub mod low_headroom;
mod misplaced_setting;
mod needs_trust;
mod other_agents;
pub mod overflow;
mod oversized_file;
mod shadowed;
pub mod team;
mod unmatched_marker;
mod unmatched_pattern;
mod wrong_case;

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

pub use self::edits::EditFinder;
pub use self::input::{ChangeInput, SnapshotInput};
use super::finding::Finding;
use crate::load::Chain;
use crate::policy::Severity;
use crate::text::RepoPath;

pub static ALL: LazyLock<Vec<&Rule>> =
    LazyLock::new(|| [FIRST_RELEASED, team::RULES, claude_code::RULES, other_agents::RULES].concat());

/// `--fail-on note` counts the notes of any later rule only once `[rules]` names it.
pub const FIRST_RELEASED: &[&Rule] = &[
    &overflow::RULE,
    &incomplete::RULE,
    &invalid_config::RULE,
    &broken_link::RULE,
    &displaced::RULE,
    &low_headroom::RULE,
    &needs_trust::RULE,
    &empty_override::RULE,
    &misplaced_setting::RULE,
    &ignored_fallback::RULE,
    &dangling_link::RULE,
    &wrong_case::RULE,
    &invalid_encoding::RULE,
    &oversized_file::RULE,
    &unmatched_pattern::RULE,
    &empty_file::RULE,
    &shadowed::RULE,
    &empty_scope::RULE,
    &duplicate_line::RULE,
];

/// The rule that commands without findings run too, since their patterns decide what they list.
pub const PATTERNS: &[&Rule] = &[&unmatched_pattern::RULE];

/// The rules that explain why a chain does not load in the ordinary way.
pub const PROBLEMS: &[&Rule] = &[&incomplete::RULE, &invalid_config::RULE, &broken_link::RULE];

pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    pub summary: &'static str,
    pub harm: &'static str,
    pub remedy: &'static str,
    pub check: Check,
}

pub enum Check {
    /// Looks at one snapshot. The gate runs it on the baseline too, and reports what is new.
    Snapshot(fn(&SnapshotInput<'_>) -> Vec<Finding>),
    /// Decides for itself what the baseline excuses.
    Change(fn(&ChangeInput<'_>) -> Vec<Finding>),
}

pub fn names() -> Vec<&'static str> {
    ALL.iter().map(|rule| rule.name).collect()
}

/// Groups items by key, in the order of the keys. Items without a key are dropped.
fn group<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> Option<K>) -> BTreeMap<K, Vec<T>> {
    let mut groups: BTreeMap<K, Vec<T>> = BTreeMap::new();
    for item in items {
        if let Some(key) = key(&item) {
            groups.entry(key).or_default().push(item);
        }
    }
    groups
}

fn directories<'a>(chains: &'a [&Chain]) -> impl Iterator<Item = RepoPath> + 'a {
    chains.iter().map(|chain| chain.cwd.clone())
}

/// Keeps the first of each, in order.
fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
