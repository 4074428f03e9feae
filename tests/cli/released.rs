//! What the first release offered is still there: its commands, flags, hook ids, exit codes and JSON.
//!
//! `RECORD_FROM=/path/to/git-codex-budget` rewrites `fixtures/released` from that binary. Hook ids and the Action's
//! inputs are not in a binary, so `RECORD_CHECKOUT` names the checkout that it was built from, by default this one.

use std::path::PathBuf;
use std::{env, fs};

use serde_json::{Value, json};

use crate::support::{BINARY, CONFIG, POLICY, Repo, Run, project_path, project_text, text};

/// Keys that hold sentences for people. Only their type is promised.
const WORDING: &[&str] = &[
    "assumptions",
    "description",
    "harm",
    "help",
    "message",
    "notes",
    "reason",
    "remedy",
    "snippet",
    "standing",
    "summary",
    "text",
    "toolExecutionNotifications",
];

/// Not promised: GitHub computes that hash itself, and warns about ours.
const CORRECTED: &[&str] = &["partialFingerprints"];

/// Lists of alternatives, which may gain any item.
const OPEN_LISTS: &[&str] = &["offers", "remedies", "rules"];

fn without_wording(key: &str, value: &Value) -> Value {
    match value {
        Value::String(_) if WORDING.contains(&key) => json!(""),
        Value::Array(_) if WORDING.contains(&key) => json!([]),
        Value::Array(items) => items.iter().map(|item| without_wording("", item)).collect(),
        Value::Object(fields) => {
            let is_our_version = |key: &str| key == "version" && fields.contains_key("rules");
            let promised = fields.iter().filter(|(key, _)| !CORRECTED.contains(&key.as_str()) && !is_our_version(key));
            promised.map(|(key, field)| (key.clone(), without_wording(key, field))).collect()
        }
        _ => value.clone(),
    }
}

/// In our JSON, GitLab's and SARIF.
fn is_note(item: &Value) -> bool {
    item["severity"] == "note" || item["severity"] == "info" || item["level"] == "note"
}

/// Names the first thing in `recorded` that `actual` has lost or changed.
fn holds(at: &str, recorded: &Value, actual: &Value) -> Result<(), String> {
    match (recorded, actual) {
        (Value::Object(recorded), Value::Object(actual)) => recorded.iter().try_for_each(|(key, field)| {
            let at = format!("{at}/{key}");
            holds(&at, field, actual.get(key).ok_or_else(|| format!("{at} is gone"))?)
        }),
        (Value::Array(recorded), Value::Array(actual)) => {
            let is_open = OPEN_LISTS.iter().any(|key| at.ends_with(&format!("/{key}")));
            let mut wanted = recorded.iter().enumerate().peekable();
            for item in actual {
                let outcome = match wanted.peek() {
                    Some((index, next)) => holds(&format!("{at}/{index}"), next, item),
                    None => Err(format!("{at} gained {item}")),
                };
                match outcome {
                    Ok(()) => _ = wanted.next(),
                    Err(_) if is_open || is_note(item) => {}
                    error => return error,
                }
            }
            wanted.next().map_or(Ok(()), |(_, item)| Err(format!("{at} lost {item}")))
        }
        _ if recorded == actual => Ok(()),
        _ => Err(format!("{at} was {recorded} and is {actual}")),
    }
}

fn binary() -> PathBuf {
    env::var_os("RECORD_FROM").map_or(BINARY.into(), PathBuf::from)
}

/// One line of JSON for each case, named by its `run`.
#[track_caller]
fn compare(name: &str, cases: &[Value]) {
    let path = format!("fixtures/released/{name}.jsonl");
    if env::var_os("RECORD_FROM").is_some() {
        fs::write(project_path(&path), cases.iter().map(|case| format!("{case}\n")).collect::<String>()).unwrap();
    }
    let recorded: Vec<Value> = project_text(&path).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!recorded.is_empty(), "{path} is empty");
    let broken = recorded.iter().filter_map(|old| {
        let new = cases.iter().find(|case| case["run"] == old["run"]).unwrap_or(&Value::Null);
        holds("", old, new).err().map(|error| format!("{}: {error}", old["run"]))
    });
    let broken: Vec<_> = broken.collect();
    assert!(broken.is_empty(), "{path}:\n{}", broken.join("\n"));
}

