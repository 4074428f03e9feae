//! `diff`: charged and lost bytes before and after, and the patch of what is loaded.

use std::io::{self, Write};

use super::{chain_balance, file_loss, marked};
use crate::gate::compare::{FilePair, Pair};
use crate::gate::verdict::Remarks;
use crate::load::ChainFile;
use crate::report::terminal::{BOLD, CYAN, Cell, DIM, GREEN, PLAIN, RED, left, paint, right, spanning, table};
use crate::report::{charged, limit, own_files, patch, provenance, worst_first};
use crate::text::words::{self, number, signed};

const MOST_ROWS: usize = 30;
/// Rows are held to align them, and with `--all` their number grows with the square of the depth.
const ROWS_PER_TABLE: usize = 5_000;
/// In a longer chain, only the files that changed are listed.
const MOST_FILES: usize = 6;

pub fn table_of(out: &mut dyn Write, pairs: &[Pair], remarks: &Remarks, all: bool) -> io::Result<()> {
    if pairs.is_empty() {
        return writeln!(out, "No instruction chain is affected.");
    }
    let (pairs, mut rows, mut shown) = (worst_first(pairs), Vec::new(), 0);
    for pair in &pairs {
        let more = rows_of(pair, remarks, all);
        if !all && shown > 0 && rows.len() + more.len() > MOST_ROWS {
            break;
        }
        if shown > 0 {
            rows.push(Vec::new());
        }
        rows.extend(more);
        shown += 1;
        if rows.len() >= ROWS_PER_TABLE {
            table(out, "", &std::mem::take(&mut rows))?;
        }
    }
    table(out, "", &rows)?;
    if shown < pairs.len() {
        let worse = pairs[shown..].iter().filter(|pair| pair.lost_delta() > 0).count();
        let worse = if worse == 0 { "none".to_owned() } else { number(worse as u64) };
        let rest = words::count(pairs.len() - shown, "more affected scope");
        writeln!(out, "\n... and {rest}, {worse} with more loss than before; --all lists them")?;
    }
    Ok(())
}

fn rows_of(pair: &Pair, remarks: &Remarks, all: bool) -> Vec<Vec<Cell>> {
    let chain = pair.latest();
    let (style, mut balance) = chain_balance(chain);
    let was_known = pair.before.as_ref().is_none_or(|before| before.problem.is_none());
    match pair.lost_delta() {
        _ if chain.problem.is_some() || pair.after.is_none() => balance.clear(),
        _ if !was_known => {}
        delta if chain.lost_bytes() > 0 => balance += &format!(" ({})", signed(delta)),
        delta if delta < 0 && balance.is_empty() => balance = format!("nothing lost ({})", signed(delta)),
        delta if delta < 0 => balance += &format!(", nothing lost ({})", signed(delta)),
        _ => {}
    }
    let old_limit = pair.before.as_ref().map(limit).filter(|old| *old != limit(chain));
    let asides = [
        (!chain.harness.is_default()).then(|| chain.harness.name.to_owned()),
        provenance(pair),
        old_limit.map(|old| format!("the limit was {old}")),
    ];
    let asides: Vec<_> = asides.into_iter().flatten().collect();
    let mut rows = vec![vec![
        left(BOLD, &pair.cwd),
        right(PLAIN, charged(pair.before.as_ref())),
        left(PLAIN, format_args!("-> {:>6}", charged(pair.after.as_ref()))),
        right(PLAIN, chain.max_bytes().map_or("bytes".to_owned(), |limit| format!("of {}", number(limit)))),
        left(style, balance),
        left(DIM, asides.join("; ")),
    ]];
    for (side, chain) in [("before", &pair.before), ("after", &pair.after)] {
        let problems = chain.iter().flat_map(|chain| remarks.problems(chain));
        let messages = problems.map(|problem| &problem.description.message);
        rows.extend(messages.map(|message| vec![spanning(RED, format_args!("  {side}: {message}"))]));
    }
    let mut files = if chain.problem.is_none() { own_files(pair) } else { Vec::new() };
    if !all && files.len() > MOST_FILES {
        files.retain(|file| !file.is_unchanged());
    }
    let hidden = if all { 0 } else { files.len().saturating_sub(MOST_FILES) };
    rows.extend(files[..files.len() - hidden].iter().map(|file| file_row(file, remarks)));
    if hidden > 0 {
        rows.push(vec![left(DIM, format_args!("  ... and {}", words::count(hidden, "more file")))]);
    }
    rows
}

fn file_row(file: &FilePair<'_>, remarks: &Remarks) -> Vec<Cell> {
    let side = |file: Option<&ChainFile>| file.map_or("none".to_owned(), |file| number(file.charged_bytes));
    let loss = match (file.after.map(file_loss).unwrap_or_default(), file.lost_delta()) {
        (loss, 0) if loss.is_empty() && file.charged_delta() == 0 => what_else_changed(file).to_owned(),
        (loss, 0) => loss,
        _ if file.after.is_none() => String::new(),
        (loss, delta) if loss.is_empty() => format!("nothing lost ({})", signed(delta)),
        (loss, delta) => format!("{loss} ({})", signed(delta)),
    };
    let style = if file.is_unchanged() { DIM } else { PLAIN };
    vec![
        left(style, format_args!("  {}", marked(&file.latest().path, remarks))),
        right(style, side(file.before)),
        left(style, format_args!("-> {:>6}", side(file.after))),
        right(style, Some(file.charged_delta()).filter(|&delta| delta != 0).map(signed).unwrap_or_default()),
        spanning(if file.lost_delta() > 0 { RED } else { style }, loss),
    ]
}

/// Why a file is listed, though no count of it moved.
fn what_else_changed(file: &FilePair<'_>) -> &'static str {
    match file.before.zip(file.after) {
        None if file.latest().document.is_blank() => "blank",
        Some((before, after)) if !before.document.same_text(&after.document) => "edited",
        Some((before, after)) if before.path != after.path => "moved",
        _ => "",
    }
}

pub fn patches(out: &mut dyn Write, pairs: &[Pair]) -> io::Result<()> {
    for (pair, lines) in patch::distinct(pairs)? {
        writeln!(out, "\n{}", paint(BOLD, format_args!("As loaded in {}:", pair.cwd.spoken())))?;
        for (index, line) in lines.iter().enumerate() {
            let style = match line.chars().next() {
                _ if index < 2 => BOLD,
                Some('@') => CYAN,
                Some('-') => RED,
                Some('+') => GREEN,
                _ => PLAIN,
            };
            writeln!(out, "{}", paint(style, patch::displayed(line)))?;
        }
    }
    Ok(())
}
