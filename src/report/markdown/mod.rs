//! A pull request comment or step summary.

pub mod inline;

use std::io::{self, Write};

use self::inline::{Prose, text};
use super::human::findings::{clean, tally};
use super::summary::{Block, Summary};
use super::{charged, limit, patch, provenance, state, worst_first};
use crate::gate::change::Diff;
use crate::gate::compare::Pair;
use crate::gate::verdict::Report;
use crate::load::Chain;
use crate::report::wording;
use crate::text::words::{self, number, signed};

/// These keep a report well within the 65,536 characters of a GitHub comment.
const MOST_BLOCKS: usize = 20;
const MOST_ROWS: usize = 50;
/// Beneath findings, a longer table would bury them.
const MOST_OPEN_ROWS: usize = 8;

pub fn report(out: &mut dyn Write, report: &Report, all: bool) -> io::Result<()> {
    let (findings, pairs) = (&report.findings, report.pairs.as_deref().unwrap_or_default());
    let verdict = if report.passed { "passed" } else { "failed" };
    writeln!(out, "## codex-budget {verdict}: {}", if findings.is_empty() { clean(report) } else { tally(findings) })?;
    let (prose, summary) = (Prose::new(findings, pairs), Summary::by_cause(report));
    let is_grouped = summary.blocks.len() < findings.len();
    let blocks =
        |out: &mut dyn Write, blocks: &[Block<'_>]| blocks.iter().try_for_each(|each| block(out, each, &prose));
    if !all {
        blocks(out, &summary.blocks[..summary.blocks.len().min(MOST_BLOCKS)])?;
        let hidden = summary.blocks.iter().skip(MOST_BLOCKS).map(|block| block.findings.len());
        rest(out, hidden.sum(), "more finding")?;
        for waiver in summary.waivers_beyond(MOST_BLOCKS) {
            writeln!(out, "\nWaived: {}", text(wording::waiver(waiver)))?;
        }
    } else if is_grouped {
        blocks(out, &summary.blocks)?;
        let title = format!("Each of the {} in full", words::count(findings.len(), "finding"));
        folded(out, &title, |out| blocks(out, &Summary::in_full(report).blocks))?;
    } else {
        blocks(out, &Summary::in_full(report).blocks)?;
    }
    let scopes = words::count(pairs.len(), "affected scope");
    match pairs.len() {
        rows if rows <= MOST_OPEN_ROWS || findings.is_empty() => table(out, pairs, all)?,
        _ if all => folded(out, &scopes, |out| table(out, pairs, all))?,
        _ => writeln!(out, "\n`--all` shows each finding in full, and a table of the {scopes}.")?,
    }
    notes(out, &summary.notes, &prose)
}

fn block(out: &mut dyn Write, block: &Block<'_>, prose: &Prose) -> io::Result<()> {
    let finding = block.worst();
    writeln!(out, "\n**{}** `{}`: {}\n", finding.severity, finding.rule.name, prose.of(&block.message))?;
    block.edit.iter().try_for_each(|edit| writeln!(out, "- edit: {}", text(edit)))?;
    match block.newly_cut() {
        Some(passage) => {
            let lines = [&passage.excerpt.after].into_iter().chain(passage.further.iter().map(|(_, line)| line));
            let quoted = lines.map(|line| line.trim().replace('\t', " ")).collect::<Vec<_>>().join(" ");
            let context = match passage.excerpt.before.trim() {
                "" => String::new(),
                before => format!(", after \"{}\"", text(before)),
            };
            writeln!(out, "- newly cut at {}{context}: \"{}\"", text(&block.place), text(quoted))?;
        }
        None => writeln!(out, "- at: {}", text(&block.place))?,
    }
    let harness = (!finding.harness.is_default()).then_some(("harness", finding.harness.name));
    for (label, detail) in block.details.iter().map(|(label, detail)| (*label, detail.as_str())).chain(harness) {
        writeln!(out, "- {label}: {}", prose.of(detail))?;
    }
    finding.reference.iter().try_for_each(|name| writeln!(out, "- pushed to: {}", text(name)))?;
    if block.help.is_empty() { Ok(()) } else { writeln!(out, "- help: {}", prose.of(block.help.join(", or "))) }
}

fn folded(out: &mut dyn Write, title: &str, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    writeln!(out, "\n<details><summary>{title}</summary>")?;
    fill(out)?;
    writeln!(out, "\n</details>")
}

pub fn diff(out: &mut dyn Write, diff: &Diff, all: bool, with_patch: bool) -> io::Result<()> {
    let pairs = &diff.pairs;
    writeln!(out, "## codex-budget: {}", words::count(pairs.len(), "affected scope"))?;
    table(out, pairs, all)?;
    if with_patch {
        for (pair, lines) in patch::distinct(pairs)? {
            // No line of a patch starts with a backtick, but one of context may be indented by a space.
            let longest = lines.iter().flat_map(|line| line.split(|c| c != '`')).map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(2) + 1);
            writeln!(
                out,
                "\nAs {} loads it in {}:\n\n{fence}diff",
                pair.latest().harness.title,
                text(pair.cwd.spoken())
            )?;
            lines.iter().try_for_each(|line| writeln!(out, "{}", patch::displayed(line)))?;
            writeln!(out, "{fence}")?;
        }
    }
    notes(out, &diff.notes, &Prose::new(&[], pairs))
}

fn table(out: &mut dyn Write, pairs: &[Pair], all: bool) -> io::Result<()> {
    if pairs.is_empty() {
        return Ok(());
    }
    let head =
        "| Directory | Agent | Charged before | Charged after | Limit | Lost before | Lost after | Change in loss |";
    writeln!(out, "\n{head}\n|---|---|--:|--:|--:|--:|--:|--:|")?;
    let shown = if all { usize::MAX } else { MOST_ROWS };
    for pair in worst_first(pairs).into_iter().take(shown) {
        let (chain, before, after) = (pair.latest(), pair.before.as_ref(), pair.after.as_ref());
        let name = provenance(pair).map_or(pair.cwd.to_string(), |aside| format!("{} ({aside})", pair.cwd));
        let lost = |side: Option<&Chain>| {
            side.filter(|chain| state(chain).is_none()).map_or("-".to_owned(), |chain| number(chain.lost_bytes()))
        };
        let is_known = after.is_some() && before.into_iter().chain(after).all(|chain| state(chain).is_none());
        let change = if is_known { signed(pair.lost_delta()) } else { "-".to_owned() };
        let cells = [charged(before), charged(after), limit(chain), lost(before), lost(after), change];
        writeln!(out, "| {} | {} | {} |", text(name), chain.harness.title, cells.join(" | "))?;
    }
    rest(out, pairs.len().saturating_sub(shown), "more scope")
}

fn rest(out: &mut dyn Write, count: usize, noun: &str) -> io::Result<()> {
    if count == 0 { Ok(()) } else { writeln!(out, "\nAnd {}; `--all` lists them.", words::count(count, noun)) }
}

fn notes(out: &mut dyn Write, notes: &[String], prose: &Prose) -> io::Result<()> {
    notes.iter().try_for_each(|note| writeln!(out, "\nNote: {}", prose.of(note)))
}
