//! `[[budget]]` with `files`.

use super::{NOTHING, adopted, found};
use crate::support::{POLICY, Repo, text};

const CAP: &str = "[[budget]]\nfiles = ['*.md', '!/free/*']\nmax-bytes = 400\n";

#[track_caller]
fn over(repo: &Repo) -> Vec<String> {
    let paths = |command| found(repo, "over-budget", command);
    assert_eq!(paths("check"), paths("check --worktree"));
    paths("check").iter().map(|finding| finding.rsplit_once(':').unwrap().0.to_owned()).collect()
}

#[test]
fn a_file_that_is_over_in_characters_may_shrink_and_may_not_grow() {
    let wide = |chars: usize| ("é".repeat(99) + "\n").repeat(chars / 100);
    let repo =
        adopted("[[budget]]\nfiles = ['packages/*/CLAUDE.md']\nmax-chars = 20000", &[("packages/b/CLAUDE.md", 9)]);
    repo.write("packages/a/CLAUDE.md", wide(28_000)).commit();
    let repo = repo.installed();
    repo.write("packages/a/CLAUDE.md", wide(29_000));
    repo.try_commit().exits(1).says("would grow by 1,000 characters").says("trim 1,000 characters").says("budget fix");
    repo.write("packages/a/CLAUDE.md", wide(27_000)).stage().run("check").exits(0).says("older trouble remains");
    repo.try_commit().passes_in_silence();
    repo.write("packages/b/CLAUDE.md", wide(20_000)).try_commit().passes_in_silence();
    assert_eq!(found(&repo, "over-budget", "doctor"), ["error packages/a/CLAUDE.md:201"]);
}

#[test]
fn a_cap_on_the_roots_lines_leaves_nested_files_alone() {
    let repo = adopted("[[budget]]\nfiles = ['/AGENTS.md']\nmax-chars = 16000\nmax-lines = 200", &[("AGENTS.md", 1)])
        .installed();
    repo.write("AGENTS.md", "a\n".repeat(200)).write("a/AGENTS.md", "b\n".repeat(300)).write("a/code", "");
    repo.try_commit().passes_in_silence();
    let blocked = repo.write("AGENTS.md", "a\n".repeat(200) + "c").try_commit().exits(1);
    blocked.says("201 lines, 1 over its budget of 200").says("or run `git codex-budget fix").omits("characters");
}

#[test]
fn a_soft_cap_warns_until_the_hard_one_blocks() {
    let repo =
        adopted(&format!("{CAP}severity = 'warning'\n[[budget]]\nfiles = ['a.md']\nmax-bytes = 800"), &[("a.md", 1)]);
    for (bytes, expected) in [(400, &NOTHING[..]), (800, &["warning a.md"]), (801, &["error a.md"])] {
        assert_eq!(over(repo.sized(&[("a.md", bytes)])), expected);
    }
    repo.sized(&[("a.md", 500)]).stage().run("check --strict").exits(1);
}

#[test]
fn what_is_over_may_move_once_and_may_not_grow_on_the_way() {
    let big = text("big.md", 800);
    for (written, expected) in [
        (vec![("new/name.md", big.clone())], &NOTHING[..]),
        (vec![("small.md", big.clone())], &[]),
        (vec![("name.md", big[..700].to_owned() + "edited\n")], &[]),
        (vec![("name.md", big.clone() + "x")], &["error name.md"]),
        (vec![("a.md", big.clone()), ("b.md", big.clone())], &["error b.md"]),
        (vec![("big.md", big.clone()), ("copy.md", big.clone())], &["error copy.md"]),
        (vec![("other.md", text("other", 700))], &["error other.md"]),
    ] {
        let repo = adopted(CAP, &[("big.md", 800), ("small.md", 10)]);
        repo.git("rm -q big.md");
        written.iter().for_each(|(path, text)| _ = repo.write(path, text));
        assert_eq!(over(&repo), expected, "{written:?}");
    }
}

