//! What the real Codex did, as recorded in `fixtures/conformance.json`.

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{BINARY, Repo, Run, project_text};

/// Codex refuses these over settings that have nothing to do with the budget, which we do not validate.
const UNVALIDATED: [&str; 6] = [
    "unrelated-key-wrong-type",
    "unrelated-key-bad-enum",
    "unrelated-key-retired-value",
    "unrelated-key-new-in-latest",
    "misplaced-under-features",
    "misplaced-under-agents",
];

pub fn build(case: &Value) -> Repo {
    let repo = Repo::new();
    for (path, spec) in case["files"].as_object().unwrap() {
        if let Some(target) = spec["link"].as_str() {
            repo.link(path, target);
        } else if let Some(hex) = spec["hex"].as_str() {
            let bytes = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap());
            repo.write(path, bytes.collect::<Vec<_>>());
        } else if let Some(unit) = spec["repeat"][0].as_str() {
            repo.write(path, unit.repeat(spec["repeat"][1].as_u64().unwrap() as usize));
        } else if spec["executable"] == true {
            repo.script(path, spec["text"].as_str().unwrap());
        } else {
            repo.write(path, spec["text"].as_str().unwrap());
        }
    }
    repo.commit();
    repo
}

#[test]
fn every_case_gives_what_codex_gave_from_the_index_a_tree_and_the_disk() {
    let cases: Vec<Value> = serde_json::from_str(&project_text("fixtures/conformance.json")).unwrap();
    assert_eq!(cases.len(), 176);
    for case in &cases {
        let (repo, name, expected) = (build(case), case["name"].as_str().unwrap(), &case["expect"]);
        let trust = case["trust"].as_str().unwrap_or("trusted");
        let mut flags = vec!["--trust", trust];
        if let Some(config) = case["user_config"].as_str() {
            let entry = format!("projects.{:?}.trust_level = {trust:?}\n", repo.dir);
            repo.write(
                repo.home().join(".codex/config.toml"),
                if trust == "none" { String::new() } else { entry } + config,
            );
            flags = vec!["--user-config"];
        }
        for source in [None, Some("--rev=HEAD"), Some("--worktree")] {
            let show = |output| {
                let cwd = format!("./{}", case["cwd"].as_str().unwrap());
                Run::of(repo.command(BINARY).args(["show", &cwd, output]).args(&flags).args(source))
            };
            let chain = show("--format=json").json();
            let outcome = match name {
                "link-outside-missing" => "unknown",
                _ if UNVALIDATED.contains(&name) => "loads",
                _ => expected["outcome"].as_str().unwrap(),
            };
            assert_eq!(chain["outcome"], outcome, "{name} {source:?}");
            if outcome != expected["outcome"] {
                continue;
            }
            let text = show("--text").exits(i32::from(outcome == "refuses")).stdout;
            match expected["text_sha256"].as_str() {
                Some(hash) => {
                    let actual: String = Sha256::digest(&text).iter().map(|byte| format!("{byte:02x}")).collect();
                    assert_eq!(actual, hash, "{name} {source:?}");
                }
                None => assert_eq!(text, expected["text"].as_str().unwrap_or(""), "{name} {source:?}"),
            }
            assert_eq!(chain["rendered_bytes"].as_u64(), (outcome != "refuses").then_some(text.len() as u64), "{name}");
        }
    }
}
