//! Our time and memory as ratios to git's and to other linters', all from one run: `cargo bench [GROUP...]`.
//! `RATIOS_BINARY` names another `git-codex-budget` to measure.

mod budgets;
mod claude_code;
mod editing;
mod fix;
mod history;
mod measure;
mod monorepo;
mod moves;
mod pushes;

use measure::{mebibytes, milliseconds, output, scratch};
use monorepo::Monorepo;

const HOOK: &str = "git-codex-budget hook";
const STAGED: &str = "git diff --cached --name-only";
const LINTERS: [&str; 4] = ["agents-doctor check", "agnix .", "skillsaw lint", "agents-md-debugger doctor"];

fn row(work: &str, unit: &str, [ours, theirs]: [f64; 2], against: &str, most: f64) {
    let verdict = if ours / theirs <= most { "" } else { " **missed**" };
    println!(
        "| {work} | {ours:.1} {unit} | {against} | {theirs:.1} {unit} | {:.3} | {most:.3}{verdict} |",
        ours / theirs
    );
}

fn row_without_target(work: &str, [ours, theirs]: [f64; 2], against: &str) {
    println!("| {work} | {ours:.1} ms | {against} | {theirs:.1} ms | {:.3} | |", ours / theirs);
}

/// Prints the rows for one size, and returns our own figures for comparing sizes.
fn at_size(label: &str, files: usize, rounds: usize) -> Vec<(String, &'static str, f64)> {
    let repo = Monorepo::build(&scratch().join("wide"), files, files / 200, 3);
    let mut figures = Vec::new();
    let mut record = |work: String, unit, pair: [f64; 2], theirs: &str, most| {
        row(&format!("{work}, {label}"), unit, pair, &format!("`{theirs}`"), most);
        figures.push((work, unit, pair[0]));
    };
    for (arguments, theirs) in
        [("diff HEAD~1", "git diff --cached --name-only HEAD~1"), ("diff HEAD~1 HEAD", "git ls-tree -r HEAD")]
    {
        let times = milliseconds(&repo.dir, rounds, [&format!("git-codex-budget {arguments}"), theirs]);
        record(format!("`{arguments}`"), "ms", times, theirs, 1.0);
    }
    for (what, path, theirs) in
        [("ordinary file", repo.ordinary_file.as_str(), STAGED), ("root file", "AGENTS.md", "git ls-files -s")]
    {
        repo.stage(path);
        record(format!("`hook`, {what}"), "ms", milliseconds(&repo.dir, rounds, [HOOK, theirs]), theirs, 1.0);
        record(
            format!("Memory of `hook`, {what}"),
            "MiB",
            [HOOK, STAGED].map(|line| mebibytes(&repo.dir, line)),
            STAGED,
            1.5,
        );
    }
    repo.stage(&repo.ordinary_file);
    let times = milliseconds(&repo.dir, rounds, [HOOK, &format!("{HOOK} --harness codex")]);
    row(&format!("`hook`, ordinary file, {label}"), "ms", times, "the same with detection off", 1.05);
    figures
}

fn main() {
    println!("| Work | Ours | Against | Theirs | Ratio | Target |\n|---|--:|---|--:|--:|--:|");
    let groups: [(&str, fn()); 9] = [
        ("commits", commits),
        ("budgets", budgets::rows),
        ("claude-code", claude_code::rows),
        ("editing", editing::rows),
        ("moves", moves::rows),
        ("pushes", pushes::rows),
        ("fix", fix::rows),
        ("history", history),
        ("doctor", doctor),
    ];
    let asked: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    std::fs::create_dir_all(scratch()).unwrap();
    groups
        .iter()
        .filter(|(name, _)| asked.is_empty() || asked.iter().any(|word| word == name))
        .for_each(|(_, rows)| rows());
}

fn commits() {
    let (small, large) = (at_size("100,000 files", 100_000, 41), at_size("1,000,000 files", 1_000_000, 11));
    for ((work, unit, small), (.., large)) in small.into_iter().zip(large) {
        row(&format!("{work}, ten times the size"), unit, [large, small], "itself", 12.0);
    }
}

fn history() {
    let long = Monorepo::build(&scratch().join("long"), 10_000, 50, 10_000).dir;
    row(
        "`log`, 10,000 commits",
        "ms",
        milliseconds(&long, 7, ["git-codex-budget log", "git log --raw"]),
        "`git log --raw`",
        1.0,
    );
    history::rows();
}

fn doctor() {
    let repo = Monorepo::build(&scratch().join("checkout"), 10_000, 50, 1).dir;
    output(&repo, "git read-tree --reset -u HEAD");
    output(&scratch(), "python3 -m venv venv");
    output(&scratch(), &format!("pip install -q {}", LINTERS.map(|line| line.split(' ').next().unwrap()).join(" ")));
    let (fastest, _) =
        LINTERS.into_iter().zip(milliseconds(&repo, 3, LINTERS)).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    let times = milliseconds(&repo, 41, ["git-codex-budget doctor", fastest]);
    row_without_target("`doctor`, 10,000 files", times, &format!("`{fastest}`"));
}
