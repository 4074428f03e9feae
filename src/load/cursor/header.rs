//! The front matter of an `.mdc` rule, as Cursor reads it. It looks like YAML, and is not.

use crate::load::front_matter::{unquoted, without_comment};
use crate::load::globs;
use crate::load::uncharged::Trigger;
use crate::text::encoding::is_js_space;

pub const FENCE: &str = "---";
pub const ALWAYS_KEY: &str = "alwaysApply";
pub const GLOBS_KEY: &str = "globs";
pub const DESCRIPTION_KEY: &str = "description";
const MOST_DESCRIPTION_UNITS: usize = 1536;

#[derive(Clone, Default, PartialEq)]
pub struct Header {
    pub always_applies: bool,
    pub globs: Vec<String>,
    pub description: String,
}

/// The header and the text of a rule. `None` if it has no front matter, which makes Cursor drop it.
/// Cursor splits the file at every three dashes, even in the middle of a line.
pub fn split(file: &str) -> Option<(&str, String)> {
    let mut pieces = file.trim_start_matches(is_js_space).strip_prefix(FENCE)?.split(FENCE).filter(|it| !it.is_empty());
    let (header, rest) = (pieces.next()?, pieces.collect::<Vec<_>>());
    (!rest.is_empty()).then(|| (header, rest.join(FENCE).trim_matches(is_js_space).to_owned()))
}

impl Header {
    /// Each line is split at its first colon, however it is indented, and the last value of a key wins.
    pub fn parse(text: &str) -> Self {
        let mut header = Self::default();
        // A key with no value, to which the indented lines below it may belong.
        let mut open_key = None;
        for raw in text.split('\n') {
            let (line, is_indented) = (raw.trim(), raw.starts_with([' ', '\t']));
            match (open_key, line.strip_prefix("- ")) {
                _ if line.starts_with('#') => continue,
                (Some("metadata"), _) if is_indented => continue,
                (Some(key), Some(item)) if is_indented => {
                    if key == GLOBS_KEY {
                        header.globs.push(unquoted(without_comment(item)).to_owned());
                    }
                    continue;
                }
                _ => open_key = None,
            }
            let Some((key, value)) = line.split_once(':') else { continue };
            let key = key.trim();
            let value = if key == DESCRIPTION_KEY { value.trim() } else { without_comment(value) };
            let text = if matches!(value, "true" | "false") { "" } else { unquoted(value) };
            match key {
                ALWAYS_KEY => header.always_applies = value == "true",
                GLOBS_KEY => header.globs = globs::split(text),
                DESCRIPTION_KEY => header.description = clipped(text.trim()),
                _ => {}
            }
            if value.is_empty() {
                open_key = Some(key);
            }
        }
        header
    }

    /// What brings the rule into a chat. `None` if it is always there.
    pub fn trigger(&self) -> Option<Trigger> {
        if self.always_applies {
            None
        } else if !self.globs.is_empty() {
            Some(Trigger::Glob { globs: self.globs.clone() })
        } else if !self.description.is_empty() {
            Some(Trigger::Request { description: self.description.clone() })
        } else {
            Some(Trigger::Manual {})
        }
    }
}

pub fn clipped(description: &str) -> String {
    let mut units = 0;
    let fits = |character: &char| {
        units += character.len_utf16();
        units <= MOST_DESCRIPTION_UNITS
    };
    description.chars().take_while(fits).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    /// No command prints the text of a rule that is outside the chain, so that is compared here.
    #[test]
    fn each_recorded_rule_has_the_text_that_cursor_sent() {
        let cases = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/cursor.json")).unwrap();
        let mut compared = 0;
        for case in serde_json::from_slice::<Vec<Value>>(&cases).unwrap() {
            for rule in case["expect"].as_array().unwrap().iter().filter(|rule| rule["kind"] != "always") {
                let Some(file) = case["files"][rule["path"].as_str().unwrap()]["text"].as_str() else { continue };
                assert_eq!(super::split(&file.replace("\r\n", "\n")).unwrap().1, rule["text"], "{}", rule["path"]);
                compared += 1;
            }
        }
        assert!(compared > 60, "{compared}");
    }
}
