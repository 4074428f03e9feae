//! Policy, comparison, rules, the ratchet, history and plans.

pub mod compare;
pub mod finding;
pub mod gate;
pub mod history;
pub mod inventory;
pub mod policy;
pub mod rules;
