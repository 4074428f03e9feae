//! The rules of the other harnesses, and skills.

use serde_json::json;

use crate::support::{POLICY, Repo, column};

fn loaded(repo: &Repo, arguments: &str) -> String {
    repo.stage().run(&format!("show --text {arguments}")).exits(0).stdout
}

#[test]
fn each_tries_its_own_name_first_and_skips_a_blank_file() {
    let repo = Repo::new();
    repo.write("AGENTS.md", "agents")
        .write("CLAUDE.md", "claude @AGENTS.md")
        .write("a/AGENTS.md", " \n")
        .write("a/CLAUDE.md", "second");
    assert_eq!(loaded(&repo, "a --harness shipfox-pi"), "agents\n\nsecond");
    assert_eq!(loaded(&repo, "a --harness shipfox-claude"), "claude @AGENTS.md\n\nsecond");
    assert_eq!(loaded(&repo, "a"), "agents");
}

#[test]
fn overrides_and_codex_configs_are_ignored() {
    let repo = Repo::new();
    repo.write("AGENTS.md", "plain").write("AGENTS.override.md", "over").write(".codex/config.toml", "oops");
    repo.write(repo.home().join(".codex/config.toml"), "project_doc_max_bytes = 1");
    assert_eq!(loaded(&repo, "--harness shipfox-pi --user-config --trust untrusted"), "plain");
    assert_eq!(repo.json("show --harness shipfox-pi --user-config")["outside_budget"], json!([]));
}

#[test]
fn one_file_of_the_home_directory_is_charged_first_but_only_on_request() {
    let repo = Repo::with(&[("AGENTS.md", 10)]);
    for (path, text) in [(".pi/agent/AGENTS.md", "\n"), (".codex/AGENTS.md", "codex"), (".claude/CLAUDE.md", "claude")]
    {
        repo.write(repo.home().join(path), text);
    }
    repo.write("AGENTS.md", "ours");
    assert_eq!(loaded(&repo, "--harness shipfox-pi"), "ours");
    assert_eq!(loaded(&repo, "--harness shipfox-pi --user-config"), "codex\n\nours");
    assert_eq!(loaded(&repo, "--harness shipfox-claude --user-config"), "claude\n\nours");
    repo.sized(&[("AGENTS.md", 65_536)]).stage().run("check --harness shipfox-pi").exits(0);
    repo.run("check --harness shipfox-pi --user-config").exits(1).says("5 bytes");
    let chain = repo.json("show --harness shipfox-pi --user-config");
    assert_eq!(column(&chain["files"], "path"), json!(["~/.codex/AGENTS.md", "AGENTS.md"]));
}

#[test]
fn to_shipfox_a_bom_is_blank_and_a_next_line_character_is_text() {
    let repo = Repo::new();
    repo.write("AGENTS.md", "\u{feff}\r\n").write("CLAUDE.md", "next");
    assert_eq!(loaded(&repo, "--harness shipfox-pi"), "next");
    assert_eq!(loaded(repo.write("AGENTS.md", "\u{85}"), "--harness shipfox-pi"), "\u{85}");
    assert_eq!(loaded(repo.write("AGENTS.md", "\u{feff}abc"), "--harness shipfox-pi --max-bytes 5"), "ab");
}

#[test]
fn the_cut_falls_at_65536_and_nothing_further_is_read() {
    let repo = Repo::new();
    repo.sized(&[("AGENTS.md", 65_530)]).write("a/AGENTS.md", "       text").write("a/b/AGENTS.md", "leaf").stage();
    let chain = repo.json("show a/b --harness shipfox-pi");
    assert_eq!(column(&chain["files"], "status"), json!(["loaded", "truncated", "omitted"]));
    assert_eq!([&chain["charged_bytes"], &chain["lost_bytes"]], [65_536, 9]);
    assert_eq!(loaded(repo.write("AGENTS.md", "a\u{20ac}"), "--harness shipfox-pi --max-bytes 3"), "a");
}

#[cfg(unix)]
#[test]
fn a_lookup_error_only_passes_over_that_name() {
    let repo = Repo::new();
    assert_eq!(loaded(repo.link("AGENTS.md", "AGENTS.md").write("CLAUDE.md", "next"), "--harness shipfox-pi"), "next");
}

