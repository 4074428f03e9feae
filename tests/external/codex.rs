//! Compares us with the real Codex on seeded random repositories.
//!
//! `CODEX_BIN` names the program, `CODEX_CASES` how many repositories, and `CODEX_SEED` the first seed.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use fastrand::Rng;
use serde_json::Value;

use crate::support::random::{self, pick};
use crate::support::{BINARY, Repo, Run, project_path};

/// `codex debug prompt-input` calls no model. These keep Codex from reaching for anything else.
pub const OFFLINE: &str = "model_provider = 'offline'
model_providers.offline = { name = 'offline', base_url = 'http://127.0.0.1:9/v1' }
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
";
const GLOBAL_SEPARATOR: &str = "\n\n--- project-doc ---\n\n";

pub fn number(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn system_dir(repo: &Repo) -> PathBuf {
    repo.home().join("etc/codex")
}

/// The parts of the prompt, or `None` if Codex refuses to start. It gets no network, and an `/etc` of its own.
fn prompt(repo: &Repo, flags: &[&str]) -> Option<Vec<String>> {
    let program = env::var_os("CODEX_BIN").map_or("codex".into(), |path| project_path("").join(path));
    std::fs::create_dir_all(system_dir(repo)).unwrap();
    let mut codex = Command::new("unshare");
    codex.args(["-rmn", "sh", "-c", r#"mount --bind "$HOME/etc" /etc || exit 99; exec "$@""#, "sh"]).arg(program);
    codex.env_clear().env("PATH", env::var_os("PATH").unwrap()).env("HOME", repo.home()).current_dir(&repo.dir);
    let run = Run::of(codex.args(flags).args(["debug", "prompt-input", "hi"]).stdin(Stdio::null()));
    if run.code == 1 && !run.stderr.starts_with("unshare") {
        return None;
    }
    let prompt = run.exits(0).json();
    let parts = prompt.as_array().unwrap().iter().filter_map(|item| item["content"].as_array()).flatten();
    Some(parts.filter_map(|part| part["text"].as_str()).map(str::to_owned).collect())
}

fn ask_us(repo: &Repo, output: &str, flags: &[&str]) -> Run {
    Run::of(repo.command(BINARY).env("CODEX_BUDGET_SYSTEM_DIR", system_dir(repo)).args(["show", output]).args(flags))
}

/// Everything that Codex loads, the global file first.
pub fn ask_codex(repo: &Repo, flags: &[&str]) -> Option<String> {
    let parts = prompt(repo, flags)?;
    let block = parts.iter().find(|text| text.starts_with("# AGENTS.md instructions"));
    let inner =
        block.map(|block| block.split_once("<INSTRUCTIONS>\n").unwrap().1.rsplit_once("\n</INSTRUCTIONS>").unwrap().0);
    Some(inner.unwrap_or("").to_owned())
}

/// Writes `$CODEX_HOME` and the system's configs, and returns the flags for Codex and for us.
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
    for name in ["config.toml", "managed_config.toml"] {
        if rng.u8(..4) == 0 {
            repo.write(system_dir(repo).join(name), random::config(rng));
        }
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
    let show = |output| ask_us(&here, output, &flags);
    let run = show("--format=json");
    let chain = if run.code == 2 {
        run.says("config.toml:");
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

#[test]
#[ignore = "needs Codex"]
fn trust_entries_of_any_config_count_in_any_checkout_as_they_do_for_codex() {
    let repo = Repo::with(&[("AGENTS.md", 10), ("a/AGENTS.md", 10), ("a/package.json", 0), ("a/b/c/code", 0)]);
    repo.limit("", 8).limit("a", 6).limit("a/b", 4).commit();
    repo.sh("git worktree add -q ../linked
        git clone -q --separate-git-dir ../apart.git . ../apart
        git clone -q --bare . ../proj/.bare
        git -C ../proj/.bare worktree add -q ../work
        echo 'gitdir: ./.bare' > ../proj/.git")
        .exits(0);
    let base = repo.dir.parent().unwrap();
    let configs = [repo.home().join(".codex/config.toml"), system_dir(&repo).join("config.toml")];
    let configs = [&configs[0], &configs[1], &system_dir(&repo).join("managed_config.toml")];
    let mut answers = BTreeSet::new();
    for seed in 0..number("CODEX_CASES", 300) / 3 {
        let rng = &mut Rng::with_seed(seed);
        let top = pick(rng, &["repo", "linked", "apart", "proj/work"]);
        for config in configs {
            let mut text = OFFLINE.to_owned();
            if rng.u8(..8) == 0 {
                text += "project_root_markers = ['package.json', '.git']\n";
            }
            let dirs = ["repo", "proj", top, &format!("{top}/a"), &format!("{top}/a/b")].map(|dir| base.join(dir));
            for dir in BTreeSet::from(dirs) {
                if let Some(level) = ["trusted", "trusted", "untrusted"].get(rng.usize(..14)) {
                    text += &format!("projects.{dir:?}.trust_level = '{level}'\n");
                }
            }
            repo.write(config, text);
        }
        let here = repo.at("..").at(top).at(pick(rng, &["", "a", "a/b", "a/b/c"]));
        let ours = ask_us(&here, "--text", &["--user-config"]).exits(0).stdout;
        assert_eq!(Some(&ours), ask_codex(&here, &[]).as_ref(), "seed {seed}");
        answers.insert(ours);
    }
    assert!(number("CODEX_CASES", 300) < 300 || answers.len() >= 6, "too few outcomes: {answers:?}");
}

#[test]
#[ignore = "needs Codex"]
fn we_list_the_skills_that_codex_lists() {
    let repo = Repo::new();
    let skills = repo.at(".agents/skills");
    let skill = |dir: &str, more: &str| {
        skills.write(format!("{dir}/SKILL.md"), format!("---\ndescription: d\n{more}\n---\nbody\n"));
    };
    let dirs = [".", "plain", "plain/inner", ".hidden", "1/2/3/4/5/six", "1/2/3/4/5/6/seven", "../../elsewhere"];
    for dir in
        dirs.into_iter().chain(["../../.codex/skills/own", "../../a/.codex/skills/near", "../../.claude/skills/no"])
    {
        skill(dir, "");
    }
    for (index, name) in ["\u{e9}".repeat(64), "n".repeat(65), "'a   b'".into(), "plain".into()].iter().enumerate() {
        skill(&format!("named{index}"), &format!("name: {name}"));
    }
    skill("prose", "hint: [a] [b]\nwhen: use when: testing");
    let policies =
        ["allow_implicit_invocation: false", "allow_implicit_invocation: true", "allow_implicit_invocation: 'false'"];
    for (index, policy) in policies.iter().chain(&["products: [chatgpt]", "products: [chatgpt, codex]"]).enumerate() {
        skill(&format!("policy{index}"), "");
        skills.write(format!("policy{index}/agents/openai.yaml"), format!("policy:\n  {policy}\n"));
    }
    skills.write("latin/SKILL.md", b"---\ndescription: d\n---\n\xe9").write("bare/SKILL.md", "---\nname: bare\n---\n");
    skills.write("bom/SKILL.md", "\u{feff}---\ndescription: d\n---\n");
    repo.write("other.md", "---\ndescription: d\n---\n").link(".agents/skills/file/SKILL.md", "../../../other.md");
    skills.link("folder", "../../elsewhere").link("loop", ".");
    repo.commit().write(repo.home().join(".codex/config.toml"), OFFLINE);

    let list =
        prompt(&repo.at("a"), &[]).unwrap().into_iter().find(|part| part.contains("<skills_instructions>")).unwrap();
    let built_in = list.lines().find(|line| line.contains("/.system`")).and_then(|line| line.split('`').nth(1));
    let entries = list.lines().filter_map(|line| line.strip_prefix("- ")?.split_once(": (file: "));
    let mut theirs: Vec<_> =
        entries.filter(|(_, path)| path.split('/').next() != built_in).map(|(name, _)| name).collect();
    let chain = repo.json("show a");
    let mut ours: Vec<_> =
        chain["outside_budget"].as_array().unwrap().iter().map(|skill| skill["name"].as_str().unwrap()).collect();
    ours.sort_unstable();
    theirs.sort_unstable();
    assert_eq!(ours, theirs);
    assert_eq!(ours.len(), 14);
}

#[test]
#[ignore = "needs Codex"]
fn codex_gets_nothing_of_an_import_a_claude_file_or_a_link_that_is_text() {
    let repo = Repo::with(&[("CLAUDE.md", 9000), ("a/CLAUDE.md", 100), ("a/b/style.md", 100)]);
    repo.link("AGENTS.md", "CLAUDE.md").write("a/b/AGENTS.md", "@style.md ").commit();
    repo.write(repo.home().join(".codex/config.toml"), OFFLINE).git("clone -q -c core.symlinks=false . ../clone");
    let ours = repo.run("show a/b --text --symlinks false").stdout;
    assert_eq!(ours, "CLAUDE.md\n\n@style.md ");
    assert_eq!(Some(ours), ask_codex(&repo.at("../clone/a/b"), &[]));
}
