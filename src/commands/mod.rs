//! What each command other than `check` and `fix` works out, as plain values.

pub mod agent;
pub mod amend;
pub mod editor;
pub mod explain;
pub mod log;
pub mod missing;
pub mod overview;
pub mod push;
mod root_marker;
pub mod scan;
pub mod show;
pub mod unstaged;
pub mod waive;
pub mod worktree;

/// Is told how many steps are done, and of how many. That is 0 while it is not known.
pub type Progress<'a> = &'a dyn Fn(usize, usize);
