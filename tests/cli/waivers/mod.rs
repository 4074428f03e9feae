//! `waive`, and what its files are worth to each way of judging a change.

mod merges;
mod renames;

use serde_json::{Value, json};

use crate::support::{BINARY, POLICY, Repo, Run, column, project_text};

const DIR: &str = ".codex-budget/waivers";
const ROOT: usize = 20_000;

/// `a` and `b` lose 7,232 bytes each.
fn overflowing() -> Repo {
    Repo::with(&[("AGENTS.md", ROOT), ("a/AGENTS.md", 20_000), ("b/AGENTS.md", 20_000), ("a/code", 1), ("b/code", 1)])
        .installed()
}

fn grow(repo: &Repo, bytes: usize) -> &Repo {
    repo.sized(&[("AGENTS.md", ROOT + bytes)]).stage()
}

/// Returns the waiver's path.
#[track_caller]
fn waive(repo: &Repo, arguments: &str) -> String {
    repo.run(&format!("waive {arguments} --reason urgent --format json")).exits(0).json()["path"]
        .as_str()
        .unwrap()
        .into()
}

fn land_waived(repo: &Repo, files: &[(&str, usize)]) -> String {
    let path = waive(repo.sized(files).stage(), "");
    repo.try_commit().exits(0);
    path
}

fn amounts(repo: &Repo, arguments: &str) -> Value {
    let waiver = repo.json(&format!("waive {arguments} --reason why --dry-run"));
    waiver["amounts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| json!([each["rule"], each["path"], each["amount"]]))
        .collect()
}

#[test]
fn a_blocked_commit_lands_with_a_waiver_and_the_next_is_blocked_again() {
    let repo = overflowing();
    let blocked = grow(&repo, 26).try_commit().exits(1).stderr;
    assert!(blocked.lines().last().unwrap().contains("`git codex-budget waive --reason TEXT`"), "{blocked}");
    assert_eq!(amounts(&repo, ""), json!([["overflow", "a", 26], ["overflow", "b", 26]]));
    assert!(!repo.dir.join(DIR).exists());

    let path = waive(&repo, "");
    assert_eq!(repo.git("status --short"), format!("A  {path}\nM  AGENTS.md"));
    let findings = &repo.json("check --fail-on note")["findings"];
    assert_eq!(column(findings, "severity"), json!(["note", "note"]));
    assert_eq!(findings[0]["waiver"], json!({ "path": path, "reason": "urgent" }));
    for format in ["human", "markdown", "sarif", "github", "gitlab"] {
        repo.run(&format!("check --fail-on note --format {format}")).exits(0).says("urgent");
    }
    repo.try_commit().exits(0).says("urgent");
    repo.run("check HEAD~1 HEAD").exits(0);
    repo.run("doctor").exits(1).omits("waive");
    grow(&repo, 27).try_commit().exits(1).omits("urgent");
}

#[test]
fn a_waiver_counts_up_to_its_amounts_and_several_add_up() {
    let repo = overflowing();
    waive(grow(&repo, 26), "");
    grow(&repo, 20).run("check").exits(0);
    grow(&repo, 30).run("check").exits(1).says("too small by 4; waive again").says("trim 4 bytes");
    assert_eq!(amounts(&repo, ""), json!([["overflow", "a", 4], ["overflow", "b", 4]]));
    waive(&repo, "");
    repo.run("check").exits(0);
    repo.sized(&[("c/AGENTS.md", 12_739)]).stage();
    assert_eq!(amounts(&repo, ""), json!([["overflow", "c", 1]]));
}

#[test]
fn a_small_waiver_makes_no_directory_one_that_lost_bytes_before() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    waive(repo.sized(&[("AGENTS.md", 32_769)]).stage(), "");
    repo.sized(&[("AGENTS.md", 40_000)]).stage().run("check --block-on new").exits(1);
}

