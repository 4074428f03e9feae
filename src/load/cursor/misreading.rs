//! Where a rule's front matter says one thing as YAML, and another to Cursor.

use super::header::{self, ALWAYS_KEY, DESCRIPTION_KEY, FENCE, GLOBS_KEY, Header, split_globs, without_comment};
use crate::load::flaws::{Misreading, Mistaken};
use crate::load::skills::Fields;
use crate::text::encoding::is_js_space;
use crate::text::{lines, markdown};

/// A key at the top level of the front matter, with the lines that continue it.
/// Each is parsed alone, since a bare `globs: *.ts`, which works, makes the whole invalid as YAML.
struct Entry<'a> {
    key: &'a str,
    text: &'a str,
    line: usize,
}

pub fn find(file: &str) -> Vec<Misreading> {
    let start = file.len() - file.trim_start_matches(is_js_space).len();
    let Some((range, (read, _))) = markdown::front_matter(&file[start..]).zip(header::split(file)) else {
        return Vec::new();
    };
    let (start, yaml) = (start + range.start, &file[start..][range]);
    if let Some(at) = yaml.find(FENCE) {
        let line = lines::line_at(file.as_bytes(), start + at);
        return vec![Misreading { line, mistaken: Mistaken::End, working: None, has_effect: true }];
    }
    let (read, entries) = (Header::parse(read), entries(yaml, lines::line_at(file.as_bytes(), start)));
    let last = |key: &str| entries.iter().rfind(|entry| entry.key == key);
    let meant = Header {
        always_applies: last(ALWAYS_KEY).map_or(read.always_applies, Entry::is_true),
        globs: last(GLOBS_KEY).map_or_else(|| read.globs.clone(), Entry::globs),
        description: last(DESCRIPTION_KEY).and_then(Entry::long_description).unwrap_or(read.description.clone()),
    };
    let mut found = Vec::new();
    let mut add = |key, mistaken, value: &str, has_effect| {
        let working = Some(format!("{key}: {value}").trim_end().to_owned());
        found.extend(last(key).map(|entry| Misreading { line: entry.line, mistaken, working, has_effect }));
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

fn entries(yaml: &str, first_line: usize) -> Vec<Entry<'_>> {
    let (mut starts, mut top) = (Vec::new(), None);
    for (index, span) in lines::spans(yaml.as_bytes()).enumerate() {
        let (offset, line) = (span.start, &yaml[span]);
        let indent = line.len() - line.trim_start().len();
        if let Some((key, _)) = line.trim_start().split_once(':')
            && !key.starts_with(['#', '-', ']'])
            && indent <= *top.get_or_insert(indent)
        {
            starts.push((key.trim().trim_matches(['"', '\'']), offset, first_line + index));
        }
    }
    let ends = starts.iter().skip(1).map(|&(_, start, _)| start).chain([yaml.len()]);
    starts.iter().zip(ends).map(|(&(key, start, line), end)| Entry { key, text: &yaml[start..end], line }).collect()
}

impl Entry<'_> {
    /// The lines after the colon that say something.
    fn value_lines(&self) -> Vec<&str> {
        let value = self.text.split_once(':').map_or("", |(_, value)| value);
        value.lines().map(without_comment).filter(|line| !line.is_empty() && !line.starts_with('#')).collect()
    }

    fn is_true(&self) -> bool {
        let value = self.value_lines().first().map(|line| line.trim_matches(['"', '\'']).to_lowercase());
        matches!(value.as_deref(), Some("true" | "yes" | "on" | "1"))
    }

    fn globs(&self) -> Vec<String> {
        let lines = self.value_lines();
        if let [line] = lines[..]
            && !line.starts_with(['[', '"', '\'', '-', '>', '|'])
        {
            return if matches!(line, "null" | "~" | "true" | "false") { Vec::new() } else { split_globs(line) };
        }
        if let Ok(fields) = Fields::parse(self.text) {
            let items = fields.at(&[GLOBS_KEY, "-"]).map(|item| item.text.clone());
            let scalar = fields.at(&[GLOBS_KEY]).flat_map(|field| field.text.lines().flat_map(split_globs));
            let globs: Vec<_> = items.chain(scalar).collect();
            // Without a space after its colon, the entry is one word to YAML.
            if !globs.is_empty() || self.text.contains(": ") {
                return globs;
            }
        }
        // It is not YAML either, as with `[*.ts, *.js]` or `"*.ts", "*.js"`, but what was meant is plain.
        let unquote = |glob: &str| glob.trim_matches(['"', '\'']).to_owned();
        let globs: Vec<_> = if lines.iter().all(|line| line.starts_with("- ")) {
            lines.iter().map(|line| unquote(line[1..].trim())).collect()
        } else {
            let joined = lines.join(",");
            let inner = joined.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            let list = inner.filter(|inner| !inner.contains(']')).unwrap_or(&joined);
            split_globs(list).iter().map(|glob| unquote(glob)).collect()
        };
        globs.into_iter().filter(|glob| !glob.is_empty()).collect()
    }

    /// A description that goes on below its key, as one line.
    fn long_description(&self) -> Option<String> {
        let mut below = self.text.lines().skip(1).map(str::trim);
        below.find(|line| !line.is_empty() && !line.starts_with('#'))?;
        let fields = Fields::parse(self.text).ok()?;
        let words: Vec<_> = fields.at(&[DESCRIPTION_KEY]).next()?.text.split_whitespace().collect();
        Some(header::clipped(&words.join(" ")))
    }
}
