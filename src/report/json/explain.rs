//! The JSON of `explain PATH`: that of `show`, and `agents`.

use std::io::{self, Write};

use serde::Serialize;

use super::chains::ShowJson;
use super::object;
use crate::commands::explain::{Column, Explained, ExplainedFile};
use crate::commands::show::Shown;
use crate::load::on_demand::Arrives;
use crate::report::arrivals;
use crate::text::RepoPath;

#[derive(Serialize)]
struct ExplainJson<'a> {
    #[serde(flatten)]
    show: ShowJson<'a>,
    agents: Vec<AgentJson<'a>>,
}

#[derive(Serialize)]
struct AgentJson<'a> {
    harness: &'static str,
    cwd: &'a RepoPath,
    complete: bool,
    files: Vec<FileJson<'a>>,
}

#[derive(Serialize)]
struct FileJson<'a> {
    path: &'a RepoPath,
    arrives: Arrives,
    reason: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lines: Vec<LineJson<'a>>,
}

#[derive(Serialize)]
struct LineJson<'a> {
    line: usize,
    text: &'a str,
    arrives: Arrives,
}

pub fn explain(out: &mut dyn Write, shown: &Shown, explained: &Explained) -> io::Result<()> {
    let agents = explained.columns.iter().enumerate().map(|(position, column)| AgentJson {
        harness: column.chain.harness.name,
        cwd: &column.chain.cwd,
        complete: column.chain.is_complete(),
        files: explained.files.iter().filter_map(|one| file(one, column, position)).collect(),
    });
    object(out, &ExplainJson { show: ShowJson::of(shown), agents: agents.collect() })
}

fn file<'a>(file: &'a ExplainedFile, column: &Column, position: usize) -> Option<FileJson<'a>> {
    let arrival = column.arrival(&file.path)?;
    let lines = file.lines.iter().filter_map(|line| {
        Some(LineJson { line: line.number, text: &line.text, arrives: line.arrivals[position].as_ref()?.arrives() })
    });
    let reason = arrivals::reason(arrival);
    Some(FileJson { path: &file.path, arrives: arrival.arrives(), reason, lines: lines.collect() })
}