/// Runs each line, through `sh` so that it can have stdin. Output that is no JSON is wording.
#[track_caller]
fn compare_runs(name: &str, repo: &Repo, lines: &[&str]) {
    let case = |line: &&str| {
        let run = Run::of(repo.command("sh").args(["-c", &format!("exec \"$0\" {line}")]).arg(binary()));
        let output = serde_json::from_str(&run.stdout).unwrap_or(Value::Null);
        json!({"run": line, "exit": run.code, "output": without_wording("", &output)})
    };
    compare(name, &lines.iter().map(case).collect::<Vec<_>>());
}

/// Each flag in a help text, and each of its values as `--flag=value`.
fn offers(help: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in help.lines().filter(|line| line.starts_with(' ')) {
        let begins_entry = line.len() - line.trim_start().len() <= 6;
        match entries.last_mut() {
            Some(entry) if !begins_entry => *entry += line,
            _ => entries.push(line.trim_start().to_owned()),
        }
    }
    let mut offers = Vec::new();
    for entry in entries {
        let head = entry.split("  ").next().unwrap();
        let names: Vec<_> = head.split([' ', ',']).filter(|word| word.starts_with('-')).collect();
        let flat = entry.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some((_, rest)) = flat.split_once("[possible values: ") {
            let values = rest.split(']').next().unwrap().split(", ");
            offers.extend(values.map(|value| format!("{}={value}", names.last().unwrap_or(&"argument"))));
        }
        offers.extend(names.into_iter().map(str::to_owned));
    }
    offers.sort();
    offers
}

#[test]
fn commands_flags_and_their_values() {
    let repo = Repo::plain();
    let help = |arguments: &str| Run::of(repo.command(binary()).args(arguments.split_whitespace())).exits(0).stdout;
    let overview = help("-h");
    let listed = overview.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands = listed.filter(|word| word.starts_with(char::is_alphabetic) && *word != "help");
    let case = |command: &str| json!({"run": command, "offers": offers(&help(&format!("{command} -h")))});
    compare("commands", &commands.chain([""]).map(case).collect::<Vec<_>>());
}

#[test]
fn hook_ids_and_the_actions_inputs() {
    let checkout = env::var_os("RECORD_CHECKOUT").map_or(project_path(""), PathBuf::from);
    let yaml = |file| yaml_rust2::YamlLoader::load_from_str(&fs::read_to_string(checkout.join(file)).unwrap()).unwrap();
    let case = |run: Option<&str>, mut offers: Vec<Option<&str>>| {
        offers.sort();
        json!({"run": run, "offers": offers})
    };
    let (hooks, action) = (yaml(".pre-commit-hooks.yaml"), yaml("action.yml"));
    let hooks = hooks[0].as_vec().unwrap().iter().map(|hook| {
        case(hook["id"].as_str(), hook["stages"].as_vec().unwrap().iter().map(|stage| stage.as_str()).collect())
    });
    let inputs = case(Some("action"), action[0]["inputs"].as_hash().unwrap().keys().map(|key| key.as_str()).collect());
    compare("integrations", &hooks.chain([inputs]).collect::<Vec<_>>());
}

#[test]
fn a_staged_overflow() {
    let repo = Repo::with(&[("AGENTS.md", 10_000), ("web/AGENTS.md", 10_000), ("web/code", 1), ("code", 1)]);
    repo.write("web/AGENTS.md", text("web", 24_000) + "# Testing\nRun them.\n").stage();
    let lines = [
        "--format json",
        "check --format sarif",
        "check --format gitlab",
        "check --format github",
        "check --format markdown",
        "check --max-bytes 50000 --format json",
        "check --exclude web --format json",
        "check --harness shipfox-pi --strict",
        "check --trust untrusted",
        "check --worktree --color never --all",
        "check no-such-revision",
        "check --no-such-flag",
        "hook --mode change",
        "diff --format json",
        "diff --exit-code --patch",
        "show web/code --format json",
        "show web --rev HEAD --eol crlf --format json",
        "show web --project-root web --format json",
        "doctor --format json",
        "doctor --rev HEAD",
    ];
    compare_runs("staged", &repo, &lines);
}

