//! What the harnesses share in reading a skill. Until one is used, the model sees only its entry in a list.

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use crate::repo::snapshot::Document;
use crate::text::{RepoPath, markdown};

pub const SKILL_FILE: &str = "SKILL.md";
const MOST_FRONT_MATTER_BYTES: u64 = 64 << 10;
/// No setting that matters lies deeper, or has a longer key.
const MOST_KEYS: usize = 3;
const MOST_KEY_BYTES: usize = 64;

pub fn front_matter(document: &Document) -> Result<String, String> {
    let head = document.len.min(MOST_FRONT_MATTER_BYTES);
    let bytes = document.at_least(head).map_err(|unknown| unknown.to_string())?;
    let text = String::from_utf8_lossy(&bytes[..head as usize]);
    let yaml = markdown::front_matter(&text).ok_or("it does not begin with front matter between --- lines")?;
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

/// A collection that is being read.
enum Nesting {
    List,
    BeforeKey,
    AfterKey(String),
}

impl Fields {
    /// Reads events and builds no document, so that aliases cannot multiply it.
    pub fn parse(yaml: &str) -> Result<Self, String> {
        let (mut parser, mut nesting, mut fields) = (Parser::new_from_str(yaml), Vec::new(), Vec::new());
        loop {
            let (event, _) = parser
                .next_token()
                .map_err(|error| format!("its front matter is not valid YAML (line {})", error.marker().line() + 1))?;
            let mut key = String::new();
            match event {
                Event::StreamEnd => return Ok(Self(fields)),
                Event::MappingStart(..) | Event::SequenceStart(..) => {
                    nesting.push(if matches!(event, Event::MappingStart(..)) {
                        Nesting::BeforeKey
                    } else {
                        Nesting::List
                    });
                    continue;
                }
                Event::MappingEnd | Event::SequenceEnd => drop(nesting.pop()),
                Event::Scalar(text, ..) if matches!(nesting.last(), Some(Nesting::BeforeKey)) => key = text,
                Event::Scalar(text, style, ..) => fields.extend(Field::new(&nesting, &text, style)),
                Event::Alias(_) => {}
                _ => continue,
            }
            match nesting.last_mut() {
                Some(collection @ Nesting::BeforeKey) => *collection = Nesting::AfterKey(key),
                Some(collection @ Nesting::AfterKey(_)) => *collection = Nesting::BeforeKey,
                Some(Nesting::List) | None => {}
            }
        }
    }

    pub fn at<'a>(&'a self, keys: &'a [&str]) -> impl Iterator<Item = &'a Field> {
        self.0.iter().filter(move |field| field.keys == keys)
    }

    /// The name of the skill in `folder` that has this front matter, or why it cannot be used.
    pub fn skill_name(&self, folder: &RepoPath) -> Result<String, String> {
        self.at(&["description"]).next().ok_or("its front matter has no description")?;
        Ok(self.at(&["name"]).last().map_or_else(|| RepoPath::new(folder.name()).to_string(), |name| name.text.clone()))
    }
}

impl Field {
    fn new(nesting: &[Nesting], text: &str, style: TScalarStyle) -> Option<Self> {
        let (text, is_plain) = (text.trim(), style == TScalarStyle::Plain);
        let is_null = text.is_empty() || (is_plain && matches!(text, "~" | "null"));
        let key =
            |collection: &Nesting| if let Nesting::AfterKey(key) = collection { key.clone() } else { "-".to_owned() };
        let has_short_keys = || {
            nesting.iter().all(|collection| !matches!(collection, Nesting::AfterKey(key) if key.len() > MOST_KEY_BYTES))
        };
        (!is_null && nesting.len() <= MOST_KEYS && has_short_keys()).then(|| Self {
            keys: nesting.iter().map(key).collect(),
            text: text.to_owned(),
            is_plain,
        })
    }
}
