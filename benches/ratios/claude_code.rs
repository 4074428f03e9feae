//! An ordinary commit with `claude-code` on beside `codex`.

use std::fs;
use std::path::Path;

use crate::measure::{milliseconds, output, scratch};
use crate::monorepo::Monorepo;
use crate::{HOOK, STAGED, row};

/// A `CLAUDE.md` beside each `AGENTS.md`. One in ten imports a guide too, and the root has rules and settings.
fn add_claude_files(dir: &Path) {
    let mut files = vec![
        (".codex-budget.toml".to_owned(), "harnesses = ['codex', 'claude-code']\n".to_owned()),
        (".claude/settings.json".to_owned(), r#"{"permissions": {"deny": ["Read(./.env)"]}}"#.to_owned()),
    ];
    files.extend((0..20).map(|number| (format!(".claude/rules/{number}.md"), format!("Follow rule {number}.\n"))));
    for (number, agents) in output(dir, "git ls-files AGENTS.md */AGENTS.md").lines().enumerate() {
        let beside = |name| agents.replace("AGENTS.md", name);
        let mut text = "@AGENTS.md\n".to_owned();
        if number % 10 == 0 {
            text += &format!("\nRead @docs/guide-{number}.md first.\n");
            files.push((beside("docs") + &format!("/guide-{number}.md"), format!("Guide {number}.\n")));
        }
        files.push((beside("CLAUDE.md"), text));
    }
    for (path, text) in &files {
        fs::create_dir_all(dir.join(path).parent().unwrap()).unwrap();
        fs::write(dir.join(path), text).unwrap();
    }
    output(dir, "git add --ignore-removal .");
    output(dir, "git -c user.name=Bench -c user.email=bench@example.invalid -c gc.auto=0 commit -qm Claude");
    output(dir, "git repack -qd");
}

pub fn rows() {
    for (label, files, rounds) in [("100,000", 100_000, 41), ("1,000,000", 1_000_000, 11)] {
        let repo = Monorepo::build(&scratch().join("wide"), files, files / 200, 1);
        add_claude_files(&repo.dir);
        repo.stage(&repo.ordinary_file);
        let work = format!("`hook` with `claude-code` too, ordinary file, {label} files");
        row(&work, "ms", milliseconds(&repo.dir, rounds, [HOOK, STAGED]), &format!("`{STAGED}`"), 1.0);
    }
}
