//! What belongs to one change, beside its newer snapshot.

use std::rc::Rc;

use super::ratchet::Parents;
use super::waivers::Added;
use crate::repo::snapshot::Snapshot;

pub struct Basis {
    pub parents: Parents<Rc<Snapshot>>,
    /// Those that the change adds.
    pub waivers: Vec<Added>,
    /// Whether the policy file is to be checked as if it had just been written.
    pub policy_is_new: bool,
    /// Whether the change is `HEAD` against the index or the disk.
    pub is_staged: bool,
}

impl Basis {
    /// For edits of our own to `before`, which touch neither the policy nor a waiver.
    pub fn since(before: Rc<Snapshot>) -> Self {
        Self { parents: Parents::only(Some(before)), waivers: Vec::new(), policy_is_new: false, is_staged: true }
    }
}
