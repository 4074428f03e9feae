//! What `resolve` did, for people and as JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::terminal::{BOLD, GREEN, PLAIN, RED, left, paint, safe, table};
use crate::fix::resolve::{Carried, FileOutcome, Impasse, Outcome, Reason, Resolution, StuckEdit, Trouble};
use crate::repo::git::{Conflict, Side, pathspec};
use crate::repo::snapshot::Id;
use crate::text::{RepoPath, words};

const MOST_NAMED_FILES: usize = 3;

#[derive(Serialize)]
struct ResolutionJson<'a> {
    dry_run: bool,
    complete: bool,
    files: Vec<ConflictJson<'a>>,
    other_conflicts: &'a [RepoPath],
}

#[derive(Serialize)]
struct ConflictJson<'a> {
    path: &'a RepoPath,
    resolved: bool,
    moved_by: Option<String>,
    edits: &'a [Carried],
    obstacle: Option<ImpasseJson<'a>>,
}

#[derive(Serialize)]
struct ImpasseJson<'a> {
    kind: String,
    line: Option<usize>,
    destinations: &'a [RepoPath],
    message: String,
    help: String,
}

pub fn human(out: &mut dyn Write, resolution: &Resolution, is_dry_run: bool) -> io::Result<()> {
    for FileOutcome { conflict, outcome } in &resolution.files {
        let path = &conflict.path;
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
            Outcome::Left(impasse) => {
                writeln!(out, "{} {}: {}", paint(RED.bold(), "not resolved"), safe(path), safe(message(impasse)))?;
                writeln!(out, "  {}: {}", paint(BOLD, "help"), safe(help(resolution, conflict, impasse)))?;
            }
        }
    }
    if !resolution.files.is_empty() {
        writeln!(out)?;
    }
    writeln!(out, "{}", safe(conclusion(resolution, is_dry_run)))
}

pub fn json(out: &mut dyn Write, resolution: &Resolution, is_dry_run: bool) -> io::Result<()> {
    let files = resolution.files.iter().map(|file| {
        let (edits, impasse) = match &file.outcome {
            Outcome::Resolved { carried, .. } => (&carried[..], None),
            Outcome::Left(impasse) => (&[][..], Some(impasse)),
        };
        let impasse = impasse.map(|impasse| {
            let (kind, line) = match &impasse.reason {
                Reason::Edit(edit) => (edit.trouble.to_string(), Some(edit.line)),
                reason => (reason.to_string(), None),
            };
            let help = help(resolution, &file.conflict, impasse);
            ImpasseJson { kind, line, destinations: &impasse.destinations, message: message(impasse), help }
        });
        let moved_by = file.mover().map(|mover| mover.to_string());
        ConflictJson { path: &file.conflict.path, resolved: file.is_resolved(), moved_by, edits, obstacle: impasse }
    });
    let document = ResolutionJson {
        dry_run: is_dry_run,
        complete: resolution.is_complete(),
        files: files.collect(),
        other_conflicts: &resolution.other_conflicts,
    };
    super::json::object(out, &document)
}

fn change(file: &Carried) -> String {
    let lines = |count| words::count(count, "line");
    let edit = match (file.lines_added, file.lines_removed) {
        _ if file.is_deleted => return "deleted, since none of its text is left".to_owned(),
        (0, 0) => None,
        (added, 0) => Some(format!("{} added", lines(added))),
        (0, removed) => Some(format!("{} removed", lines(removed))),
        (added, removed) => Some(format!("{} added, {} removed", lines(added), words::number(removed as u64))),
    };
    match (edit, &file.renamed_from) {
        (Some(edit), Some(from)) => format!("{edit}; renamed from {from}"),
        (None, Some(from)) => format!("renamed from {from}"),
        (edit, None) => edit.unwrap_or_else(|| "only blank lines change".to_owned()),
    }
}

