//! What reaches the model without being charged, by size and origin and never by content.

use serde::Serialize;

use super::Refusal;
use crate::text::RepoPath;

#[derive(Serialize)]
pub struct UnchargedText {
    pub kind: &'static str,
    pub path: RepoPath,
    /// `None` for a file that lies outside the snapshot.
    pub bytes: Option<u64>,
    /// A skill's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

#[derive(Serialize)]
pub struct SkippedSkill {
    pub path: RepoPath,
    pub reason: String,
}

#[derive(Default)]
pub struct Uncharged {
    pub texts: Vec<UnchargedText>,
    pub skipped_skills: Vec<SkippedSkill>,
    /// Set if one of these keeps the harness from starting.
    pub refusal: Option<Refusal>,
}

impl Uncharged {
    pub(super) fn add(&mut self, kind: &'static str, path: RepoPath, bytes: Option<u64>) {
        self.texts.push(UnchargedText { kind, path, bytes, name: None });
    }
}
