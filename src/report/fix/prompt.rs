//! A task for the user's coding agent: to write a plan file, and to have `fix` carry it out.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::outline;
use crate::fix::plan::{Overrun, Survey};
use crate::report::terminal::safe;
use crate::text::{RepoPath, sort, words};

const TASK: &str = include_str!("prompt.md");
/// It is passed as one argument of a command, and must leave the agent room to read the files.
const MOST_BYTES: usize = 20_000;
/// For the fence and the last line.
const CLOSING_BYTES: usize = 150;
const MOST_OVERRUNS: usize = 8;

/// A line of the outline.
struct Row {
    text: String,
    rank: Rank,
}

/// The rows that sort last are left out first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// 0 for the line of a limit or a file, so that no section is shown without its file.
    depth: usize,
    is_below_first_file: bool,
    bytes: Reverse<u64>,
}

/// `command` runs `fix` on the worktree, with the user's settings.
pub fn prompt(out: &mut dyn Write, survey: &Survey, command: &str) -> io::Result<()> {
    if survey.overruns.is_empty() {
        return writeln!(out, "This repository's agent instructions fit their limits. Say so, and change nothing.");
    }
    let command = safe(command).to_string();
    let fill = |part: &str| part.replace("{fix_dir}", &quoted(&RepoPath::new(&survey.fix_dir)));
    // A checkout may have given the file other line ends.
    let task = TASK.replace('\r', "").split("{fix}").map(fill).collect::<Vec<_>>().join(&command);
    let task = format!("{task}{}\n\n```text\n", outline::LEGEND);

    let rows = rows(survey);
    let mut by_rank: Vec<_> = (0..rows.len()).collect();
    sort::by_key(&mut by_rank, |&row| rows[row].rank);
    let (mut is_shown, mut bytes) = (vec![false; rows.len()], task.len() + CLOSING_BYTES);
    for row in by_rank {
        bytes += rows[row].text.len() + 1;
        is_shown[row] = bytes < MOST_BYTES;
    }

    write!(out, "{task}")?;
    rows.iter().zip(&is_shown).filter(|(_, shown)| **shown).try_for_each(|(row, _)| writeln!(out, "{}", row.text))?;
    writeln!(out, "```")?;
    match is_shown.iter().filter(|shown| !**shown).count() {
        0 => Ok(()),
        count => writeln!(
            out,
            "\nFor lack of room, it leaves out {}, the deepest first. `--emit-plan`, in place of `--plan FILE`, prints all.",
            words::count(count, "line")
        ),
    }
}

fn rows(survey: &Survey) -> Vec<Row> {
    let first = |text| Row { text, rank: Rank { depth: 0, is_below_first_file: false, bytes: Reverse(u64::MAX) } };
    let mut rows: Vec<_> = survey.overruns.iter().take(MOST_OVERRUNS).map(overrun).map(first).collect();
    if let Some(rest @ 1..) = survey.overruns.len().checked_sub(MOST_OVERRUNS) {
        rows.push(first(format!("and {} more, by less", words::number(rest as u64))));
    }
    for (index, file) in survey.files.iter().enumerate() {
        let rank = |depth, bytes| Rank { depth, is_below_first_file: index > 0, bytes: Reverse(bytes) };
        rows.push(Row { text: format!("\n{}", outline::file(file)), rank: rank(0, file.bytes) });
        for section in &file.sections {
            rows.push(Row { text: outline::section(section), rank: rank(section.depth.max(1), section.bytes) });
        }
    }
    rows
}

fn overrun(Overrun { path, state, files }: &Overrun) -> String {
    format!("{} is {state}; it loads {}", quoted(path), words::list(files.iter().map(quoted), "and", 8))
}

fn quoted(path: &RepoPath) -> String {
    words::toml_string(&path.to_string())
}
