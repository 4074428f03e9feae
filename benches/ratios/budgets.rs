//! A team's own budgets and pointers, and many `exclude` patterns.

use std::fs;

use crate::measure::{milliseconds, output, scratch};
use crate::monorepo::Monorepo;
use crate::{HOOK, STAGED, row};

pub fn ten_budgets() -> String {
    BUDGETS.map(|table| format!("[[budget]]\n{table}\n")).concat()
}

const BUDGETS: [&str; 10] = [
    "files = ['/AGENTS.md']\nmax-bytes = '24KiB'",
    "files = ['AGENTS.md']\nmax-lines = 400",
    "files = ['AGENTS.md']\nmax-chars = 16000\nseverity = 'warning'",
    "files = ['packages/*/AGENTS.md']\nmax-chars = 20000",
    "files = ['apps/**/*.md', '!CHANGELOG.md']\nmax-bytes = '32k'",
    "files = ['*.rs']\nmax-lines = 1000",
    "files = ['/infra']\nmax-bytes = '1MiB'",
    "chains = ['**']\nmax-bytes = '30KiB'",
    "chains = ['services/*']\nmax-chars = 28000",
    "chains = ['libs']\nmax-lines = 600",
];

fn with_policy(name: &str, files: usize, scopes: usize, policy: impl Fn(&Monorepo) -> String) -> Monorepo {
    let repo = Monorepo::build(&scratch().join(name), files, scopes, 1);
    fs::write(repo.dir.join(".codex-budget.toml"), policy(&repo)).unwrap();
    output(&repo.dir, "git add .codex-budget.toml");
    output(&repo.dir, "git -c user.name=Bench -c user.email=bench@example.invalid commit -qm Policy");
    repo
}

/// One pattern to ten scopes, in the forms that people write.
fn exclusions(repo: &Monorepo) -> String {
    let files = output(&repo.dir, "git ls-files */AGENTS.md");
    let dirs = files.lines().filter_map(|path| path.strip_suffix("/AGENTS.md")).step_by(10);
    let patterns = dirs.enumerate().map(|(number, dir)| match number % 3 {
        0 => format!("/{dir}"),
        1 => format!("{dir}/**"),
        _ => format!("*/{}", dir.split_once('/').unwrap().1),
    });
    format!("exclude = {:?}\n", patterns.collect::<Vec<_>>())
}

pub fn rows() {
    let repo = with_policy("wide", 1_000_000, 5000, |_| ten_budgets());
    let compare = |what: &str, theirs: &str, most| {
        let work = format!("`hook` with ten budgets, {what}, 1,000,000 files");
        row(&work, "ms", milliseconds(&repo.dir, 11, [HOOK, theirs]), &format!("`{theirs}`"), most);
    };
    repo.stage(&repo.ordinary_file);
    compare("ordinary file", STAGED, 0.7);
    output(&repo.dir, &format!("git update-index --force-remove {}", repo.ordinary_file));
    compare("deleted file", "git ls-files -s", 1.0);

    let times = [10_000, 1000].map(|scopes| {
        let repo = with_policy("excluded", scopes * 20, scopes, exclusions);
        milliseconds(&repo.dir, 11, ["git-codex-budget doctor"])[0]
    });
    row("`doctor`, one `exclude` pattern to ten scopes, 10,000 against 1,000 scopes", "ms", times, "itself", 12.0);
}
