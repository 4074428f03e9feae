//! A plan as the description of a pull request.

use std::io::{self, Write};

use super::sentences::{self, FixReport};
use crate::report::markdown::inline::{Prose, text};
use crate::text::words;

/// This keeps a report well within the 65,536 characters of a GitHub comment.
const MOST_ROWS: usize = 150;

pub fn plan(out: &mut dyn Write, report: &FixReport<'_>) -> io::Result<()> {
    let (plan, prose) = (report.plan, Prose::new(&[], &report.plan.diff.pairs));
    if plan.obstacles.is_empty() {
        writeln!(out, "## codex-budget fix")?;
        moves(out, report, &prose)?;
    } else {
        writeln!(out, "## codex-budget fix: there is no complete plan\n")?;
    }
    for obstacle in plan.obstacles.iter().take(MOST_ROWS) {
        writeln!(out, "- **{}**", prose.of(&obstacle.message))?;
        obstacle.reasons.iter().try_for_each(|reason| writeln!(out, "  - {}", prose.of(reason)))?;
        writeln!(out, "  - Help: {}", prose.of(&obstacle.help))?;
    }
    plan.diff.notes.iter().try_for_each(|note| writeln!(out, "\nNote: {}", prose.of(note)))
}

fn moves(out: &mut dyn Write, report: &FixReport<'_>, prose: &Prose) -> io::Result<()> {
    let plan = report.plan;
    for cost in &plan.costs {
        writeln!(out)?;
        let rows = sentences::cost_table(cost, report.is_written);
        for (index, [place, before, after, remark]) in rows.iter().enumerate() {
            writeln!(out, "| {} | {before} | {after} |", text(format!("{place} {remark}").trim_end()))?;
            if index == 0 {
                writeln!(out, "|---|--:|--:|")?;
            }
        }
    }
    if let Some((why, ways)) = plan.other_ways.as_ref().map(sentences::other_ways) {
        writeln!(out, "\n{why}\n")?;
        ways.iter().try_for_each(|way| writeln!(out, "- {}", prose.of(way)))?;
    }
    writeln!(out, "\n**{}**", text(sentences::summary(report)))?;
    let rows: Vec<_> = plan.files.iter().flat_map(|file| file.moves.iter().map(move |moved| (file, moved))).collect();
    if !rows.is_empty() {
        writeln!(out, "\n| From | Text | Bytes | To | Cost |\n|---|---|--:|---|---|")?;
    }
    for (file, moved) in rows.iter().take(MOST_ROWS) {
        let (title, loss) = (text(sentences::title(moved)), sentences::loss(plan, moved));
        let (from, to) = (text(&file.path), text(&moved.to));
        writeln!(out, "| {from} | {title} | {} | {to} | {loss} |", words::number(moved.bytes))?;
    }
    if rows.len() > MOST_ROWS {
        writeln!(out, "\nAnd {}; `--format json` lists them.", words::count(rows.len() - MOST_ROWS, "more move"))?;
    }
    sentences::side_effects(plan).iter().try_for_each(|line| writeln!(out, "\n{}", prose.of(line)))
}
