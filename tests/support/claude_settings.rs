//! Settings files, each with whether the real Claude Code ignores it.

use serde_json::{Value, json};

/// Settings that exclude `CLAUDE.md`, unless Claude Code ignores them for another of their values.
pub struct RecordedSettings {
    pub text: String,
    pub is_ignored: bool,
}

pub fn recorded_settings() -> Vec<RecordedSettings> {
    let recorded: Value = serde_json::from_str(include_str!("../../fixtures/claude-code-settings.json")).unwrap();
    let mut cases = Vec::new();
    for (list, is_ignored) in [("ignored", true), ("used", false)] {
        for mut settings in recorded[list].as_array().unwrap().clone() {
            settings["claudeMdExcludes"] = json!(["**/CLAUDE.md"]);
            cases.push(RecordedSettings { text: settings.to_string(), is_ignored });
        }
    }
    cases
}