#[test]
fn one_run_gates_them_all_and_names_each() {
    let repo = Repo::with(&[("AGENTS.md", 10)]);
    repo.sized(&[("AGENTS.md", 40_000), ("CLAUDE.md", 70_000)])
        .write(POLICY, "harnesses = ['shipfox-claude', 'shipfox-pi', 'codex']");
    let report = repo.stage().json("check");
    let overflows = report["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == "overflow");
    assert_eq!(overflows.map(|finding| &finding["harness"]).collect::<Vec<_>>(), ["codex", "shipfox-claude"]);
    assert_eq!(column(&report["directories"], "harness"), json!(["shipfox-claude", "shipfox-pi", "codex"]));
    assert_eq!(repo.json("show")["harness"], "shipfox-claude");
    assert_eq!(column(&repo.commit().json("log")["episodes"], "harness"), json!(["shipfox-claude", "codex"]));
}

fn skill(repo: &Repo, dir: &str, front_matter: &str) {
    repo.write(format!("{dir}/SKILL.md"), format!("---\n{front_matter}\n---\nSECRET body\n"));
}

fn skills(repo: &Repo, arguments: &str) -> Vec<String> {
    let chain = repo.stage().run(&format!("show {arguments} --format json")).omits("SECRET").json();
    let describe =
        |layer: &serde_json::Value| format!("{} {}", layer["name"].as_str().unwrap(), layer["path"].as_str().unwrap());
    chain["outside_budget"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn in_shipfox_the_nearest_skill_of_a_name_wins_and_agents_beats_claude() {
    let repo = Repo::new();
    skill(&repo, ".agents/skills/far", "name: deploy\ndescription: d");
    skill(&repo, "a/.claude/skills/near", "name: deploy\ndescription: d");
    skill(&repo, ".claude/skills/lint", "description: d");
    skill(&repo, ".agents/skills/lint", "description: >\n  folded\n  text");
    skill(&repo, "b/.agents/skills/off-the-path", "description: d");
    assert_eq!(
        skills(&repo, "a --harness shipfox-pi"),
        ["deploy a/.claude/skills/near/SKILL.md", "lint .agents/skills/lint/SKILL.md"]
    );
    assert_eq!(skills(&repo, "a"), ["deploy .agents/skills/far/SKILL.md", "lint .agents/skills/lint/SKILL.md"]);
}

#[test]
fn shipfox_reads_five_folders_in_order() {
    let (repo, folders) = (Repo::new(), [".agents", ".claude", ".pi", ".opencode", ".cursor"]);
    for folder in folders.iter().rev() {
        skill(&repo, &format!("{folder}/skills/one"), "description: d");
        assert_eq!(skills(&repo, "--harness shipfox-pi"), [format!("one {folder}/skills/one/SKILL.md")]);
    }
}

#[cfg(unix)]
#[test]
fn codex_looks_deeper_and_in_its_own_folder_and_leaves_some_skills_out() {
    let repo = Repo::new();
    skill(&repo, ".codex/skills/team/deep", "description: Use when: testing");
    skill(&repo, ".agents/skills/long", &format!("name: {}\ndescription: d", "n".repeat(65)));
    skill(&repo, ".agents/skills/manual", "description: d");
    repo.write(".agents/skills/manual/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n")
        .write(".agents/skills/latin/SKILL.md", b"---\ndescription: d\n---\ncaf\xe9")
        .link(".agents/skills/linked/SKILL.md", "../manual/SKILL.md")
        .link(".agents/skills/loop", ".");
    assert_eq!(skills(&repo, "--trust none"), ["deep .codex/skills/team/deep/SKILL.md"]);
    repo.run("show")
        .says("long/SKILL.md: its name has more than 64 characters")
        .says("manual/SKILL.md: allow_implicit_invocation")
        .says("latin/SKILL.md: it is not valid UTF-8")
        .says("linked/SKILL.md: it is a link");
}

#[cfg(unix)]
#[test]
fn a_skill_that_is_linked_twice_counts_once() {
    let repo = Repo::new();
    skill(&repo, ".agents/skills/one", "description: d");
    repo.link(".claude/skills", "../.agents/skills").link(".agents/skills/two", "one");
    assert_eq!(skills(&repo, "--harness shipfox-claude"), ["one .agents/skills/one/SKILL.md"]);
}

#[test]
fn a_broken_skill_is_listed_as_skipped_with_the_reason() {
    let repo = Repo::new();
    skill(&repo, ".agents/skills/a", "name: a\nnested:\n  description: d");
    skill(&repo, ".agents/skills/b", "description: d\nname: \"open");
    repo.write(".agents/skills/c/SKILL.md", "no front matter")
        .write(".agents/skills/d/SKILL.md", "---\r\ndescription: d\r\n---\r\n");
    assert_eq!(skills(&repo, ""), ["d .agents/skills/d/SKILL.md"]);
    repo.run("show")
        .exits(0)
        .says("a/SKILL.md: its front matter has no description")
        .says("b/SKILL.md: its front matter is not valid YAML");
    assert_eq!(repo.json("show")["skipped_skills"].as_array().unwrap().len(), 3);
}
