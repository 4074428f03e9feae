//! Reads one Codex `config.toml`, refusing what Codex's parser refuses.

use std::collections::HashMap;

use bstr::ByteSlice;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::values::{List, Values};
use super::{FALLBACKS_KEY, MARKERS_KEY, MAX_BYTES_KEY};
use crate::load::flaws::StrayKey;
use crate::load::{Origin, Refusal, Setting, Trust};
use crate::text::encoding::wide_encoding;
use crate::text::{Place, RepoPath, sort};

const BUDGET_KEYS: [&str; 2] = [MAX_BYTES_KEY, FALLBACKS_KEY];
const MOST_TYPOS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// Or the system's: any config outside the repository.
    User,
    Project,
}

pub struct Config {
    pub values: Values,
    pub strays: Vec<StrayKey>,
    pub has_tables: bool,
    /// The line of `profile = ...`, which Codex refuses in the user's config.
    pub profile: Option<Place>,
    /// By project path. A project's own config is not heeded.
    pub trust: HashMap<String, Setting<Trust>>,
}

/// No refusal quotes the file, since a user's config may hold secrets.
pub struct Reader<'a> {
    path: &'a RepoPath,
    owner: Owner,
    text: &'a str,
    line_ends: Vec<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(path: &'a RepoPath, owner: Owner, bytes: &'a [u8]) -> Result<Self, Refusal> {
        let mut reader = Self { path, owner, text: "", line_ends: bytes.find_iter("\n").collect() };
        reader.text = std::str::from_utf8(bytes).map_err(|error| match wide_encoding(bytes) {
            Some(encoding) => reader.refusal(0, format!("it is {encoding}, not UTF-8")),
            None => reader.refusal(error.valid_up_to(), "it is not valid UTF-8".into()),
        })?;
        Ok(reader)
    }

    pub fn parse(&self) -> Result<Config, Refusal> {
        let table = DeTable::parse(self.text).map_err(|error| {
            let reason = match wide_encoding(self.text.as_bytes()) {
                Some(encoding) => format!("it is {encoding}, not UTF-8"),
                None => format!("it is not valid TOML ({})", error.message().trim_end()),
            };
            self.refusal(error.span().map_or(0, |span| span.start), reason)
        })?;
        let table = table.get_ref();
        Ok(Config {
            strays: self.inspect(table)?,
            values: Values {
                max_bytes: self.setting(table, MAX_BYTES_KEY, |value| u64::try_from(integer(value)?).ok()),
                fallbacks: self.setting(table, FALLBACKS_KEY, list),
                markers: self.setting(table, MARKERS_KEY, list),
                developer_instructions: self
                    .setting(table, "developer_instructions", |it| Some(it.as_str()?.len() as u64)),
                model_instructions_file: self.setting(table, "model_instructions_file", string),
            },
            has_tables: self.text.lines().any(|line| line.trim_start().starts_with('[')),
            profile: table.get("profile").map(|value| self.place(value.span().start)),
            trust: self.trust_entries(table),
        })
    }

    /// Visits every value: numbers out of range refuse under any key, and strays hide in any table.
    fn inspect(&self, top: &DeTable<'_>) -> Result<Vec<StrayKey>, Refusal> {
        let mut strays = Vec::new();
        let mut pending: Vec<(&Spanned<DeValue<'_>>, &str)> = Vec::new();
        let mut note_strays = |table: &DeTable<'_>, header: Option<&str>| {
            for (key, _) in table {
                let (place, key) = (self.place(key.span().start), key.get_ref());
                if let Some(meant) = meant_key(key).filter(|meant| header.is_some() || meant != key) {
                    strays.push(StrayKey { key: key.to_string(), meant, table: header.map(str::to_owned), place });
                }
            }
        };
        note_strays(top, None);
        pending.extend(top.iter().map(|(key, value)| (value, &**key.get_ref())));
        while let Some((value, header)) = pending.pop() {
            let in_range = match value.get_ref() {
                DeValue::Integer(_) => integer(value.get_ref()).is_some(),
                DeValue::Float(float) => {
                    float.as_str().contains("inf")
                        || float.as_str().parse().is_ok_and(|float: f64| !float.is_infinite())
                }
                DeValue::Array(items) => {
                    pending.extend(items.iter().map(|item| (item, header)));
                    true
                }
                DeValue::Table(table) => {
                    note_strays(table, Some(header));
                    pending.extend(table.iter().map(|(_, value)| (value, header)));
                    true
                }
                _ => true,
            };
            if !in_range {
                return Err(self.refusal(value.span().start, "a number is out of range".into()));
            }
        }
        sort::by_key(&mut strays, |stray| stray.place.line);
        Ok(strays)
    }

    fn trust_entries(&self, top: &DeTable<'_>) -> HashMap<String, Setting<Trust>> {
        let level = |value: &DeValue<'_>| match value.as_str()? {
            "trusted" => Some(Trust::Trusted),
            "untrusted" => Some(Trust::Untrusted),
            _ => None,
        };
        let projects = top.get("projects").and_then(|projects| projects.get_ref().as_table());
        let entries = projects.into_iter().flatten().filter_map(|(path, entry)| {
            Some((path.get_ref().to_string(), self.setting(entry.get_ref().as_table()?, "trust_level", level)?))
        });
        entries.collect()
    }

    fn setting<T>(&self, table: &DeTable<'_>, key: &str, read: fn(&DeValue<'_>) -> Option<T>) -> Option<Setting<T>> {
        let value = table.get(key)?;
        let place = self.place(value.span().start);
        let origin = if self.owner == Owner::User { Origin::User(place) } else { Origin::Project(place) };
        Some(Setting { value: read(value.get_ref()), origin })
    }

    fn place(&self, offset: usize) -> Place {
        Place { path: self.path.clone(), line: Some(self.line_ends.partition_point(|&end| end < offset) + 1) }
    }

    fn refusal(&self, offset: usize, reason: String) -> Refusal {
        Refusal { place: self.place(offset), reason, is_personal: self.owner == Owner::User }
    }
}

/// The budget key that `key` is, or is a misspelling of.
fn meant_key(key: &str) -> Option<&'static str> {
    let letters = |key: &str| key.to_lowercase().replace(['_', '-'], "");
    let typed = letters(key);
    if !(8..64).contains(&typed.len()) {
        return None;
    }
    let (typos, meant) =
        BUDGET_KEYS.map(|meant| (strsim::levenshtein(&typed, &letters(meant)), meant)).into_iter().min()?;
    (typos <= MOST_TYPOS || typed.starts_with("projectdoc")).then_some(meant)
}

fn integer(value: &DeValue<'_>) -> Option<i64> {
    let integer = value.as_integer()?;
    i64::from_str_radix(integer.as_str(), integer.radix()).ok()
}

/// Codex takes a bare date or time for a string, and writes its seconds out.
fn string(value: &DeValue<'_>) -> Option<String> {
    let Some(mut datetime) = value.as_datetime().copied() else { return value.as_str().map(str::to_owned) };
    if let Some(time) = &mut datetime.time {
        time.second.get_or_insert(0);
    }
    Some(datetime.to_string())
}

fn list(value: &DeValue<'_>) -> Option<List> {
    value.as_array()?.iter().map(|item| string(item.get_ref())).collect()
}
