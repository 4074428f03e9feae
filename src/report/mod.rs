//! The output formats, one to a file, all from the same report data.

pub mod github;
pub mod gitlab;
pub mod human;
pub mod json;
mod located;
pub mod markdown;
mod patch;
pub mod sarif;
pub mod terminal;

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::judge::compare::{FilePair, Pair};
use crate::judge::finding::Finding;
use crate::load::chain::Chain;
use crate::load::outside::Outside;
use crate::load::settings::{Assumptions, Origin, Problem, origin_of};
use crate::repo::git::Mark;
use crate::text::path::RepoPath;

pub const TOOL_NAME: &str = env!("CARGO_PKG_NAME");

/// What the formats need to know about a chain beyond the chain itself.
pub trait Annotations {
    fn problems(&self, chain: &Chain) -> Vec<Finding>;
    /// What the figures rest on that the snapshot does not say.
    fn assumptions(&self, chain: &Chain) -> Vec<String>;
    fn assumed(&self) -> &Assumptions;
    fn marks(&self) -> &HashMap<RepoPath, Mark>;
}

/// Everything that `show` reports.
pub struct Shown {
    pub requested: String,
    /// False if the directory is missing or outside the project.
    pub exists: bool,
    pub chain: Chain,
    pub outside: Outside,
    pub notes: Vec<String>,
}

/// Each setting's JSON key and origin.
fn origins<'a>(chain: &'a Chain, assumed: &'a Assumptions) -> Vec<(&'static str, &'a Origin)> {
    let values = &chain.settings.values;
    let mut origins = vec![("max_bytes", origin_of(&values.max_bytes))];
    if chain.harness.reads_codex_config {
        origins.push(("fallback_filenames", origin_of(&values.fallbacks)));
        origins.push(("root_markers", origin_of(assumed.marker_setting())));
        origins.push(("trust", &assumed.trust_origin));
    }
    origins
}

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
    chain.map_or("none".to_owned(), |chain| {
        state(chain).map_or_else(|| crate::text::words::number(chain.charged_bytes()), str::to_owned)
    })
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
