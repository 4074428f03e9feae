//! Judges a change: compares two snapshots, runs the rules, and applies the ratchet and the waivers.

pub mod change;
pub mod compare;
pub mod effect;
pub mod finding;
pub mod judge;
mod overlap;
pub mod project;
pub mod ratchet;
pub mod rules;
#[cfg(test)]
mod schema;
pub mod scopes;
pub mod shares;
pub mod waivers;
pub mod workspace;
