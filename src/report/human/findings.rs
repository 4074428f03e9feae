//! Findings as compiler-style diagnostics, cut down to fit a screen.

use std::collections::HashSet;
use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use crate::judge::finding::{Excerpt, Finding};
use crate::judge::gate::Report;
use crate::judge::policy::Severity;
use crate::report::terminal::{BOLD, GREEN, GUTTER, paint, safe, severity_style};
use crate::text::words;

/// How many findings are shown in full, and how many more on a line each.
const CHANGE_ROOM: (usize, usize) = (2, 5);
const SNAPSHOT_ROOM: (usize, usize) = (3, 12);

pub fn report(out: &mut dyn Write, report: &Report, all: bool, quiet_when_clean: bool) -> io::Result<()> {
    let findings = &report.findings;
    let (full, brief) = match report.pairs {
        _ if all => (findings.len(), 0),
        Some(_) => CHANGE_ROOM,
        None => SNAPSHOT_ROOM,
    };
    let (shown, rest) = findings.split_at(if findings.len() <= full + 1 { findings.len() } else { full });
    for (index, finding) in shown.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        diagnostic(out, finding)?;
    }
    if !findings.is_empty() && (findings.len() > 1 || !report.notes.is_empty()) {
        writeln!(out)?;
    }
    for finding in pick_brief(shown, rest, brief) {
        writeln!(out, "{}: {}", label(finding), safe(&finding.message))?;
    }
    match rest.len().saturating_sub(brief) {
        0 => {}
        more => writeln!(out, "... and {} more", words::number(more as u64))?,
    }
    super::notes(out, &report.notes)?;
    match findings.len() {
        0 if quiet_when_clean => Ok(()),
        0 => writeln!(out, "{}: {}", paint(GREEN.bold(), "ok"), clean(report)),
        1 => Ok(()),
        _ if rest.is_empty() => writeln!(out, "{}", tally(findings)),
        _ => writeln!(out, "{}; --all shows each in full", tally(findings)),
    }
}

/// Each rule gets a line before any gets a second, so that many of one kind hide no other.
fn pick_brief<'a>(shown: &[Finding], rest: &'a [Finding], most: usize) -> Vec<&'a Finding> {
    let mut seen: HashSet<_> = shown.iter().map(|finding| finding.rule).collect();
    let mut order: Vec<_> = (0..rest.len()).collect();
    let is_first: Vec<_> = rest.iter().map(|finding| seen.insert(finding.rule)).collect();
    order.sort_by_key(|&index| !is_first[index]);
    order.truncate(most);
    order.sort_unstable();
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
        (count > 0).then(|| words::count(count, severity.name()))
    });
    words::list(counts, "and", 3)
}

fn label(finding: &Finding) -> String {
    paint(severity_style(finding.severity), format_args!("{}[{}]", finding.severity.name(), finding.rule))
}

pub fn diagnostic(out: &mut dyn Write, finding: &Finding) -> io::Result<()> {
    let number = finding.line.map(|line| line.to_string()).unwrap_or_default();
    let margin = " ".repeat(number.len().max(1));
    writeln!(out, "{}: {}", label(finding), paint(BOLD, &finding.message))?;
    if !finding.path.is_root() {
        writeln!(out, "{margin}{} {}", paint(GUTTER, "-->"), safe(finding.place()))?;
    }
    if let Some(Excerpt { before, after, label }) = &finding.excerpt {
        let [before, after] = [before, after].map(|text| safe(text.replace('\t', "    ")));
        let (pipe, pointer) = (paint(GUTTER, "|"), paint(severity_style(finding.severity), format_args!("^ {label}")));
        writeln!(out, "{margin} {pipe}")?;
        writeln!(out, "{}", format!("{} {pipe} {before}{after}", paint(GUTTER, &number)).trim_end())?;
        writeln!(out, "{margin} {pipe} {}{pointer}", " ".repeat(before.width()))?;
    }
    let equals = paint(GUTTER, "=");
    let harness = (!finding.harness.is_default()).then_some(("harness", finding.harness.name));
    let details = finding.details.iter().map(|(label, text)| (*label, text.as_str()));
    for (label, text) in details.chain(harness).chain(finding.reference.as_deref().map(|name| ("pushed to", name))) {
        writeln!(out, "{margin} {equals} {}: {}", paint(BOLD, label), safe(text))?;
    }
    for (index, help) in finding.help.iter().enumerate() {
        let comma = if index + 1 < finding.help.len() { "," } else { "" };
        match index {
            0 => writeln!(out, "{margin} {equals} {}: {}{comma}", paint(BOLD, "help"), safe(help))?,
            _ => writeln!(out, "{margin}         or {}{comma}", safe(help))?,
        }
    }
    Ok(())
}
