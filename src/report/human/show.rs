//! `show`: one chain, with what it is made of and what it rests on.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::{bar, chain_balance, file_loss, findings, import_tree, marked};
use crate::commands::show::{Section, Shown};
use crate::gate::verdict::Remarks;
use crate::load::{Chain, Status, Uncharged};
use crate::report::terminal::{BOLD, Cell, DIM, PLAIN, RED, YELLOW, left, paint, right, safe, spanning, table};
use crate::text::sort;
use crate::text::words::{self, number};

const BAR_WIDTH: usize = 40;
const MOST_LARGEST_SECTIONS: usize = 5;
const MOST_LOST_SECTIONS: usize = 8;
const MOST_MOVED_FILES: usize = 5;
const MOST_SKILLS: usize = 10;

pub fn show(out: &mut dyn Write, shown: &[Shown], all: bool) -> io::Result<()> {
    for (index, one) in shown.iter().enumerate() {
        write!(out, "{}", if index > 0 { "\n" } else { "" })?;
        one_harness(out, one, all)?;
    }
    Ok(())
}

fn one_harness(out: &mut dyn Write, shown: &Shown, all: bool) -> io::Result<()> {
    let (chain, remarks) = (&shown.chain, &shown.remarks);
    if chain.problem.is_none() {
        usage(out, chain)?;
        section(out, "Files, in the order they are read", files(chain, remarks, all))?;
        if let Some(count @ 1..) = shown.nested_files {
            let (harness, files) = (chain.harness.title, words::count(count, "instruction file"));
            writeln!(out, "\nStarted here, {harness} does not load the {files} in the directories below.")?;
        }
        let behind = format!("Behind pointers, and read only on demand: {}", words::bytes(shown.moved.values().sum()));
        section(out, &behind, moved(shown, all))?;
        let mut sections = shown.sections();
        if !all {
            sort::by_key(&mut sections, |section| Reverse(section.bytes));
            sections.truncate(MOST_LARGEST_SECTIONS);
        }
        let title = if all { "Sections, in the order they are read" } else { "Largest sections" };
        section(out, title, sections.iter().map(|section| section_row(section, all)).collect())?;
    }
    for problem in remarks.problems(chain) {
        findings::diagnostic(out, problem)?;
    }
    if shown.exists {
        let title =
            shown.file.as_ref().map_or("Outside the budget".into(), |file| format!("Added when it reads {file}"));
        section(out, &title, uncharged(&shown.uncharged, all))?;
    }
    if shown.exists && (all || !shown.has_defaults) {
        section(out, "Settings", settings(chain))?;
        let assumptions = remarks.assumptions(chain).into_iter().map(|text| vec![spanning(PLAIN, text)]);
        section(out, "Assumptions", assumptions.collect())?;
    }
    if !shown.notes.is_empty() {
        writeln!(out)?;
    }
    super::notes(out, &shown.notes)
}

fn usage(out: &mut dyn Write, chain: &Chain) -> io::Result<()> {
    let (style, balance) = chain_balance(chain);
    let (charged, heading) = (chain.charged_bytes(), format!("{} in {}", chain.harness.title, chain.cwd.spoken()));
    let Some(limit) = chain.max_bytes() else {
        let amount = if charged == 0 { "nothing".to_owned() } else { words::bytes(charged) };
        let loss = if balance.is_empty() { balance } else { format!("; {}", paint(style, balance)) };
        return writeln!(out, "{} loads {amount}, with no shared limit{loss}", paint(BOLD, heading));
    };
    let amount = if charged == 0 { "nothing".to_owned() } else { number(charged) };
    writeln!(out, "{} loads {amount} of {}", paint(BOLD, heading), words::bytes(limit))?;
    writeln!(out, "{} {}", paint(style, bar::draw(chain, limit, BAR_WIDTH)), paint(style, balance))
}

fn section(out: &mut dyn Write, title: &str, rows: Vec<Vec<Cell>>) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{}", paint(BOLD, title))?;
    table(out, "  ", &rows)
}

