//! What a skill's front matter makes of it. Unlike a rule's, this is real YAML.

use super::header::{ALWAYS_KEY, DESCRIPTION_KEY};
use crate::load::skills::Fields;
use crate::text::{RepoPath, markdown};

pub enum Skill {
    /// It is sent as a rule that always applies.
    Always,
    Named(String),
    Unusable(&'static str),
}

impl Skill {
    pub fn parse(path: &RepoPath, text: &str) -> Self {
        let Ok(fields) = Fields::parse(markdown::front_matter(text).map_or("", |yaml| &text[yaml])) else {
            return Self::Unusable("its front matter is not valid YAML, so it is sent with an error and no text");
        };
        let surfaces: Vec<_> = fields.at(&["metadata", "surfaces", "-"]).map(|field| field.text.as_str()).collect();
        if surfaces == ["ide"] {
            Self::Unusable("its metadata.surfaces keeps it to Cursor's editor")
        } else if fields.at(&[ALWAYS_KEY]).any(|field| field.is_plain && field.text.eq_ignore_ascii_case("true")) {
            Self::Always
        } else if fields.at(&[DESCRIPTION_KEY]).next().is_none() {
            Self::Unusable("it has no description, so it is sent with an error")
        } else {
            Self::Named(RepoPath::new(path.dir().name()).to_string())
        }
    }
}
