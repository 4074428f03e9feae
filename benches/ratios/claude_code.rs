//! Repositories with no config, in which Claude Code and Cursor are detected beside Codex.

use std::fs;
use std::path::Path;

use crate::measure::{command, mebibytes, milliseconds, output, scratch};
use crate::monorepo::Monorepo;
use crate::{HOOK, STAGED, row};

const LISTING: &str = "git ls-files -s";

/// A `CLAUDE.md` beside each `AGENTS.md`. One in ten imports a guide too, and has a Cursor rule and a `.gitignore`.
/// The root has settings, and rules for both agents.
fn add_other_agents_files(dir: &Path) {
    let settings = r#"{"permissions": {"deny": ["Read(./.env)"]}}"#;
    let mut files = vec![(".claude/settings.json".to_owned(), settings.to_owned())];
    files.extend((0..20).map(|number| (format!(".claude/rules/{number}.md"), format!("Follow rule {number}.\n"))));
    let rule = |number| format!("---\nglobs: *.rs\nalwaysApply: {}\n---\nFollow rule {number}.\n", number % 4 == 0);
    files.extend((0..20).map(|number| (format!(".cursor/rules/{number}.mdc"), rule(number))));
    for (number, agents) in output(dir, "git ls-files AGENTS.md */AGENTS.md").lines().enumerate() {
        let beside = |name| agents.replace("AGENTS.md", name);
        let mut text = "@AGENTS.md\n".to_owned();
        if number % 10 == 0 {
            text += &format!("\nRead @docs/guide-{number}.md first.\n");
            files.push((beside("docs") + &format!("/guide-{number}.md"), format!("Guide {number}.\n")));
            files.push((beside(".cursor/rules/own.mdc"), rule(number)));
            files.push((beside(".gitignore"), "/generated/\n*.log\n".to_owned()));
        }
        files.push((beside("CLAUDE.md"), text));
    }
    commit(dir, &files);
}

/// A hundred for each agent, in the usual shapes. The first four match `ordinary`, and one of them nothing else.
fn add_globbed_rules(dir: &Path, ordinary: &str) {
    let listing = output(dir, "git ls-files *.rs");
    let samples = [ordinary; 4].into_iter().chain(listing.lines().step_by(499));
    let files = (0..200).zip(samples).map(|(number, file)| {
        let (parent, name) = file.rsplit_once('/').unwrap();
        let glob = match number % 4 {
            0 => format!("{}/**/*.{{rs,ts}}", file.split('/').take(2).collect::<Vec<_>>().join("/")),
            1 => format!("**/{name}"),
            2 => format!("**/{}/**", parent.rsplit('/').next().unwrap()),
            _ => format!("**/{file}"),
        };
        match number / 4 % 2 {
            0 => (
                format!(".claude/rules/glob-{number}.md"),
                format!("---\npaths:\n  - \"{glob}\"\n---\nRule {number}.\n"),
            ),
            _ => (format!(".cursor/rules/glob-{number}.mdc"), format!("---\nglobs: {glob}\n---\nRule {number}.\n")),
        }
    });
    commit(dir, &files.collect::<Vec<_>>());
}

fn commit(dir: &Path, files: &[(String, String)]) {
    for (path, text) in files {
        fs::create_dir_all(dir.join(path).parent().unwrap()).unwrap();
        fs::write(dir.join(path), text).unwrap();
    }
    output(dir, "git add --ignore-removal .");
    output(dir, "git -c user.name=Bench -c user.email=bench@example.invalid -c gc.auto=0 commit -qm Agents");
    output(dir, "git repack -qd");
}

pub fn rows() {
    for (label, files, rounds, most) in [("100,000", 100_000, 41, 1.0), ("1,000,000", 1_000_000, 11, 0.8)] {
        let repo = Monorepo::build(&scratch().join("wide"), files, files / 200, 1);
        let measure = |work: &str, ours: &str, theirs: &str, most| {
            let times = milliseconds(&repo.dir, rounds, [ours, theirs]);
            row(&format!("{work}, {label} files"), "ms", times, &format!("`{theirs}`"), most);
        };
        add_other_agents_files(&repo.dir);
        repo.stage(&repo.ordinary_file);
        measure("`hook` with three agents, ordinary file", HOOK, STAGED, most);

        output(&repo.dir, "git read-tree HEAD");
        add_globbed_rules(&repo.dir, &repo.ordinary_file);
        let explain = format!("git-codex-budget explain {}", repo.ordinary_file);
        measure("`explain FILE` with three agents and 200 globbed rules", &explain, LISTING, 1.0);
        output(&repo.dir, &format!("git update-index --force-remove {}", repo.ordinary_file));
        assert!(output(&repo.dir, HOOK).contains("dead-glob"));
        measure("`hook` with three agents and 200 globbed rules, deleting the last match of one", HOOK, LISTING, 1.0);
    }
    blocked_commit();
}

/// A blocked commit is judged a second time, in case it is an amend.
fn blocked_commit() {
    let repo = Monorepo::build(&scratch().join("wide"), 300_000, 1500, 3);
    fs::write(repo.dir.join("AGENTS.md"), "One rule too many.\n".repeat(1500)).unwrap();
    output(&repo.dir, "git add AGENTS.md");
    assert_eq!(command(&repo.dir, HOOK).output().unwrap().status.code(), Some(1));
    let memory = [HOOK, STAGED].map(|line| mebibytes(&repo.dir, line));
    row("Memory of `hook`, blocked commit, 300,000 files", "MiB", memory, &format!("`{STAGED}`"), 1.5);
}
