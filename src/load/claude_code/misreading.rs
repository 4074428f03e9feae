//! A rule that names the files which it is for, in a way that Claude Code does not understand.

use super::markup::Markup;
use super::reading::Loaded;
use super::scoping;
use crate::load::FileKind;
use crate::load::flaws::{MisreadFile, Misreading, Mistaken};
use crate::load::front_matter::{Entry, entries};
use crate::text::lines;

/// What Cursor and GitHub Copilot call `paths`.
const OTHER_KEYS: [&str; 2] = ["globs", "applyTo"];

/// `file` is one that always loads.
pub fn find(file: &Loaded) -> Option<MisreadFile> {
    let bytes =
        (file.kind == FileKind::Rule && !file.memo.is_too_large()).then(|| file.memo.document.text().ok())??;
    let markup = Markup::may_have_front_matter(&bytes).then(|| Markup::new(&bytes))?;
    let range = markup.front_matter.clone()?;
    let entries = entries(&markup.text[range.clone()], lines::line_at(&bytes, range.start));
    let last = |key: &str| entries.iter().rfind(|entry| entry.key == key);
    if last("alwaysApply").is_some_and(Entry::is_true) {
        return None;
    }
    let other = || OTHER_KEYS.into_iter().find_map(|key| Some((key, last(key)?)));
    let (key, entry) = last(scoping::KEY).map(|entry| (scoping::KEY, entry)).or_else(other)?;
    let globs: Vec<_> = entry.globs().iter().map(|glob| glob.trim_start_matches("./").to_owned()).collect();
    if globs.is_empty() || globs.iter().any(|glob| matches!(glob.as_str(), "*" | "**" | "**/*" | "**/**")) {
        return None;
    }

    let line = format!("{}: {}", scoping::KEY, serde_json::Value::from(globs.join(",")));
    let mended = markup.text[..range.end].replacen(entry.text, &format!("{line}\n"), 1) + "---\n";
    // If another key is what makes the YAML invalid, this line would not help.
    let working = (!scoping::patterns(mended.as_bytes()).is_empty()).then_some(line);
    let mistaken = if key == scoping::KEY { Mistaken::Invalid { key } } else { Mistaken::OtherTools { key } };
    let misreading = Misreading { lines: entry.lines(), mistaken, working, has_effect: true };
    Some(MisreadFile { path: file.path.clone(), document: file.memo.document.clone(), misreadings: vec![misreading] })
}
