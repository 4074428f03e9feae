//! `resolve`: carrying a branch's edits across a move of text.

mod advice;
mod edits;
mod forms;
mod losses;
mod properties;
mod refusals;
mod states;

use crate::support::Repo;

const GUIDE: &str = "\
# Guide

Read this first.

## Refunds

Refunds follow [the policy](docs/policy.md).

- Never refund twice.
- Run the tests.

### Partial refunds

Round down to the cent.

## Releases

Never run these:

1. `make clean`
1. `make reset`
1. `make drop`

## Style

- Use tabs.
- Run the tests.
";

/// `GUIDE` as `fix` might leave it: one whole section has moved, and the end of a list.
const MOVED: [(&str, &str); 3] = [
    (
        "AGENTS.md",
        "# Guide\n\nRead this first.\n\n## Refunds\n\nThis section is in [`AGENTS.d/refunds.md`](AGENTS.d/refunds.md).\n\n\
         ## Releases\n\nNever run these:\n\n1. `make clean`\n\nThe rest is in AGENTS.d/releases.md.\n\n\
         ## Style\n\n- Use tabs.\n- Run the tests.\n",
    ),
    (
        REFUNDS,
        "## Refunds\n\nRefunds follow [the policy](../docs/policy.md).\n\n- Never refund twice.\n- Run the tests.\n\n\
         ### Partial refunds\n\nRound down to the cent.\n",
    ),
    (RELEASES, "## Releases\n\nNever run these:\n\n2. `make reset`\n1. `make drop`\n"),
];
const REFUNDS: &str = "AGENTS.d/refunds.md";
const RELEASES: &str = "AGENTS.d/releases.md";

fn text(repo: &Repo, path: &str) -> String {
    String::from_utf8(repo.read(path)).unwrap()
}

/// `text` with the first of each `from` replaced.
#[track_caller]
fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "no {from:?} in:\n{text}");
        text.replacen(from, to, 1)
    })
}

/// A commit with `base`, a branch `topic` that writes `topic`, and `main`, checked out, that writes `main`.
fn branches(base: &[(&str, &str)], topic: &[(&str, &str)], main: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    for (files, next) in [(base, "switch -qc topic"), (topic, "switch -q main"), (main, "status")] {
        files.iter().for_each(|(path, text)| _ = repo.write(path, text));
        repo.commit().git(next);
    }
    repo
}

/// `topic` makes these edits to `GUIDE`, and `main` moves the text.
fn diverged(edits: &[(&str, &str)]) -> Repo {
    let base = [("AGENTS.md", GUIDE), ("docs/policy.md", "# Policy\n")];
    branches(&base, &[("AGENTS.md", &edited(GUIDE, edits))], &MOVED)
}

/// `topic` changes the file at `path`, and `main` runs `fix` on it.
fn fixed(path: &str, base: &str, topic: &str, options: &str) -> Repo {
    let repo = branches(&[(path, base)], &[(path, topic)], &[]);
    repo.run(&format!("fix --write {options}")).exits(0);
    repo.commit();
    repo
}

#[track_caller]
fn is_left(repo: &Repo, kind: &str) {
    let before = state(repo);
    let report = repo.run("resolve --format json").exits(1).json();
    let file = report["files"].as_array().unwrap().iter().find(|file| file["path"] == "AGENTS.md").unwrap();
    assert_eq!((&file["obstacle"]["kind"], &report["complete"]), (&kind.into(), &false.into()), "{report}");
    assert_eq!(state(repo), before);
}

#[track_caller]
fn merging(repo: Repo) -> Repo {
    repo.try_git("merge topic").exits(1).says("CONFLICT");
    repo
}

/// The same where `CLAUDE.md` is a copy of `AGENTS.md`, and `topic` makes its own edits to each.
fn copies_merging(edits: [&[(&str, &str)]; 2]) -> Repo {
    let both = |[agents, claude]: [_; 2]| [("AGENTS.md", agents), ("CLAUDE.md", claude)];
    let [agents, claude] = edits.map(|edits| edited(GUIDE, edits));
    merging(branches(&both([GUIDE; 2]), &both([&agents, &claude]), &[&MOVED[1..], &both([MOVED[0].1; 2])].concat()))
}

/// The index and the worktree's differences from it.
fn state(repo: &Repo) -> [String; 3] {
    ["ls-files --stage", "diff", "status --porcelain -uall"].map(|command| repo.git(command))
}
