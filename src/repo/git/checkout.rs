//! Makes a snapshot give its files as a checkout would write them.

use super::attributes::{Attributes, Eol};
use crate::repo::snapshot::Snapshot;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CheckoutStyle {
    pub eol: Eol,
    /// False where each link is written as a text file that holds its target.
    pub symlinks: bool,
}

impl Default for CheckoutStyle {
    fn default() -> Self {
        Self { eol: Eol::Lf, symlinks: true }
    }
}

pub fn check_out(stored: Snapshot, style: CheckoutStyle) -> Snapshot {
    if stored.is_disk() { stored } else { stored.checked_out(Attributes::new(style.eol)) }
}