fn conclusion(resolution: &Resolution, is_dry_run: bool) -> String {
    let left = resolution.files.iter().filter(|file| !file.is_resolved());
    let remaining: Vec<_> = left.map(|file| &file.conflict.path).chain(&resolution.other_conflicts).collect();
    let mut sentences = Vec::new();
    if resolution.files.is_empty() {
        sentences.push("No instruction file is in conflict.".to_owned());
    } else if !resolution.files.iter().any(FileOutcome::is_resolved) {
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

fn message(impasse: &Impasse) -> String {
    let editor = impasse.mover.map(|mover| mover.other().to_string()).unwrap_or_default();
    match &impasse.reason {
        Reason::EditedInWorktree { .. } => "it has been edited since git wrote the conflict into it".to_owned(),
        Reason::Replayed { .. } => {
            "git's rerere replayed an earlier resolution, but only its edits to this file".to_owned()
        }
        Reason::DeadPointer(path) => format!("its link to {path} leads nowhere from the directory that it is in now"),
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
                Trouble::RewordedPointer => {
                    return format!(
                        "\"{editor}\" deletes moved text before line {line}, whose pointer or title has words that a person chose"
                    );
                }
                Trouble::AddsImport => "adds an import to moved text, where it would not be expanded",
            };
            format!("the edit at line {line} of \"{editor}\" {trouble}: {}", words::quoted(text))
        }
    }
}

fn help(resolution: &Resolution, conflict: &Conflict, impasse: &Impasse) -> String {
    let file = pathspec(&conflict.path, resolution.is_run_at_top);
    let Some(mover) = impasse.mover else { return "resolve it by hand, and stage it with `git add`".to_owned() };
    let take = |side: Side| match conflict.blob(side) {
        Some(_) => format!("git checkout --{side} -- {file}"),
        None => format!("git rm -- {file}"),
    };
    // Where one side deleted the file, git left the other side's version.
    let restore = match Side::BOTH.into_iter().find(|&side| conflict.blob(side).is_none()) {
        Some(deleting) => take(deleting.other()),
        None => format!("git checkout --merge -- {file}"),
    };
    let places = match &impasse.reason {
        Reason::Edit(StuckEdit { near: Some(near), .. }) => format!("; the text around this one is in {near}"),
        _ if impasse.destinations.is_empty() => String::new(),
        _ => format!("; the moved text is in {}", words::list(&impasse.destinations, "and", MOST_NAMED_FILES)),
    };
    // A file that is staged has lost its numbered versions.
    let name = |stage: u8, blob: Option<Id>| match blob {
        Some(blob) if conflict.is_staged => blob.to_hex_with_len(12).to_string(),
        _ => words::shell_word(&format!(":{stage}:{}", conflict.path)),
    };
    let edited = name(if mover == Side::Ours { 3 } else { 2 }, conflict.blob(mover.other()));
    let edits = format!("the edits that `git diff {} {edited}` shows", name(1, conflict.base));
    match &impasse.reason {
        Reason::EditedInWorktree { can_start_over: true } => {
            format!("finish it by hand, or discard those edits with `{restore}` and run this again")
        }
        Reason::Replayed { can_start_over: true } => {
            format!("restore the conflict with `{restore}`, and run this again")
        }
        Reason::DestinationInConflict(other) => format!("resolve {other} first, stage it, and run this again"),
        Reason::DestinationUnstaged(_) => "stage or undo those changes, and run this again".to_owned(),
        _ if conflict.blob(mover.other()).is_none() => {
            format!("delete it with `{}`, or keep it with `git add -- {file}`{places}", take(mover.other()))
        }
        Reason::EditedInWorktree { .. } | Reason::Replayed { .. } => {
            format!("make by hand those of {edits} which are still missing, and stage them{places}")
        }
        Reason::DeadPointer(_) => format!("run `{}`, mend that link, then make by hand {edits}{places}", take(mover)),
        // Deleting the file would take its numbered versions out of the index.
        _ if conflict.blob(mover).is_none() => format!("make by hand {edits}, then run `{}`{places}", take(mover)),
        _ => format!("run `{}`, then make by hand {edits}{places}", take(mover)),
    }
}
