//! A plan for people.

use std::io::{self, Write};

use super::FixReport;
use crate::fix::{Audience, Mode, Move, Plan, Shape, Shrunk, Tie};
use crate::report::human::notes;
use crate::report::terminal::{BOLD, DIM, GREEN, PLAIN, RED, YELLOW, left, paint, right, safe, spanning, table};
use crate::text::{RepoPath, words};

const MOST_SHOWN_OBSTACLES: usize = 5;
const MOST_TITLE_CHARS: usize = 36;

pub fn plan(out: &mut dyn Write, outcome: &FixReport<'_>) -> io::Result<()> {
    let plan = outcome.plan;
    if !plan.obstacles.is_empty() {
        trouble(out, plan)?;
        return writeln!(out, "There is no complete plan, so nothing was changed.");
    }
    writeln!(out, "{}", paint(BOLD, summary(outcome)))?;
    for file in &plan.files {
        writeln!(out)?;
        shrunk(out, file, plan.harnesses.len() > 1)?;
    }
    if !plan.files.is_empty() {
        writeln!(out)?;
    }
    if !plan.relinked.is_empty() {
        let paths = words::list(&plan.relinked, "and", 5);
        writeln!(out, "{}", safe(format!("Links to moved headings are retargeted in {paths}.")))?;
    }
    trouble(out, plan)?;
    if plan.files.is_empty() {
        return Ok(());
    }
    let next = match outcome.is_written {
        true => "The edits are staged: see `git diff --cached`.",
        false => "--patch shows the edits, and --write makes them.",
    };
    let reader = if let [only] = plan.harnesses[..] { only.title } else { "An agent" };
    writeln!(out, "{reader} reads a moved section only when it follows the pointer.\n{next}")
}

/// The obstacles and the notes.
pub fn trouble(out: &mut dyn Write, plan: &Plan) -> io::Result<()> {
    for obstacle in plan.obstacles.iter().take(MOST_SHOWN_OBSTACLES) {
        writeln!(out, "{}: {}", paint(RED.bold(), "cannot fit"), paint(BOLD, &obstacle.message))?;
        obstacle.reasons.iter().try_for_each(|reason| writeln!(out, "  {}", safe(reason)))?;
        writeln!(out, "  {}: {}\n", paint(BOLD, "help"), safe(&obstacle.help))?;
    }
    if let Some(rest) = plan.obstacles.get(MOST_SHOWN_OBSTACLES..).filter(|rest| !rest.is_empty()) {
        writeln!(out, "And {} more; --format json lists them.", words::number(rest.len() as u64))?;
    }
    notes(out, &plan.diff.notes)
}

fn summary(FixReport { request, plan, is_written }: &FixReport<'_>) -> String {
    let mut result = if request.mode == Mode::All { "every scope fits" } else { "the staged change passes" }.to_owned();
    if !plan.within.is_empty() {
        result += &format!(" in {}", words::list(plan.within.iter().map(|path| path.spoken()), "and", 3));
    }
    let moves: Vec<_> = plan.files.iter().flat_map(|file| &file.moves).collect();
    if moves.is_empty() {
        return format!("Nothing to move: {result}.");
    }
    let parts = moves.iter().filter(|moved| moved.shape == Shape::Part).count();
    let what = [
        (moves.len() > parts).then(|| words::count(moves.len() - parts, "section")),
        (parts > 0).then(|| words::count(parts, "part") + if parts == 1 { " of a section" } else { " of sections" }),
    ];
    let (what, bytes) = (words::list(what.iter().flatten(), "and", 2), moves.iter().map(|moved| moved.bytes).sum());
    format!("{} {what}, {}, and {result}.", if *is_written { "Moved" } else { "Move" }, words::bytes(bytes))
}

fn shrunk(out: &mut dyn Write, file: &Shrunk, names_harnesses: bool) -> io::Result<()> {
    let [before, after] = [file.bytes_before, file.bytes_after].map(words::number);
    let folder = file.moves.first().map(|moved| moved.to.dir()).unwrap_or_default();
    writeln!(out, "{}  {before} -> {after} bytes, the rest in {}/", paint(BOLD, &file.path), safe(folder))?;
    let row = |moved: &Move| {
        let is_loaded = moved.audiences.iter().any(|audience| audience.whole + audience.in_part > 0);
        let costs = moved.audiences.iter().map(|audience| match names_harnesses {
            true => format!("{}: {}", audience.harness.title, cost(audience)),
            false => cost(audience),
        });
        vec![
            left(PLAIN, title(moved)),
            right(PLAIN, words::number(moved.bytes)),
            left(DIM, format!("-> {}", RepoPath::new(moved.to.name()))),
            spanning(if is_loaded { YELLOW } else { GREEN }, costs.collect::<Vec<_>>().join("; ")),
        ]
    };
    table(out, "  ", &file.moves.iter().map(row).collect::<Vec<_>>())?;
    for importer in &file.importers {
        let tie = match importer.tie {
            Tie::Import => "imports this file, so Claude Code reads it whole today",
            Tie::Link => "links to this file, so Claude Code reads it whole today",
            Tie::Copy => "is a copy of this file, and keeps the whole text",
        };
        writeln!(out, "  {} {tie}.", safe(&importer.path))?;
    }
    Ok(())
}

fn title(moved: &Move) -> String {
    let Some((title, others)) = moved.titles.split_first() else { return "untitled text".to_owned() };
    let title = format!("\"{}\"", words::clip(title, MOST_TITLE_CHARS));
    match moved.shape {
        Shape::Part => format!("part of {title}"),
        Shape::Section => title,
        Shape::Sections => format!("{title} and {} more", words::number(others.len() as u64)),
    }
}

fn cost(&Audience { whole, in_part, .. }: &Audience) -> String {
    match (whole, in_part) {
        (0, 0) => "lost today".to_owned(),
        (0, _) => format!("partly loaded today in {}", words::count(in_part, "scope")),
        (_, 0) => format!("loaded today in {}", words::count(whole, "scope")),
        _ => format!("loaded today in {}, and partly in {in_part}", words::count(whole, "scope")),
    }
}
