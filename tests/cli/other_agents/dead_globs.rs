//! `dead-glob`.

use super::{NOTHING, repository};
use crate::support::{POLICY, Repo};

const CLAUDE: &str = ".claude/rules/go.md";
const CURSOR: &str = ".cursor/rules/go.mdc";

fn claude(paths: &str) -> String {
    format!("---\npaths: {paths}\n---\nWrap errors.\n")
}

fn cursor(globs: &str) -> String {
    format!("---\nglobs: {globs}\n---\nWrap errors.\n")
}

fn is_dead(repo: &Repo, command: &str) -> bool {
    repo.stage().findings(command).iter().any(|finding| finding.contains("dead-glob"))
}

fn move_server(repo: &Repo) {
    std::fs::create_dir(repo.dir.join("apps")).unwrap();
    repo.git("mv server apps/server");
}

#[test]
fn a_move_is_reported_for_each_agent_with_the_pattern_that_would_match() {
    let glob = "server/**/*.go";
    let repo = repository(&[(CLAUDE, &claude(glob)), (CURSOR, &cursor(glob)), ("server/db/pool.go", "")]);
    move_server(&repo);
    let expected = [CLAUDE, CURSOR].map(|rule| format!("warning dead-glob {rule}"));
    for command in ["check", "doctor"] {
        assert_eq!(repo.findings(command), expected);
        for rule in [CLAUDE, CURSOR] {
            repo.run(command).says(&format!("write `apps/server/**/*.go` in place of `{glob}` at {rule}:2"));
        }
    }
    repo.commit();
    assert_eq!(repo.findings("check HEAD~ HEAD"), expected);
    repo.write(CLAUDE, claude(glob) + "More.\n").git("rm -q apps/server/db/pool.go");
    assert!(!is_dead(&repo, "check"), "it is old");
}

#[test]
fn only_the_last_match_counts() {
    let repo = repository(&[(CLAUDE, &claude("'*.go, *.rs'")), ("a/x.go", ""), ("b/y.GO", ""), ("z.txt", "")]);
    assert_eq!(repo.findings("doctor"), NOTHING);
    repo.git("rm -q a/x.go z.txt");
    assert!(!is_dead(&repo, "check"));
    repo.git("rm -q b/y.GO");
    repo.run("check").says("only to `*.go` and `*.rs`, which no tracked file matches").omits("in place of");
    assert!(is_dead(&repo, "check --worktree"));
}

#[test]
fn one_pattern_of_several_is_reported_only_when_its_files_move() {
    let rule = claude("\n  - docs/*.txt\n  - server/*.go\n  - web/*.ts");
    let repo = repository(&[(CLAUDE, &rule), ("server/x.go", "x"), ("docs/a.txt", "a")]);
    repo.git("mv server backend");
    repo.run("check")
        .says("no longer applies")
        .says(&format!("`backend/*.go` in place of `server/*.go` at {CLAUDE}:4"));
    repo.git("rm -rqf backend");
    assert!(!is_dead(&repo, "check"));
}

#[test]
fn a_renamed_file_is_followed_by_its_text() {
    let repo = repository(&[(CLAUDE, &claude("docs/api.txt")), ("docs/api.txt", "text")]);
    repo.git("mv docs/api.txt docs/http.txt");
    repo.write("docs/other.txt", "other").stage().run("check").says("write `docs/http.txt` in place of");
}

#[test]
fn a_slip_gets_the_spelling_that_works() {
    for (rule, written, working) in [
        (CLAUDE, "./src/**", "src/**"),
        (CLAUDE, "\n  - ./**/*.py", "\"**/*.py\""),
        (CLAUDE, "[**/*.py]", "**/*.py"),
        (CLAUDE, "*.py # Python", "*.py"),
        (CLAUDE, "src/[id]/*.py", "src/*/*.py"),
        ("src/.claude/rules/r.md", "src/a/*.py", "a/*.py"),
    ] {
        let repo = repository(&[("src/[id]/x.py", ""), ("src/a/x.py", "")]);
        let old = written.trim_start_matches(['\n', ' ', '-']);
        repo.write(rule, claude(written)).stage().run("check").says(&format!("write `{working}` in place of `{old}`"));
        assert_eq!(repo.write(rule, claude(&written.replace(old, working))).stage().findings("doctor"), NOTHING);
    }
}

#[test]
fn cursor_gets_every_reasonable_reading() {
    let repo = repository(&[("src/[id]/x.py", ""), ("pkg/code.ts", "")]);
    for globs in ["*.py", "./src/**", "/src", "SRC/", "src/[id]/*.py", "src/**.py", "*.@(py|ts)", "*.go *.py", "!*.go"]
    {
        assert!(!is_dead(&repo.write(CURSOR, cursor(globs)).clone(), "check"), "{globs}");
    }
    assert!(!is_dead(repo.write("pkg/.cursor/rules/r.mdc", cursor("pkg/*.ts")), "doctor"));
    assert!(!is_dead(repo.write(CURSOR, cursor("*.go\nalwaysApply: true")), "check"));
    assert!(is_dead(repo.write(CURSOR, cursor("*.{go,rs}")), "check"));
    assert_eq!(
        repo.write(CURSOR, cursor("[\"*.py\"]")).stage().findings("check"),
        [format!("warning misread-front-matter {CURSOR}")]
    );
}

#[test]
fn what_a_submodule_may_hold_is_not_dead() {
    let repo = repository(&[("README", "")]);
    let add = format!("update-index --add --cacheinfo 160000,{},vendor/lib", repo.git("rev-parse HEAD"));
    for (paths, is_reported) in
        [("vendor/lib/src/*.c", false), ("'*.c'", false), ("/*.c", true), ("vendor/x/*.c", true)]
    {
        repo.write(CLAUDE, claude(paths)).stage().git(&add);
        assert_eq!(repo.findings("check").len(), usize::from(is_reported), "{paths}");
    }
}

#[test]
fn a_rule_that_was_dead_stays_old_when_it_moves_or_is_merged_in() {
    let repo = repository(&[("pkg/.claude/rules/go.md", &claude("'*.go'")), ("pkg/CLAUDE.md", "Text.\n")]);
    repo.git("mv pkg/.claude/rules/go.md pkg/.claude/rules/golang.md");
    assert!(!is_dead(&repo, "check"));
    repo.commit().git("mv pkg lib");
    assert!(!is_dead(&repo, "check"));
    repo.commit().git("checkout -qb side");
    repo.write(CLAUDE, claude("'*.rs'")).commit().git("checkout -q main");
    repo.write("other", "").commit().git("merge -q --no-commit side");
    assert!(!is_dead(&repo, "check"));
    repo.write(POLICY, "exclude = ['lib']").stage();
    assert_eq!(repo.findings("doctor"), [format!("warning dead-glob {CLAUDE}")]);
}
