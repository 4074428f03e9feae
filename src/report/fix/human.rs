//! A plan for people.

use std::io::{self, Write};

use super::sentences::{self, FixReport};
use crate::fix::plan::{Plan, PlannedFile, PlannedMove};
use crate::report::human::notes;
use crate::report::terminal::{BOLD, DIM, GREEN, PLAIN, RED, YELLOW, left, paint, right, safe, spanning, table};
use crate::text::{RepoPath, words};

const MOST_SHOWN_OBSTACLES: usize = 5;

pub fn plan(out: &mut dyn Write, report: &FixReport<'_>) -> io::Result<()> {
    let plan = report.plan;
    if !plan.obstacles.is_empty() {
        trouble(out, plan)?;
        return writeln!(out, "There is no complete plan, so nothing was changed.");
    }
    if !plan.files.is_empty() {
        costs(out, report)?;
    }
    writeln!(out, "{}", paint(BOLD, sentences::summary(report)))?;
    for file in &plan.files {
        writeln!(out)?;
        moves(out, file, plan.harnesses.len() > 1)?;
    }
    if !plan.files.is_empty() {
        writeln!(out)?;
    }
    sentences::side_effects(plan).iter().try_for_each(|line| writeln!(out, "{}", safe(line)))?;
    trouble(out, plan)?;
    next_steps(report).iter().try_for_each(|line| writeln!(out, "{}", safe(line)))
}

fn costs(out: &mut dyn Write, report: &FixReport<'_>) -> io::Result<()> {
    for cost in &report.plan.costs {
        let rows = sentences::cost_table(cost, report.is_written).into_iter().enumerate();
        let rows = rows.map(|(index, [place, before, after, remark])| {
            let style = if index == 0 { DIM } else { PLAIN };
            vec![left(style, place), right(style, before), right(style, after), left(DIM, remark)]
        });
        table(out, "", &rows.collect::<Vec<_>>())?;
        writeln!(out)?;
    }
    if let Some((why, ways)) = report.plan.other_ways.as_ref().map(sentences::other_ways) {
        writeln!(out, "{}", paint(YELLOW, why))?;
        ways.iter().try_for_each(|way| writeln!(out, "  {}", safe(way)))?;
        writeln!(out)?;
    }
    Ok(())
}

fn next_steps(FixReport { plan, is_written, is_in_worktree, .. }: &FixReport<'_>) -> Vec<String> {
    if plan.edits.is_empty() {
        return Vec::new();
    }
    if !is_written {
        let choose = if plan.files.is_empty() { "" } else { " To choose for yourself, start from --emit-plan." };
        return vec![format!("--patch shows the edits, and --write makes them.{choose}")];
    }
    let mut lines = vec![match is_in_worktree {
        true => "The edits are in the worktree, and nothing is staged.".to_owned(),
        false => "The edits are staged: see `git diff --cached`.".to_owned(),
    }];
    let new: Vec<_> = plan.edits.iter().filter(|edit| edit.old.is_none()).map(|edit| &edit.path).collect();
    if *is_in_worktree && !new.is_empty() {
        let force = if plan.ignored.is_empty() { "" } else { " -f" };
        // The prefix reads a path from the root, wherever the command is run, and takes no `*` for a pattern.
        let is_plain = |path: &RepoPath| path.bytes().iter().all(|byte| !b"*?[\\".contains(byte));
        let specs = new.iter().map(|path| format!("{}{path}", if is_plain(path) { ":/" } else { ":(top,literal)" }));
        let specs: Vec<_> = specs.map(|spec| words::shell_word(&spec)).collect();
        lines.push(format!("The new files are untracked. Before you commit, run: git add{force} {}", specs.join(" ")));
    }
    if !plan.files.is_empty() {
        lines.push("If a branch that edits the moved text now conflicts, run `git codex-budget resolve` there.".into());
    }
    lines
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

fn moves(out: &mut dyn Write, file: &PlannedFile, names_harnesses: bool) -> io::Result<()> {
    let [before, after] = [file.bytes_before, file.bytes_after].map(words::number);
    let folder = sentences::common_folder(file);
    let rest = folder.as_ref().map(|folder| format!(", the rest in {}/", safe(folder))).unwrap_or_default();
    writeln!(out, "{}  {before} -> {after} bytes{rest}", paint(BOLD, &file.path))?;
    let row = |moved: &PlannedMove| {
        let is_loaded = moved.audiences.iter().any(|audience| audience.whole + audience.in_part > 0);
        let to = if folder.is_some() { RepoPath::new(moved.to.name()) } else { moved.to.clone() };
        vec![
            left(PLAIN, sentences::title(moved)),
            right(PLAIN, words::number(moved.bytes)),
            left(DIM, format!("-> {to}")),
            spanning(if is_loaded { YELLOW } else { GREEN }, sentences::loss(moved, names_harnesses)),
        ]
    };
    table(out, "  ", &file.moves.iter().map(row).collect::<Vec<_>>())
}
