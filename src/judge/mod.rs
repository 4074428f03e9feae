//! Policy, comparison, rules, the ratchet, history and plans: all that a command works out.

pub mod change;
pub mod compare;
pub mod finding;
pub mod fix;
pub mod gate;
pub mod history;
pub mod inventory;
pub mod missing;
mod overlap;
pub mod overview;
pub mod policy;
pub mod project;
pub mod push;
pub mod ratchet;
pub mod rules;
pub mod scopes;
pub mod show;
pub mod summary;
mod unstaged;
pub mod waivers;
pub mod workspace;

/// Is told how many steps are done, and of how many. That is 0 while it is not known.
pub type Progress<'a> = &'a dyn Fn(usize, usize);
