//! Small random repositories, dense in Claude Code's files: imports, rules, links, markup and settings.

use std::fs;

use fastrand::Rng;
use serde_json::json;

use super::Repo;
use super::random::{DIRS, pick};

const NAMES: &[&str] = &[
    "CLAUDE.md",
    "CLAUDE.md",
    "AGENTS.md",
    "AGENTS.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    ".claude/AGENTS.md",
    ".claude/rules/r.md",
    ".claude/rules/r.md",
    ".claude/rules/sub/s.md",
    ".claude/settings.json",
    ".claude/settings.local.json",
    "x.md",
    "y.md",
    "docs/z.md",
    "guide.mdx",
    "plain",
];
const TARGETS: &[&str] =
    &["x.md", "x.md", "x.md", "y.md", "y.md", "docs/z.md", "AGENTS.md", "CLAUDE.md", "guide.mdx", "plain", "docs"];
/// `@` stands for an import.
const BLOCKS: &[&str] = &[
    "@",
    "@",
    "@",
    "See @ and @.",
    "@#part, (@) \"@\"",
    "# Title @",
    "- @\n- `code @ span`",
    "1. item\n\n   @",
    "> @",
    "**@** _@_ [@](link)",
    "`@`",
    "```\n@\n```",
    "    @",
    "| a |\n|---|\n| @ |",
    "<div>\n@\n</div>",
    "<!-- @ -->",
    "<!-- note --> @",
    "<!--\nlong\n\n@ -->",
    "text <!-- @ --> text",
    "caf\u{e9} \u{1f600}\u{a0}@",
    "---",
    " ",
];
const FRONT_MATTERS: &[&str] =
    &["paths: src/**", "paths:\n  - '*.rs'", "paths: '**'", "paths: []", "paths: *.{a,b}", "title: @x.md", "a: [b"];
const EXCLUSIONS: &[&str] =
    &["**/x.md", "**/a/CLAUDE.md", "**/rules/**", "**/{y,z}.md", "**/AGENTS.md", "**/CLAUDE*.md", "x.md", "**/b/**"];
const DENIALS: &[&str] =
    &["Read(x.md)", "Read(./docs/**)", "Read(/Y.md)", "Read(**/CLAUDE.md)", "Read(.env)", "Edit(x.md)", "Read(b)"];

/// A path from a file that lies `depth` directories down, which never leaves the repository.
fn target(rng: &mut Rng, depth: usize) -> String {
    let up = if rng.bool() { 0 } else { rng.usize(..=depth) };
    "../".repeat(up) + pick(rng, &["", "", "", "", "./", "a/", "b/"]) + pick(rng, TARGETS)
}

fn markdown(rng: &mut Rng, depth: usize) -> String {
    let mut text = pick(rng, &["", "", "", "", "", "\u{feff}", "\n"]).to_owned();
    if rng.u8(..4) == 0 {
        text += &format!("---\n{}\n---\n", pick(rng, FRONT_MATTERS));
    }
    if rng.u8(..5) > 0 {
        text += &format!("Text {}\n\n", rng.u8(..40));
    }
    for _ in 0..rng.usize(..5) {
        let mut parts = pick(rng, BLOCKS).split('@');
        text.extend(parts.next());
        text.extend(parts.map(|part| format!("@{}{part}", target(rng, depth))));
        text += pick(rng, &["\n\n", "\n\n", "\n"]);
    }
    if rng.u8(..8) == 0 { text.replace('\n', "\r\n") } else { text }
}

fn settings(rng: &mut Rng) -> String {
    let settings = match rng.u8(..12) {
        0 => json!({ "env": { "CLAUDE_CODE_DISABLE_CLAUDE_MDS": pick(rng, &["1", "0"]) } }),
        1 => json!({ "enabledPlugins": { "agents-md@builtin": rng.choice([json!(true), json!(false), json!([])]) } }),
        2 => json!({ "claudeMdExcludes": ["**/*.md"], pick(rng, &["model", "verbose", "statusLine", "own"]): 1 }),
        3..=6 => json!({ "permissions": { "deny": [pick(rng, DENIALS), pick(rng, DENIALS)] } }),
        _ => json!({ "claudeMdExcludes": [pick(rng, EXCLUSIONS), pick(rng, EXCLUSIONS)] }),
    };
    settings.to_string()
}