#[test]
fn renaming_copying_or_editing_revives_no_waiver() {
    let repo = overflowing();
    let path = land_waived(&repo, &[("AGENTS.md", ROOT + 26)]);
    for edit in ["mv $old $new", "cp $old $new", "echo '# again' >> $old", "sed s/urgent/again/ $old > $new; rm $old"] {
        repo.sh(&format!("git reset -q --hard; old={path} new={DIR}/new.toml; {edit}")).exits(0);
        grow(&repo, 52).run("check").exits(1);
    }
    repo.git("reset -q --hard");
    let path = waive(grow(&repo, 36), "");
    repo.write(format!("{DIR}/copy.toml"), repo.read(&path));
    grow(&repo, 37).run("check").exits(1);
}

#[test]
fn the_same_words_on_another_day_are_another_waiver() {
    let repo = overflowing();
    assert_ne!(land_waived(&repo, &[("AGENTS.md", ROOT + 26)]), land_waived(&repo, &[("AGENTS.md", ROOT + 52)]));
    repo.run("check HEAD~2 HEAD").exits(0);
}

#[test]
fn reverting_a_trim_needs_a_waiver_of_its_own() {
    let repo = overflowing();
    land_waived(&repo, &[("AGENTS.md", ROOT + 26)]);
    grow(&repo, 0).try_commit().exits(0);
    repo.git("revert --no-commit HEAD");
    repo.try_commit().exits(1);
}

#[test]
fn a_waiver_survives_a_squash_and_a_rebase_unless_the_room_was_used_up() {
    let repo = Repo::with(&[("AGENTS.md", ROOT), ("a/AGENTS.md", 12_700), ("a/code", 1)]).installed();
    repo.git("checkout -qb topic");
    land_waived(&repo, &[("a/AGENTS.md", 12_800)]);
    land_waived(&repo, &[("a/AGENTS.md", 12_900), ("a/new/AGENTS.md", 40)]);
    repo.sh("git checkout -qb squashed main; git merge -q --squash topic").exits(0);
    repo.try_commit().exits(0).says("urgent");

    repo.git("checkout -q main");
    repo.write("other", "x").commit().git("rebase -q main topic");
    repo.run("check main topic").exits(0);
    repo.git("checkout -q main");
    grow(&repo, 50).commit().git("rebase -q main topic");
    repo.run("check main topic").exits(1).says("too small by 50; waive again");
    waive(&repo, "main");
    repo.commit().run("check main topic").exits(0);
}

#[test]
fn two_waived_branches_merge_and_get_no_more_than_their_waivers() {
    let repo = overflowing();
    repo.git("checkout -qb side");
    land_waived(&repo, &[("a/AGENTS.md", 20_100)]);
    repo.git("checkout -q main");
    land_waived(&repo, &[("AGENTS.md", ROOT + 26)]);
    repo.git("merge -q --no-commit side");
    repo.sized(&[("a/AGENTS.md", 20_101)]).try_commit().exits(1);
    repo.sized(&[("a/AGENTS.md", 20_100)]).try_commit().exits(0);
    repo.run("check HEAD~2 HEAD").exits(0);
}

#[test]
fn both_push_hooks_honour_a_waiver_for_commits_that_are_made() {
    for stage in ["pre-push", "pre-receive"] {
        let repo = overflowing();
        repo.sh(
            "git init -q --bare -b main ../server.git; git remote add origin ../server.git; git push -q origin main",
        )
        .exits(0);
        let side = if stage == "pre-push" { repo.clone() } else { repo.at("../server.git") };
        side.run(&format!("install --stage {stage}")).exits(0);
        let base = repo.git("rev-parse --short=12 HEAD");
        grow(&repo, 26).commit().try_git("push origin main").exits(1).says(&format!("waive {base} --reason TEXT"));
        repo.run("waive --reason late").exits(2).says("nothing to waive").says("waive BASE");
        waive(&repo, &base);
        repo.try_commit().exits(0);
        for target in ["main:topic", "main"] {
            repo.try_git(&format!("push origin {target}")).exits(0).says("urgent");
        }
    }
}

#[test]
fn the_action_honours_a_waiver() {
    let repo = overflowing();
    land_waived(&repo, &[("AGENTS.md", ROOT + 26)]);
    repo.run("github-action --base HEAD~1").exits(0).says("::notice").says("urgent").omits("::error");
    repo.run("github-action --base HEAD~1 --no-waivers").exits(1).says("::error");
}

