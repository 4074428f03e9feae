//! The promise and the excuses of `docs/gate.md`, against a model that shares no code with the binary.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `PROMISE_SEEDS`, `PROMISE_START` | How many seeds to try, and the first |
//! | `PROMISE_BINARY` | Another binary to judge |
//! | `PROMISE_KEEP` | A new directory for a copy of the repository, as the last seed leaves it |

mod cases;
mod detection;
mod edits;
mod extras;
mod gate;
mod history;
mod links;
mod moves;
mod policy;
mod ranges;
mod replay;
mod situations;
mod team;
mod tree;
mod waivers;

use std::collections::{BTreeMap, BTreeSet};
use std::env;

use crate::support::{Repo, Run};
use cases::Case;
use gate::Verdict;

const QUICK_SEEDS: u64 = 700;
const SEEDS_PER_REPOSITORY: usize = 200;

/// Every directory that is reported stands for its scope, as in the model.
fn verdict_of(case: &Case, run: &Run) -> Verdict {
    let (report, mut verdict) = (run.json(), Verdict::default());
    let findings = report["findings"].as_array().unwrap().iter();
    for finding in findings.filter(|finding| finding["rule"] == "overflow" && finding["severity"] != "note") {
        for dir in finding["directories"].as_array().unwrap() {
            let dir = dir.as_str().filter(|dir| *dir != ".").unwrap_or("");
            verdict.add(case.judged_tree().scope(dir), finding["severity"] == "error");
        }
    }
    verdict
}

/// The kind of disagreement, and its details.
fn disagreement(case: &Case, run: &Run) -> Option<(&'static str, String)> {
    if !(0..=1).contains(&run.code) {
        return Some(("could not run", run.both()));
    }
    let (actual, expected) = (verdict_of(case, run), &case.expected.verdict);
    let report = run.json();
    let errors = report["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
    let others: BTreeSet<_> =
        errors.map(|finding| finding["rule"].as_str().unwrap()).filter(|rule| *rule != "overflow").collect();
    let kind = match (run.code, expected.errors.is_empty() && case.expected.other_errors.is_empty()) {
        (0, _) if actual.warnings.is_empty() && !case.expected.exceeding.is_empty() => "broken promise",
        (0, false) => "false pass",
        (1, true) => "false block",
        _ if !actual.fits(expected) || others != case.expected.other_errors => "other findings",
        _ => return None,
    };
    let (policy, working) = (case.judged_tree().policy.toml(), case.expected.working.join("\n"));
    Some((
        kind,
        format!(
            "binary: {actual:?} {others:?}\nmodel:  {expected:?} {:?}\n{policy}{working}",
            case.expected.other_errors
        ),
    ))
}

#[test]
fn the_binary_agrees_with_the_model() {
    let number = |name, default| env::var(name).map_or(default, |value| value.parse().expect(name));
    let start = number("PROMISE_START", 0);
    let seeds: Vec<_> = (start..start + number("PROMISE_SEEDS", QUICK_SEEDS)).collect();
    let mut failures = BTreeMap::<_, Vec<_>>::new();
    for seeds in seeds.chunks(SEEDS_PER_REPOSITORY) {
        let (repo, cases) = (Repo::new(), seeds.iter().copied().map(Case::from_seed).collect::<Vec<_>>());
        for (case, ids) in cases.iter().zip(replay::import(&repo, &cases)) {
            let runs = replay::replay(&repo, case, &ids);
            let first = runs.iter().find_map(|(command, run)| Some((command, disagreement(case, run)?)));
            if let Some((command, (kind, details))) = first {
                println!("seed {}: {kind} in {command}{details}\n", case.seed);
                failures.entry(kind).or_default().push(case.seed);
            }
        }
        if let Some(copy) = env::var_os("PROMISE_KEEP") {
            Run::of(repo.command("cp").args(["-a", "."]).arg(copy)).exits(0);
        }
    }
    let count: usize = failures.values().map(Vec::len).sum();
    assert!(count == 0, "{count} of {} seeds disagree: {failures:?}", seeds.len());
}

#[test]
fn the_quick_seeds_reach_blocks_passes_and_every_excuse() {
    let cases: Vec<_> = (0..QUICK_SEEDS).map(Case::from_seed).collect();
    let blocked = cases.iter().filter(|case| !case.expected.verdict.errors.is_empty()).count();
    let counts = [
        "more loss blocks",
        "old loss stays",
        "a pattern excuses",
        "a directory that is no scope blocks alone",
        "block-on new warns",
        "block-on any blocks old loss",
        "a moved file excuses",
        "a moved config excuses",
        "a merge excuses",
        "a merge brings back more than it added",
        "a clean-up warns",
        "shared bytes make no clean-up",
        "a first push warns",
        "a stored commit is blocked",
        "unrelated history is blocked",
        "nothing new passes",
        "a replaced tip excuses",
        "a topic is blocked",
        "a waiver excuses",
        "a waiver is too small",
        "a waiver adds to a merge",
        "a waiver covers a capped file",
        "a capped file blocks",
        "a capped chain blocks",
        "a link stops loading",
        "a protected section is cut",
        "a protected section was cut already",
    ]
    .map(|part| (part, cases.iter().filter(|case| case.expected.reached.contains(part)).count()));
    println!("{blocked} are blocked; {counts:?}");
    assert!((cases.len() / 5..cases.len() * 4 / 5).contains(&blocked), "too one-sided");
    assert!(counts.iter().all(|(_, count)| *count >= 3), "too tame");
}
