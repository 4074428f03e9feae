//! Turns what is wrong with a policy file into its cause and its cure.

use toml::Spanned;
use toml::de::{DeTable, DeValue, Error};

use super::keys::{LISTS, SWITCHES, Table};
use crate::load::codex::CONFIG_PATH;
use crate::text::{sort, words};

/// Keys of Codex's own config, each with ours that assumes a value for it.
const CODEX_KEYS: [(&str, Option<&str>); 8] = [
    ("project_doc_max_bytes", Some("max-bytes")),
    ("project_doc_fallback_filenames", Some("fallback-filenames")),
    ("project_root_markers", Some("root-markers")),
    ("trust_level", Some("trust")),
    ("projects", Some("trust")),
    ("developer_instructions", None),
    ("model_instructions_file", None),
    ("model", None),
];

pub struct Mistake {
    pub offset: usize,
    pub cause: String,
    pub cure: Option<String>,
}

impl Mistake {
    pub fn new(offset: usize, cause: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { offset, cause: cause.into(), cure: Some(cure.into()) }
    }

    fn reported(error: &Error) -> Self {
        let cause = error.message().trim_end().replace("u64", "an integer, zero or more");
        Self { offset: error.span().map_or(0, |span| span.start), cause, cure: None }
    }
}

/// For text that is not TOML.
pub fn in_syntax(text: &str, error: &Error) -> Mistake {
    let mistake = Mistake::reported(error);
    let (before, after) = text.split_at_checked(mistake.offset).unwrap_or((text, ""));
    let before = before.rsplit('\n').next().unwrap_or_default();
    let line = format!("{before}{}", after.split('\n').next().unwrap_or_default());
    let value = line.split_once('=').map(|(_, value)| value.split('#').next().unwrap_or_default().trim());
    let cure = match value {
        _ if before.contains('\\') && before.contains('"') => {
            let cure = "separate the names of a path with `/`, on Windows too; between single quotes a backslash stays as it is";
            return Mistake::new(mistake.offset, "between double quotes, a backslash begins an escape", cure);
        }
        _ if line.contains(['“', '”', '‘', '’']) => "use straight quotes".to_owned(),
        _ if mistake.cause.starts_with("duplicate key") && line.trim_start().starts_with('[') => {
            "write [rules] once, and [[budget]], with two brackets, above each budget".to_owned()
        }
        _ if mistake.cause.starts_with("duplicate key") => {
            "a key belongs to the nearest [table] above it, and may stand there once".to_owned()
        }
        Some(value) if value.contains(',') && value.chars().all(|c| c.is_ascii_digit() || c == ',') => {
            format!("write {}", value.replace(',', ""))
        }
        Some(value) if ["true", "false"].contains(&&*value.to_lowercase()) => format!("write {}", value.to_lowercase()),
        Some(value) if !value.is_empty() && !value.contains(['"', '\'', '[', '{']) => {
            format!("write it in quotes: {}", words::quoted(value))
        }
        None if line.contains(':') => "this file is TOML: write `key = value`".to_owned(),
        _ => return mistake,
    };
    Mistake { cure: Some(cure), ..mistake }
}

struct Entry<'a> {
    table: Table,
    key: &'a str,
    offset: usize,
    value: &'a Spanned<DeValue<'a>>,
}

/// Every key of the three kinds of table, in the order of the file.
fn entries<'a>(document: &'a DeTable<'a>) -> Vec<Entry<'a>> {
    let value = |key: &str| document.get(key).map(Spanned::get_ref);
    let rules = value("rules").and_then(DeValue::as_table).map(|keys| (Table::Rules, keys));
    let budgets = value("budget").and_then(DeValue::as_array).into_iter().flat_map(|tables| tables.iter());
    let budgets = budgets.filter_map(|table| Some((Table::Budget, table.get_ref().as_table()?)));
    let mut entries = Vec::new();
    for (table, keys) in [(Table::Top, document)].into_iter().chain(rules).chain(budgets) {
        for (key, value) in keys {
            entries.push(Entry { table, key: key.get_ref(), offset: key.span().start, value });
        }
    }
    sort::by_key(&mut entries, |entry| entry.offset);
    entries
}

