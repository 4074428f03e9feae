//! Findings as compiler-style diagnostics, cut down to fit a screen.

use std::io::{self, Write};

use foldhash::HashSet;
use unicode_width::UnicodeWidthStr;

use crate::gate::excerpt::{CutText, Excerpt};
use crate::gate::finding::Finding;
use crate::gate::verdict::Report;
use crate::policy::Severity;
use crate::report::summary::{Block, Summary};
use crate::report::terminal::{BOLD, GREEN, GUTTER, paint, safe, severity_style};
use crate::report::wording;
use crate::text::{sort, words};

/// How many blocks are shown in full, and how many more on a line each.
const CHANGE_ROOM: (usize, usize) = (2, 5);
const SNAPSHOT_ROOM: (usize, usize) = (3, 12);

pub fn report(out: &mut dyn Write, report: &Report, all: bool, quiet_when_clean: bool) -> io::Result<()> {
    let summary = if all { Summary::in_full(report) } else { Summary::by_cause(report) };
    let (findings, blocks) = (&report.findings, &summary.blocks);
    let (full, brief) = match report.pairs {
        _ if all => (blocks.len(), 0),
        Some(_) => CHANGE_ROOM,
        None => SNAPSHOT_ROOM,
    };
    let (shown, rest) = blocks.split_at(if blocks.len() <= full + 1 { blocks.len() } else { full });
    for (index, each) in shown.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        block(out, each)?;
    }
    if !findings.is_empty() && (findings.len() > 1 || !summary.notes.is_empty()) {
        writeln!(out)?;
    }
    for each in pick_brief(shown, rest, brief) {
        writeln!(out, "{}: {}", label(each.worst()), safe(&each.message))?;
    }
    match rest.len().saturating_sub(brief) {
        0 => {}
        more => writeln!(out, "... and {} more", words::number(more as u64))?,
    }
    for waiver in summary.waivers_beyond(shown.len()) {
        writeln!(out, "{}: {}", paint(BOLD, "waived"), safe(wording::waiver(waiver)))?;
    }
    match findings.len() {
        0 | 1 => {}
        count if count == shown.len() => writeln!(out, "{}", tally(findings))?,
        _ => writeln!(out, "{}; --all shows each in full", tally(findings))?,
    }
    super::notes(out, &summary.notes)?;
    if findings.is_empty() && !quiet_when_clean {
        writeln!(out, "{}: {}", paint(GREEN.bold(), "ok"), clean(report))?;
    }
    Ok(())
}

/// Each rule gets a line before any gets a second, so that many of one kind hide no other.
fn pick_brief<'a, 'b>(shown: &[Block<'_>], rest: &'a [Block<'b>], most: usize) -> Vec<&'a Block<'b>> {
    let mut seen: HashSet<_> = shown.iter().map(|block| block.worst().rule.name).collect();
    let mut order: Vec<_> = (0..rest.len()).collect();
    let is_first: Vec<_> = rest.iter().map(|block| seen.insert(block.worst().rule.name)).collect();
    sort::by_key(&mut order, |&index| !is_first[index]);
    order.truncate(most);
    sort::by(&mut order, usize::cmp);
    order.into_iter().map(|index| &rest[index]).collect()
}

pub fn clean(report: &Report) -> String {
    match report.pairs.as_ref().map(Vec::len) {
        None => format!("no findings in {}", words::count(report.scopes, "scope")),
        Some(0) => "this change affects no instruction chain".to_owned(),
        Some(affected) => format!("no new findings in {}", words::count(affected, "affected scope")),
    }
}

pub fn tally(findings: &[Finding]) -> String {
    let counts = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(|severity| {
        let count = findings.iter().filter(|finding| finding.severity == severity).count();
        (count > 0).then(|| words::count(count, &severity.to_string()))
    });
    words::list(counts, "and", 3)
}

fn label(finding: &Finding) -> String {
    paint(severity_style(finding.severity), wording::label(finding))
}

pub fn diagnostic(out: &mut dyn Write, finding: &Finding) -> io::Result<()> {
    block(out, &Block::plain(vec![finding]))
}

fn block(out: &mut dyn Write, block: &Block<'_>) -> io::Result<()> {
    let finding = block.worst();
    let last_line = block.passage.as_ref().and_then(|passage| passage.further.last()).map(|(number, _)| *number);
    let margin = " ".repeat(last_line.or(block.place.line).map_or(1, |line| line.to_string().len()));
    writeln!(out, "{}: {}", label(finding), paint(BOLD, &block.message))?;
    for (arrow, place) in ["-->", ":::"].into_iter().zip(block.edit.iter().chain([&block.place])) {
        if !place.path.is_root() {
            writeln!(out, "{margin}{} {}", paint(GUTTER, arrow), safe(place))?;
        }
    }
    if let Some(text) = &block.passage {
        passage(out, text, &margin, finding.severity)?;
    }
    let equals = paint(GUTTER, "=");
    let harness = (!finding.harness.is_default()).then_some(("harness", finding.harness.name));
    let details = block.details.iter().map(|(label, text)| (*label, text.as_str()));
    for (label, text) in details.chain(harness).chain(finding.reference.as_deref().map(|name| ("pushed to", name))) {
        writeln!(out, "{margin} {equals} {}: {}", paint(BOLD, label), safe(text))?;
    }
    for (index, help) in block.help.iter().enumerate() {
        let comma = if index + 1 < block.help.len() { "," } else { "" };
        match index {
            0 => writeln!(out, "{margin} {equals} {}: {}{comma}", paint(BOLD, "help"), safe(help))?,
            _ => writeln!(out, "{margin}         or {}{comma}", safe(help))?,
        }
    }
    Ok(())
}

fn passage(out: &mut dyn Write, passage: &CutText, margin: &str, severity: Severity) -> io::Result<()> {
    let Excerpt { before, after, label, .. } = &passage.excerpt;
    let (pipe, shown) = (paint(GUTTER, "|"), |text: &str| safe(text.replace('\t', "    ")));
    let numbered = |number: Option<usize>, text: String| {
        let number = number.map(|number| number.to_string()).unwrap_or_default();
        format!("{} {pipe} {text}", paint(GUTTER, format_args!("{number:>0$}", margin.len()))).trim_end().to_owned()
    };
    writeln!(out, "{margin} {pipe}")?;
    writeln!(out, "{}", numbered(passage.place.line, shown(before) + &shown(after)))?;
    let pointer = paint(severity_style(severity), format_args!("^ {label}"));
    writeln!(out, "{margin} {pipe} {}{pointer}", " ".repeat(shown(before).width()))?;
    passage.further.iter().try_for_each(|(number, text)| writeln!(out, "{}", numbered(Some(*number), shown(text))))
}
