//! No policy switches the gate off by accident or in silence.

use serde_json::json;

use super::{assert_overflows, overflows};
use crate::support::{CONFIG, POLICY, Repo};

const LOOSENED: &str = "loosened .codex-budget.toml";

#[test]
fn a_directory_that_is_taken_back_is_judged_though_it_is_no_scope() {
    let repo = Repo::with(&[("v/AGENTS.md", 100), ("v/ours/code", 1)]);
    repo.write(POLICY, "exclude = ['v', '!v/ours']").commit().sized(&[("v/AGENTS.md", 40_000)]);
    assert_overflows(&repo, 1, json!([["error", ["v"], 7232]]));
    repo.run("doctor").exits(1);
    repo.git("mv v/ours v/theirs");
    assert_overflows(&repo, 0, json!([]));
}

#[test]
fn excluding_the_root_leaves_the_directories_below_it_judged() {
    let repo = Repo::with(&[("AGENTS.md", 100), ("src/code", 1)]);
    repo.write(POLICY, "exclude = ['.']").commit().sized(&[("AGENTS.md", 40_000)]);
    assert_overflows(&repo, 1, json!([["error", ["."], 7232]]));
    repo.git("rm -rq src");
    assert_overflows(&repo, 0, json!([]));
}

#[test]
fn the_change_that_leaves_a_pattern_unmatched_is_told() {
    for name in ["web/AGENTS.md", "web/code"] {
        let repo = Repo::with(&[("AGENTS.md", 100), ("code", 1), (name, 100)]);
        repo.write(POLICY, "directories = ['web']").commit().git("mv web frontend");
        assert_eq!(repo.findings("check"), ["warning unmatched-pattern .codex-budget.toml"], "{name}");
        repo.run("hook --strict").exits(1).says("web");
    }
}

#[test]
fn overriding_a_lower_project_limit_is_a_loosening() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    repo.limit("", 10_000).commit().write(POLICY, "max-bytes = 32768").sized(&[("AGENTS.md", 20_000)]);
    repo.stage().run("hook").exits(0).says(LOOSENED);
}

#[test]
fn hiding_a_fallback_is_a_loosening() {
    let repo = Repo::with(&[("TEAM.md", 100)]);
    repo.write(CONFIG, "project_doc_fallback_filenames = ['TEAM.md']").commit();
    repo.write(POLICY, "fallback-filenames = ['OTHER.md']").sized(&[("TEAM.md", 40_000)]);
    repo.stage().run("hook").exits(0).says(LOOSENED);
}

#[test]
fn a_policy_that_changes_no_verdict_is_no_loosening() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    repo.write(POLICY, "max-bytes = 50000").sized(&[("AGENTS.md", 200)]).stage().run("hook").passes_in_silence();
}

fn overflow_that_excuses_itself() -> Repo {
    let repo = Repo::with(&[("a/AGENTS.md", 100)]);
    repo.write(POLICY, "max-bytes = 1000").commit().write(POLICY, "exclude = ['a']").sized(&[("a/AGENTS.md", 40_000)]);
    repo.stage().run("check").exits(0).says(LOOSENED);
    repo
}

#[test]
fn a_policy_can_be_taken_from_a_file() {
    let repo = overflow_that_excuses_itself();
    repo.write("../pinned.toml", "max-bytes = 30000");
    assert_eq!(overflows(&repo, "check --policy ../pinned.toml"), json!([["error", ["a"], 10_000]]));
    assert_eq!(overflows(&repo.at("a"), "check --policy ../../pinned.toml"), json!([["error", ["a"], 10_000]]));
    repo.run("check --policy ../pinned.toml --max-bytes 50000").exits(0).omits(LOOSENED);
    repo.run("check --policy ../absent.toml").exits(2).says("absent.toml");
    repo.write("../pinned.toml", "\nmax_bytes = 1").run("check --policy ../pinned.toml").exits(2).says("pinned.toml:2");
}

#[test]
fn a_policy_can_be_taken_from_a_revision() {
    let repo = overflow_that_excuses_itself();
    assert_eq!(overflows(&repo, "check --policy-rev HEAD"), json!([["error", ["a"], 39_000]]));
    // That commit has no policy, so the defaults hold.
    assert_eq!(overflows(&repo, "hook --policy-rev HEAD~1"), json!([["error", ["a"], 7232]]));
    repo.run("check --policy-rev absent").exits(2).says("absent");
    repo.write("../pinned.toml", "").run("check --policy-rev HEAD --policy ../pinned.toml").exits(2);
}

#[test]
fn a_fallback_that_codex_would_drop_is_reported() {
    let repo = Repo::with(&[("GUIDE.md", 100)]);
    repo.write(POLICY, "fallback-filenames = ['./GUIDE.md']").stage();
    for command in ["check", "doctor"] {
        assert_eq!(repo.findings(command), ["warning ignored-fallback .codex-budget.toml"], "{command}");
        repo.run(command).exits(0).says("./GUIDE.md");
    }
}

fn two_files_that_fit_only_apart(marker: &str) -> Repo {
    let repo = Repo::with(&[("AGENTS.md", 20_000), ("a/AGENTS.md", 100), ("a/code", 1), ("code", 1)]);
    repo.write(POLICY, format!("root-markers = ['{marker}']")).sized(&[("a/AGENTS.md", 20_000)]).stage();
    repo
}

#[test]
fn a_root_marker_that_matches_nowhere_is_reported() {
    let repo = two_files_that_fit_only_apart(".GIT");
    for command in ["check", "doctor"] {
        let findings = repo.findings(command);
        assert!(findings.contains(&"warning unmatched-pattern .codex-budget.toml".into()), "{command}: {findings:?}");
        repo.run(command).says(".GIT");
    }
    repo.commit().sized(&[("a/AGENTS.md", 21_000)]).stage().run("hook --strict").exits(1);
}

#[test]
fn a_root_marker_may_end_in_a_slash() {
    let [plain, slashed] = [".git", ".git/"].map(two_files_that_fit_only_apart);
    assert_overflows(&slashed, 1, json!([["error", ["a"], 7232]]));
    assert_eq!(slashed.json("check")["findings"], plain.json("check")["findings"]);
}