/// For the first key that its table does not have, if there is one.
pub fn in_keys(document: &DeTable<'_>, rules: &[&str]) -> Option<Mistake> {
    let entries = entries(document);
    let &Entry { table, key, offset, value } =
        entries.iter().find(|entry| !entry.table.keys(rules).contains(&entry.key))?;
    let (shown, plain) = (words::clip(key, 60), key.to_lowercase().replace('_', "-"));
    if let Some((_, ours)) = CODEX_KEYS.iter().find(|(theirs, _)| theirs.replace('_', "-") == plain) {
        let config = if *ours == Some("trust") { "your own Codex config" } else { CONFIG_PATH };
        let mut cure = format!("to change what Codex does, set it in {config}");
        cure.extend(ours.map(|ours| format!("; to only assume a value here, set `{ours}` {}", Table::Top.place())));
        return Some(Mistake::new(offset, format!("`{shown}` is a key of Codex's config, not of this file"), cure));
    }
    let has = |table: Table| table.keys(rules).contains(&plain.as_str());
    if let Some(home) = Table::ALL.into_iter().find(|home| has(*home) && !has(table)) {
        let cause = format!("`{shown}` stands {}, but belongs {}", table.place(), home.place());
        let cure = match (home, table) {
            (Table::Top, Table::Rules) if has(Table::Budget) => {
                "move it above the first [table], or under a [[budget]]"
            }
            (Table::Top, _) => "move it above the first [table]",
            (Table::Rules, _) => "move it below a line that says [rules]",
            (Table::Budget, _) => "move it below a line that says [[budget]]",
        };
        return Some(Mistake::new(offset, cause, cure));
    }
    let cause = format!("unknown {} `{shown}`", if table == Table::Rules { "rule" } else { "key" });
    let is_like_ours = ["rule", "budget"].iter().any(|name| strsim::jaro_winkler(&plain, name) > 0.85);
    if table == Table::Top && value.get_ref().is_table() && !is_like_ours {
        let cure = "the only tables are [rules] and [[budget]]; settings stand above them";
        return Some(Mistake::new(offset, cause, cure));
    }
    Some(Mistake::new(offset, cause, suggest(key, &table.keys(rules))))
}

/// For a known key whose value is refused.
pub fn in_value(document: &DeTable<'_>, error: &Error) -> Mistake {
    let mistake = Mistake::reported(error);
    let offset = mistake.offset;
    // A value is refused either where it stands or, in a table of its own, at a key below it.
    let entries = entries(document);
    let at_fault = entries.iter().rfind(|entry| entry.offset.min(entry.value.span().start) <= offset);
    let Some(&Entry { table, key, value, .. }) = at_fault else { return mistake };
    if let Some(valid) = table.choices(key) {
        return in_choice(offset, key, value.get_ref(), valid);
    }
    let cure = match (key, value.get_ref()) {
        ("budget", _) => {
            let cure = "write [[budget]], with two brackets, above each";
            return Mistake::new(offset, "`budget` must be a list of tables", cure);
        }
        ("rules", _) => {
            let cure = "write [rules], and below it lines like overflow = \"warning\"";
            return Mistake::new(offset, "`rules` must be one table", cure);
        }
        ("max-lines", _) => "write the number of lines without quotes or a unit".to_owned(),
        (_, DeValue::String(text)) if LISTS.contains(&key) => {
            format!("`{key}` is a list: write {key} = [{}]", words::quoted(text))
        }
        _ if SWITCHES.contains(&key) => format!("write {key} = true or false, without quotes"),
        _ => format!("correct the value of `{key}`"),
    };
    Mistake { cure: Some(cure), ..mistake }
}

fn in_choice(offset: usize, key: &str, value: &DeValue<'_>, valid: &[&str]) -> Mistake {
    let cure = match value {
        DeValue::String(typed) => {
            return Mistake::new(offset, format!("unknown value `{}`", words::clip(typed, 60)), suggest(typed, valid));
        }
        DeValue::Boolean(false) if valid.contains(&"off") => format!("to turn the rule off, write {key} = \"off\""),
        _ => format!("write {key} = \"{}\", for instance", valid[0]),
    };
    let choices = words::list(valid.iter().map(|choice| words::quoted(choice)), "or", valid.len());
    let article = if value.type_str().starts_with(['a', 'i']) { "an" } else { "a" };
    Mistake::new(offset, format!("`{key}` must be {choices}, not {article} {}", value.type_str()), cure)
}

fn suggest(typed: &str, valid: &[&str]) -> String {
    let nearest = words::nearest(typed, valid.iter().copied()).unwrap_or_default();
    match valid.len() {
        ..=6 => format!("did you mean `{nearest}`? The choices are {}", words::list(valid, "and", 6)),
        _ => format!("did you mean `{nearest}`?"),
    }
}
