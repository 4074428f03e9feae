//! Plans the moves that make every scope fit, and proves them before anything is written.

mod shares;

pub use self::shares::{Claim, Giver, Shares};
use super::rules::ChangeInput;
use crate::load::ChainFile;

/// The first help of a finding that `fix` can mend. A change gets the same report whether it is staged or committed.
pub fn help(input: &ChangeInput<'_>) -> &'static str {
    match input.parents {
        Some(_) => "run `git codex-budget fix --mode change` to put text in linked files (plain `fix` once committed)",
        None => "run `git codex-budget fix` to put text in linked files",
    }
}

/// By how many bytes `files` exceed `limit`. Blank ones count, since they too are lost once the room is spent.
pub fn excess(files: &[&ChainFile], limit: u64) -> i64 {
    files.iter().map(|file| file.file_bytes() as i64).sum::<i64>() - limit.min(i64::MAX as u64) as i64
}
