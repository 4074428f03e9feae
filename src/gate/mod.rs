//! Judges a change: compares two snapshots, runs the rules, and applies the ratchet and the waivers.

pub mod basis;
pub mod change;
pub mod compare;
pub mod copies;
pub mod description;
pub mod excerpt;
pub mod finding;
pub mod generators;
mod judge;
mod overlap;
pub mod overview;
pub mod pointers;
pub mod project;
pub mod ratchet;
pub mod rule;
pub mod rules;
#[cfg(test)]
mod schema;
pub mod scopes;
pub mod shares;
pub mod verdict;
pub mod violation;
mod waiver_advice;
pub mod waivers;
pub mod workspace;
