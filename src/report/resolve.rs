//! What `resolve` did, for people and as JSON.

use std::io::{self, Write};

use serde_json::json;

use super::terminal::{BOLD, GREEN, PLAIN, RED, left, paint, safe, table};
use crate::fix::resolve::{Carried, Obstacle, Outcome, Reason, Resolution, StuckEdit, Trouble};
use crate::repo::git::Side;
use crate::text::{RepoPath, words};

const MOST_NAMED_FILES: usize = 3;

pub fn human(out: &mut dyn Write, resolution: &Resolution, is_dry_run: bool) -> io::Result<()> {
    for (path, outcome) in &resolution.files {
        match outcome {
            Outcome::Resolved { mover, carried } => {
                let verb = paint(GREEN.bold(), if is_dry_run { "would resolve" } else { "resolved" });
                let editor = mover.other();
                if carried.is_empty() {
                    writeln!(out, "{verb} {}: every edit of \"{editor}\" is in the moved text already", safe(path))?;
                } else {
                    writeln!(out, "{verb} {}: the edits of \"{editor}\" go to where their text is now", safe(path))?;
                }
                let rows = carried.iter().map(|file| vec![left(PLAIN, &file.path), left(PLAIN, change(file))]);
                table(out, "  ", &rows.collect::<Vec<_>>())?;
            }
            Outcome::Left(obstacle) => {
                writeln!(out, "{} {}: {}", paint(RED.bold(), "not resolved"), safe(path), safe(message(obstacle)))?;
                writeln!(out, "  {}: {}", paint(BOLD, "help"), safe(help(path, obstacle)))?;
            }
        }
    }
    if !resolution.files.is_empty() {
        writeln!(out)?;
    }
    writeln!(out, "{}", safe(conclusion(resolution, is_dry_run)))
}

pub fn json(out: &mut dyn Write, resolution: &Resolution, is_dry_run: bool) -> io::Result<()> {
    let edit = |Carried { path, lines_added, lines_removed, is_deleted }: &Carried| json!({ "path": path, "lines_added": lines_added, "lines_removed": lines_removed, "deleted": is_deleted });
    let files = resolution.files.iter().map(|(path, outcome)| {
        let (mover, carried, obstacle) = match outcome {
            Outcome::Resolved { mover, carried } => (Some(*mover), &carried[..], None),
            Outcome::Left(obstacle) => (obstacle.mover, &[][..], Some(obstacle)),
        };
        let obstacle = obstacle.map(|obstacle| {
            let (kind, line) = match &obstacle.reason {
                Reason::Edit(edit) => (edit.trouble.to_string(), Some(edit.line)),
                reason => (reason.to_string(), None),
            };
            json!({
                "kind": kind,
                "line": line,
                "destinations": obstacle.destinations,
                "message": message(obstacle),
                "help": help(path, obstacle),
            })
        });
        json!({
            "path": path,
            "resolved": obstacle.is_none(),
            "moved_by": mover.map(|mover| mover.to_string()),
            "edits": carried.iter().map(edit).collect::<Vec<_>>(),
            "obstacle": obstacle,
        })
    });
    let document = json!({
        "dry_run": is_dry_run,
        "complete": resolution.is_complete(),
        "files": files.collect::<Vec<_>>(),
        "other_conflicts": resolution.other_conflicts,
    });
    super::json::object(out, &document)
}

fn change(file: &Carried) -> String {
    let lines = |count| words::count(count, "line");
    match (file.lines_added, file.lines_removed) {
        _ if file.is_deleted => "deleted, since none of its text is left".to_owned(),
        (0, 0) => "only blank lines change".to_owned(),
        (added, 0) => format!("{} added", lines(added)),
        (0, removed) => format!("{} removed", lines(removed)),
        (added, removed) => format!("{} added, {} removed", lines(added), words::number(removed as u64)),
    }
}

