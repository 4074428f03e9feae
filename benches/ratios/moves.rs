//! Renaming many scopes at once, which pairs each new directory with an old one.

use std::fs;
use std::path::PathBuf;

use crate::measure::{milliseconds, output, scratch};
use crate::row;

/// Scopes that share a `LICENSE` and most of their lines, each renamed and edited.
fn renamed(scopes: usize) -> PathBuf {
    let dir = scratch().join(format!("moves-{scopes}"));
    let _ = fs::remove_dir_all(&dir);
    let template: String = (0..20).map(|line| format!("- Rule {line} of the template holds here too.\n")).collect();
    let write = |name: &str, ending: &str| {
        for scope in 0..scopes {
            let scope_dir = dir.join(format!("{name}/{name}-{scope}"));
            fs::create_dir_all(&scope_dir).unwrap();
            fs::write(scope_dir.join("LICENSE"), "MIT\n").unwrap();
            fs::write(scope_dir.join("AGENTS.md"), format!("# Package {scope}\n{template}{ending}")).unwrap();
        }
    };
    write("old", "");
    for line in
        ["init -q", "add -A", "-c gc.auto=0 -c user.name=Bench -c user.email=bench@example.invalid commit -qm Old"]
    {
        output(&dir, &format!("git {line}"));
    }
    fs::remove_dir_all(dir.join("old")).unwrap();
    write("new", "- One more rule.\n");
    output(&dir, "git add -A");
    output(&dir, "git repack -adq");
    dir
}

pub fn rows() {
    let lines = ["git-codex-budget check", "git-codex-budget check --worktree"];
    let [few, many] = [500, 5000].map(|scopes| milliseconds(&renamed(scopes), 9, lines));
    for (side, work) in ["`check`", "`check --worktree`"].into_iter().enumerate() {
        row(
            &format!("{work}, renaming 5,000 scopes with one template"),
            "ms",
            [many[side], few[side]],
            "500 scopes",
            12.0,
        );
    }
}
