//! A pull request comment or step summary.

use std::fmt::Display;
use std::io::{self, Write};

use super::human::findings::{clean, tally};
use super::located::locate;
use super::terminal::safe;
use super::{charged, limit, patch, provenance, state, worst_first};
use crate::judge::change::Diff;
use crate::judge::compare::Pair;
use crate::judge::gate::Report;
use crate::load::Chain;
use crate::text::words::{self, number, signed};

/// These keep a report well within the 65,536 characters of a GitHub comment.
const MOST_FINDINGS: usize = 20;
const MOST_ROWS: usize = 50;

pub fn report(out: &mut dyn Write, report: &Report, all: bool) -> io::Result<()> {
    let verdict = if report.passed { "passed" } else { "failed" };
    let summary = if report.findings.is_empty() { clean(report) } else { tally(&report.findings) };
    writeln!(out, "## codex-budget {verdict}: {summary}")?;
    let shown = if all { usize::MAX } else { MOST_FINDINGS };
    for located in locate(&report.findings).iter().take(shown) {
        let (finding, lines) = (located.finding, located.lines());
        writeln!(out, "\n**{}** `{}`: {}\n", finding.severity.name(), finding.rule, text(&lines[0]))?;
        if located.related.is_none() {
            writeln!(out, "- at: {}", text(finding.place()))?;
        }
        lines[1..].iter().try_for_each(|line| writeln!(out, "- {}", text(line)))?;
    }
    rest(out, report.findings.len().saturating_sub(shown), "more finding")?;
    table(out, report.pairs.as_deref().unwrap_or_default(), all)?;
    notes(out, &report.notes)
}

pub fn diff(
    out: &mut dyn Write,
    Diff { pairs, notes: lines, .. }: &Diff,
    all: bool,
    with_patch: bool,
) -> io::Result<()> {
    writeln!(out, "## codex-budget: {}", words::count(pairs.len(), "affected scope"))?;
    table(out, pairs, all)?;
    if with_patch {
        for (pair, lines) in patch::distinct(pairs).map_err(|unknown| io::Error::other(unknown.to_string()))? {
            // No line of a patch starts with a backtick, but one of context may be indented by a space.
            let longest = lines.iter().flat_map(|line| line.split(|c| c != '`')).map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(2) + 1);
            writeln!(out, "\nAs loaded in {}:\n\n{fence}diff", text(pair.cwd.spoken()))?;
            lines.iter().try_for_each(|line| writeln!(out, "{}", patch::displayed(line)))?;
            writeln!(out, "{fence}")?;
        }
    }
    notes(out, lines)
}

fn table(out: &mut dyn Write, pairs: &[Pair], all: bool) -> io::Result<()> {
    if pairs.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "\n| Directory | Charged before | Charged after | Limit | Lost before | Lost after | Change in loss |"
    )?;
    writeln!(out, "|---|--:|--:|--:|--:|--:|--:|")?;
    let shown = if all { usize::MAX } else { MOST_ROWS };
    for pair in worst_first(pairs).into_iter().take(shown) {
        let (chain, before, after) = (pair.latest(), pair.before.as_ref(), pair.after.as_ref());
        let asides =
            provenance(pair).into_iter().chain((!chain.harness.is_default()).then(|| chain.harness.name.to_owned()));
        let name = asides.fold(pair.cwd.to_string(), |name, aside| format!("{name} ({aside})"));
        let lost = |side: Option<&Chain>| {
            side.filter(|chain| state(chain).is_none()).map_or("-".to_owned(), |chain| number(chain.lost_bytes()))
        };
        let is_known = after.is_some() && before.into_iter().chain(after).all(|chain| state(chain).is_none());
        let change = if is_known { signed(pair.lost_delta()) } else { "-".to_owned() };
        let cells = [text(name), charged(before), charged(after), limit(chain), lost(before), lost(after), change];
        writeln!(out, "| {} |", cells.join(" | "))?;
    }
    rest(out, pairs.len().saturating_sub(shown), "more scope")
}

fn rest(out: &mut dyn Write, count: usize, noun: &str) -> io::Result<()> {
    if count == 0 { Ok(()) } else { writeln!(out, "\nAnd {}; `--all` lists them.", words::count(count, noun)) }
}

fn notes(out: &mut dyn Write, notes: &[String]) -> io::Result<()> {
    notes.iter().try_for_each(|note| writeln!(out, "\nNote: {}", text(note)))
}

/// Inline text that no Markdown or HTML syntax, link or mention can come out of.
fn text(raw: impl Display) -> String {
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
            '_' if inside_word => escaped.push(c),
            '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            // GitHub looks for mentions and addresses after parsing, so only a break in the text stops it.
            '@' | '#' if after.starts_with(char::is_alphanumeric) => escaped += &format!("{c}&#8203;"),
            ':' if after.starts_with("//") => escaped += ":&#8203;",
            '.' if before.ends_with("www") => escaped += "&#8203;.",
            _ => escaped.push(c),
        }
    }
    escaped
}