fn files(chain: &Chain, remarks: &Remarks, all: bool) -> Vec<Vec<Cell>> {
    let (mut rows, files) = (Vec::new(), chain.files());
    for (position, (file, branch)) in files.iter().zip(import_tree::branches(&files)).enumerate() {
        let mut name = branch + &marked(&file.path, remarks);
        if file.path != file.document.path {
            name += &format!(" -> {}", file.document.path);
        }
        let style = if matches!(file.status(), Status::Truncated | Status::Omitted) { RED } else { PLAIN };
        let counts_chars = chain.max_bytes().is_none() && file.charged_bytes > 0;
        let chars = if counts_chars { file.loaded_chars(chain.harness) } else { None };
        rows.push(vec![
            left(PLAIN, if chain.max_bytes().is_some() { format!("{} {name}", bar::pattern(position)) } else { name }),
            right(PLAIN, number(file.file_bytes())),
            left(style, file.status()),
            right(DIM, chars.map(|chars| words::count(chars as usize, "character")).unwrap_or_default()),
            left(RED, file_loss(file)),
        ]);
        let most = if all { usize::MAX } else { MOST_LOST_SECTIONS };
        let sections = words::list(file.lost_sections().map(words::quoted), "and", most);
        if !sections.is_empty() {
            rows.push(vec![spanning(DIM, format_args!("    lost sections: {sections}"))]);
        }
    }
    rows
}

fn moved(shown: &Shown, all: bool) -> Vec<Vec<Cell>> {
    let mut files: Vec<_> = shown.moved.iter().collect();
    sort::by_key(&mut files, |&(_, bytes)| Reverse(bytes));
    let hidden = if all { 0 } else { files.len().saturating_sub(MOST_MOVED_FILES) };
    files.truncate(files.len() - hidden);
    let mut rows: Vec<_> =
        files.iter().map(|&(path, &bytes)| vec![right(PLAIN, number(bytes)), left(PLAIN, path)]).collect();
    if hidden > 0 {
        rows.push(hidden_row(hidden, "more file"));
    }
    rows
}

fn hidden_row(count: usize, noun: &str) -> Vec<Cell> {
    vec![spanning(DIM, format_args!("... and {}; --all lists them", words::count(count, noun)))]
}

fn section_row(section: &Section<'_>, all: bool) -> Vec<Cell> {
    let title = match all {
        true => format!("{}{}", "  ".repeat(usize::from(section.level) - 1), section.title),
        false => words::clip(section.title, 40),
    };
    let fate = match section.lost_bytes {
        0 => "",
        lost if lost < section.bytes => "partly lost",
        _ => "lost",
    };
    let place = format!("{}:{}", section.path, section.line);
    vec![right(PLAIN, number(section.bytes)), left(PLAIN, title), left(DIM, place), left(RED, fate)]
}

fn uncharged(uncharged: &Uncharged, all: bool) -> Vec<Vec<Cell>> {
    let skills = uncharged.texts.iter().filter(|text| text.name.is_some()).count();
    let hidden = if all { 0 } else { skills.saturating_sub(MOST_SKILLS) };
    let texts = uncharged.texts[..uncharged.texts.len() - hidden].iter().map(|text| {
        let size = text.bytes.map_or("unknown".to_owned(), number);
        vec![left(PLAIN, text.kind), right(PLAIN, size), spanning(PLAIN, &text.path)]
    });
    let mut rows: Vec<_> = texts.collect();
    if hidden > 0 {
        rows.push(hidden_row(hidden, "more skill"));
    }
    for skipped in &uncharged.skipped_skills {
        let why = spanning(PLAIN, format_args!("{}: {}", skipped.path, skipped.why.reason));
        rows.push(vec![left(YELLOW, "skill"), right(YELLOW, "skipped"), why]);
    }
    rows
}

fn settings(chain: &Chain) -> Vec<Vec<Cell>> {
    let rows = chain.settings.listed.iter().map(|setting| {
        let origin = setting.origin.place().map_or_else(|| setting.origin.name(), safe);
        vec![left(PLAIN, setting.label), left(PLAIN, &setting.value), left(DIM, origin)]
    });
    rows.collect()
}
