//! Findings and cut text as diagnostics of the Language Server Protocol. Columns count UTF-16 units.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use serde::Serialize;

use super::summary::{Block, Summary};
use super::terminal::safe;
use crate::commands::editor::{Cut, Judged};
use crate::gate::finding::Finding;
use crate::policy::Severity;
use crate::text::{Error, Place, RepoPath, words};

const SOURCE: &str = "codex-budget";
const ERROR: u8 = 1;
pub const WARNING: u8 = 2;
const INFORMATION: u8 = 3;
const HINT: u8 = 4;
/// The tag for which editors grey the text.
pub const UNNECESSARY: u8 = 1;

#[derive(Clone, PartialEq, Serialize)]
pub struct Diagnostic {
    range: Range,
    severity: u8,
    source: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tags: Option<[u8; 1]>,
}

#[derive(Clone, Default, PartialEq, Serialize)]
struct Range {
    start: Position,
    end: Position,
}

#[derive(Clone, Default, PartialEq, Serialize)]
struct Position {
    line: usize,
    character: usize,
}

impl Diagnostic {
    fn new(range: Range, severity: u8, message: String) -> Self {
        Self { range, severity, source: SOURCE, message, code: None, tags: None }
    }
}

/// The diagnostics of each file that has any.
pub fn diagnostics(Judged { report, cuts, project }: &Judged) -> BTreeMap<RepoPath, Vec<Diagnostic>> {
    let text_of = |path: &RepoPath| project.snapshot.text(path).unwrap_or_default();
    let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut add = |place: &Place, finding: &Finding, message: String| {
        // A finding about a flag is in no file.
        if !place.path.is_root() {
            let range = line_range(&text_of(&place.path), place.line.unwrap_or(1));
            by_file.entry(place.path.clone()).or_default().push(of_finding(finding, range, message));
        }
    };
    // An edit that cuts many files gets one diagnostic, and each of those files one of its own.
    for block in Summary::by_cause(report).blocks {
        let edit = block.edit.as_ref().or(block.worst().description.edit.as_ref()).unwrap_or(&block.place);
        add(edit, block.worst(), describe(&block));
        for &finding in block.findings.iter().filter(|finding| finding.place().path != edit.path) {
            add(&finding.place(), finding, describe(&Block::plain(vec![finding])));
        }
    }
    for cut in cuts {
        by_file.entry(cut.path.clone()).or_default().push(of_cut(cut, &text_of(&cut.path)));
    }
    by_file
}

/// For each open file of a repository that cannot be judged.
pub fn of_error(Error { message, help }: &Error) -> Diagnostic {
    let mut message = format!("cannot check this repository: {}", safe(message));
    if let Some(help) = help {
        message += &format!("\nhelp: {}", safe(help));
    }
    Diagnostic::new(Range::default(), WARNING, message)
}

fn of_finding(finding: &Finding, range: Range, message: String) -> Diagnostic {
    let severity = match finding.severity {
        Severity::Error => ERROR,
        Severity::Warning => WARNING,
        Severity::Note => INFORMATION,
    };
    Diagnostic { code: Some(finding.rule.name), ..Diagnostic::new(range, severity, message) }
}

fn describe(block: &Block<'_>) -> String {
    let mut lines = vec![safe(&block.message)];
    lines.extend(block.details.iter().map(|(label, text)| format!("{label}: {}", safe(text))));
    if !block.help.is_empty() {
        lines.push(format!("help: {}", safe(block.help.join(", or "))));
    }
    lines.join("\n")
}

fn of_cut(Cut { read_bytes, lost_bytes, chain, .. }: &Cut, text: &[u8]) -> Diagnostic {
    let (harness, lost, dir) = (chain.harness.title, words::bytes(*lost_bytes), safe(chain.cwd.spoken()));
    // Neovim has no line after the last newline, and would leave the last line out of a range that ends there.
    let end = text.strip_suffix(b"\n").unwrap_or(text).len();
    let range = Range { start: position(text, *read_bytes as usize), end: position(text, end) };
    let message = format!("{harness} does not load this text ({lost}) when it starts in {dir}");
    Diagnostic { tags: Some([UNNECESSARY]), ..Diagnostic::new(range, HINT, message) }
}

/// The whole of a line as git counts them, from 1.
fn line_range(text: &[u8], line: usize) -> Range {
    let start: usize = text.lines_with_terminator().take(line.saturating_sub(1)).map(<[u8]>::len).sum();
    let length = text[start..].lines().next().unwrap_or_default().len();
    Range { start: position(text, start), end: position(text, start + length) }
}

/// An offset inside a character gives the start of that character. To an editor, a lone CR ends a line too.
fn position(text: &[u8], offset: usize) -> Position {
    let mut position = Position::default();
    for (start, end, c) in text.char_indices().take_while(|&(_, end, _)| end <= offset) {
        match c {
            '\r' if text.get(end) == Some(&b'\n') => {}
            '\r' | '\n' => position = Position { line: position.line + 1, character: 0 },
            // An editor hides the byte order mark.
            '\u{feff}' if start == 0 => {}
            _ => position.character += c.len_utf16(),
        }
    }
    position
}
