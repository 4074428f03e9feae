//! Chooses the text that moves. `allot` says how much each file gives, `select` which topics, and `moves` how those go
//! into files. `decided` and `returned` are the moves that are settled beforehand.

pub mod allot;
pub mod decided;
pub mod listing;
mod locate;
pub mod moves;
pub mod names;
pub mod returned;
pub mod select;
