//! A team's own caps: the `[[budget]]` tables, and what they count.

use serde::Deserialize;
use toml::Spanned;

use super::{Patterns, Severity, sizes};
use crate::repo::snapshot::{Document, Unknown};
use crate::text::{RepoPath, lines, words};

/// Caps on files, or on chains. Every table that matches applies.
#[derive(Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Budget"))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct BudgetTable {
    /// Cap each file that matches these gitignore-style patterns.
    #[cfg_attr(test, schemars(with = "Vec<String>", length(min = 1)))]
    files: Option<Vec<Spanned<String>>>,
    /// Cap all the files together that are on the chain of a directory which these patterns name.
    #[cfg_attr(test, schemars(with = "Vec<String>", length(min = 1)))]
    chains: Option<Vec<Spanned<String>>>,
    /// The most bytes.
    #[serde(deserialize_with = "sizes::optional")]
    #[cfg_attr(test, schemars(with = "Option<sizes::Size>"))]
    max_bytes: Option<u64>,
    /// The most Unicode scalar values.
    #[serde(deserialize_with = "sizes::optional")]
    #[cfg_attr(test, schemars(with = "Option<sizes::Size>"))]
    max_chars: Option<u64>,
    /// The most lines.
    max_lines: Option<u64>,
    /// Lower than "error" for a soft cap.
    severity: Option<Severity>,
}

impl BudgetTable {
    /// Why the table could never apply, and the cure.
    pub(super) fn flaw(&self) -> Option<(&'static str, &'static str)> {
        let is_negative = |pattern: &Spanned<String>| pattern.get_ref().starts_with('!');
        match (&self.files, &self.chains) {
            (None, None) => Some(("has neither `files` nor `chains`", "add one, such as files = [\"AGENTS.md\"]")),
            (Some(_), Some(_)) => Some(("has both `files` and `chains`", "give each a [[budget]] of its own")),
            (Some(patterns), _) | (_, Some(patterns)) if patterns.iter().all(is_negative) => {
                Some(("has no pattern that could match", "add a pattern that does not begin with `!`"))
            }
            _ if self.caps().next().is_none() => Some(("has no cap", "add `max-bytes`, `max-chars` or `max-lines`")),
            _ => None,
        }
    }

    fn caps(&self) -> impl Iterator<Item = (Measure, u64)> {
        let caps =
            [(Measure::Bytes, self.max_bytes), (Measure::Chars, self.max_chars), (Measure::Lines, self.max_lines)];
        caps.into_iter().filter_map(|(measure, most)| Some((measure, most?)))
    }
}

/// Shown as in the key after `max-`, and in waivers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Measure {
    Bytes,
    /// Unicode scalar values. Invalid bytes count as the replacement characters that they decode to.
    Chars,
    /// A last line without a line end counts too.
    Lines,
}

impl Measure {
    /// `1,200 characters`.
    pub fn spoken(self, amount: u64) -> String {
        match self {
            Self::Bytes => words::bytes(amount),
            Self::Chars => words::count(amount as usize, "character"),
            Self::Lines => words::count(amount as usize, "line"),
        }
    }

    pub fn of_text(self, text: &[u8]) -> u64 {
        let chars = |chunk: std::str::Utf8Chunk<'_>| chunk.valid().chars().count() + chunk.invalid().len().min(1);
        let amount = match self {
            Self::Bytes => text.len(),
            Self::Chars => text.utf8_chunks().map(chars).sum(),
            Self::Lines => lines::count(text),
        };
        amount as u64
    }

    pub fn of_file(self, document: &Document) -> Result<u64, Unknown> {
        Ok(if self == Self::Bytes { document.len } else { self.of_text(&document.text()?) })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cap {
    pub measure: Measure,
    pub most: u64,
    pub severity: Severity,
    /// Where its table begins in the policy file.
    pub offset: usize,
}

impl Cap {
    /// The line on which `text` passes it.
    pub fn first_line_over(self, text: &[u8]) -> usize {
        let mut total = 0;
        let fitting = text.split_inclusive(|&byte| byte == b'\n').take_while(|line| {
            total += self.measure.of_text(line);
            total <= self.most
        });
        fitting.count() + 1
    }
}

pub struct Budget {
    pub patterns: Patterns,
    pub caps: Vec<Cap>,
}

#[derive(Default)]
pub struct Budgets {
    pub on_files: Vec<Budget>,
    pub on_chains: Vec<Budget>,
}

impl Budgets {
    pub(super) fn new(tables: &[Spanned<BudgetTable>]) -> Self {
        let budgets = |patterns: fn(&BudgetTable) -> Option<&[Spanned<String>]>| {
            let budget = |table: &Spanned<BudgetTable>| {
                let (offset, table) = (table.span().start, table.get_ref());
                let severity = table.severity.unwrap_or_default();
                let caps = table.caps().map(|(measure, most)| Cap { measure, most, severity, offset });
                Some(Budget { patterns: Patterns::new(patterns(table)?, &[]), caps: caps.collect() })
            };
            tables.iter().filter_map(budget).collect()
        };
        Self { on_files: budgets(|table| table.files.as_deref()), on_chains: budgets(|table| table.chains.as_deref()) }
    }

    /// The caps on the file or link at `path`.
    pub fn for_file<'a>(&'a self, path: &'a RepoPath) -> impl Iterator<Item = Cap> + 'a {
        let matching = self.on_files.iter().filter(|budget| budget.patterns.cover_file(path));
        matching.flat_map(|budget| budget.caps.iter().copied())
    }

    /// Whether a file at any depth in `dir` could be capped.
    pub fn can_reach_files(&self, dir: &RepoPath) -> bool {
        self.on_files.iter().any(|budget| budget.patterns.can_reach(dir))
    }

    /// The caps on the chain of `dir` itself. One that is no scope has the chain of the nearest scope above it.
    pub fn for_chain<'a>(&'a self, dir: &'a RepoPath) -> impl Iterator<Item = Cap> + 'a {
        let matching = self.on_chains.iter().filter(|budget| budget.patterns.pick(dir));
        matching.flat_map(|budget| budget.caps.iter().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_are_scalar_values_and_an_open_last_line_counts() {
        let measure = |text: &[u8]| [Measure::Bytes, Measure::Chars, Measure::Lines].map(|unit| unit.of_text(text));
        assert_eq!(measure("é🚀\r\nx".as_bytes()), [9, 5, 2]);
        assert_eq!(measure(b"a\xff\xff\n"), [4, 4, 1]);
        assert_eq!(measure(b""), [0, 0, 0]);
    }
}
