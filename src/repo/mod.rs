//! Snapshots and git. No other layer uses gix's repository types.

pub mod git;
pub mod lock;
pub mod snapshot;
