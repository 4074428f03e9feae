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

    /// `skill` is its name and size, or why it is left out.
    pub(super) fn add_skill(&mut self, path: RepoPath, skill: Result<(String, u64), String>) {
        match skill {
            Ok((name, bytes)) => {
                self.texts.push(UnchargedText { kind: "skill", path, bytes: Some(bytes), name: Some(name) });
            }
            Err(reason) => self.skipped_skills.push(SkippedSkill { path, reason }),
        }
    }
}
