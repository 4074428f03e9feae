//! Compares us with the real Codex on seeded random repositories.
//!
//! `CODEX_BIN` names the program, `CODEX_CASES` how many repositories, and `CODEX_SEED` the first seed.

use std::collections::BTreeMap;
use std::env;
use std::process::Stdio;

use fastrand::Rng;
use serde_json::Value;

use crate::support::random::{self, pick};
use crate::support::{BINARY, Repo, Run, project_path};

/// `codex debug prompt-input` calls no model. These keep Codex from reaching for anything else.
const OFFLINE: &str = "model_provider = 'offline'
model_providers.offline = { name = 'offline', base_url = 'http://127.0.0.1:9/v1' }
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
";
const GLOBAL_SEPARATOR: &str = "\n\n--- project-doc ---\n\n";

fn number(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Everything that Codex loads, the global file first, or `None` if it refuses to start.
fn ask_codex(repo: &Repo, flags: &[&str]) -> Option<String> {
    let program = env::var_os("CODEX_BIN").map_or("codex".into(), |path| project_path("").join(path));
    let mut codex = repo.command(program);
    codex.env("CODEX_HOME", repo.home().join(".codex")).args(flags).args(["debug", "prompt-input", "hi"]);
    let run = Run::of(codex.stdin(Stdio::null()));
    if run.code == 1 {
        return None;
    }
    let prompt = run.exits(0).json();
    let parts = prompt.as_array().unwrap().iter().filter_map(|item| item["content"].as_array()).flatten();
    let block =
        parts.filter_map(|part| part["text"].as_str()).find(|text| text.starts_with("# AGENTS.md instructions"));
    let inner =
        block.map(|block| block.split_once("<INSTRUCTIONS>\n").unwrap().1.rsplit_once("\n</INSTRUCTIONS>").unwrap().0);
    Some(inner.unwrap_or("").to_owned())
}

/// Writes `$CODEX_HOME`, and returns the flags for Codex and for us.
fn personalise(rng: &mut Rng, repo: &Repo, is_personal: bool) -> (Vec<&'static str>, Vec<&'static str>) {
    let home = repo.home().join(".codex");
    let trust = pick(rng, &["trusted", "trusted", "trusted", "trusted", "trusted", "none", "none", "untrusted"]);
    let mut config = OFFLINE.to_owned();
    if trust != "none" {
        config += &format!("projects.{:?}.trust_level = '{trust}'\n", repo.dir);
    }
    if !is_personal {
        repo.write(home.join("config.toml"), config);
        return (Vec::new(), vec!["--trust", trust]);
    }
    if rng.bool() {
        let markers = pick(rng, &["'.git', 'package.json'", "'package.json'", "", "'.codex', '.git'", "'ld', 'x.md'"]);
        config += &format!("project_root_markers = [{markers}]\n");
    }
    if rng.bool() {
        config += random::config(rng).trim_start_matches('\u{feff}');
    }
    repo.write(home.join("config.toml"), config);
    for name in ["AGENTS.md", "AGENTS.override.md"].into_iter().filter(|_| rng.u8(..3) == 0).collect::<Vec<_>>() {
        repo.write(home.join(name), pick(rng, &["", " \n", "\nglobal text\n", "more global text"]));
    }
    let profile = if rng.u8(..4) == 0 { vec!["--profile", "work"] } else { Vec::new() };
    repo.write(home.join("work.config.toml"), format!("project_doc_max_bytes = {}", rng.u8(..40)));
    (profile.clone(), [profile, vec!["--user-config"]].concat())
}

/// Returns our outcome, once it is known to be Codex's.
fn compare(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let repo = random::repository(rng);
    random::check_out_again(&repo);
    let (codex_flags, mut flags) = personalise(rng, &repo, seed % 2 == 1);
    if seed.is_multiple_of(3) {
        repo.write(repo.dir.join(pick(rng, random::DIRS)).join("AGENTS.override.md"), random::content(rng));
        flags.push("--worktree");
    }
    let here = repo.at(pick(rng, random::DIRS));
    let show = |output| Run::of(here.command(BINARY).args(["show", output]).args(&flags));
    let run = show("--format=json");
    let chain = if run.code == 2 {
        run.says(".codex/config.toml");
        serde_json::json!({ "outcome": "refuses" })
    } else {
        run.json()
    };
    let outcome = chain["outcome"].as_str().unwrap().to_owned();
    if outcome == "unknown" {
        assert!(
            chain["problems"][0]["message"].as_str().unwrap().contains("outside the project"),
            "seed {seed}: {chain}"
        );
        return outcome;
    }
    let ours = (outcome != "refuses").then(|| {
        let global = chain["outside_budget"].as_array().unwrap().iter().find(|layer| layer["kind"] == "global");
        let global = global.map(|layer: &Value| {
            let text = std::fs::read_to_string(layer["path"].as_str().unwrap()).unwrap().trim().to_owned();
            assert_eq!(layer["bytes"], text.len());
            text
        });
        let parts: Vec<_> = global.into_iter().chain([show("--text").stdout]).filter(|part| !part.is_empty()).collect();
        parts.join(GLOBAL_SEPARATOR)
    });
    assert_eq!(ours, ask_codex(&here, &codex_flags), "seed {seed}");
    outcome
}

#[test]
#[ignore = "needs Codex"]
fn we_load_what_codex_loads() {
    let (first, count) = (number("CODEX_SEED", 0), number("CODEX_CASES", 300));
    let mut outcomes: BTreeMap<String, u64> = BTreeMap::new();
    for seed in first..first + count {
        *outcomes.entry(compare(seed)).or_default() += 1;
    }
    println!("no mismatch in {count} repositories: {outcomes:?}");
    assert!(count < 50 || outcomes["loads"] > count / 2, "too few chains load anything");
}
