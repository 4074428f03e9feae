//! One block for each cause.

use super::overflowing;
use crate::support::{Repo, snapshot, text};

fn headlines(report: &str) -> Vec<&str> {
    report.lines().filter_map(|line| line.strip_prefix("error[overflow]: ")).collect()
}

#[test]
fn one_cause_is_one_block_with_the_rest_under_all() {
    let repo = overflowing(12);
    repo.sized(&[("AGENTS.md", 30_100)]).stage();
    snapshot("one-cause", &repo.run("check").exits(1).stdout);
    snapshot("one-cause-markdown", &repo.run("check --format markdown").exits(1).stdout);

    let markdown = repo.run("check --format markdown --all").stdout;
    let (open, folded) = markdown.split_once("<details>").unwrap();
    assert_eq!([open, folded].map(|part| part.matches("**error**").count()), [1, 12]);
    assert_eq!([folded.matches("\n| p").count(), folded.matches("</details>").count()], [12, 2]);
}

#[test]
fn two_causes_are_two_blocks() {
    let repo = overflowing(4);
    repo.sized(&[("AGENTS.md", 30_010), ("p0/AGENTS.md", 4500)]).stage();
    let run = repo.run("check").exits(1).says("trimming 510 bytes from AGENTS.md clears all 4 overflow errors");
    assert_eq!(
        headlines(&run.stdout),
        [
            "p0/AGENTS.md grew by 500 bytes (4,000 -> 4,500); with 1 other edit, Codex would lose 510 bytes more in p0",
            "AGENTS.md grew by 10 bytes (30,000 -> 30,010), so Codex would lose 10 bytes more in each of 3 directories",
        ]
    );
}

#[test]
fn a_lowered_limit_and_a_moved_tree_are_each_one_cause() {
    let repo = overflowing(3);
    let run = repo.limit("", 32_000).stage().run("check").exits(1);
    assert!(matches!(headlines(&run.stdout)[..], [only] if only.starts_with("the limit fell")), "{}", run.stdout);

    let repo = Repo::with(&[("big/AGENTS.md", 20_000), ("t/a/AGENTS.md", 20_000), ("t/b/AGENTS.md", 21_000)]);
    repo.git("mv t big/t");
    let run = repo.run("check").exits(1).says("big/t/a moved here").says("trim 8,232 bytes from big/AGENTS.md");
    assert_eq!(headlines(&run.stdout).len(), 1, "{}", run.stdout);
}

#[test]
fn the_trim_of_a_block_is_the_least_that_clears_all_of_it() {
    let repo = Repo::with(&[("AGENTS.md", 20_000), ("a/AGENTS.md", 12_000), ("b/AGENTS.md", 12_500)]);
    repo.sized(&[("AGENTS.md", 21_000)]).stage().run("check").says("trim 732 bytes from AGENTS.md,\n");
    repo.sized(&[("AGENTS.md", 21_000 - 731)]).stage().run("check").exits(1);
    repo.sized(&[("AGENTS.md", 21_000 - 732)]).stage().run("check").exits(0);
}

#[test]
fn the_newly_cut_text_is_what_was_loaded_or_is_new_and_not_the_old_loss() {
    let repo = Repo::new();
    repo.limit("", 16).write("AGENTS.md", "one\ntwo\nthree\nfour\nfive\n").commit();
    let run = repo.write("AGENTS.md", "zero\none\ntwo\nthree\nfour\nfive\n").stage().run("check").exits(1);
    run.says("4 | three\n  |    ^ newly cut from here\n5 | fo\n").omits("five");
    let run = repo.write("AGENTS.md", "one\ntwo\nthree\nfour\nfive\n\nsix\n").stage().run("check").exits(1);
    run.says("7 | six\n  | ^ newly cut from here\n").omits("four");
}

#[test]
fn a_pushed_ref_has_blocks_of_its_own() {
    let repo = overflowing(3);
    let base = repo.git("rev-parse HEAD");
    let lines = [("one", 30_010), ("two", 30_020)].map(|(name, len)| {
        repo.git(&format!("checkout -q --detach {base}"));
        format!("{base} {} refs/heads/{name}\n", repo.sized(&[("AGENTS.md", len)]).commit().git("rev-parse HEAD"))
    });
    repo.git("checkout -q main");
    let run = repo.write("../refs", lines.concat()).sh("git codex-budget hook pre-receive < ../refs").exits(1);
    assert_eq!(headlines(&run.says("pushed to: refs/heads/one").says("pushed to: refs/heads/two").stdout).len(), 2);
}

