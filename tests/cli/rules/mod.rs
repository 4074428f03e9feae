//! Each rule fires, as the user sees it; stays quiet on a near miss; has remedies that work; and ratchets in `check`.

use crate::support::{CONFIG, POLICY, Repo, snapshot, text};

const FALLBACKS: &str = "project_doc_fallback_filenames";

/// Stages `quiet` and `fires` in turn on one small repository.
fn rule(name: &str, quiet: fn(&Repo) -> &Repo, fires: fn(&Repo) -> &Repo) {
    let is_reported =
        |repo: &Repo, command| repo.findings(command).iter().any(|finding| finding.contains(&format!(" {name} ")));
    let start = || Repo::with(&[("AGENTS.md", 400), ("pkg/AGENTS.md", 400), ("pkg/code", 1)]);
    let repo = start();
    quiet(&repo).stage();
    assert!(!is_reported(&repo, "check") && !is_reported(&repo, "doctor"), "{name} is not quiet");

    let repo = start();
    fires(&repo).stage();
    assert!(is_reported(&repo, "check"), "{name} does not fire");
    snapshot(&format!("rule-{name}"), &repo.run("check").stdout);
    assert_eq!(is_reported(&repo, "doctor"), !["displaced", "diverged-copy"].contains(&name));
    for command in ["check", "doctor"] {
        follow::remedies(&repo, command, &[name], usize::MAX);
    }

    // An edit of the same size affects every scope and introduces nothing.
    repo.commit();
    let mut root = repo.read("AGENTS.md");
    root[0] = b'a';
    repo.write("AGENTS.md", root).stage();
    assert_eq!(is_reported(&repo, "check"), name == "incomplete", "{name} in an old repository");
    repo.run(&format!("explain {name}")).exits(0).says("What to do");
}

macro_rules! rules {
    ($($name:ident: $quiet:expr, $fires:expr;)*) => {
        $(#[test]
        fn $name() {
            crate::rules::rule(&stringify!($name).replace('_', "-"), $quiet, $fires);
        })*

        pub const TESTED: &[&str] = &[$(stringify!($name)),*];
    };
}

mod claude_code;
pub mod follow;
mod ignored;
mod other_agents;
mod random_remedies;
mod remedies;
mod team;

#[test]
fn every_rule_is_tested() {
    let tested = [TESTED, team::TESTED, claude_code::TESTED, other_agents::TESTED, ignored::TESTED].concat();
    let tested: Vec<_> = tested.iter().map(|name| name.replace('_', "-")).collect();
    assert_eq!(crate::support::column(&Repo::plain().json("explain")["rules"], "rule"), serde_json::json!(tested));
}

rules! {
    overflow:
        |repo| repo.sized(&[("pkg/AGENTS.md", 32_368)]),
        |repo| repo.write("pkg/AGENTS.md", text("pkg", 32_400) + "## Refunds\n## Testing\n");
    incomplete:
        |repo| repo.link("pkg/other.md", "../../outside.md"),
        |repo| repo.link("pkg/AGENTS.md", "../../outside.md");
    invalid_config:
        |repo| repo.write(CONFIG, "unknown = 1"),
        |repo| repo.write(CONFIG, "# limit\nproject_doc_max_bytes = \"64k\"");
    broken_link:
        |repo| repo.link("pkg/AGENTS.md", "AGENTS.md").write("pkg/AGENTS.override.md", "first"),
        |repo| repo.link("pkg/AGENTS.md", "AGENTS.md");
    displaced:
        |repo| repo.limit("", 600).commit().sized(&[("pkg/AGENTS.md", 360)]),
        |repo| repo.limit("", 600).commit().sized(&[("AGENTS.md", 480), ("pkg/AGENTS.md", 320)]);
    low_headroom:
        |repo| repo.write(POLICY, "headroom = 100").sized(&[("pkg/AGENTS.md", 32_268)]),
        |repo| repo.sized(&[("pkg/AGENTS.md", 32_268)]);
    needs_trust:
        |repo| repo.limit("", 65_536),
        |repo| repo.limit("", 65_536).sized(&[("pkg/AGENTS.md", 40_000)]);
    empty_override:
        |repo| repo.write("pkg/AGENTS.override.md", "text"),
        |repo| repo.write("pkg/AGENTS.override.md", " \n");
    misplaced_setting:
        |repo| repo.write(CONFIG, "project_doc_max_bytes = 9000\nproject_root_markers = []\n[tui]\nother = 1"),
        |repo| repo.write(CONFIG, "project-doc-max-byte = 1\n[tui]\nproject_doc_max_bytes = 9000");
    ignored_fallback:
        |repo| repo.write(CONFIG, format!("{FALLBACKS} = [' TEAM.md ']")),
        |repo| repo.write(CONFIG, format!("{FALLBACKS} = ['docs/TEAM.md']"));
    dangling_link:
        |repo| repo.link("pkg/AGENTS.md", "code").link("pkg/other.md", "gone"),
        |repo| repo.link("pkg/AGENTS.md", "../docs/gone.md");
    wrong_case:
        |repo| repo.write("docs/agents.txt", "text"),
        |repo| repo.write("docs/agents.md", "text");
    invalid_encoding:
        |repo| repo.write("pkg/AGENTS.md", "\u{feff}caf\u{e9}\r\n"),
        |repo| repo.write("pkg/AGENTS.md", b"# Menu\ncaf\xe9 au lait\n");
    oversized_file:
        |repo| repo.write(POLICY, "max-file-bytes = 500").sized(&[("pkg/AGENTS.md", 40_000)]),
        |repo| repo.write(POLICY, "max-file-bytes = 500").sized(&[("pkg/AGENTS.md", 501)]);
    unmatched_pattern:
        |repo| repo.write(POLICY, "exclude = ['pkg']"),
        |repo| repo.write(POLICY, "\nexclude = ['pgk']");
    empty_file:
        |repo| repo.write("pkg/AGENTS.override.md", ""),
        |repo| repo.write("pkg/AGENTS.md", "\n");
    shadowed:
        |repo| repo.write(CONFIG, format!("{FALLBACKS} = ['C.md']")).link("C.md", "AGENTS.md").write("pkg/C.md", "@AGENTS.md"),
        |repo| repo.write("pkg/AGENTS.override.md", "text");
    empty_scope:
        |repo| repo.write("only/AGENTS.md", "text").write("only/src/code", ""),
        |repo| { repo.git("rm -q pkg/code"); repo };
    duplicate_line:
        |repo| repo.write("pkg/AGENTS.md", format!("```\n{}```\n", text("AGENTS.md", 40))),
        |repo| repo.write("AGENTS.md", text("AGENTS.md", 400) + &text("pkg", 80));
}

#[test]
fn a_fallback_name_that_is_too_long_is_caught_although_the_scope_itself_loads() {
    let repo = Repo::with(&[("AGENTS.md", 10), ("src/code", 1)]);
    repo.write(CONFIG, format!("{FALLBACKS} = ['{}']", "n".repeat(256))).stage();
    assert_eq!(repo.findings("check"), ["error broken-link .codex/config.toml"]);
    assert_eq!(repo.json("show src")["outcome"], "nothing");
}

#[test]
fn old_trouble_that_reaches_another_directory_is_new() {
    let repo = Repo::new();
    repo.write(CONFIG, "project_doc_max_bytes = 'x'")
        .limit("a", 10)
        .write("a/code", "")
        .commit()
        .git("rm -rq a/.codex");
    assert_eq!(repo.findings("check"), ["error invalid-config .codex/config.toml"]);
}
