//! Compares us with the real OpenCode on seeded random repositories.
//!
//! `OPENCODE_BIN` names the program, `OPENCODE_CASES` how many repositories, and `OPENCODE_SEED` the first seed.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;

use crate::codex::number;
use crate::mock_api::{self, MockApi};
use crate::support::Repo;
use crate::support::random::{self, DIRS, pick};

const NAMES: [&str; 4] = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md", "AGENTS.override.md"];
const HEADING: &str = "\nInstructions from: ";

fn repository(rng: &mut Rng) -> Repo {
    let repo = Repo::new();
    let names = &NAMES[rng.usize(..3)..];
    for (dir, name) in DIRS.iter().flat_map(|dir| names.iter().map(move |name| (dir, name))) {
        let path = repo.dir.join(dir).join(name);
        match rng.u8(..16) {
            0 => repo.write(path, ""),
            1 => repo.write(path.join("inner"), "text"),
            2 => repo.link(path, "gone.md"),
            3 => repo.link(path, "x.md"),
            4 => repo.write(path, "long line\n".repeat(20_000)),
            5 => repo.write(path, "\u{feff}---\na: b\n---\n@x.md <!-- c -->\r\n"),
            6..=10 => repo.write(path, random::content(rng)),
            _ => &repo,
        };
        repo.write(repo.dir.join(dir).join("x.md"), format!("in {dir}"));
    }
    repo.commit();
    repo
}

/// The path and the text of each file.
fn ask_opencode(api: &MockApi, repo: &Repo, dir: &str) -> Vec<(String, String)> {
    let provider = json!({ "options": { "baseURL": format!("{}/v1", api.url) }, "models": { "mock": {} } });
    // Without skills, nothing follows the last file in the prompt.
    let config = json!({ "provider": { "anthropic": provider }, "permission": { "skill": "deny" }, "snapshot": false });
    let mut opencode = mock_api::command(&repo.at(dir), "OPENCODE_BIN");
    opencode.env("OPENCODE_CONFIG_CONTENT", config.to_string());
    opencode.env("OPENCODE_DISABLE_MODELS_FETCH", "1").env("OPENCODE_DISABLE_AUTOUPDATE", "1");
    let request = api.request_of(opencode.args(["run", "--pure", "--model=anthropic/mock", "--title=test", "hi"]));
    let prompt: String =
        request["system"].as_array().unwrap().iter().filter_map(|part| part["text"].as_str()).collect();
    let files = prompt.split(HEADING).skip(1).map(|file| file.split_once('\n').unwrap());
    files.map(|(path, text)| (path.replace(&format!("{}/", repo.dir.display()), ""), text.to_owned())).collect()
}

#[test]
#[ignore = "needs OpenCode"]
fn we_load_what_opencode_loads() {
    mock_api::isolated(|api| {
        let (first, count) = (number("OPENCODE_SEED", 0), number("OPENCODE_CASES", 12));
        let mut names = BTreeSet::new();
        for seed in first..first + count {
            let rng = &mut Rng::with_seed(seed);
            let (repo, dir) = (repository(rng), pick(rng, DIRS));
            let (paths, texts): (Vec<_>, Vec<_>) = ask_opencode(api, &repo, dir).into_iter().unzip();
            let show = format!("show ./{dir} --harness opencode");
            let chain = repo.json(&show);
            let loaded = chain["files"].as_array().unwrap().iter().filter(|file| file["status"] == "loaded");
            assert_eq!(loaded.map(|file| file["path"].as_str().unwrap()).collect::<Vec<_>>(), paths, "seed {seed}");
            assert_eq!(repo.run(&format!("{show} --text")).stdout, texts.join("\n\n"), "seed {seed}");
            names.extend(paths.iter().filter_map(|path| path.rsplit('/').next()).map(str::to_owned));
        }
        println!("no mismatch in {count} repositories, which loaded {names:?}");
        assert!(count < 12 || names.len() == 3, "not every name was loaded");
    });
}