#[test]
fn a_commit_that_ends_some_loss_says_how_much() {
    let repo = overflowing(3).installed();
    let run = repo.sized(&[("p2/AGENTS.md", 4700)]).try_commit().exits(0);
    run.says("Codex cuts 100 bytes less in p2\n");
    let run = repo.sized(&[("AGENTS.md", 28_500)]).try_commit().exits(0);
    run.says("Codex cuts up to 1,500 bytes less in each of 3 directories; nothing is cut now in 1 of them");
    repo.run("check HEAD~1 --format markdown").says("cuts up to 1,500 bytes less");
    repo.git("rm -rq p2");
    repo.try_commit().exits(0).omits("less");
}

#[test]
fn text_that_moves_below_the_root_is_a_loss_to_the_root() {
    let repo = Repo::with(&[("AGENTS.md", 62_000), ("api/code", 1), ("web/code", 1)]);
    repo.sized(&[("AGENTS.md", 4000), ("api/AGENTS.md", 29_000), ("web/AGENTS.md", 29_000)]).stage();
    repo.run("check").exits(0).says("it loads 28,768 bytes less in the root").omits("recover");
}

#[test]
fn a_headline_blames_one_edit_only_for_what_that_did_alone() {
    let repo = overflowing(12);
    repo.sized(&[("AGENTS.md", 33_000)]).commit();
    let run = repo.sized(&[("AGENTS.md", 33_010), ("p3/AGENTS.md", 5700)]).stage().run("check").exits(1);
    let expected = "p3/AGENTS.md grew by 500 bytes (5,200 -> 5,700); with 1 other edit, \
                    Codex would lose up to 510 bytes more in each of 13 directories";
    assert_eq!(headlines(&run.stdout), [expected]);

    // The smaller edit is in none of the worst directories.
    let repo = Repo::new();
    (0..12).for_each(|package| _ = repo.sized(&[(&format!("a/p{package}/AGENTS.md"), 40)]));
    repo.sized(&[("AGENTS.md", 33_000), ("a/AGENTS.md", 40), ("b/AGENTS.md", 40)]).commit();
    repo.sized(&[("a/AGENTS.md", 400), ("b/AGENTS.md", 80)]).stage().run("check").says("; with 1 other edit, ");
}

#[test]
fn all_cuts_no_list_short() {
    let repo = Repo::new();
    let sections: String = (1..=9).map(|number| format!("## Part {number}\n")).collect();
    let dirs = ["", "a/", "a/b/", "a/b/c/", "a/b/c/d/"].map(|dir| format!("{dir}AGENTS.md"));
    for (len, tail) in [(80, ""), (40_000, sections.as_str())] {
        dirs.iter().for_each(|path| _ = repo.write(path, text(path, len) + tail));
        if tail.is_empty() {
            repo.commit();
        }
    }
    for command in ["check", "doctor", "check --format markdown", "doctor --format markdown"] {
        repo.stage().run(command).says(" more");
        let run = repo.run(&format!("{command} --all")).says("Part 9").says("the root, a, a/b, a/b/c and a/b/c/d");
        let is_cut_short = |words: &[&str]| words[0].parse::<u32>().is_ok() && words[1].starts_with("more");
        assert!(!run.stdout.split_whitespace().collect::<Vec<_>>().windows(2).any(is_cut_short), "{}", run.stdout);
    }
}

#[test]
fn markdown_shows_commands_as_code() {
    let repo = overflowing(2);
    let run = repo.sized(&[("p0/AGENTS.md", 3999)]).stage().run("check --format markdown").exits(0);
    run.says("(see `git codex-budget doctor`)").omits("\\`");
}

#[test]
fn files_that_are_hidden_for_one_cause_are_one_block() {
    let repo = Repo::new();
    (0..21).for_each(|package| {
        _ = repo.sized(&[(&format!("p{package}/AGENTS.md"), 40), (&format!("p{package}/code"), 1)])
    });
    let run = repo.commit().write("CLAUDE.md", "Be brief.\n").stage().run("check").exits(1);
    let run = run.says("Claude Code does not load 21 AGENTS.md files").says("help: run `git codex-budget fix --stubs");
    assert_eq!(run.stdout.matches("[hidden-agents-md]").count(), 1, "{}", run.stdout);
    assert_eq!(repo.run("check --all").stdout.matches("[hidden-agents-md]").count(), 21);
}
