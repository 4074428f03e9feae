//! A violation once it is judged: by which rule, for which harness, and how severe it is.

use super::description::{Cause, Description, Detail};
use super::rule::Rule;
use super::violation::{Excess, Subject};
use super::waivers::Waiver;
use crate::load::Harness;
use crate::policy::Severity;
use crate::text::Place;

#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub harness: &'static Harness,
    pub severity: Severity,
    pub subject: Subject,
    pub description: Description,
    /// What a further waiver must hold to cover it. Empty if none can, or none is needed.
    pub excesses: Vec<Excess>,
    /// Set if waivers cover it. It then never fails.
    pub waiver: Option<Waiver>,
    /// The pushed ref that it was found on.
    pub reference: Option<String>,
}

impl Finding {
    pub fn causes(&self) -> &[Cause] {
        self.description.overflow.as_ref().map_or(&[], |overflow| &overflow.causes)
    }

    /// Whether `waiver` covers it, or is too small for it.
    pub fn names_waiver(&self, waiver: &Waiver) -> bool {
        let is_too_small =
            |detail: &Detail| matches!(detail, Detail::WaiverTooSmall { waiver: path, .. } if *path == waiver.path);
        self.waiver.as_ref() == Some(waiver) || self.description.details.iter().any(is_too_small)
    }

    /// Where the finding itself is, behind any link.
    pub fn place(&self) -> Place {
        let path = self.description.real_path.as_ref().unwrap_or(&self.subject.path);
        Place { path: path.clone(), line: self.description.line }
    }
}
