//! The remedies for size, on random repositories with links, configs, generators, caps and old loss.
//!
//! `REMEDY_SEEDS` and `REMEDY_START` say how many seeds to try, and the first.

use std::env;

use fastrand::Rng;

use super::follow;
use super::remedies::with_ruler;
use crate::support::random::pick;
use crate::support::{LIMIT, POLICY, Repo, text};

const QUICK_SEEDS: u64 = 12;
const DIRS: [&str; 5] = ["", "a/", "a/b/", "a/b/c/", "d/"];
const POLICIES: &[&str] = &[
    "",
    "",
    "",
    "block-on = 'new'",
    "headroom = '30%'",
    "protect = ['Topic 1']",
    "budget = [{ files = ['AGENTS.md'], max-bytes = 9000 }]",
    "budget = [{ files = ['/a/AGENTS.md'], max-lines = 100 }]",
    "budget = [{ chains = ['a/**'], max-bytes = 14000 }]",
    "budget = [{ chains = ['**'], max-chars = 20000, severity = 'warning' }]",
];

/// About `len` bytes in sections, some of which `fix` must leave.
fn sections(rng: &mut Rng, name: &str, len: usize) -> String {
    let mut written = String::new();
    for topic in 0.. {
        let paragraph = text(&format!("{name}.{topic}"), 40 * rng.usize(1..=len / 120 + 1));
        written += &match rng.u8(..12) {
            0 => format!("<!-- BEGIN {name}{topic} -->\n{paragraph}<!-- END {name}{topic} -->\n\n"),
            1..4 => paragraph + "\n",
            _ => format!("## Topic {topic}\n\n{paragraph}\n"),
        };
        if written.len() >= len {
            break;
        }
    }
    written
}

/// Returns the files that people edit.
fn committed(rng: &mut Rng, repo: &Repo, limit: usize) -> Vec<String> {
    let mut editable = Vec::new();
    for (index, dir) in DIRS.iter().enumerate() {
        let (path, len) = (format!("{dir}AGENTS.md"), rng.usize(200..limit * if index == 0 { 11 } else { 5 } / 10));
        let real = match rng.u8(..12) {
            0 if index > 0 => None,
            1 | 2 => {
                let shared = format!("docs/{}.md", pick(rng, &["one", "two"]));
                repo.link(&path, &("../".repeat(dir.matches('/').count()) + &shared));
                Some(shared)
            }
            3 => Some(format!("{dir}.ruler/rules.md")),
            4 => Some(format!("{dir}AGENTS.override.md")),
            _ => Some(path),
        };
        if let Some(real) = real {
            repo.write(&real, format!("# Guide\n\n{}", sections(rng, &format!("old{index}"), len)));
            editable.push(real);
        }
        if index > 0 && rng.u8(..8) == 0 {
            repo.limit(dir, rng.usize(limit / 2..limit * 2));
        }
        repo.write(format!("{dir}code"), "");
    }
    repo.write(POLICY, pick(rng, POLICIES)).sh("../bin/ruler apply --nested").exits(0);
    repo.commit();
    editable
}

fn repository(rng: &mut Rng) -> Repo {
    let (repo, limit) = (with_ruler(Repo::new()), if rng.bool() { LIMIT } else { rng.usize(4000..20_000) });
    if limit != LIMIT {
        repo.limit("", limit);
    }
    let editable = committed(rng, &repo, limit);
    for edit in 0..rng.usize(1..3) {
        let path = &editable[rng.usize(..editable.len())];
        let len = if rng.bool() { rng.usize(1..400) } else { rng.usize(1..limit / 2) };
        let (old, new) = (String::from_utf8(repo.read(path)).unwrap(), sections(rng, &format!("new{edit}"), len));
        repo.write(path, if rng.bool() { old + &new } else { old.replacen("\n\n", &format!("\n\n{new}"), 1) });
    }
    repo.sh("../bin/ruler apply --nested").exits(0);
    repo.stage();
    repo
}

#[test]
fn every_remedy_for_size_works() {
    let number = |name, default| env::var(name).map_or(default, |value| value.parse().expect(name));
    let (start, mut followed) = (number("REMEDY_START", 0), Vec::new());
    for seed in start..start + number("REMEDY_SEEDS", QUICK_SEEDS) {
        println!("seed {seed}");
        let repo = repository(&mut Rng::with_seed(seed));
        for command in ["check", "doctor"] {
            followed.extend(follow::remedies(&repo, command, &["overflow", "over-budget", "low-headroom"], 1));
        }
    }
    let counts = ["trim ", " and ", "fix --mode change", "fix --write", "fix --headroom", "set ", "ruler apply"]
        .map(|part| (part, followed.iter().filter(|help| help.contains(part)).count()));
    println!("{} remedies: {counts:?}", followed.len());
    assert!(counts.iter().all(|(_, count)| *count > 0), "too tame");
}
