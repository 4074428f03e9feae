//! What the author of a rule's front matter meant, whether or not it is valid YAML.

use std::ops::RangeInclusive;

use super::globs;
use super::skills::Fields;
use crate::text::lines;

/// A key at the top level of the front matter, with the lines that continue it.
/// Each is parsed alone, since a bare `globs: *.ts`, which works, makes the whole invalid as YAML.
pub struct Entry<'a> {
    pub key: &'a str,
    pub text: &'a str,
    line: usize,
}

pub fn entries(yaml: &str, first_line: usize) -> Vec<Entry<'_>> {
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
    /// From its key to the last line that says something.
    pub fn lines(&self) -> RangeInclusive<usize> {
        let says_something = |(_, line): &(usize, &str)| !line.trim().is_empty() && !line.trim().starts_with('#');
        self.line
            ..=(self.line..).zip(self.text.lines()).filter(says_something).last().map_or(self.line, |(last, _)| last)
    }

    /// The lines after the colon that say something.
    fn value_lines(&self) -> Vec<&str> {
        let value = self.text.split_once(':').map_or("", |(_, value)| value);
        value.lines().map(without_comment).filter(|line| !line.is_empty() && !line.starts_with('#')).collect()
    }

    pub fn is_true(&self) -> bool {
        let value = self.value_lines().first().map(|line| line.trim_matches(['"', '\'']).to_lowercase());
        matches!(value.as_deref(), Some("true" | "yes" | "on" | "1"))
    }

    pub fn globs(&self) -> Vec<String> {
        let lines = self.value_lines();
        if let [line] = lines[..]
            && !line.starts_with(['[', '"', '\'', '-', '>', '|'])
        {
            return if matches!(line, "null" | "~" | "true" | "false") { Vec::new() } else { globs::split(line) };
        }
        if let Ok(fields) = Fields::parse(self.text) {
            let keys = [self.key, "-"];
            let items = fields.at(&keys).map(|item| item.text.clone());
            let scalar = fields.at(&keys[..1]).flat_map(|field| field.text.lines().flat_map(globs::split));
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
            globs::split(list).iter().map(|glob| unquote(glob)).collect()
        };
        globs.into_iter().filter(|glob| !glob.is_empty()).collect()
    }
}

pub fn without_comment(value: &str) -> &str {
    let is_quoted = unquoted(value.trim()) != value.trim();
    if is_quoted { value.trim() } else { value.split(" #").next().unwrap_or_default().trim() }
}

pub fn unquoted(value: &str) -> &str {
    ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(value)
}
