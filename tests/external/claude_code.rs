//! Compares us with the real Claude Code on seeded random repositories.
//!
//! `CLAUDE_BIN` names the program, `CLAUDE_CASES` how many repositories, and `CLAUDE_SEED` the first seed.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::codex::number;
use crate::mock_api::{self, MockApi};
use crate::support::claude_settings::{RecordedSettings, recorded_settings};
use crate::support::{Repo, claude_layouts, random};

/// The path and the text of each file.
type Sent = Vec<(String, String)>;

fn claude(api: &MockApi, repo: &Repo, dir: &str, is_approved: bool) -> Command {
    let root = repo.dir.to_str().unwrap();
    let state = json!({ "projects": { root: { "hasClaudeMdExternalIncludesApproved": is_approved } } });
    repo.write(repo.home().join(".claude.json"), state.to_string());
    let mut claude = mock_api::command(&repo.at(dir), "CLAUDE_BIN");
    claude.env("ANTHROPIC_BASE_URL", &api.url).env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    claude.args(["-p", "hi"]);
    claude
}

fn ask_claude(api: &MockApi, repo: &Repo, dir: &str, is_approved: bool) -> Sent {
    let (root, request) = (repo.dir.to_str().unwrap(), api.request_of(&mut claude(api, repo, dir, is_approved)));
    let contents = request["messages"].as_array().unwrap().iter().map(|message| &message["content"]);
    let parts = contents.filter_map(Value::as_array).flatten().filter_map(|part| part["text"].as_str());
    let mut blocks = parts.filter(|text| text.starts_with("<system-reminder>\nCodebase and user instructions"));
    let block = blocks.next().map_or("", |text| text.rsplit_once("\n</system-reminder>").unwrap().0);
    let files = block.split("\n\nContents of ").skip(1).map(|file| {
        let (heading, text) = file.split_once("):\n\n").unwrap();
        let path = heading.rsplit_once(" (").unwrap().0;
        (path.strip_prefix(&format!("{root}/")).unwrap_or(path).to_owned(), text.to_owned())
    });
    files.collect()
}

/// `None` if we do not know.
fn ask_us(repo: &Repo, dir: &str, is_approved: bool) -> Option<Sent> {
    let imports = if is_approved { "approved" } else { "unapproved" };
    let show = format!("show ./{dir} --harness claude-code --imports {imports}");
    let chain = Some(repo.json(&show)).filter(|chain| chain["outcome"] != "unknown")?;
    let text: Vec<_> = repo.run(&format!("{show} --text")).stdout.encode_utf16().collect();
    let mut rest = text.as_slice();
    let files = chain["files"].as_array().unwrap().iter().map(|file| {
        let (own, after) = rest.split_at(file["loaded_chars"].as_u64().unwrap() as usize);
        rest = after.get("\n\n".len()..).unwrap_or_default();
        (file["path"].as_str().unwrap().to_owned(), String::from_utf16(own).unwrap())
    });
    Some(files.collect())
}

/// Claude Code reads the entries of a rules folder in the file system's order.
fn has_fixed_order(repo: &Repo, dir: &str) -> bool {
    let folders = Path::new(dir).ancestors().map(|above| repo.dir.join(above).join(".claude/rules"));
    folders.filter_map(|rules| fs::read_dir(rules).ok()).all(|entries| entries.count() < 2)
}

#[test]
#[ignore = "needs Claude Code"]
fn we_load_what_claude_code_loads() {
    mock_api::isolated(|api| {
        let (first, count) = (number("CLAUDE_SEED", 0), number("CLAUDE_CASES", 80));
        let (mut files, mut unknown, mut mismatches) = (0, 0, Vec::new());
        for seed in first..first + count {
            let rng = &mut Rng::with_seed(seed);
            let repo = claude_layouts::repository(rng);
            let (dir, is_approved) = (random::pick(rng, random::DIRS), rng.u8(..3) > 0);
            let Some(mut ours) = ask_us(&repo, dir, is_approved) else {
                repo.run(&format!("show ./{dir} --harness claude-code")).says("outside the project");
                unknown += 1;
                continue;
            };
            let mut theirs = ask_claude(api, &repo, dir, is_approved);
            if !has_fixed_order(&repo, dir) {
                ours.sort();
                theirs.sort();
            }
            if ours != theirs {
                println!("seed {seed}, in ./{dir}, approved: {is_approved}\n  ours   {ours:?}\n  theirs {theirs:?}");
                mismatches.push(seed);
            }
            files += theirs.len() as u64;
        }
        assert_eq!(mismatches, [0; 0]);
        println!("no mismatch in {count} repositories: {files} files, {unknown} unknown");
        assert!(count < 50 || (files > count * 2 && unknown < count / 10), "too few files were compared");
    });
}

