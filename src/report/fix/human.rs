//! A plan for people.

use std::io::{self, Write};

use super::sentences::{self, FixReport};
use crate::fix::plan::{Plan, PlannedFile, PlannedMove};
use crate::fix::request::{Action, Mode};
use crate::repo::git::pathspec;
use crate::report::human::notes;
use crate::report::terminal::{BOLD, DIM, GREEN, PLAIN, RED, YELLOW, left, paint, right, safe, spanning, table};
use crate::text::{RepoPath, words};

const MOST_SHOWN_OBSTACLES: usize = 5;
const CHOSEN: &str = "(chosen)";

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
        moves(out, report, file)?;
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

fn next_steps(report @ FixReport { plan, is_written, is_in_worktree, add_command, .. }: &FixReport<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    let chosen = plan.files.iter().flat_map(|file| &file.moves).filter(|moved| moved.is_chosen).count();
    if chosen > 0 && has_decided_moves(report) {
        lines.push(format!(
            "Your moves are not enough, so `fix` chose {}, marked {CHOSEN}.",
            words::count(chosen, "more move")
        ));
    } else if chosen > 0 && !is_written && report.request.mode == Mode::All {
        lines.push(
            "This plan goes by size alone. Your coding agent will choose better, as in: codex \"$(git codex-budget fix --prompt)\""
                .to_owned(),
        );
    }
    match (is_written, is_in_worktree) {
        (true, true) => lines.push("The edits are in the worktree, and nothing is staged.".to_owned()),
        (true, false) => lines.push("The edits are staged: see `git diff --cached`.".to_owned()),
        _ if plan.edits.is_empty() => {}
        _ => {
            let choose = if chosen > 0 { " To choose for yourself, start from --emit-plan." } else { "" };
            lines.push(format!("--patch shows the edits, and --write makes them.{choose}"));
        }
    }
    lines.extend(
        add_command.iter().map(|command| format!("The new files are untracked. Before you commit, run: {command}")),
    );
    let edited: Vec<_> =
        plan.edits.iter().filter(|edit| edit.old.is_some()).map(|edit| pathspec(&edit.path, false)).collect();
    if *is_written && *is_in_worktree && !edited.is_empty() {
        lines.push(format!("This stages the edited files: git add {}", edited.join(" ")));
    }
    if *is_written && !plan.files.is_empty() {
        lines.push("If a branch that edits the moved text now conflicts, run `git codex-budget resolve` there.".into());
    }
    lines
}

fn has_decided_moves(report: &FixReport<'_>) -> bool {
    report.request.decisions.iter().any(|decision| decision.action == Action::Move)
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

fn moves(out: &mut dyn Write, report: &FixReport<'_>, file: &PlannedFile) -> io::Result<()> {
    let [before, after] = [file.bytes_before, file.bytes_after].map(words::number);
    let folder = sentences::common_folder(file);
    let rest = folder.as_ref().map(|folder| format!(", the rest in {}/", safe(folder))).unwrap_or_default();
    writeln!(out, "{}  {before} -> {after} bytes{rest}", paint(BOLD, &file.path))?;
    let row = |moved: &PlannedMove| {
        let is_loaded = moved.audiences.iter().any(|audience| audience.whole + audience.in_part > audience.keep);
        let to = if folder.is_some() { RepoPath::new(moved.to.name()) } else { moved.to.clone() };
        let mark = if moved.is_chosen && has_decided_moves(report) { format!(" {CHOSEN}") } else { String::new() };
        vec![
            left(PLAIN, sentences::title(moved) + &mark),
            right(PLAIN, words::number(moved.bytes)),
            left(DIM, format!("-> {to}")),
            spanning(if is_loaded { YELLOW } else { GREEN }, sentences::loss(report.plan, moved)),
        ]
    };
    table(out, "  ", &file.moves.iter().map(row).collect::<Vec<_>>())?;
    for moved in file.moves.iter().filter(|moved| !moved.pointer.is_empty()) {
        writeln!(out)?;
        moved.pointer.iter().try_for_each(|line| writeln!(out, "  {}", paint(DIM, format!("> {line}"))))?;
    }
    Ok(())
}
