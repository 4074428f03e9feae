//! The commit hook with `codex`, `claude-code` and `cursor` on, and ten budgets.

use std::fs;
use std::path::Path;

use crate::budgets::ten_budgets;
use crate::measure::{command, mebibytes, milliseconds, output, scratch};
use crate::monorepo::Monorepo;
use crate::{HOOK, STAGED, row, row_without_target};

/// A `CLAUDE.md` beside each `AGENTS.md`. One in ten imports a guide too, and has a Cursor rule and a `.gitignore`.
/// The root has settings, and rules for both agents.
fn add_other_agents_files(dir: &Path) {
    let mut files = vec![
        (".codex-budget.toml".to_owned(), format!("harnesses = ['codex', 'claude-code', 'cursor']\n{}", ten_budgets())),
        (".claude/settings.json".to_owned(), r#"{"permissions": {"deny": ["Read(./.env)"]}}"#.to_owned()),
    ];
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
    for (path, text) in &files {
        fs::create_dir_all(dir.join(path).parent().unwrap()).unwrap();
        fs::write(dir.join(path), text).unwrap();
    }
    output(dir, "git add --ignore-removal .");
    output(dir, "git -c user.name=Bench -c user.email=bench@example.invalid -c gc.auto=0 commit -qm Agents");
    output(dir, "git repack -qd");
}

pub fn rows() {
    for (label, files, rounds, most) in [("100,000", 100_000, 41, 0.8), ("1,000,000", 1_000_000, 11, 0.6)] {
        let repo = Monorepo::build(&scratch().join("wide"), files, files / 200, 1);
        add_other_agents_files(&repo.dir);
        repo.stage(&repo.ordinary_file);
        let work = format!("`hook` with three agents and ten budgets, ordinary file, {label} files");
        // `check` does the same work, and never uses the cache of the files that import nothing.
        let [hook, check, git] = milliseconds(&repo.dir, rounds, [HOOK, "git-codex-budget check", STAGED]);
        row(&work, "ms", [hook, git], &format!("`{STAGED}`"), most);
        let work = format!("`check` of the same change, with no cache, {label} files");
        row_without_target(&work, [check, git], &format!("`{STAGED}`"));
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
