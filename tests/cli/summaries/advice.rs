//! What follows the findings: the hint for an amend, and waivers.

use super::overflowing;
use crate::support::{Repo, column};

const HINT: &str = "git codex-budget check HEAD~1";

#[test]
fn an_amend_that_would_pass_is_told_how_to_check_and_to_commit() {
    let repo = overflowing(2).installed();
    repo.sized(&[("AGENTS.md", 29_900)]).try_commit().exits(0);
    repo.sized(&[("AGENTS.md", 29_950)]).stage().try_git("commit -q --amend --no-edit").exits(1).says(HINT);
    repo.run("check").exits(1).says("it would pass").says("git reset --soft HEAD~1");
    repo.run("check HEAD").exits(1).omits(HINT);
    repo.run("check HEAD~1").exits(0);

    repo.sized(&[("AGENTS.md", 30_010)]).stage().run("check").exits(1).says("it would need a smaller trim");
    repo.sized(&[("AGENTS.md", 29_950)]).stage().git("reset -q --soft HEAD~1");
    repo.try_commit().exits(0);
}

#[test]
fn there_is_no_hint_where_the_parent_would_not_help() {
    let repo = overflowing(2);
    repo.sized(&[("AGENTS.md", 30_100)]).stage().run("check").exits(1).omits("amend");
    repo.commit().sized(&[("AGENTS.md", 30_200)]).stage().run("check").exits(1).omits("amend");
    repo.commit().write("code", "x").commit();
    repo.sized(&[("AGENTS.md", 30_300)]).stage().run("check").exits(1).omits("amend");
}

#[test]
fn a_blocked_commit_names_the_trim_then_fix_and_waiving_last() {
    let repo = overflowing(3).installed();
    repo.sized(&[("AGENTS.md", 29_990)]).commit();
    let said = repo.sized(&[("AGENTS.md", 30_000)]).try_commit().exits(1).stderr;
    let order = ["trim 10 bytes", "codex-budget fix", "3 errors", HINT, "codex-budget waive"];
    assert!(order.map(|part| said.find(part).expect(&said)).is_sorted(), "{said}");
    assert!(said.lines().last().unwrap().contains("waive"), "{said}");
    let managed = repo.sh("PRE_COMMIT=1 git codex-budget hook").exits(1).says("the staged change was judged").stdout;
    assert!(managed.lines().last().unwrap().contains("waive"), "{managed}");
}

fn waive(repo: &Repo) -> String {
    repo.stage().json("waive --reason release-day")["path"].as_str().unwrap().to_owned()
}

#[test]
fn waived_findings_are_one_block_that_every_format_marks() {
    let repo = overflowing(18);
    let path = waive(repo.sized(&[("AGENTS.md", 30_026)]));
    let mark = format!("waived: release-day ({path})");
    for (format, count) in [("human", 1), ("markdown", 1), ("github", 18), ("gitlab", 18), ("sarif", 18)] {
        let report = repo.run(&format!("check --format {format}")).exits(0).stdout;
        assert_eq!(report.matches(&mark).count(), count, "{report}");
        assert!(count > 1 || (report.lines().count() <= 25 && report.matches("grew by").count() == 1), "{report}");
    }
    assert_eq!(repo.run("check --all").stdout.matches(&mark).count(), 18);
    let waivers = column(&repo.json("check")["findings"], "waiver");
    assert_eq!(waivers.as_array().unwrap().iter().filter(|waiver| waiver["path"] == path).count(), 18);
}

#[test]
fn a_waiver_is_named_even_where_there_is_no_room_for_its_finding() {
    let repo = overflowing(30);
    let path = waive(repo.sized(&[("p0/AGENTS.md", 4010)]));
    for package in 1..30 {
        repo.sized(&[(&format!("p{package}/AGENTS.md"), 4010 + 400 * package)]);
    }
    for format in ["human", "markdown"] {
        repo.stage().run(&format!("check --format {format}")).exits(1).says(&format!("release-day ({path})"));
    }
}
