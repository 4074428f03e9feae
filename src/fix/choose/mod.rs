//! Chooses the text that moves. `allot` says how much each file gives, `select` which passages, and `moves` how those
//! are grouped behind pointers. `decided` and `returned` are the moves that are settled beforehand.

pub mod allot;
pub mod decided;
pub mod moves;
pub mod names;
pub mod returned;
pub mod select;
mod topics;
mod when;

#[cfg(test)]
mod tests;
