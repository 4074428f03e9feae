//! What the harnesses share in reading a skill. Until one is used, the model sees only its entry in a list.

use super::uncharged::SkillMistake::{InvalidYaml, NoDescription};
use super::uncharged::Skip;
use crate::repo::snapshot::Document;
use crate::text::yaml::{self, Node};
use crate::text::{RepoPath, markdown};

pub const SKILL_FILE: &str = "SKILL.md";
const MOST_FRONT_MATTER_BYTES: u64 = 64 << 10;
/// No setting that matters lies deeper, or has a longer key.
const MOST_KEYS: usize = 3;
const MOST_KEY_BYTES: usize = 64;

pub fn front_matter(document: &Document) -> Result<String, Skip> {
    let head = document.len.min(MOST_FRONT_MATTER_BYTES);
    let bytes = document.at_least(head).map_err(Skip::blameless)?;
    let text = String::from_utf8_lossy(&bytes[..head as usize]);
    let yaml = markdown::front_matter(&text)
        .ok_or(NoDescription.because("it does not begin with front matter between --- lines"))?;
    Ok(text[yaml].to_owned())
}

/// The scalars near the top of a YAML mapping, but for blank and null ones.
pub struct Fields(Vec<Field>);

pub struct Field {
    /// From the top down. An item of a list has the key `-`.
    keys: Vec<String>,
    pub text: String,
    /// Without quotes, so that `false` is no string.
    pub is_plain: bool,
}

impl Fields {
    pub fn parse(text: &str) -> Result<Self, Skip> {
        let documents = yaml::parse(text)
            .map_err(|line| InvalidYaml.because(format!("its front matter is not valid YAML (line {})", line + 1)))?;
        let mut fields = Self(Vec::new());
        documents.iter().for_each(|document| fields.add(&[], document));
        Ok(fields)
    }

    fn add(&mut self, keys: &[&str], node: &Node) {
        if keys.len() > MOST_KEYS || keys.last().is_some_and(|key| key.len() > MOST_KEY_BYTES) {
            return;
        }
        match node {
            Node::Scalar { text, is_plain } => {
                let (text, is_plain) = (text.trim().to_owned(), *is_plain);
                if !(text.is_empty() || (is_plain && matches!(&*text, "~" | "null"))) {
                    self.0.push(Field { keys: keys.iter().map(|&key| key.to_owned()).collect(), text, is_plain });
                }
            }
            Node::List(items) => items.iter().for_each(|item| self.add(&[keys, &["-"]].concat(), item)),
            Node::Map(entries) => entries.iter().for_each(|(key, value)| self.add(&[keys, &[key]].concat(), value)),
            Node::Skipped => {}
        }
    }

    pub fn at<'a>(&'a self, keys: &'a [&str]) -> impl Iterator<Item = &'a Field> {
        self.0.iter().filter(move |field| field.keys == keys)
    }

    /// The name of the skill in `folder` that has this front matter, or why it cannot be used.
    pub fn skill_name(&self, folder: &RepoPath) -> Result<String, Skip> {
        self.at(&["description"]).next().ok_or(NoDescription.because("its front matter has no description"))?;
        Ok(self.at(&["name"]).last().map_or_else(|| RepoPath::new(folder.name()).to_string(), |name| name.text.clone()))
    }
}
