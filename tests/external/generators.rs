//! The real Ruler and rulesync: once our advice is followed and the generator has run again, the check passes.

use std::env;
use std::path::PathBuf;

use crate::support::{Repo, Run, text};

const RULER: &str = "ruler apply --agents codex --local-only --no-backup";
const RULESYNC: &str = "rulesync generate --targets codexcli --features rules";

/// Runs a generator with its own Node.js, a throwaway home and nothing else in its environment.
fn generate(repo: &Repo, command: &str) {
    let tools = PathBuf::from(env::var_os("GENERATORS_DIR").expect("`.ci/run` sets GENERATORS_DIR"));
    let (program, arguments) = command.split_once(' ').unwrap();
    let mut node = repo.command(tools.join("bin/node"));
    node.env_clear().env("HOME", repo.home()).arg(tools.join("node_modules/.bin").join(program));
    Run::of(node.args(arguments.split(' '))).exits(0);
}

/// The change is blocked, and neither the help nor `fix` touches the output. Both name the `largest` source.
fn is_sent_to_the_source(repo: &Repo, largest: &str, command: &str) {
    let output = repo.stage().read("AGENTS.md");
    repo.run("check").exits(1).says(largest).says(command).omits("codex-budget fix");
    repo.run("fix --write").exits(1).says(largest);
    assert_eq!(repo.read("AGENTS.md"), output);
}

/// Takes as many bytes of text from the end of `source` as the root loses. The generators drop the blanks after it.
fn trim(repo: &Repo, source: &str) {
    let (lost, text) = (repo.json("show")["lost_bytes"].as_u64().unwrap() as usize, repo.read(source));
    repo.write(source, &text[..text.trim_ascii_end().len() - lost]);
}

#[test]
#[ignore = "needs Ruler"]
fn ruler_is_judged_by_its_output_and_mended_in_its_sources() {
    let (repo, ruler) = (Repo::new().installed(), format!("{RULER} --no-gitignore"));
    for len in [18_000, 18_400] {
        generate(repo.write(".ruler/AGENTS.md", text("main", len)), &ruler);
        repo.try_commit().exits(0);
    }
    generate(repo.write(".ruler/testing.md", text("testing", 20_000)), &ruler);
    is_sent_to_the_source(&repo, ".ruler/testing.md", "ruler apply");
    trim(&repo, ".ruler/testing.md");
    generate(&repo, &ruler);
    repo.try_commit().exits(0);
    repo.run("doctor").exits(0);
}

#[test]
#[ignore = "needs Ruler"]
fn output_that_ruler_has_git_ignore_is_found_with_worktree() {
    let repo = Repo::new();
    generate(repo.write(".ruler/AGENTS.md", text("main", 36_000)), RULER);
    repo.git("add -A");
    repo.run("doctor").exits(0).says("git ignores AGENTS.md");
    repo.run("doctor --worktree").exits(1).says(".ruler/AGENTS.md");
}

#[test]
#[ignore = "needs rulesync"]
fn rulesync_leaves_no_banner_and_is_known_by_its_sources() {
    let repo = Repo::new().installed();
    for number in 0..8 {
        let body = text(&format!("part{number}"), if number == 5 { 5_000 } else { 4_400 });
        repo.write(
            format!(".rulesync/rules/{number}.md"),
            format!("---\nroot: {}\ntargets: ['*']\n---\n{body}", number == 0),
        );
    }
    generate(&repo, RULESYNC);
    is_sent_to_the_source(&repo, ".rulesync/rules/5.md", "rulesync generate");
    trim(&repo, ".rulesync/rules/5.md");
    generate(&repo, RULESYNC);
    repo.try_commit().exits(0);
    repo.run("doctor").exits(0);
}
