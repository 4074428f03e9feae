//! The overview: a row for each agent, and where to begin.

use std::io::{self, Write};

use foldhash::HashSet;

use super::terminal::{BOLD, GREEN, PLAIN, RED, left, safe, spanning, table};
use crate::gate::overview::{AgentStanding, Overview};
use crate::policy::{BlockOn, FILE_NAME, Severity};
use crate::text::words;

const BYTES_PER_TOKEN: u64 = 4;

/// The rules whose findings mean that text does not arrive, each with the noun for one and what is said of it.
const MISSING: [(&str, &str, &str); 13] = [
    ("incomplete", "path", " that cannot be judged"),
    ("invalid-config", "config", " that it refuses"),
    ("broken-link", "broken link", ""),
    ("dangling-link", "link", " to nothing"),
    ("empty-override", "file", " behind a blank override"),
    ("wrong-case", "file", " named in the wrong case"),
    ("other-agents-only", "CLAUDE.md file", " with no AGENTS.md"),
    ("hidden-agents-md", "AGENTS.md file", ", which CLAUDE.md hides"),
    ("orphaned-file", "moved file", " with no pointer"),
    ("dead-import", "dead import", ""),
    ("dead-glob", "rule", " for files that do not exist"),
    ("unsent-file", "file", " that it does not send"),
    ("skipped-skill", "skill", " that it skips"),
];

/// What the reader sees next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sequel {
    Findings,
    Nothing,
    /// The gate, which was installed just now.
    Gate,
}

pub fn write(out: &mut dyn Write, overview: &Overview, sequel: Sequel) -> io::Result<()> {
    let mut rows = vec![vec![left(BOLD, "Agent"), left(BOLD, "Loads at the root"), spanning(BOLD, "Never arrives")]];
    for agent in &overview.agents {
        let missing = missing(overview, agent);
        let first = missing.first().map_or_else(|| spanning(GREEN, "nothing"), |first| spanning(RED, first));
        rows.push(vec![left(PLAIN, agent.harness.title), left(PLAIN, loaded(agent)), first]);
        rows.extend(missing.iter().skip(1).map(|more| vec![left(PLAIN, ""), left(PLAIN, ""), spanning(RED, more)]));
    }
    table(out, "", &rows)?;
    sentences(overview, sequel).iter().try_for_each(|sentence| writeln!(out, "{}", safe(sentence)))
}

/// The same on one line.
pub fn in_words(overview: &Overview) -> String {
    let agents = overview.agents.iter().map(|agent| {
        let missing = missing(overview, agent);
        let missing = if missing.is_empty() { "nothing".to_owned() } else { missing.join("; ") };
        format!("{} loads {} at the root. Never arrives: {missing}.", agent.harness.title, loaded(agent))
    });
    agents.chain(sentences(overview, Sequel::Gate)).collect::<Vec<_>>().join(" ")
}

fn loaded(agent: &AgentStanding) -> String {
    let Some(bytes) = agent.root_bytes else { return "unknown".to_owned() };
    let tokens = bytes / BYTES_PER_TOKEN;
    match bytes {
        0 => words::bytes(0),
        _ if tokens < 100 => format!("{} (~{})", words::bytes(bytes), words::count(tokens as usize, "token")),
        _ => format!("{} (~{} tokens)", words::bytes(bytes), words::number((tokens + 50) / 100 * 100)),
    }
}

fn missing(overview: &Overview, agent: &AgentStanding) -> Vec<String> {
    let mut lines = Vec::new();
    if agent.losing_scopes > 0 {
        let (bound, scopes) =
            (if agent.losing_scopes > 1 { "up to " } else { "" }, words::count(agent.scopes, "scope"));
        let losing = words::number(agent.losing_scopes as u64);
        lines.push(format!("{bound}{}, in {losing} of {scopes}", words::bytes(agent.most_lost_bytes)));
    }
    for (rule, noun, predicate) in MISSING {
        let found = overview.findings.iter().filter(|found| found.rule.name == rule && found.harness == agent.harness);
        let count = match rule {
            "dead-import" => found.count(),
            _ => found.map(|found| &found.subject.path).collect::<HashSet<_>>().len(),
        };
        lines.extend((count > 0).then(|| words::count(count, noun) + predicate));
    }
    lines
}

fn sentences(overview: &Overview, sequel: Sequel) -> Vec<String> {
    let details = if sequel == Sequel::Findings { "" } else { " `git codex-budget doctor` has the details." };
    let losing: usize = overview.agents.iter().map(|agent| agent.losing_scopes).sum();
    let first = match (&overview.culprit, overview.findings.first(), &overview.fullest) {
        (Some(culprit), ..) if losing == 1 => {
            format!("Start with {}, the largest file on that chain.{details}", culprit.path)
        }
        (Some(culprit), ..) => {
            format!("Start with {}, which is on {} of those chains.{details}", culprit.path, culprit.chains)
        }
        (_, Some(finding), _) => {
            let count = overview.findings.iter().filter(|finding| finding.severity > Severity::Note).count();
            let among =
                if count > 1 { format!(", the first of {}", words::count(count, "finding")) } else { String::new() };
            format!("Start with {} ({}{among}).{details}", finding.place(), finding.rule.name)
        }
        (.., Some(chain)) => {
            let (agent, left) = (chain.harness.title, words::bytes(chain.headroom_bytes().unwrap_or(0)));
            format!("Nothing is lost. {agent} has the least room in {}, with {left} left.", chain.cwd.spoken())
        }
        _ if overview.agents.iter().any(|agent| agent.root_bytes != Some(0) || agent.scopes > 1) => {
            "Nothing is lost.".to_owned()
        }
        _ => "Nothing is lost: this repository has no instruction files yet.".to_owned(),
    };
    let gate = match overview.block_on {
        _ if sequel != Sequel::Gate || losing == 0 => Vec::new(),
        BlockOn::Any => vec!["Every commit is blocked until that loss is mended.".to_owned()],
        BlockOn::New => vec!["A commit is blocked only if it cuts a chain that fits today.".to_owned()],
        BlockOn::Worse => vec![
            "Any growth of a chain that loses text will be blocked. There are two ways to begin:".to_owned(),
            "run `git codex-budget fix` to see which text could move into linked files,".to_owned(),
            format!("or put `block-on = \"new\"` in {FILE_NAME}, which guards only the chains that fit today."),
        ],
    };
    [first].into_iter().chain(gate).collect()
}
