//! What `fix --stubs` plans or did, for people and as JSON.

use std::io::{self, Write};

use serde::Serialize;

use crate::fix::stubs::Stubs;
use crate::report::human::notes;
use crate::report::json;
use crate::report::terminal::{BOLD, paint, safe};
use crate::text::{RepoPath, words};

#[derive(Serialize)]
struct StubsJson<'a> {
    written: bool,
    created: Vec<&'a RepoPath>,
    still_hidden: Vec<HiddenJson<'a>>,
}

#[derive(Serialize)]
struct HiddenJson<'a> {
    path: &'a RepoPath,
    importer: &'a RepoPath,
}

/// `is_write` says whether `--write` was given.
pub fn human(out: &mut dyn Write, stubs: &Stubs, is_write: bool) -> io::Result<()> {
    let Stubs { edits, still_hidden, is_in_worktree, add_command } = stubs;
    let summary = match edits.len() {
        0 if still_hidden.is_empty() => "Nothing to write: no AGENTS.md is hidden from Claude Code.".to_owned(),
        0 => "Nothing to write: each hidden AGENTS.md has a CLAUDE.md beside it already.".to_owned(),
        count => format!(
            "{} {} with the line @AGENTS.md, so that Claude Code loads the AGENTS.md beside {}:",
            if is_write { "Wrote" } else { "Write" },
            words::count(count, "file"),
            if count == 1 { "it" } else { "each" },
        ),
    };
    writeln!(out, "{}", paint(BOLD, summary))?;
    edits.iter().try_for_each(|edit| writeln!(out, "  {}", safe(&edit.path)))?;
    let left = still_hidden.iter().map(|(path, importer)| {
        format!("{path} stays hidden, since {importer} is there already; put the line @AGENTS.md in that")
    });
    notes(out, &left.collect::<Vec<_>>())?;
    match add_command {
        _ if !is_write && !edits.is_empty() => {
            writeln!(out, "--patch shows the edits, and --write makes them.")
        }
        Some(command) if is_write => {
            writeln!(out, "The new files are untracked. Before you commit, run: {}", safe(command))
        }
        _ if edits.is_empty() || *is_in_worktree => Ok(()),
        _ => writeln!(out, "The files are staged: see `git diff --cached`."),
    }
}

pub fn json(out: &mut dyn Write, Stubs { edits, still_hidden, .. }: &Stubs, written: bool) -> io::Result<()> {
    let document = StubsJson {
        written,
        created: edits.iter().map(|edit| &edit.path).collect(),
        still_hidden: still_hidden.iter().map(|(path, importer)| HiddenJson { path, importer }).collect(),
    };
    json::object(out, &document)
}
