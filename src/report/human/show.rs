//! `show`: one chain, with what it is made of and what it rests on.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::{chain_standing, file_loss, findings, marked};
use crate::load::chain::{Chain, Status};
use crate::load::outside::Outside;
use crate::load::settings::Setting;
use crate::report::terminal::{BOLD, Cell, DIM, PLAIN, RED, YELLOW, bar, left, paint, right, safe, spanning, table};
use crate::report::{Annotations, Shown, origins};
use crate::text::words::{self, number};

const BAR_WIDTH: usize = 40;
const MOST_LARGEST_SECTIONS: usize = 5;
const MOST_LOST_SECTIONS: usize = 8;
const MOST_SKILLS: usize = 10;

pub fn show(out: &mut dyn Write, shown: &Shown, annotations: &dyn Annotations, all: bool) -> io::Result<()> {
    let chain = &shown.chain;
    if chain.problem.is_none() {
        usage(out, chain)?;
        section(out, "Files, in the order they are read", files(chain, annotations, all))?;
        section(out, "Largest sections", largest_sections(chain))?;
    }
    for problem in annotations.problems(chain) {
        findings::diagnostic(out, &problem)?;
    }
    if shown.exists {
        section(out, "Outside the budget", outside(&shown.outside, all))?;
        section(out, "Settings", settings(chain, annotations))?;
        section(
            out,
            "Assumptions",
            annotations.assumptions(chain).iter().map(|text| vec![spanning(PLAIN, text)]).collect(),
        )?;
    }
    if !shown.notes.is_empty() {
        writeln!(out)?;
    }
    super::notes(out, &shown.notes)
}

fn usage(out: &mut dyn Write, chain: &Chain) -> io::Result<()> {
    let (style, standing) = chain_standing(chain);
    let (charged, limit) = (chain.charged_bytes(), chain.settings.max_bytes);
    let heading = format!("{} in {}", chain.harness.title, chain.cwd.spoken());
    let amount = if charged == 0 { "nothing".to_owned() } else { number(charged) };
    writeln!(out, "{} loads {amount} of {}", paint(BOLD, heading), words::bytes(limit))?;
    writeln!(out, "{} {}", paint(style, bar(charged, limit, BAR_WIDTH)), paint(style, standing))
}

fn section(out: &mut dyn Write, title: &str, rows: Vec<Vec<Cell>>) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{}", paint(BOLD, title))?;
    table(out, "  ", &rows)
}

fn files(chain: &Chain, annotations: &dyn Annotations, all: bool) -> Vec<Vec<Cell>> {
    let mut rows = Vec::new();
    for file in chain.files() {
        let mut name = marked(&file.path, annotations);
        if file.path != file.document.path {
            name += &format!(" -> {}", file.document.path);
        }
        let style = if matches!(file.status(), Status::Truncated | Status::Omitted) { RED } else { PLAIN };
        rows.push(vec![
            left(PLAIN, name),
            right(PLAIN, number(file.file_bytes())),
            left(style, file.status().name()),
            left(RED, file_loss(file)),
        ]);
        let sections = words::list(
            file.lost_sections().map(words::quoted),
            "and",
            if all { usize::MAX } else { MOST_LOST_SECTIONS },
        );
        rows.extend((!sections.is_empty()).then(|| vec![spanning(DIM, format_args!("  lost sections: {sections}"))]));
    }
    rows
}

fn largest_sections(chain: &Chain) -> Vec<Vec<Cell>> {
    let files = chain.files();
    let sections = files.iter().flat_map(|file| {
        file.document.outline().sections(file.file_bytes() as usize).map(move |(heading, bytes)| (file, heading, bytes))
    });
    let mut sections: Vec<_> = sections.collect();
    sections.sort_by_key(|(_, _, bytes)| Reverse(*bytes));
    let rows = sections.into_iter().take(MOST_LARGEST_SECTIONS).map(|(file, heading, bytes)| {
        let line = file.document.text().map_or(1, |text| crate::text::lines::line_at(&text, heading.offset));
        let fate = match file.read_bytes as usize {
            read if read <= heading.offset => "lost",
            read if read < heading.offset + bytes => "partly lost",
            _ => "",
        };
        let place = format!("{}:{line}", file.path);
        vec![
            right(PLAIN, number(bytes as u64)),
            left(PLAIN, words::clip(&heading.title, 40)),
            left(DIM, place),
            left(RED, fate),
        ]
    });
    rows.collect()
}

fn outside(outside: &Outside, all: bool) -> Vec<Vec<Cell>> {
    let skills = outside.layers.iter().filter(|layer| layer.name.is_some()).count();
    let hidden = if all { 0 } else { skills.saturating_sub(MOST_SKILLS) };
    let layers = outside.layers[..outside.layers.len() - hidden].iter().map(|layer| {
        let size = layer.bytes.map_or("unknown".to_owned(), number);
        vec![left(PLAIN, layer.kind), right(PLAIN, size), spanning(PLAIN, &layer.path)]
    });
    let mut rows: Vec<_> = layers.collect();
    rows.extend((hidden > 0).then(|| {
        vec![spanning(DIM, format_args!("... and {}; --all lists them", words::count(hidden, "more skill")))]
    }));
    rows.extend(outside.skipped_skills.iter().map(|skipped| {
        vec![
            left(YELLOW, "skill"),
            right(YELLOW, "skipped"),
            spanning(PLAIN, format_args!("{}: {}", skipped.path, skipped.reason)),
        ]
    }));
    rows
}

fn settings(chain: &Chain, annotations: &dyn Annotations) -> Vec<Vec<Cell>> {
    let list = |names: &[String]| if names.is_empty() { "none".to_owned() } else { words::list(names, "and", 4) };
    let assumed = annotations.assumed();
    let set = &chain.settings.values;
    let values = [
        ("limit", unless_invalid(&set.max_bytes, number(chain.settings.max_bytes))),
        ("fallbacks", unless_invalid(&set.fallbacks, list(chain.settings.names.fallbacks()))),
        ("root markers", list(&assumed.markers())),
        ("trust", assumed.trust_in(&chain.cwd).name().to_owned()),
    ];
    let rows = values.into_iter().zip(origins(chain, assumed)).map(|((label, value), (_, origin))| {
        let origin = origin.place().map_or_else(|| origin.name(), safe);
        vec![left(PLAIN, label), left(PLAIN, value), left(DIM, origin)]
    });
    rows.collect()
}

/// The default that stands in for a value of the wrong type is not what its origin says.
fn unless_invalid<T>(setting: &Option<Setting<T>>, value: String) -> String {
    if setting.as_ref().is_some_and(|setting| setting.value.is_none()) { "invalid".to_owned() } else { value }
}
