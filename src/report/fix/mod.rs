//! The report of `fix`.

pub mod human;
pub mod json;

use crate::judge::fix::{Plan, Request};

pub struct Outcome<'a> {
    pub request: &'a Request,
    pub plan: &'a Plan,
    pub is_written: bool,
}
