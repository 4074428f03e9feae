//! Skills, which lie outside the chain unless they always apply.

use foldhash::HashMap;

use super::directory::Reader;
use super::header::{ALWAYS_KEY, DESCRIPTION_KEY};
use super::search::{self, Item};
use super::text::Text;
use crate::load::skills::Fields;
use crate::load::uncharged::{SkillMistake, Skip};
use crate::load::{FileKind, Pick};
use crate::repo::snapshot::{MAX_DOCUMENT_BYTES, Resolved, Unknown, Why};
use crate::text::{RepoPath, markdown};

impl Reader<'_> {
    /// `winners` has the skills of the tools before this one, by their paths inside `skills`.
    pub fn read_skills(&mut self, top: &RepoPath, winners: &mut HashMap<Vec<u8>, RepoPath>) -> Result<(), Unknown> {
        let items = search::skills(self.snapshot, top, !self.is_root());
        if items.is_empty() || (!self.is_root() && self.ignores.hides_dir(&top.dir())?.is_some()) {
            return Ok(());
        }
        for Item { path, target } in items {
            let file = match target {
                Ok(Resolved::File(file)) if file.path.is_within(self.root) => file,
                Ok(_) => continue,
                // Skills are often linked in from elsewhere, and hardly ever always apply.
                Err(unknown @ Unknown { why: Why::LinkLeaves { .. } | Why::InSubmodule { .. }, .. }) => {
                    self.found.skills.push((path, Err(Skip::blameless(unknown))));
                    continue;
                }
                Err(unknown) => return Err(unknown),
            };
            if self.found.and_above().any(|directory| directory.skill_files.contains(&file.path)) {
                continue;
            }
            let winner = winners.entry(path.bytes()[top.bytes().len()..].to_vec()).or_insert_with(|| path.clone());
            if *winner != path {
                self.found.skills.push((path, Err(Skip::blameless(format!("{winner} is sent in its place")))));
                continue;
            }
            let document = self.snapshot.open(&file, MAX_DOCUMENT_BYTES)?;
            self.found.skill_files.insert(file.path);
            let skill = Text::read(&document)?.map(|text| Skill::parse(&path, &text.decoded));
            match skill.unwrap_or(Skill::Unusable(SkillMistake::NotText.because("it is binary"))) {
                Skill::Always => self.found.always.push(Ok(Pick::new(path, FileKind::Rule, document))),
                Skill::Named(name) => self.found.skills.push((path, Ok((name, document.len)))),
                Skill::Unusable(why) => self.found.skills.push((path, Err(why))),
            }
        }
        Ok(())
    }
}

enum Skill {
    /// It is sent as a rule that always applies.
    Always,
    Named(String),
    Unusable(Skip),
}

impl Skill {
    /// Unlike a rule's, a skill's front matter is real YAML.
    fn parse(path: &RepoPath, text: &str) -> Self {
        let Ok(fields) = Fields::parse(markdown::front_matter(text).map_or("", |yaml| &text[yaml])) else {
            let reason = "its front matter is not valid YAML, so it is sent with an error and no text";
            return Self::Unusable(SkillMistake::InvalidYaml.because(reason));
        };
        let surfaces: Vec<_> = fields.at(&["metadata", "surfaces", "-"]).map(|field| field.text.as_str()).collect();
        let is_on = |key| fields.at(&[key]).any(|field| field.is_plain && field.text.eq_ignore_ascii_case("true"));
        if surfaces == ["ide"] {
            Self::Unusable(Skip::blameless("its metadata.surfaces keeps it to Cursor's editor"))
        } else if is_on(ALWAYS_KEY) {
            Self::Always
        } else if fields.at(&[DESCRIPTION_KEY]).next().is_none() {
            let mistake = (!is_on("disable-model-invocation")).then_some(SkillMistake::NoDescription);
            Self::Unusable(Skip { reason: "it has no description, so it is sent with an error".to_owned(), mistake })
        } else {
            Self::Named(RepoPath::new(path.dir().name()).to_string())
        }
    }
}
