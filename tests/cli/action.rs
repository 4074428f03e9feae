//! The GitHub Action, with event payloads and checkouts as GitHub makes them.

use crate::support::{Repo, Run, project_text};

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
    let action = project_text("action.yml");
    let step = action.rsplit_once("run: |\n").unwrap().1;
    assert!(!step.contains("${{"));
    let mut bash = origin.at("../ci").command("bash");
    bash.args(["-eo", "pipefail", "-c", step])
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
