//! The list of harnesses.

use serde::{Deserialize, Deserializer};

use super::import::Import;
use super::loader::Harness;
use super::{claude_code, codex, cursor, opencode, shipfox};

/// The first is the default.
pub const HARNESSES: &[&Harness] =
    &[&codex::HARNESS, &shipfox::PI, &shipfox::CLAUDE, &claude_code::HARNESS, &opencode::HARNESS, &cursor::HARNESS];

/// The imports in a file's text, for any harness that expands them.
pub fn imports(text: &[u8]) -> Vec<Import> {
    HARNESSES.iter().flat_map(|harness| (harness.imports)(text)).collect()
}

impl Harness {
    pub fn named(name: &str) -> Option<&'static Self> {
        HARNESSES.iter().copied().find(|harness| harness.name == name)
    }

    pub fn is_default(&self) -> bool {
        self == HARNESSES[0]
    }
}

impl<'de> Deserialize<'de> for &'static Harness {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Harness::named(&name).ok_or_else(|| {
            let known: Vec<_> = HARNESSES.iter().map(|harness| format!("`{}`", harness.name)).collect();
            let mut message = format!("unknown harness `{name}`, expected one of {}", known.join(", "));
            let longer = HARNESSES.iter().find(|harness| harness.name.split('-').next() == Some(&name.to_lowercase()));
            if let Some(harness) = longer {
                message += &format!("; did you mean `{}`?", harness.name);
            }
            serde::de::Error::custom(message)
        })
    }
}