fn conclusion(resolution: &Resolution, is_dry_run: bool) -> String {
    let is_left = |outcome: &Outcome| matches!(outcome, Outcome::Left(_));
    let left = resolution.files.iter().filter(|(_, outcome)| is_left(outcome)).map(|(path, _)| path);
    let remaining: Vec<_> = left.chain(&resolution.other_conflicts).collect();
    let mut sentences = Vec::new();
    if resolution.files.is_empty() {
        sentences.push("No instruction file is in conflict.".to_owned());
    } else if resolution.files.iter().all(|(_, outcome)| is_left(outcome)) {
        sentences.push("Nothing was changed.".to_owned());
    } else if is_dry_run {
        return "Nothing was changed. Run this without --dry-run to write and stage the result.".to_owned();
    } else {
        sentences.push("The result is staged, and `git diff --cached` shows it.".to_owned());
    }
    if !remaining.is_empty() {
        let verb = if remaining.len() == 1 { "is" } else { "are" };
        sentences.push(format!("{} {verb} still in conflict.", words::list(remaining, "and", MOST_NAMED_FILES)));
    } else if let Some(command) = resolution.stopped_command {
        sentences.push(format!("Go on with `git {command} --continue`."));
    }
    sentences.join(" ")
}

fn message(obstacle: &Obstacle) -> String {
    let editor = obstacle.mover.map(|mover| mover.other().to_string()).unwrap_or_default();
    match &obstacle.reason {
        Reason::EditedInWorktree => "it has been edited since git wrote the conflict into it".to_owned(),
        Reason::NotText => "one of its versions is a symbolic link, or is not UTF-8".to_owned(),
        Reason::TooLarge => "one of its versions is too large to compare".to_owned(),
        Reason::NoBase => "it is new, so there is no earlier version to compare with".to_owned(),
        Reason::DeletedByEditor => format!("\"{editor}\" deleted it, and the other side moved text out of it"),
        Reason::NothingMoved => "neither side moved text out of it, so this is an ordinary conflict".to_owned(),
        Reason::MovedByBoth => "both sides moved the same text, to different files".to_owned(),
        Reason::LineEndsChanged => format!("\"{editor}\" changed its line ends, which touches every line"),
        Reason::DestinationInConflict(path) => format!("an edit belongs in {path}, which is in conflict itself"),
        Reason::DestinationUnstaged(path) => format!("an edit belongs in {path}, which has unstaged changes"),
        Reason::DestinationContested(path) => {
            format!("an edit belongs in {path}, where another file's edits change the same lines")
        }
        Reason::WouldDropLine(line) => format!("the result would lack the line {}", words::quoted(line)),
        Reason::Edit(StuckEdit { trouble, line, text, .. }) => {
            let trouble = match trouble {
                Trouble::ChangedByBoth => "touches text that the other side changed too",
                Trouble::Ambiguous => "could belong in more than one place",
                Trouble::SpansFiles => "joins text that is now in different files",
                Trouble::AddsImport => "adds an import to moved text, where it would not be expanded",
            };
            format!("the edit at line {line} of \"{editor}\" {trouble}: {}", words::quoted(text))
        }
    }
}

fn help(path: &RepoPath, obstacle: &Obstacle) -> String {
    let quoted = words::shell_word(&path.to_string());
    let Some(mover) = obstacle.mover else { return "resolve it by hand, and stage it with `git add`".to_owned() };
    let places = match &obstacle.reason {
        Reason::EditedInWorktree => {
            let discard = format!("git checkout --merge -- {quoted}");
            return format!("finish it by hand, or discard those edits with `{discard}` and run this again");
        }
        Reason::DestinationInConflict(other) => return format!("resolve {other} first, stage it, and run this again"),
        Reason::DestinationUnstaged(_) => return "stage or undo those changes, and run this again".to_owned(),
        Reason::Edit(StuckEdit { near: Some(near), .. }) => format!("; the text around this one is in {near}"),
        _ if obstacle.destinations.is_empty() => String::new(),
        _ => format!("; the moved text is in {}", words::list(&obstacle.destinations, "and", MOST_NAMED_FILES)),
    };
    let stage = if mover == Side::Ours { 3 } else { 2 };
    let [base, edited] = [1, stage].map(|stage| words::shell_word(&format!(":{stage}:{path}")));
    let take = format!("git checkout --{mover} -- {quoted}");
    format!("run `{take}`, then make by hand the edits that `git diff {base} {edited}` shows{places}")
}
