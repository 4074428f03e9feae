//! Our sentences and users' text as inline Markdown.

use std::fmt::Display;

use crate::gate::compare::Pair;
use crate::gate::finding::Finding;
use crate::report::terminal::safe;

/// Writes our own sentences, in which backticks mark commands and keys.
pub struct Prose {
    /// The paths and titles that those sentences may quote, and that hold backticks of their own.
    names: Vec<String>,
}

impl Prose {
    pub fn new(findings: &[Finding], pairs: &[Pair]) -> Self {
        let overflows = || findings.iter().flat_map(|finding| &finding.description.overflow);
        let paths =
            (findings.iter().flat_map(|finding| finding.subject.directories.iter().chain([&finding.subject.path])))
                .chain(overflows().flat_map(|overflow| &overflow.causes).map(|cause| &cause.path))
                .chain(pairs.iter().map(|pair| &pair.cwd));
        let paths = paths.filter(|path| path.bytes().contains(&b'`')).map(safe);
        let titles = overflows().flat_map(|overflow| &overflow.lost_sections).filter(|title| title.contains('`'));
        Self { names: paths.chain(titles.map(safe)).collect() }
    }

    /// As [`text`], but with code spans, which are as inert.
    pub fn of(&self, sentence: impl Display) -> String {
        let sentence = safe(sentence);
        let (mut written, mut rest) = (String::new(), sentence.as_str());
        while let Some((before, span, after)) = self.next_span(rest) {
            written += &(text(before) + span);
            rest = after;
        }
        written + &text(rest)
    }

    fn next_span<'a>(&self, sentence: &'a str) -> Option<(&'a str, &'a str, &'a str)> {
        sentence.match_indices('`').find_map(|(start, _)| {
            let end = start + sentence[start + 1..].find('`')? + 2;
            let (before, span, after) = (&sentence[..start], &sentence[start..end], &sentence[end..]);
            let code = span.trim_matches('`');
            let stands_apart = (before.is_empty() || before.ends_with([' ', '(']))
                && (after.is_empty() || after.starts_with([' ', ')', ',', '.', ';', ':']));
            let is_ours = !code.is_empty() && code.trim() == code && !self.names.iter().any(|name| name.contains(span));
            (stands_apart && is_ours).then_some((before, span, after))
        })
    }
}

/// Inline text that no Markdown or HTML syntax, link or mention can come out of.
pub fn text(raw: impl Display) -> String {
    let raw = safe(raw);
    let mut escaped = String::with_capacity(raw.len());
    for (index, c) in raw.char_indices() {
        let (before, after) = (&raw[..index], &raw[index + c.len_utf8()..]);
        let inside_word = before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        match c {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '\\' => escaped += "&#92;",
            '`' => escaped += "&#96;",
            '_' if inside_word => escaped.push(c),
            '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            // GitHub looks for mentions and addresses after parsing, so only a break in the text stops it.
            '@' | '#' if after.starts_with(char::is_alphanumeric) => escaped += &format!("{c}&#8203;"),
            ':' if after.starts_with("//") => escaped += ":&#8203;",
            '.' if before.ends_with("www") => escaped += "&#8203;.",
            _ => escaped.push(c),
        }
    }
    escaped
}
