//! What belongs to one change, beside its newer snapshot.

use std::rc::Rc;

use super::ratchet::Parents;
use super::waivers::{self, Added};
use crate::repo::snapshot::Snapshot;
use crate::text::Result;

pub struct Basis {
    pub parents: Parents<Rc<Snapshot>>,
    /// Those that the change adds.
    pub waivers: Vec<Added>,
    /// Whether the policy file is to be checked as if it had just been written.
    pub policy_is_new: bool,
}

impl Basis {
    /// For a change that leaves the policy as it is.
    pub fn new(parents: Parents<Rc<Snapshot>>, after: &Snapshot) -> Result<Self> {
        Ok(Self { waivers: waivers::added(&parents, after)?, parents, policy_is_new: false })
    }

    /// For edits of our own to `before`, which touch neither the policy nor a waiver.
    pub fn since(before: Rc<Snapshot>) -> Self {
        Self { parents: Parents::only(Some(before)), waivers: Vec::new(), policy_is_new: false }
    }
}
