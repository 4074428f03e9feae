//! Reports for people, one command to a file.

mod bar;
pub mod diff;
pub mod explain;
pub mod findings;
mod import_tree;
pub mod log;
pub mod lost;
pub mod rules;
pub mod scan;
pub mod show;

use std::io::{self, Write};

use anstyle::Style;

use super::terminal::{CYAN, GREEN, RED, YELLOW, paint, safe};
use crate::gate::verdict::Remarks;
use crate::load::{Chain, ChainFile, Harness};
use crate::text::{RepoPath, words};

pub fn notes(out: &mut dyn Write, notes: &[String]) -> io::Result<()> {
    notes.iter().try_for_each(|note| writeln!(out, "{}: {}", paint(CYAN.bold(), "note"), safe(note)))
}

/// The last line of a report that covers only some of the agents in use.
pub fn other_agents(out: &mut dyn Write, others: &[&Harness]) -> io::Result<()> {
    if others.is_empty() {
        return Ok(());
    }
    let titles = words::list(others.iter().map(|harness| harness.title), "and", usize::MAX);
    let flags: String = others.iter().map(|harness| format!(" --harness {}", harness.name)).collect();
    writeln!(out, "\nAlso used here: {titles}. To see {}, add{flags}", if others.len() > 1 { "them" } else { "it" })
}

/// What is lost, or else what is left, or with no limit what is loaded.
fn balance(lost_bytes: u64, charged_bytes: u64, headroom_bytes: Option<u64>) -> (Style, String) {
    match (lost_bytes, headroom_bytes) {
        (0, None) => (GREEN, format!("{} loaded", words::number(charged_bytes))),
        (0, Some(left)) => {
            (if left < (charged_bytes + left) / 10 { YELLOW } else { GREEN }, format!("{} left", words::number(left)))
        }
        (lost, _) => (RED, format!("{} lost", words::number(lost))),
    }
}

fn chain_balance(chain: &Chain) -> (Style, String) {
    match super::state(chain) {
        Some(state) => (RED, state.to_owned()),
        None if chain.max_bytes().is_none() && chain.lost_bytes() == 0 => (GREEN, String::new()),
        None => balance(chain.lost_bytes(), chain.charged_bytes(), chain.headroom_bytes()),
    }
}

fn file_loss(file: &ChainFile) -> String {
    match (file.lost_bytes(), file.first_lost_line()) {
        (0, _) => String::new(),
        (lost, Some(line)) if file.read_bytes > 0 => format!("{} lost from line {line}", words::number(lost)),
        (lost, _) => format!("all {} lost", words::number(lost)),
    }
}

/// A path, with a mark if git does not track it.
fn marked(path: &RepoPath, remarks: &Remarks) -> String {
    remarks.untracked.get(path).map_or_else(|| path.to_string(), |mark| format!("{path} ({mark})"))
}