#[test]
fn a_move_brings_no_excuse_from_outside_the_budget_but_may_rename_its_pattern() {
    let repo = adopted(CAP, &[("free/big.md", 800), ("a.md", 1)]);
    repo.git("mv free/big.md big.md");
    assert_eq!(over(&repo), ["error big.md"]);
    repo.write(POLICY, CAP.replace("*.md", "big.md")).commit().git("mv big.md renamed.md");
    repo.run("check").exits(0).says("\"big.md\" matches no file");
    assert_eq!(over(repo.write(POLICY, CAP.replace("*.md", "renamed.md"))), NOTHING);
}

#[test]
fn a_tighter_cap_judges_both_sides() {
    let repo = adopted(CAP, &[("a.md", 300), ("free/b.md", 1)]);
    repo.write(POLICY, CAP.replace("400", "100")).stage().run("check").exits(0).says("a.md has 300 bytes, 200 over");
    repo.sized(&[("a.md", 301)]).stage().run("check").exits(1).says("trim 1 byte from a.md");
}

#[cfg(unix)]
#[test]
fn a_link_is_measured_at_its_target_and_a_file_is_reported_once() {
    let repo = adopted(CAP, &[("free/real", 400), ("free/big", 500), ("CLAUDE.md", 800)]);
    repo.link("free/step", "real").link("a.md", "free/step").commit();
    assert_eq!(over(repo.sized(&[("free/real", 401)])), ["error a.md"]);
    assert_eq!(over(repo.sized(&[("free/real", 400)]).link("free/step", "big")), ["error a.md"]);
    assert_eq!(over(repo.link("free/step", "real").link("AGENTS.md", "CLAUDE.md")), NOTHING);
    repo.commit().sized(&[("CLAUDE.md", 801)]);
    assert_eq!(found(&repo, "over-budget", "check --harness shipfox-pi --harness codex"), ["error CLAUDE.md:21"]);
}

#[cfg(unix)]
#[test]
fn a_size_that_cannot_be_told_does_not_pass() {
    let repo = adopted(CAP, &[("a.md", 1), ("free/b.md", 1)]);
    repo.link("out.md", "../outside").stage().run("check").exits(1).says("cannot tell whether out.md is within");
    repo.commit().write(POLICY, CAP.replace("400", "500")).stage().run("check").exits(0);
}

#[test]
fn line_ends_that_a_checkout_adds_count() {
    let repo = adopted(CAP, &[("a.md", 400)]);
    assert_eq!(found(repo.write(".gitattributes", "*.md text eol=crlf"), "over-budget", "check"), ["error a.md:1"]);
}

#[test]
fn an_excluded_directory_has_no_budget_and_a_pattern_that_matches_only_there_is_reported() {
    let repo = adopted("exclude = ['v']\n[[budget]]\nfiles = ['*.md']\nmax-bytes = 1", &[("v/a.md", 9)]);
    repo.run("doctor").exits(0).says("\"*.md\" matches no file that is judged");
}

#[test]
fn a_merge_keeps_what_one_side_had_but_not_the_sum_nor_what_was_trimmed() {
    let (top, bottom) = (text("top", 80), text("bottom", 80));
    let merge = |ours: String, theirs: String| {
        let repo = adopted(CAP, &[("a.md", 800)]);
        repo.git("switch -qc topic");
        repo.write("a.md", theirs).write("topic", "").commit().git("switch -q main");
        repo.write("a.md", ours).write("main", "").commit().git("merge -q --no-commit topic");
        repo
    };
    let base = text("a.md", 800);
    merge(base.clone(), base.clone() + &bottom).run("check").exits(0);
    merge(top + &base, base.clone() + &bottom).run("check").exits(1).says("trim 80 bytes");
    merge(text("a.md", 400), base.clone()).write("a.md", base).stage().run("check").exits(1);
}

#[test]
fn a_first_push_warns_and_a_later_one_may_not_grow() {
    let repo = adopted(CAP, &[("a.md", 800)]);
    repo.git("init -q --bare -b main ../server.git");
    repo.at("../server.git").run("install").exits(0);
    repo.try_git("push ../server.git main").exits(0).says("warning[over-budget]");
    repo.sized(&[("a.md", 801)]).commit().try_git("push ../server.git main").exits(1).says("error[over-budget]");
    repo.sized(&[("a.md", 799)]).commit().try_git("push ../server.git main").exits(0);
}
