//! Where a rule's front matter says one thing as YAML, and another to Cursor.

use super::header::{self, ALWAYS_KEY, DESCRIPTION_KEY, FENCE, GLOBS_KEY, Header};
use crate::load::flaws::{Misreading, Mistaken};
use crate::load::front_matter::{Entry, entries};
use crate::load::skills::Fields;
use crate::text::encoding::is_js_space;
use crate::text::{lines, markdown};

pub fn find(file: &str) -> Vec<Misreading> {
    let start = file.len() - file.trim_start_matches(is_js_space).len();
    let Some((range, (read, _))) = markdown::front_matter(&file[start..]).zip(header::split(file)) else {
        return Vec::new();
    };
    let (start, yaml) = (start + range.start, &file[start..][range]);
    if let Some(at) = yaml.find(FENCE) {
        let line = lines::line_at(file.as_bytes(), start + at);
        return vec![Misreading { lines: line..=line, mistaken: Mistaken::End, working: None, has_effect: true }];
    }
    let (read, entries) = (Header::parse(read), entries(yaml, lines::line_at(file.as_bytes(), start)));
    let last = |key: &str| entries.iter().rfind(|entry| entry.key == key);
    let meant = Header {
        always_applies: last(ALWAYS_KEY).map_or(read.always_applies, Entry::is_true),
        globs: last(GLOBS_KEY).map_or_else(|| read.globs.clone(), Entry::globs),
        description: last(DESCRIPTION_KEY).and_then(long_description).unwrap_or(read.description.clone()),
    };
    let mut found = Vec::new();
    let mut add = |key, mistaken, value: &str, has_effect| {
        let working = Some(format!("{key}: {value}").trim_end().to_owned());
        found.extend(last(key).map(|entry| Misreading { lines: entry.lines(), mistaken, working, has_effect }));
    };
    if meant.always_applies != read.always_applies {
        let mistaken = Mistaken::Switch { key: ALWAYS_KEY, read: read.always_applies };
        add(ALWAYS_KEY, mistaken, &meant.always_applies.to_string(), true);
    }
    if meant.globs != read.globs {
        let mistaken = Mistaken::List { key: GLOBS_KEY, read: read.globs };
        add(GLOBS_KEY, mistaken, &meant.globs.join(","), !meant.always_applies);
    }
    if meant.description != read.description {
        let mistaken = Mistaken::Text { key: DESCRIPTION_KEY, read: read.description };
        add(DESCRIPTION_KEY, mistaken, &meant.description, !meant.always_applies && meant.globs.is_empty());
    }
    found
}

/// Whether a glob still has a piece of the YAML list or null that it was read from.
pub fn is_mangled(glob: &str) -> bool {
    glob.contains(['"', '\''])
        || glob.starts_with(['[', '>', '|'])
        || glob.ends_with(']')
        || matches!(glob, "null" | "~")
}

/// A description that goes on below its key, as one line.
fn long_description(entry: &Entry<'_>) -> Option<String> {
    let mut below = entry.text.lines().skip(1).map(str::trim);
    below.find(|line| !line.is_empty() && !line.starts_with('#'))?;
    let fields = Fields::parse(entry.text).ok()?;
    let words: Vec<_> = fields.at(&[DESCRIPTION_KEY]).next()?.text.split_whitespace().collect();
    Some(header::clipped(&words.join(" ")))
}