#[test]
fn a_policy_can_refuse_waivers() {
    let repo = overflowing();
    let path = waive(grow(&repo, 26), "");
    repo.run("check --no-waivers").exits(1).says(&format!("{path} counts for nothing"));
    repo.write(POLICY, "waivers = false").stage().run("check").exits(1).omits("waive --reason");
    repo.run("waive --reason please").exits(2).says("waivers = false");
}

#[test]
fn nothing_is_written_without_a_reason_or_an_excess_and_no_other_rule_is_waived() {
    let repo = overflowing();
    repo.run("waive --reason none").exits(2).says("nothing to waive");
    repo.write("a/.codex/config.toml", "oops").stage().run("waive --reason config").exits(2).says("invalid-config");
    Run::of(grow(&repo, 26).command(BINARY).args(["waive", "--reason", " \t"])).exits(2).says("blank");
    assert!(!repo.dir.join(DIR).exists());
    repo.run("check").exits(1).omits("waive");
    repo.run("waive --reason both").exits(0).says("invalid-config still fails");
    repo.run("check").exits(1);
}

#[cfg(unix)]
#[test]
fn a_malformed_waiver_is_an_error_only_in_the_change_that_adds_it() {
    let (repo, path) = (overflowing(), format!("{DIR}/bad.toml"));
    let sample = project_text("fixtures/formats/2/waiver.toml");
    for (text, cause) in [
        ("reason =".to_owned(), ":1: "),
        (sample.replacen("= 26", "= -1", 1), ":6: "),
        (sample.replace("[overflow", "[broken-link"), "`broken-link`"),
        ("id = 'x'\nreason = ' '".to_owned(), "reason is blank"),
        ("id = 'x'\nreason = 'why'".to_owned(), "no amount"),
    ] {
        repo.write(&path, text).stage().run("check").exits(2).says(&path).says(cause);
    }
    repo.link(&path, "../../AGENTS.md").stage().run("check").exits(2).says("not a regular file");
    repo.write(&path, "oops").write(format!("{DIR}/README.md"), "notes").commit();
    land_waived(&repo, &[("AGENTS.md", ROOT + 26)]);
}

#[test]
fn any_reason_and_any_path_come_back_as_text() {
    let (repo, reason) = (Repo::with(&[("AGENTS.md", 10)]), "\"a\\b\"\n[overflow.codex]\x1b[31m\x7f\u{202e}理由");
    let path = if cfg!(windows) { "we'ird]/AGENTS.md" } else { "we\"ird\n/AGENTS.md" };
    repo.write(".gitignore", "*.toml").sized(&[(path, 40_000)]).stage();
    Run::of(repo.command(BINARY).args(["waive", "--reason", reason])).exits(0);
    assert_eq!(repo.json("check")["findings"][0]["waiver"]["reason"], reason);
    repo.run("check").exits(0).omits("\x1b").omits("\u{202e}");
}

#[test]
fn the_name_has_only_whole_words_of_the_reason() {
    let repo = overflowing();
    let path = grow(&repo, 1).json("waive --reason Für/../das-Release")["path"].as_str().unwrap().to_owned();
    assert_eq!(path.rsplit_once('-').unwrap().0, format!("{DIR}/das-release"));
}

#[test]
fn the_first_released_waiver_still_counts_for_both_rules() {
    let repo = Repo::with(&[("AGENTS.md", 40_000), ("a/AGENTS.md", 40), ("a/code", 1)]);
    repo.write(POLICY, "[[budget]]\nfiles = ['/AGENTS.md']\nmax-bytes = 100").commit();
    repo.sized(&[("AGENTS.md", 40_026)]).stage();
    assert_eq!(
        amounts(&repo, ""),
        json!([["overflow", ".", 26], ["overflow", "a", 26], ["over-budget", "AGENTS.md", 26]])
    );
    let sample = project_text("fixtures/formats/2/waiver.toml");
    for text in [format!("\u{feff}{}", sample.replace('\n', "\r\n")), sample] {
        repo.write(format!("{DIR}/sample.toml"), text).stage();
        assert_eq!(repo.findings("check"), ["note overflow AGENTS.md", "note over-budget AGENTS.md"]);
    }
}
