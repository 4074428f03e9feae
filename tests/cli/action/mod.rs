//! The GitHub Action, with event payloads and checkouts as GitHub makes them.

mod build;

use serde_json::json;

use crate::support::{Repo, Run, project_text};

/// The script of a step of `action.yml`. No expression may be pasted into one.
fn step(name: &str) -> String {
    let action = project_text("action.yml");
    let rest = action.split_once(&format!("- name: {name}")).unwrap().1.split_once("run: |").unwrap().1;
    let script: String = rest.split_inclusive('\n').skip(1).map_while(|line| line.strip_prefix("        ")).collect();
    assert!(!script.contains("${{"));
    script
}

/// Main has old overflow in `old`. The branch `topic` adds overflow in `new`.
fn origin() -> Repo {
    let repo = Repo::with(&[("readme", 1)]);
    repo.sized(&[("old/AGENTS.md", 40_000), ("old/code", 1)]).commit().git("checkout -qb topic");
    repo.sized(&[("new/AGENTS.md", 33_000), ("new/code", 1)]).commit().write("readme", "more").commit();
    repo.git("checkout -qb trial main");
    repo.git("merge -q --no-ff topic");
    repo.git("checkout -q main");
    repo
}

/// Runs the step of `action.yml` itself, in a clone of `branch`.
fn run(origin: &Repo, clone: &str, event: &str, fields: &[(&str, &str)], inputs: &[(&str, &str)]) -> Run {
    origin.sh(&format!("rm -rf ../ci ../summary; git clone -q {clone} file://$PWD ../ci")).exits(0);
    let mut payload = project_text(&format!("fixtures/github-events/{event}.json"));
    for (placeholder, value) in fields {
        let resolved = origin.try_git(&format!("rev-parse --verify -q {value}"));
        payload = payload.replace(
            placeholder,
            if resolved.code == 0 && placeholder.ends_with("SHA") { resolved.stdout.trim() } else { value },
        );
    }
    origin.write("../event.json", payload);
    rerun(origin, event, inputs)
}

fn rerun(origin: &Repo, event: &str, inputs: &[(&str, &str)]) -> Run {
    let mut bash = origin.at("../ci").command("bash");
    bash.args(["-eo", "pipefail", "-c", &step("Judge the change")])
        .env("GITHUB_EVENT_NAME", event)
        .env("GITHUB_EVENT_PATH", "../event.json");
    Run::of(
        bash.env("GITHUB_STEP_SUMMARY", "../summary")
            .envs([("INPUT_BASE", ""), ("INPUT_ARGS", "")])
            .envs(inputs.iter().copied()),
    )
}

#[track_caller]
fn blames_only_the_topic(run: Run) {
    run.exits(1).says("::error file=new/AGENTS.md,line=1,").omits("::error file=old");
}

#[test]
fn a_pull_request_is_judged_on_its_trial_merge_or_its_head() {
    let (origin, fields) = (origin(), [("BASE_SHA", "main"), ("HEAD_SHA", "topic")]);
    blames_only_the_topic(run(&origin, "-b trial --depth 2", "pull_request", &fields, &[]));
    assert!(String::from_utf8(origin.read("../summary")).unwrap().contains("| new (new, compared with the root) |"));
    blames_only_the_topic(run(&origin, "-b topic", "pull_request", &fields, &[]));
    run(&origin, "-b trial --depth 1", "pull_request", &fields, &[]).exits(2).says("fetch-depth: 0");
}

#[test]
fn a_push_is_judged_against_its_old_tip_or_the_default_branch() {
    let (origin, zero) = (origin(), "0".repeat(40));
    let push = |clone, before, after, name| {
        run(&origin, clone, "push", &[("BASE_SHA", before), ("HEAD_SHA", after), ("REF", name)], &[])
    };
    blames_only_the_topic(push("-b topic", &zero, "topic", "refs/heads/topic"));
    push("-b topic", "topic~1", "topic", "refs/heads/topic").exits(0);
    push("-b main", "main~1", "main", "refs/heads/main").exits(1).says("old/AGENTS.md");
    push("-b main", &zero, "main", "refs/heads/main").exits(0).says("::warning");
    push("-b main", "topic", &zero, "refs/heads/topic").exits(0);
    push("-b main --depth 1", "main~1", "main", "refs/heads/main").exits(2).says("fetch-depth: 0");
    push("-b topic --depth 1", &zero, "topic", "refs/heads/topic").exits(2).says("fetch-depth: 0");
}

#[test]
fn a_merge_queue_is_judged_against_its_base() {
    blames_only_the_topic(run(
        &origin(),
        "-b trial",
        "merge_group",
        &[("BASE_SHA", "main"), ("HEAD_SHA", "trial")],
        &[],
    ));
}

#[test]
fn other_events_judge_everything_and_inputs_stay_text() {
    let origin = origin();
    let dispatch = |inputs: &[(&str, &str)]| run(&origin, "-b topic", "workflow_dispatch", &[], inputs);
    dispatch(&[]).exits(1).says("::error file=old");
    blames_only_the_topic(dispatch(&[("INPUT_BASE", "origin/main")]));
    dispatch(&[("INPUT_ARGS", "--exclude old\n--exclude n*")]).exits(0);
    dispatch(&[("INPUT_BASE", "$(touch ../ran)"), ("INPUT_ARGS", "--exclude=$(touch${IFS}../ran)")]).exits(2);
    assert!(!origin.dir.join("../ran").exists());
}

#[test]
fn a_forks_pull_request_target_gets_advice_that_works() {
    let origin = origin();
    origin.sh("git update-ref refs/pull/7/head topic; git branch -qD topic trial").exits(0);
    let fields = [("BASE_SHA", "main"), ("HEAD_SHA", "refs/pull/7/head")];
    let refusal = run(&origin, "-b main", "pull_request_target", &fields, &[]).exits(2).omits("fetch-depth");
    origin.at("../ci").sh(refusal.stderr.split('`').nth(1).unwrap()).exits(0);
    blames_only_the_topic(rerun(&origin, "pull_request_target", &[]));
    run(&origin, "-b main --depth 1", "pull_request_target", &fields, &[])
        .exits(2)
        .says("pull/7/head")
        .says("fetch-depth");
}

#[test]
fn a_base_that_only_the_remote_has_is_named() {
    let dispatch = |clone, base| run(&origin(), clone, "workflow_dispatch", &[], &[("INPUT_BASE", base)]).exits(2);
    dispatch("-b topic", "main").says("`base: origin/main`");
    dispatch("-b topic", "nowhere").says("unknown revision 'nowhere'").omits("origin/");
    dispatch("-b topic --depth 1", "main").says("fetch-depth: 0");
}

#[test]
fn sarif_links_the_lost_text_and_leaves_the_line_hash_to_the_upload() {
    let repo = Repo::with(&[("AGENTS.md", 10_000), ("a/AGENTS.md", 10_000)]);
    let result = |command| repo.run(command).json()["runs"][0]["results"][0].take();
    repo.sized(&[("AGENTS.md", 30_000)]).stage();
    let edit = result("check --format sarif");
    assert!(edit["message"]["text"].as_str().unwrap().ends_with("\n[The lost text begins here](1)"), "{edit}");
    assert_eq!(edit["relatedLocations"][0]["id"], 1);
    assert_eq!(Vec::from_iter(edit["partialFingerprints"].as_object().unwrap().keys()), ["codexBudget/v1"]);

    // A link with no location behind it is invalid.
    let whole = result("doctor --format sarif");
    assert_eq!((&whole["relatedLocations"], whole["message"].to_string().contains("](1)")), (&json!([]), false));
}
