//! `explain PATH`: a row for each file or line, and a column for each agent.

use std::io::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{findings, notes};
use crate::commands::explain::{Column, Explained, ExplainedFile};
use crate::load::on_demand::{Arrival, Arrives, Way};
use crate::report::terminal::{BOLD, DIM, GREEN, PLAIN, RED, YELLOW, left, paint, right, safe, spanning, table};
use crate::report::{arrivals, state};
use crate::text::words;

const MOST_WIDTH: usize = 100;
/// `table` lets a longer cell push its row out of line.
const WIDEST_LABEL: usize = 60;

struct Row<'a> {
    label: String,
    /// A file's size, or else a line's text.
    size: String,
    text: Option<&'a str>,
    arrivals: Vec<Option<&'a Arrival>>,
}

pub fn path(out: &mut dyn Write, explained: &Explained, all: bool) -> io::Result<()> {
    let is_shown = |file: &&ExplainedFile| all || explained.sought.is_some() || !explained.is_unrelated(file);
    let shown: Vec<_> = explained.files.iter().filter(is_shown).collect();
    let rows: Vec<_> = shown.iter().flat_map(|file| rows(explained, file)).collect();
    let place = explained.target.path.spoken();
    match &explained.sought {
        _ if !rows.is_empty() => grid(out, &explained.columns, &rows)?,
        _ if !explained.problems.is_empty() => {}
        Some(sought) => {
            let sought = words::quoted(sought);
            writeln!(
                out,
                "{}",
                safe(format_args!("No line holds {sought} in the instructions on the way to {place}."))
            )?;
        }
        None => writeln!(out, "{}", safe(format_args!("No instruction file applies to {place}.")))?,
    }
    if let hidden @ 1.. = explained.files.len() - shown.len() {
        let rules = words::count(hidden, "rule");
        writeln!(out, "{}", paint(DIM, format_args!("Not shown: {rules} for other files, which --all lists.")))?;
    }
    for problem in &explained.problems {
        findings::diagnostic(out, problem)?;
    }
    if !explained.notes.is_empty() {
        writeln!(out)?;
    }
    notes(out, &explained.notes)
}

fn rows<'a>(explained: &'a Explained, file: &'a ExplainedFile) -> Vec<Row<'a>> {
    if explained.sought.is_none() {
        let size = file.bytes.map(words::number).unwrap_or_default();
        let arrivals = explained.columns.iter().map(|column| column.arrival(&file.path)).collect();
        return vec![Row { label: file.path.to_string(), size, text: None, arrivals }];
    }
    let lines = file.lines.iter().map(|line| Row {
        label: format!("{}:{}", file.path, line.number),
        size: String::new(),
        text: Some(&line.text),
        arrivals: line.arrivals.iter().map(Option::as_ref).collect(),
    });
    lines.collect()
}

/// A table if that fits, and else a list.
fn grid(out: &mut dyn Write, columns: &[Column], rows: &[Row<'_>]) -> io::Result<()> {
    let headings: Vec<_> = columns.iter().map(|column| heading(column, columns)).collect();
    let cells: Vec<Vec<_>> = rows.iter().map(|row| cells(row, columns)).collect();
    let widest = |texts: &mut dyn Iterator<Item = &String>| texts.map(|text| safe(text).width()).max().unwrap_or(0);
    let (labels, sizes) =
        (widest(&mut rows.iter().map(|row| &row.label)), widest(&mut rows.iter().map(|row| &row.size)));
    let widths = headings
        .iter()
        .enumerate()
        .map(|(column, heading)| widest(&mut cells.iter().map(|row| &row[column].1).chain([heading])));
    let widths: Vec<_> = [labels, sizes].into_iter().chain(widths).filter(|&width| width > 0).collect();
    if widths.iter().map(|width| width + 2).sum::<usize>() - 2 > MOST_WIDTH
        || widths.iter().any(|&it| it > WIDEST_LABEL)
    {
        return list(out, &headings, rows, &cells);
    }
    let headings = headings.iter().map(|heading| left(BOLD, heading));
    let mut lines = vec![[left(PLAIN, ""), left(PLAIN, "")].into_iter().chain(headings).collect()];
    for (row, cells) in rows.iter().zip(&cells) {
        let cells = cells.iter().map(|(style, text)| left(*style, text));
        lines.push([left(PLAIN, &row.label), right(PLAIN, &row.size)].into_iter().chain(cells).collect());
        lines.extend(row.text.into_iter().flat_map(quote).map(|part| vec![spanning(DIM, part)]));
    }
    table(out, "", &lines)
}

fn list(out: &mut dyn Write, headings: &[String], rows: &[Row<'_>], cells: &[Vec<(Style, String)>]) -> io::Result<()> {
    let mut lines = Vec::new();
    for (row, cells) in rows.iter().zip(cells) {
        let size = if row.size.is_empty() { String::new() } else { format!(" ({} bytes)", row.size) };
        lines.push(vec![spanning(BOLD, format_args!("{}{size}", row.label))]);
        lines.extend(row.text.into_iter().flat_map(quote).map(|part| vec![spanning(DIM, part)]));
        for (heading, (style, text)) in headings.iter().zip(cells).filter(|(_, (_, text))| text != "-") {
            lines.push(vec![left(PLAIN, format_args!("  {heading}")), left(*style, text)]);
        }
    }
    table(out, "", &lines)
}

/// An agent with one column starts at the root.
fn heading(column: &Column, all: &[Column]) -> String {
    let (harness, cwd) = (column.chain.harness, &column.chain.cwd);
    match all.iter().filter(|other| other.chain.harness == harness).count() {
        1 => harness.title.to_owned(),
        _ if *cwd == column.view.project_root() => format!("{} at {cwd}", harness.title),
        _ => format!("{} in {cwd}", harness.title),
    }
}

fn cells(row: &Row<'_>, columns: &[Column]) -> Vec<(Style, String)> {
    let cell = |(arrival, column): (&Option<&Arrival>, &Column)| {
        let Some(arrival) = arrival else {
            return state(&column.chain).map_or((DIM, "-".to_owned()), |state| (RED, state.to_owned()));
        };
        let style = match arrival.arrives() {
            Arrives::Start | Arrives::Read => GREEN,
            Arrives::Request => YELLOW,
            _ if matches!(arrival.way, Way::NoMatch | Way::CopyOf(_)) => DIM,
            Arrives::Cut | Arrives::Never => RED,
        };
        (style, arrivals::brief(arrival))
    };
    row.arrivals.iter().zip(columns).map(cell).collect()
}

/// A line of the repository's text, marked as such and folded to fit.
fn quote(text: &str) -> Vec<String> {
    const MARK: &str = "  | ";
    let (mut parts, mut width) = (Vec::<String>::new(), MOST_WIDTH);
    let text = safe(text.trim().replace('\t', " "));
    // Chinese has no spaces, so a word that fills a line may break anywhere.
    let breaks_anywhere = |word: &str| word.width() > MOST_WIDTH - MARK.len();
    let words = text.split_inclusive(' ').map(|word| (word, breaks_anywhere(word)));
    for word in words.flat_map(|(word, breaks)| word.split_inclusive(move |_| breaks)) {
        if width + word.width() > MOST_WIDTH {
            parts.push(MARK.to_owned());
            width = MARK.len();
        }
        width += word.width();
        parts.last_mut().into_iter().for_each(|part| part.push_str(word));
    }
    parts.iter().map(|part| part.trim_end().to_owned()).collect()
}
