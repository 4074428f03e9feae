//! The `paths` key in front matter, which holds a rule back until a matching file is read.

use super::markup::Markup;
use crate::load::globs::{self, Globs};
use crate::load::skills::{Field, Fields};
use crate::text::RepoPath;

pub const KEY: &str = "paths";
/// A value with one of these is quoted when the front matter is given a second try.
const SPECIAL: [char; 13] = ['{', '}', '[', ']', '*', '&', '#', '!', '|', '>', '%', '@', '`'];

/// The patterns as they are written. There are none if the rule always loads.
pub fn patterns(bytes: &[u8]) -> Vec<String> {
    if !Markup::may_have_front_matter(bytes) {
        return Vec::new();
    }
    let markup = Markup::new(bytes);
    let yaml = &markup.text[markup.front_matter.clone().unwrap_or_default()];
    let requoted = || yaml.lines().map(requote).collect::<Vec<_>>().join("\n");
    // Our parser takes `!*.py` for a tag, where Claude Code's fails.
    let is_bad_tag =
        |line: &str| line.strip_prefix("paths: !").is_some_and(|tag| tag.starts_with(['*', '?', '/', '.']));
    let first_try = Fields::parse(yaml).ok().filter(|_| !yaml.lines().any(is_bad_tag));
    let Some(fields) = first_try.or_else(|| Fields::parse(&requoted()).ok()) else { return Vec::new() };
    let values = [&[KEY][..], &[KEY, "-"], &[KEY, "-", "-"]].into_iter().flat_map(|keys| fields.at(keys));
    let patterns: Vec<_> = values.filter(|value| is_text(value)).flat_map(|value| globs::split(&value.text)).collect();
    if patterns.iter().all(|pattern| matches!(without_last_stars(pattern), "" | "**")) { Vec::new() } else { patterns }
}

/// How Claude Code matches the patterns of a rule in `dir`.
pub fn globs(dir: &RepoPath, patterns: &[String]) -> Globs {
    let expanded = patterns.iter().flat_map(|one| globs::expand_braces(one).unwrap_or_else(|| vec![one.clone()]));
    Globs::new(dir, expanded.map(|glob| as_gitignore_line(&glob)))
}

/// It knows no negated or named class of characters, and takes a leading `**/**/` for at least one directory.
fn as_gitignore_line(glob: &str) -> String {
    let line = without_last_stars(glob).replace("[!", "[\\!").replace("[^", "[\\^").replace("[[:", "[\\[:");
    if line.trim_start_matches(['!', '/']).starts_with("**/**/") { line.replacen("**/**/", "**/*/", 1) } else { line }
}

fn without_last_stars(pattern: &str) -> &str {
    pattern.strip_suffix("/**").unwrap_or(pattern)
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
