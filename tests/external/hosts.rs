//! The documented CI recipes, run in checkouts as their hosts make them.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::support::{Repo, Run, code_block};

/// `topic` forked before `main` gained overflow, and adds `size` bytes in `new`. `HEAD` is their trial merge.
fn trial_merge(size: usize) -> Repo {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    repo.git("branch topic");
    repo.sized(&[("old/AGENTS.md", 40_000)]).commit().git("checkout -q topic");
    repo.sized(&[("new/AGENTS.md", size), ("new/code", 1)]).commit();
    repo.sh("git checkout -q --detach main; git merge -q --no-ff topic").exits(0);
    repo
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_gitlab_job_blames_only_the_merge_request() {
    let job = code_block("docs/integrations.md", "## GitLab");
    Repo::plain().write("job.yml", &job).sh("check-jsonschema --builtin-schema vendor.gitlab-ci job.yml").exits(0);
    assert!(job.contains("- if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"));
    let script = job.split_once("script:\n").unwrap().1.lines().map_while(|line| line.strip_prefix("    - "));
    let script = format!("cargo() {{ echo \"built in $PWD.\"; }}\n{}", script.collect::<Vec<_>>().join("\n"));

    let diff_base = "CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git merge-base main topic)";
    let merged_results = format!("{diff_base} CI_MERGE_REQUEST_TARGET_BRANCH_SHA=$(git rev-parse main)");
    let ordinary = format!("git checkout -q topic; {diff_base} CI_MERGE_REQUEST_TARGET_BRANCH_SHA=");
    for (pipeline, size, blamed) in [
        (merged_results.as_str(), 10, None),
        (&merged_results, 40_000, Some("new/AGENTS.md")),
        (&ordinary, 40_000, Some("new/AGENTS.md")),
        ("git checkout -q main", 10, None),
    ] {
        let repo = trial_merge(size);
        repo.sh(&format!("{pipeline}\n{script}")).exits(blamed.is_some().into()).says("built in /.");
        let report: Vec<Value> = serde_json::from_slice(&repo.read("codex-budget.json")).unwrap();
        let paths: Vec<_> = report.iter().map(|issue| issue["location"]["path"].as_str().unwrap()).collect();
        assert_eq!(paths, Vec::from_iter(blamed), "{pipeline}");
    }
}

/// GitHub's three calls for the comments of pull request 7, with one comment to a page.
fn answer(mut stream: &UnixStream, comments: &mut Vec<Value>) {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")).map_or(0, |n| n.parse().unwrap());
    let sent: Value = serde_json::from_reader(reader.take(length)).unwrap_or_default();
    let (method, rest) = head[0].split_once(" /repos/example/project/issues/").unwrap();
    let number = |after| rest.split_once(after).and_then(|(_, rest)| rest.split([' ', '&']).next()?.parse().ok());
    let (mut link, mut body) = (String::new(), json!({}));
    match (method, rest.starts_with("7/comments")) {
        ("GET", true) => {
            let page: usize = number("?page=").unwrap_or(1);
            body = json!([comments[page - 1]]);
            if page < comments.len() {
                let next =
                    format!("http://api.github.localhost/repos/example/project/issues/7/comments?page={}", page + 1);
                link = format!("Link: <{next}>; rel=\"next\"\r\n");
            }
        }
        ("POST", true) => comments.push(comment(comments.len(), "github-actions[bot]", &sent["body"])),
        ("PATCH", false) => comments[number("comments/").unwrap()]["body"] = sent["body"].clone(),
        _ => panic!("unknown request {}", head[0]),
    }
    write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nConnection: close\r\n{link}\r\n{body}")
        .unwrap();
}

fn comment(id: usize, login: &str, body: &Value) -> Value {
    json!({ "id": id, "user": { "login": login }, "body": body })
}

#[test]
#[ignore = "needs gh"]
fn the_pull_request_gets_one_comment_that_is_updated() {
    let others = [
        comment(0, "contributor", &json!("<!-- codex-budget --> pasted")),
        comment(1, "github-actions[bot]", &json!("another workflow's")),
    ];
    let (comments, api) = (Arc::new(Mutex::new(others.to_vec())), Repo::plain());
    let (listener, stored) = (UnixListener::bind(api.dir.join("socket")).unwrap(), comments.clone());
    thread::spawn(move || listener.incoming().for_each(|stream| answer(&stream.unwrap(), &mut stored.lock().unwrap())));
    // With this, gh sends every request to the mock.
    api.write("config.yml", format!("version: '1'\nhttp_unix_socket: {}\n", api.dir.join("socket").display()));

    let step = code_block("docs/integrations.md", "### One pull request comment");
    let post = |repo: Repo| {
        let mut bash = repo.command("bash");
        let path = bash.get_envs().find(|(name, _)| *name == "PATH").unwrap().1.unwrap().to_owned();
        bash.env_clear().env("PATH", path).env("HOME", repo.home()).env("RUNNER_TEMP", repo.home());
        bash.env("GH_CONFIG_DIR", &api.dir).envs([("GH_HOST", "github.localhost"), ("GH_TOKEN", "dummy")]);
        bash.envs([("GH_NO_UPDATE_NOTIFIER", "1"), ("GH_TELEMETRY", "false"), ("DO_NOT_TRACK", "1")]);
        bash.envs([("GITHUB_REPOSITORY", "example/project"), ("NUMBER", "7")]);
        let code = Run::of(bash.args(["-ec", step.split_once("run: |\n").unwrap().1])).code;
        let comments = comments.lock().unwrap();
        assert_eq!((&comments[..2], comments.len()), (&others[..], 3));
        (code, comments[2]["body"].as_str().unwrap().to_owned())
    };
    let (code, blocked) = post(trial_merge(40_000));
    assert!(code == 0 && blocked.contains("7,332") && !blocked.contains("old/"), "{blocked}");
    let (code, mended) = post(trial_merge(10));
    assert!(code == 0 && !mended.contains("7,332"), "{mended}");
    // A check that could not run leaves the last report alone.
    assert_eq!(post(Repo::with(&[])), (1, mended));
}
