//! What reaches the model without being charged, by its size and origin.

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
    #[serde(flatten)]
    pub trigger: Option<Trigger>,
}

/// What brings a rule that does not always apply into a conversation.
#[derive(Clone, Serialize, strum::IntoStaticStr)]
#[serde(untagged)]
#[strum(serialize_all = "kebab-case")]
pub enum Trigger {
    /// A file that one of these matches.
    Glob { globs: Vec<String> },
    /// The model asks for it, going by this.
    Request { description: String },
    /// The user names it.
    Manual {},
}

/// A skill's name and size, or why it is left out.
pub type ListedSkill = Result<(String, u64), Skip>;

#[derive(Serialize)]
pub struct SkippedSkill {
    pub path: RepoPath,
    #[serde(flatten)]
    pub why: Skip,
}

#[derive(Clone, Serialize)]
pub struct Skip {
    pub reason: String,
    /// `None` if it is on purpose, or if only this tool cannot read the skill.
    #[serde(skip)]
    pub mistake: Option<SkillMistake>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SkillMistake {
    NoDescription,
    InvalidYaml,
    BadName,
    NotText,
    Link,
}

impl SkillMistake {
    pub(super) fn because(self, reason: impl Into<String>) -> Skip {
        Skip { reason: reason.into(), mistake: Some(self) }
    }
}

impl Skip {
    pub(super) fn blameless(reason: impl ToString) -> Self {
        Self { reason: reason.to_string(), mistake: None }
    }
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
        self.texts.push(UnchargedText { kind, path, bytes, name: None, trigger: None });
    }

    pub(super) fn add_rule(&mut self, path: RepoPath, bytes: u64, trigger: Trigger) {
        let kind = (&trigger).into();
        self.texts.push(UnchargedText { kind, path, bytes: Some(bytes), name: None, trigger: Some(trigger) });
    }

    pub(super) fn add_skill(&mut self, path: RepoPath, skill: ListedSkill) {
        let (name, bytes) = match skill {
            Ok((name, bytes)) => (Some(name), Some(bytes)),
            Err(why) => return self.skipped_skills.push(SkippedSkill { path, why }),
        };
        self.texts.push(UnchargedText { kind: "skill", path, bytes, name, trigger: None });
    }
}
