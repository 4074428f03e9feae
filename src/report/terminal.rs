//! Styles, escaping and columns for text that a terminal shows.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::policy::Severity;
use crate::text::words::is_control;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
pub const GUTTER: Style = AnsiColor::Blue.on_default().bold();

/// A longer cell pushes only its own row to the right.
const WIDEST_COLUMN: usize = 60;

pub fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Error => RED.bold(),
        Severity::Warning => YELLOW.bold(),
        Severity::Note => CYAN.bold(),
    }
}

/// The text on one line, with every control character written out.
pub fn safe(text: impl Display) -> String {
    let text = text.to_string();
    if !text.contains(is_control) {
        return text;
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        let _ = match c {
            '\n' | '\r' | '\t' => write!(escaped, "{}", c.escape_default()),
            _ if !is_control(c) => escaped.write_char(c),
            '\0'..='\x7f' => write!(escaped, "\\x{:02x}", c as u32),
            _ => write!(escaped, "{}", c.escape_unicode()),
        };
    }
    escaped
}

/// Escapes the text and styles it.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", safe(text))
}

pub struct Cell {
    text: String,
    style: Style,
    align: Align,
}

#[derive(PartialEq, Eq)]
enum Align {
    Left,
    Right,
    /// Runs on without widening its column.
    Spanning,
}

pub fn left(style: Style, text: impl Display) -> Cell {
    Cell { text: safe(text), style, align: Align::Left }
}

pub fn right(style: Style, text: impl Display) -> Cell {
    Cell { align: Align::Right, ..left(style, text) }
}

/// The last cell of a row.
pub fn spanning(style: Style, text: impl Display) -> Cell {
    Cell { align: Align::Spanning, ..left(style, text) }
}

/// Writes rows in aligned columns. A column with no text takes no room.
pub fn table(out: &mut dyn Write, indent: &str, rows: &[Vec<Cell>]) -> io::Result<()> {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        let most = if cell.align == Align::Spanning { 1 } else { WIDEST_COLUMN };
        widths[column] = widths[column].max(cell.text.width().min(most));
    }
    for row in rows {
        let (mut line, mut owed) = (String::new(), indent.to_owned());
        for (Cell { text, style, align }, &width) in row.iter().zip(&widths).filter(|(_, width)| **width > 0) {
            let padding = " ".repeat(width.saturating_sub(text.width()));
            let (before, after) = if *align == Align::Right { (padding.as_str(), "") } else { ("", padding.as_str()) };
            owed += before;
            if !text.is_empty() {
                let _ = write!(line, "{}{style}{text}{style:#}", std::mem::take(&mut owed));
            }
            owed = owed + after + "  ";
        }
        writeln!(out, "{line}")?;
    }
    Ok(())
}

/// Breaks our own prose at spaces.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() + word.width() < width => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
