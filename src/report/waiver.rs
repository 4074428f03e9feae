//! `waive`: the file that was written, and what it lets through.

use std::cmp::Reverse;
use std::io::{self, Write};

use serde::Serialize;

use super::terminal::{DIM, PLAIN, left, right, safe, spanning, table};
use crate::commands::waive::NewWaiver;
use crate::text::{RepoPath, sort, words};

const MOST_ROWS: usize = 5;

pub fn human(out: &mut dyn Write, draft: &NewWaiver, dry_run: bool, all: bool) -> io::Result<()> {
    writeln!(out, "{} {}, which allows:", if dry_run { "Would stage" } else { "Staged" }, safe(&draft.path))?;
    let mut amounts: Vec<_> = draft.file.amounts().collect();
    sort::by_key(&mut amounts, |&(.., amount)| Reverse(amount));
    let hidden = if all || amounts.len() == MOST_ROWS + 1 { 0 } else { amounts.len().saturating_sub(MOST_ROWS) };
    let rows = amounts[..amounts.len() - hidden].iter().map(|&(rule, measure, path, amount)| {
        let what =
            if rule == "overflow" { format!("bytes lost by {measure}") } else { format!("{measure} over budget") };
        vec![right(PLAIN, format_args!("+{}", words::number(amount))), left(PLAIN, what), left(PLAIN, path)]
    });
    let rest = format!("... and {} more, listed in the file", words::number(hidden as u64));
    let rest = (hidden > 0).then(|| vec![spanning(DIM, rest)]);
    table(out, "  ", &rows.chain(rest).collect::<Vec<_>>())?;
    if !dry_run {
        writeln!(out, "Commit it. It counts for this change alone.")?;
    }
    super::human::notes(out, &notes(draft))
}

#[derive(Serialize)]
struct WaiverJson<'a> {
    dry_run: bool,
    path: &'a RepoPath,
    reason: &'a str,
    amounts: Vec<AmountJson<'a>>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct AmountJson<'a> {
    rule: &'a str,
    measure: &'a str,
    path: &'a str,
    amount: u64,
}

pub fn json(out: &mut dyn Write, draft: &NewWaiver, dry_run: bool) -> io::Result<()> {
    let amounts = draft.file.amounts().map(|(rule, measure, path, amount)| AmountJson { rule, measure, path, amount });
    let (path, reason) = (&draft.path, &draft.file.reason);
    super::json::object(out, &WaiverJson { dry_run, path, reason, amounts: amounts.collect(), notes: notes(draft) })
}

fn notes(draft: &NewWaiver) -> Vec<String> {
    draft.unwaivable.iter().map(|rule| format!("{rule} still fails this change, and cannot be waived")).collect()
}