/// Adds, replaces or deletes one path in the worktree.
pub fn mutate(rng: &mut Rng, repo: &Repo) {
    let name = if rng.u8(..30) == 0 { ".claude/rules/linked" } else { pick(rng, NAMES) };
    let path = repo.dir.join(pick(rng, DIRS)).join(name);
    let depth = path.strip_prefix(&repo.dir).unwrap().iter().count() - 1;
    match rng.u8(..12) {
        0 => drop(fs::remove_file(path)),
        _ if name.ends_with(".json") => _ = repo.write(path, settings(rng)),
        _ if name.ends_with("linked") => _ = repo.link(path, &("../".repeat(rng.usize(2..=depth)) + "docs")),
        1 | 2 => _ = repo.link(path, &target(rng, depth)),
        _ => _ = repo.write(path, markdown(rng, depth)),
    }
}

pub fn repository(rng: &mut Rng) -> Repo {
    let repo = Repo::new();
    // One `CLAUDE.md` hides every `AGENTS.md`, so some repositories begin with none.
    let main = pick(rng, &["CLAUDE.md", "AGENTS.md"]);
    for (dir, name) in DIRS.iter().flat_map(|dir| [main, "x.md", "y.md"].map(|name| (dir, name))) {
        if rng.u8(..4) > 0 {
            repo.write(repo.dir.join(dir).join(name), markdown(rng, dir.split_terminator('/').count()));
        }
    }
    (0..rng.usize(..24)).for_each(|_| mutate(rng, &repo));
    repo.write("a/b/c/keep", "").write("d/keep", "").commit();
    repo
}

const READ_FILES: &[&str] =
    &["x.py", "x.py", "X.rs", "src/x.py", "src/.y.a", "docs/x.b", "x.md", "CLAUDE.md", "AGENTS.md"];
const PATTERN_STEPS: &[&str] = &["a", "b", "c", "d", "src", "SRC", "*", "**", "**", "?", "{a,d}", "[a-c]", "[!a]", "."];
const PATTERN_ENDS: &[&str] =
    &["*.py", "*.py", "*", "**", "**", "*.{rs,a}", "x.*", "", "b", "**.py", "x*", "*/**", "s**"];

fn pattern(rng: &mut Rng) -> String {
    let steps: String = (0..rng.usize(..3)).map(|_| format!("{}/", pick(rng, PATTERN_STEPS))).collect();
    format!("{}{steps}{}", pick(rng, &["", "", "", "", "", "/", "!"]), pick(rng, PATTERN_ENDS))
}

/// Adds rules with `paths`, and a marker to each text: the line `in PATH`. Returns a file to read.
pub fn prepare_read(rng: &mut Rng, repo: &Repo) -> String {
    for number in 0..12 {
        let patterns: Vec<_> = (0..rng.usize(1..4)).map(|_| pattern(rng)).collect();
        let paths = if rng.u8(..4) > 0 { json!(patterns).to_string() } else { patterns.join(", ") };
        let dir = pick(rng, &["", "", "a/", "a/b/"]);
        let text = format!("---\npaths: {paths}\n---\n@{}\n", target(rng, dir.matches('/').count() + 2));
        repo.write(format!("{dir}.claude/rules/p{number}.md"), text);
    }
    let read = format!("{}{}", pick(rng, &["", "a/", "a/b/", "a/b/c/", "a/b/c/", "d/"]), pick(rng, READ_FILES));
    if !repo.dir.join(&read).is_file() {
        repo.write(&read, "Text\n");
    }
    for path in repo.stage().git("ls-files").lines().filter(|path| !path.ends_with(".json")) {
        if !repo.dir.join(path).is_symlink() {
            repo.write(path, [repo.read(path), format!("\n\nin {path}\n").into_bytes()].concat());
        }
    }
    repo.stage();
    read
}
