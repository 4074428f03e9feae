//! What Claude Code loses, and how bad each loss is.

use super::{BOTH, NOTHING, repository};
use crate::support::{POLICY, Repo};

#[cfg(unix)]
#[test]
fn hiding_an_agents_file_is_an_error_only_in_the_change_that_stops_it_loading() {
    let repo = repository(&[("AGENTS.md", "Root.\n"), ("a/code", ""), ("b/code", "")]);
    assert_eq!(repo.write("CLAUDE.md", "Other.\n").stage().findings("check"), ["error hidden-agents-md AGENTS.md"]);
    assert_eq!(repo.findings("doctor"), ["warning hidden-agents-md AGENTS.md"]);
    for harmless in ["@AGENTS.md", "\nRoot.", "<!-- empty -->"] {
        assert_eq!(repo.write("CLAUDE.md", harmless).stage().findings("check"), NOTHING);
    }
    repo.write("CLAUDE.md", "@AGENTS.md");
    #[cfg(unix)]
    assert_eq!(repo.link("CLAUDE.md", "AGENTS.md").stage().findings("check"), NOTHING);
    repo.commit().write("a/AGENTS.md", "Never loaded.\n").stage();
    assert_eq!(repo.findings("check"), ["warning hidden-agents-md a/AGENTS.md"]);
    assert_eq!(repo.commit().write("a/AGENTS.md", "Still not.\n").stage().findings("check"), NOTHING);
}

#[test]
fn an_import_is_dead_if_its_file_is_gone_too_deep_or_of_another_kind() {
    let hops = [("CLAUDE.md", "@1.md"), ("1.md", "@2.md"), ("2.md", "@3.md"), ("3.md", "@4.md"), ("4.md", "Last.")];
    let repo = repository(&hops);
    repo.write("4.md", "@5.md").write("5.md", "Too deep.").stage().run("check").says("only 4 imports in a row");
    assert_eq!(repo.findings("check"), ["warning dead-import 4.md"]);
    assert_eq!(repo.write("CLAUDE.md", "@1.md @5.md @alice @gone.txt").stage().findings("check"), NOTHING);
    repo.commit().git("rm -q 2.md");
    assert_eq!(repo.findings("check"), ["warning dead-import 1.md"]);
    repo.commit().write("5.md", "@guide.mdx").write("guide.mdx", "Text.").stage();
    assert_eq!(repo.findings("check"), ["warning dead-import 5.md"]);
}

#[test]
fn only_the_first_import_that_needs_approval_is_noted_and_only_where_a_start_is_likely() {
    let repo = repository(&[("CLAUDE.md", "@a.md"), ("a.md", "@b.md"), ("b.md", "Text."), ("pkg/code", "")]);
    repo.write(".claude/settings.json", r#"{"claudeMdExcludes": ["**/b.md"]}"#).stage();
    assert_eq!(repo.findings("check"), NOTHING);
    assert_eq!(repo.write("pkg/CLAUDE.md", "Own.").stage().findings("check"), ["note needs-approval CLAUDE.md"]);
    repo.run("check --fail-on note").exits(1);
}

/// As reported in sonichi/sutando#3019.
#[test]
fn a_file_is_oversized_past_40_000_units_and_again_each_time_it_grows() {
    let repo = Repo::with(&[("CLAUDE.md", 39_968)]);
    let check = |len| repo.sized(&[("CLAUDE.md", len)]).stage().findings("check --harness claude-code");
    assert_eq!(check(40_000), NOTHING);
    for len in [43_544, 43_545] {
        assert_eq!(check(len), ["warning oversized-file CLAUDE.md"]);
        repo.commit();
    }
    assert_eq!(check(43_000), NOTHING);
    assert_eq!(repo.json("show --harness claude-code")["lost_bytes"], 0);
    let doctor = |text: String| repo.write("CLAUDE.md", text).stage().findings("doctor --harness claude-code").len();
    assert_eq!([doctor("\u{8a9e}".repeat(40_000)), doctor("\u{1f600}".repeat(20_001))], [0, 1]);
}

#[test]
fn a_file_over_4_mib_is_lost_whole() {
    let repo = repository(&[("CLAUDE.md", "@big.txt"), ("big.txt", "Small.")]);
    let check = |len| repo.write("big.txt", "x".repeat(len)).stage().findings("check");
    assert_eq!(check(4 << 20), ["warning oversized-file big.txt"]);
    assert_eq!(check((4 << 20) + 1), ["error overflow big.txt"]);
    assert_eq!(repo.json("show")["lost_bytes"], (4 << 20) + 1);
}

#[cfg(unix)]
#[test]
fn with_both_harnesses_one_problem_in_one_file_is_one_finding() {
    let repeated = "Always run the tests before you push.\n".repeat(2);
    let problems: [(&str, &[u8]); 7] = [
        ("invalid-encoding", b"caf\xe9"),
        ("duplicate-line", repeated.as_bytes()),
        ("dead-pointer", b"[guide](gone.md)"),
        ("oversized-file", &[b'x'; 501]),
        ("over-budget", b"1\n2\n3\n4\n"),
        ("incomplete", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"),
        ("unmatched-pattern", b"Text."),
    ];
    let policy = "max-file-bytes = 500\nexclude = ['gone']\n[[budget]]\nfiles = ['AGENTS.md']\nmax-lines = 3";
    let ways: &[fn(&Repo) -> &Repo] = &[
        |repo| repo,
        |repo| repo.write("CLAUDE.md", "@AGENTS.md"),
        #[cfg(unix)]
        |repo| repo.link("CLAUDE.md", "AGENTS.md"),
    ];
    for ((rule, text), way) in problems.iter().flat_map(|problem| ways.iter().map(move |way| (problem, way))) {
        let repo = Repo::with(&[("code", 1)]);
        way(&repo).write(POLICY, format!("{BOTH}{policy}")).write("AGENTS.md", text);
        repo.write(".gitattributes", if *rule == "incomplete" { "AGENTS.md filter=lfs" } else { "" }).stage();
        for command in ["check", "doctor"] {
            let all = repo.findings(command);
            assert_eq!(all.iter().filter(|finding| finding.contains(rule)).count(), 1, "{command}, {rule}: {all:?}");
        }
    }
}
