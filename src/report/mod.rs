//! The output formats, one to a file, all from the same report data.

pub mod agent;
mod arrivals;
pub mod fix;
pub mod github;
pub mod gitlab;
pub mod human;
pub mod install;
pub mod json;
mod located;
pub mod lsp;
pub mod markdown;
pub mod overview;
mod patch;
mod pretty;
pub mod resolve;
pub mod sarif;
pub mod short;
mod summary;
pub mod terminal;
pub mod waiver;
mod wording;

use std::cmp::Reverse;

use crate::gate::compare::{FilePair, Pair};
use crate::load::{Chain, Problem};
use crate::text::words::number;

pub const TOOL_NAME: &str = env!("CARGO_PKG_NAME");

/// The directories that got worse come first, and the deleted ones last.
fn worst_first(pairs: &[Pair]) -> Vec<&Pair> {
    let mut sorted: Vec<_> = pairs.iter().collect();
    sorted.sort_by_cached_key(|pair| {
        let (chain, delta) = (pair.latest(), pair.lost_delta());
        (pair.after.is_none(), chain.problem.is_none(), delta <= 0, Reverse(delta.abs()), chain.tightness())
    });
    sorted
}

/// Why a chain has no byte counts worth showing.
fn state(chain: &Chain) -> Option<&'static str> {
    chain.problem.as_deref().map(|problem| match problem {
        Problem::Broken { .. } => "broken link",
        Problem::Unknown(_) => "unknown",
        Problem::Refuses(_) => "refuses to start",
    })
}

/// One side of a before and after.
fn charged(chain: Option<&Chain>) -> String {
    chain.map_or("none".to_owned(), |chain| state(chain).map_or_else(|| number(chain.charged_bytes()), str::to_owned))
}

fn limit(chain: &Chain) -> String {
    chain.max_bytes().map_or("no limit".to_owned(), number)
}

/// How a directory relates to the baseline, if not simply as itself.
fn provenance(pair: &Pair) -> Option<String> {
    match (&pair.before, &pair.after) {
        (_, None) => Some("deleted".to_owned()),
        (Some(before), _) if before.cwd != pair.cwd => Some(match pair.moved_from() {
            Some(from) => format!("moved from {from}"),
            None => format!("new, compared with {}", before.cwd.spoken()),
        }),
        _ => None,
    }
}

/// A deleted directory takes only its own file with it.
fn own_files(pair: &Pair) -> Vec<FilePair<'_>> {
    let mut files = pair.files();
    files.retain(|file| pair.after.is_some() || file.latest().path.dir() == pair.cwd);
    files
}