/// The files whose marker is a whole line of some text. `Read` numbers its own lines, so they do not count.
fn marked(value: &Value) -> BTreeSet<String> {
    match value {
        Value::String(text) => text.lines().filter_map(|line| line.strip_prefix("in ")).map(str::to_owned).collect(),
        Value::Array(items) => items.iter().flat_map(marked).collect(),
        Value::Object(entries) => entries.values().flat_map(marked).collect(),
        _ => BTreeSet::new(),
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn explain_names_what_claude_code_loads_when_it_reads_a_file() {
    mock_api::isolated(|api| {
        let (first, count) = (number("CLAUDE_SEED", 0), number("CLAUDE_CASES", 30));
        let (mut files, mut skipped, mut mismatches) = (0, 0, Vec::new());
        for seed in first..first + count {
            let rng = &mut Rng::with_seed(seed);
            let repo = claude_layouts::repository(rng);
            let read = claude_layouts::prepare_read(rng, &repo);
            let agent = &repo.json(&format!("explain ./{read} --harness claude-code"))["agents"][0];
            let call = ("Read", json!({ "file_path": repo.dir.join(&read) }));
            let requests = api.converse(&mut claude(api, &repo, "", true), vec![call]);
            // The settings may deny the read itself.
            if agent["complete"] == false || requests[1]["messages"].to_string().contains(r#""is_error":true"#) {
                skipped += 1;
                continue;
            }
            let [before, after] = [0, 1].map(|request| marked(&requests[request]["messages"]));
            let theirs = [before.clone(), &after - &before];
            let ours = ["start", "read"].map(|arrives| {
                let files = agent["files"].as_array().unwrap().iter().filter(|file| file["arrives"] == arrives);
                files.map(|file| file["path"].as_str().unwrap().to_owned()).collect::<BTreeSet<_>>()
            });
            if ours != theirs {
                let [only_ours, only_theirs] =
                    [(&ours, &theirs), (&theirs, &ours)].map(|(a, b)| [&a[0] - &b[0], &a[1] - &b[1]]);
                println!("seed {seed}, reading {read}\n  only ours   {only_ours:?}\n  only theirs {only_theirs:?}");
                for path in only_ours.iter().chain(&only_theirs).flatten() {
                    println!("  {path}: {:?}", String::from_utf8_lossy(&repo.read(path)));
                }
                mismatches.push(seed);
            }
            files += theirs[1].len() as u64;
        }
        assert_eq!(mismatches, [0; 0]);
        println!("no mismatch in {count} repositories: {files} files after the read, {skipped} skipped");
        assert!(count < 30 || (files > count * 2 && skipped < count / 4), "too few files were compared");
    });
}

#[test]
#[ignore = "needs Claude Code"]
fn the_plugins_two_ids_rank_as_in_claude_code() {
    const IDS: [&str; 2] = ["cc-plugin-agents-md@builtin", "agents-md@builtin"];
    mock_api::isolated(|api| {
        let (repo, mut mismatches, mut loads) = (Repo::with(&[("AGENTS.md", 10)]), Vec::new(), 0);
        let switches = IDS.into_iter().flat_map(|id| [json!({ id: true }), json!({ id: false })]);
        let mut plugins: Vec<_> = switches.collect();
        let mut layouts: Vec<_> =
            plugins.iter().flat_map(|shared| plugins.iter().map(|local| [shared.clone(), local.clone()])).collect();
        plugins.extend([true, false].map(|is_on| json!({ IDS[0]: is_on, IDS[1]: !is_on })));
        plugins.push(json!({ IDS[0]: [], IDS[1]: true }));
        layouts.extend(plugins.into_iter().map(|shared| [shared, json!({})]));
        for [shared, local] in layouts {
            repo.write(".claude/settings.json", json!({ "enabledPlugins": shared }).to_string());
            repo.write(".claude/settings.local.json", json!({ "enabledPlugins": local }).to_string()).stage();
            let theirs = ask_claude(api, &repo, "", true);
            loads += theirs.len();
            if ask_us(&repo, "", true).as_ref() != Some(&theirs) {
                mismatches.push(format!("{shared} below {local}: {theirs:?}"));
            }
        }
        assert_eq!(mismatches, [""; 0]);
        assert!((1..23).contains(&loads), "the settings had no effect");
    });
}

#[test]
#[ignore = "needs Claude Code"]
fn claude_code_ignores_the_settings_that_are_recorded_as_ignored() {
    mock_api::isolated(|api| {
        let (repo, mut mismatches) = (Repo::with(&[("CLAUDE.md", 10)]), Vec::new());
        for RecordedSettings { text, is_ignored } in recorded_settings() {
            repo.write(".claude/settings.json", &text);
            if ask_claude(api, &repo, "", true).len() != usize::from(is_ignored) {
                mismatches.push(text);
            }
        }
        assert_eq!(mismatches, [""; 0]);
    });
}
