//! The `paths` key in front matter, which holds a rule back until a matching file is read.

use super::markup::Markup;
use crate::load::skills::{Field, Fields};

/// A value with one of these is quoted when the front matter is given a second try.
const SPECIAL: [char; 13] = ['{', '}', '[', ']', '*', '&', '#', '!', '|', '>', '%', '@', '`'];

pub fn is_scoped(bytes: &[u8]) -> bool {
    if !Markup::may_have_front_matter(bytes) {
        return false;
    }
    let markup = Markup::new(bytes);
    let yaml = &markup.text[markup.front_matter.clone().unwrap_or_default()];
    let requoted = || yaml.lines().map(requote).collect::<Vec<_>>().join("\n");
    let Ok(fields) = Fields::parse(yaml).or_else(|_| Fields::parse(&requoted())) else { return false };
    let values = [&["paths"][..], &["paths", "-"], &["paths", "-", "-"]].into_iter().flat_map(|keys| fields.at(keys));
    let mut patterns = values.filter(|value| is_text(value)).flat_map(|value| value.text.split(',')).map(str::trim);
    patterns.any(|pattern| !matches!(pattern.strip_suffix("/**").unwrap_or(pattern), "" | "**"))
}

fn is_text(value: &Field) -> bool {
    !value.is_plain || matches!(yaml_rust2::Yaml::from_str(&value.text), yaml_rust2::Yaml::String(_))
}

fn requote(line: &str) -> String {
    let is_key = |key: &str| key.chars().all(|letter| letter.is_ascii_alphabetic() || "_-".contains(letter));
    let Some((key, value)) = line.split_once(": ").filter(|(key, _)| is_key(key)) else { return line.to_owned() };
    let value = value.trim_start();
    let is_quoted = ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote));
    if is_quoted || !(value.contains(SPECIAL) || value.contains(": ")) {
        return line.to_owned();
    }
    format!("{key}: '{}'", value.replace('\'', "''"))
}
