//! The settings of one layer, each with its origin, and how layers merge.

use std::rc::Rc;

use super::{FALLBACKS_KEY, MARKERS_KEY, MAX_BYTES_KEY};
use crate::load::{Origin, Refusal, Setting};

pub type List = Rc<[String]>;

/// One layer of settings, or several merged.
#[derive(Clone, Debug, Default)]
pub struct Values {
    pub max_bytes: Option<Setting<u64>>,
    pub fallbacks: Option<Setting<List>>,
    pub markers: Option<Setting<List>>,
    /// Only the size is kept: the text may be private.
    pub developer_instructions: Option<Setting<u64>>,
    pub model_instructions_file: Option<Setting<String>>,
}

impl Values {
    /// Each setting merges alone, and lists are replaced whole.
    pub fn under(&self, higher: &Self) -> Self {
        fn pick<T: Clone>(lower: &Option<T>, higher: &Option<T>) -> Option<T> {
            higher.as_ref().or(lower.as_ref()).cloned()
        }
        Self {
            max_bytes: pick(&self.max_bytes, &higher.max_bytes),
            fallbacks: pick(&self.fallbacks, &higher.fallbacks),
            markers: pick(&self.markers, &higher.markers),
            developer_instructions: pick(&self.developer_instructions, &higher.developer_instructions),
            model_instructions_file: pick(&self.model_instructions_file, &higher.model_instructions_file),
        }
    }

    pub fn fallback_list(&self) -> List {
        self.fallbacks.as_ref().and_then(|setting| setting.value.clone()).unwrap_or_default()
    }

    pub(super) fn type_error(&self) -> Option<Refusal> {
        fn wrong<T>(setting: &Option<Setting<T>>, key: &str, expected: &str) -> Option<Refusal> {
            let origin = &setting.as_ref().filter(|setting| setting.value.is_none())?.origin;
            let (place, reason) = (origin.place()?.clone(), format!("{key} must be {expected}"));
            Some(Refusal { place, reason, is_personal: matches!(origin, Origin::User(_)) })
        }
        wrong(&self.max_bytes, MAX_BYTES_KEY, "an integer, zero or more")
            .or_else(|| wrong(&self.fallbacks, FALLBACKS_KEY, "a list of strings"))
            .or_else(|| wrong(&self.markers, MARKERS_KEY, "a list of strings"))
    }
}
