//! The report of `fix`.

pub mod human;
pub mod json;

use crate::fix::{FixRequest, Plan};

pub struct FixReport<'a> {
    pub request: &'a FixRequest,
    pub plan: &'a Plan,
    pub is_written: bool,
}