#[test]
fn a_history_and_its_pushes() {
    let repo = Repo::with(&[("AGENTS.md", 1000), ("code", 1)]);
    repo.git("update-ref refs/remotes/origin/main HEAD");
    for size in [33_000, 34_000, 2000] {
        repo.sized(&[("AGENTS.md", size)]).commit();
    }
    let [old, new] = ["HEAD~3", "HEAD~2"].map(|revision| repo.git(&format!("rev-parse {revision}")));
    repo.write("../push", format!("refs/heads/main {new} refs/heads/main {old}\n"));
    let lines = [
        "log --format json",
        "log HEAD~1..HEAD --format json",
        "check HEAD~3...HEAD~2",
        "check HEAD~2..HEAD~1",
        "check HEAD~2 HEAD~1 --block-on new --format json",
        "check HEAD~2 HEAD~1 --block-on new --fail-on warning",
        "check HEAD~1 HEAD~1 --block-on any",
        "check HEAD~1",
        "hook pre-push origin url --format json < ../push",
        "missing --format json",
    ];
    compare_runs("history", &repo, &lines);
}

#[cfg(unix)]
#[test]
fn configs_links_and_the_lesser_rules() {
    let repo = Repo::new();
    repo.write(
        CONFIG,
        "project_doc_fallback_filenames = ['TEAM.md', 'a/b.md']\ndeveloper_instructions = 'Be brief.'\n",
    )
    .write(".agents/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ship it.\n---\n")
    .write(".agents/skills/bare/SKILL.md", "No front matter.\n")
    .sized(&[("docs/rules.md", 200), ("team/TEAM.md", 80), ("hidden/AGENTS.md", 80)])
    .sized(&[("team/code", 1), ("hidden/code", 1), ("broken/code", 1), ("away/code", 1)])
    .link("AGENTS.md", "docs/rules.md")
    .link("away/AGENTS.md", "/outside")
    .write("hidden/AGENTS.override.md", "")
    .write("broken/.codex/config.toml", "oops\n")
    .commit();
    let lines = ["scan --format json", "doctor --format json", "show team --format json", "show broken", "show away"];
    compare_runs("layout", &repo, &lines);
}

#[test]
fn the_policy_file_the_rules_and_installing() {
    let repo = Repo::with(&[("AGENTS.md", 100), ("src/TEAM.md", 21_000), ("src/code", 1), ("vendor/code", 1)]);
    repo.write(POLICY, project_text("fixtures/formats/1/codex-budget.toml")).commit();
    let lines = [
        "show src --format json",
        "doctor --format json",
        "explain --format json",
        "explain no-such-rule",
        "install --dry-run --format json",
        "install --stage pre-push --format json",
        "uninstall --format json",
        "completions bash",
        "man",
        "--version",
    ];
    compare_runs("policy", &repo, &lines);
}

#[test]
fn the_comparison_allows_only_additions() {
    let recorded = json!({"passed": true, "findings": [{"severity": "warning", "line": 1}]});
    let (warning, note) = (&recorded["findings"][0], json!({"severity": "note"}));
    assert_eq!(holds("", &recorded, &json!({"passed": true, "findings": [warning, note], "new": 1})), Ok(()));
    for broken in [
        json!({"findings": [warning]}),
        json!({"passed": false, "findings": [warning]}),
        json!({"passed": true, "findings": [note]}),
        json!({"passed": true, "findings": [warning, warning]}),
        json!({"passed": true, "findings": [{"severity": "warning", "line": 2}]}),
    ] {
        assert!(holds("", &recorded, &broken).is_err(), "{broken}");
    }
}
