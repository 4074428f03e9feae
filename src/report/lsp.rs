//! Findings and cut text as diagnostics of the Language Server Protocol. Columns count UTF-16 units.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use serde_json::{Value, json};

use super::summary::{Block, Summary};
use super::terminal::safe;
use crate::commands::editor::{Cut, Judged};
use crate::gate::finding::Finding;
use crate::policy::Severity;
use crate::text::{Error, Place, RepoPath, lines, words};

const SOURCE: &str = "codex-budget";
const ERROR: u8 = 1;
const WARNING: u8 = 2;
const INFORMATION: u8 = 3;
const HINT: u8 = 4;
/// The tag for which editors grey the text.
const UNNECESSARY: u8 = 1;

/// The diagnostics of each file that has any.
pub fn diagnostics(Judged { report, cuts, project }: &Judged) -> BTreeMap<RepoPath, Vec<Value>> {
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
pub fn of_error(Error { message, help }: &Error) -> Value {
    let mut message = format!("cannot check this repository: {}", safe(message));
    if let Some(help) = help {
        message += &format!("\nhelp: {}", safe(help));
    }
    json!({ "range": line_range(b"", 1), "severity": WARNING, "source": SOURCE, "message": message })
}

fn of_finding(finding: &Finding, range: Value, message: String) -> Value {
    let severity = match finding.severity {
        Severity::Error => ERROR,
        Severity::Warning => WARNING,
        Severity::Note => INFORMATION,
    };
    json!({ "range": range, "severity": severity, "source": SOURCE, "code": finding.rule.name, "message": message })
}

fn describe(block: &Block<'_>) -> String {
    let mut lines = vec![safe(&block.message)];
    lines.extend(block.details.iter().map(|(label, text)| format!("{label}: {}", safe(text))));
    if !block.help.is_empty() {
        lines.push(format!("help: {}", safe(block.help.join(", or "))));
    }
    lines.join("\n")
}

fn of_cut(Cut { read_bytes, lost_bytes, chain, .. }: &Cut, text: &[u8]) -> Value {
    let (harness, lost, dir) = (chain.harness.title, words::bytes(*lost_bytes), safe(chain.cwd.spoken()));
    // Neovim has no line after the last newline, and would leave the last line out of a range that ends there.
    let end = text.strip_suffix(b"\n").unwrap_or(text).len();
    json!({
        "range": { "start": position(text, *read_bytes as usize), "end": position(text, end) },
        "severity": HINT,
        "tags": [UNNECESSARY],
        "source": SOURCE,
        "message": format!("{harness} does not load this text ({lost}) when it starts in {dir}"),
    })
}

/// The whole of a line, which counts from 1.
fn line_range(text: &[u8], line: usize) -> Value {
    let line = line.saturating_sub(1);
    let length = width(text.lines().nth(line).unwrap_or_default(), line);
    json!({ "start": { "line": line, "character": 0 }, "end": { "line": line, "character": length } })
}

/// An offset inside a character gives the start of that character.
fn position(text: &[u8], offset: usize) -> Value {
    let offset = offset.min(text.len());
    let start = text[..offset].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
    let own_line = text[start..].lines().next().unwrap_or_default();
    let whole = own_line.char_indices().map(|(_, end, _)| end).take_while(|end| start + end <= offset).last();
    let line = lines::line_at(text, offset) - 1;
    json!({ "line": line, "character": width(&own_line[..whole.unwrap_or(0)], line) })
}

/// An editor hides the byte order mark of the first line.
fn width(text: &[u8], line: usize) -> usize {
    let text = text.to_str_lossy();
    let shown = if line == 0 { crate::text::encoding::without_bom(&*text) } else { &text };
    shown.encode_utf16().count()
}
