//! `--user-config`, root markers, and what lies outside the budget.

use std::path::MAIN_SEPARATOR_STR;

use serde_json::json;

use crate::support::{BINARY, CONFIG, POLICY, Repo, Run, column};

fn native(text: &str) -> String {
    text.replace('/', MAIN_SEPARATOR_STR)
}

fn personal(repo: &Repo, name: &str, text: &str) {
    repo.write(repo.home().join(".codex").join(name), native(text).replace("ROOT", repo.dir.to_str().unwrap()));
}

#[cfg(unix)]
#[test]
fn the_home_directory_is_not_opened_without_the_flag() {
    let repo = Repo::with(&[("AGENTS.md", 10)]);
    repo.run("show --user-config").exits(0);
    // Opening a FIFO would block until the timeout.
    let script = "mkdir ~/.codex; mkfifo ~/.codex/config.toml ~/.codex/AGENTS.md ~/.gitconfig; perl -e 'alarm 60; exec @ARGV' git-codex-budget show";
    repo.sh(script).exits(0);
}

#[test]
fn the_trust_entry_decides_whether_the_projects_config_applies() {
    let repo = Repo::new();
    repo.sized(&[("AGENTS.md", 100), ("a/code", 1)]).limit("", 50).commit().git("worktree add -q ../linked");
    let charged = |repo: &Repo, flags: &str| repo.json(&format!("show --user-config {flags}"))["charged_bytes"].clone();
    personal(&repo, "config.toml", "project_doc_max_bytes = 70");
    assert_eq!([charged(&repo, ""), charged(&repo, "--trust trusted")], [70, 50]);
    personal(
        &repo,
        "config.toml",
        "[projects.'ROOT']\ntrust_level = 'trusted'\n[projects.'ROOT/a']\ntrust_level = 'untrusted'",
    );
    assert_eq!([charged(&repo, ""), charged(&repo.at("../linked"), ""), charged(&repo, "a")], [50, 50, 0]);
    repo.run("show --user-config").says(&native(".codex/config.toml:2"));
}

#[test]
fn a_linked_worktree_gets_instructions_by_the_main_checkouts_trust_and_configs_by_its_own() {
    let repo = Repo::new();
    repo.sized(&[("AGENTS.md", 100), ("a/code", 1)]).limit("", 50).commit().git("worktree add -q nested/linked");
    let linked = repo.at("nested/linked");
    let charged = |dir: &str| linked.json(&format!("show --user-config {dir}"))["charged_bytes"].clone();
    let trust = |main: &str, linked: &str| {
        let entries = format!("'ROOT'.trust_level = '{main}'\n'ROOT/nested/linked'.trust_level = '{linked}'");
        personal(&repo, "config.toml", &format!("[projects]\n{entries}"));
    };
    trust("trusted", "untrusted");
    assert_eq!([charged("."), charged("a")], [0, 100]);
    linked.run("show --user-config a").says("config.toml:3").says("instructions load and configs do not");
    trust("untrusted", "trusted");
    assert_eq!([charged("."), charged("a")], [50, 0]);
}

#[test]
fn a_worktree_of_a_bare_clone_has_the_trust_of_the_directory_that_points_to_that() {
    let repo = Repo::new();
    repo.sized(&[("AGENTS.md", 100)]).limit("", 50).commit();
    repo.sh("git clone -q --bare . proj/.bare; git -C proj/.bare worktree add -q ../work").exits(0);
    personal(&repo, "config.toml", "projects.'ROOT/proj'.trust_level = 'trusted'");
    let charged = || repo.at("proj/work").json("show --user-config")["charged_bytes"].clone();
    assert_eq!(charged(), 100);
    repo.write("proj/.git", "gitdir: ./.bare\n");
    assert_eq!(charged(), 50);
}

fn with_system(repo: &Repo, arguments: &str) -> Run {
    let mut command = repo.command(BINARY);
    Run::of(command.env("CODEX_BUDGET_SYSTEM_DIR", repo.home().join("etc")).args(arguments.split_whitespace()))
}

#[test]
fn the_system_config_lies_below_the_users_and_the_managed_one_above_the_projects() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    let limit = |bytes: u64, origin: &str| {
        assert_eq!(with_system(&repo, "show --user-config --format json").json()["max_bytes"], bytes);
        with_system(&repo, "show --user-config").says(origin);
    };
    let system = format!("project_doc_max_bytes = 80\nprojects.{:?}.trust_level = 'trusted'", repo.dir);
    repo.write(repo.home().join("etc/config.toml"), system);
    limit(80, &native("etc/config.toml:1"));
    personal(&repo, "config.toml", "\nproject_doc_max_bytes = 70");
    limit(70, &native("home/.codex/config.toml:2"));
    repo.limit("", 60).stage();
    limit(60, " .codex/config.toml:1");
    with_system(&repo, "doctor --user-config").exits(1).says("set project_doc_max_bytes = 100");

    repo.write(repo.home().join("etc/managed_config.toml"), "project_doc_max_bytes = 50");
    // Codex has no managed config on Windows.
    if cfg!(windows) {
        return limit(60, " .codex/config.toml:1");
    }
    limit(50, "etc/managed_config.toml:1");
    with_system(&repo, "doctor --user-config").exits(1).says("trim 50 bytes").omits("set project_doc_max_bytes");
    assert_eq!(with_system(&repo, "show --format json").json()["max_bytes"], 60);
    repo.write(repo.home().join("etc/managed_config.toml"), "oops");
    with_system(&repo, "show --user-config").exits(2).says("etc/managed_config.toml:1");
}

#[cfg(unix)]
#[test]
fn a_fallback_of_the_managed_config_is_gated() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    repo.write(repo.home().join("etc/managed_config.toml"), "project_doc_fallback_filenames = ['TEAM.md']");
    repo.sized(&[("a/TEAM.md", 40_000)]).stage();
    with_system(&repo, "check --user-config").exits(1).says("a/TEAM.md");
}

#[test]
fn a_profile_lies_between_the_user_and_the_project() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    personal(&repo, "config.toml", "project_doc_max_bytes = 70\nprojects.'ROOT'.trust_level = 'trusted'");
    personal(&repo, "work.config.toml", "project_doc_max_bytes = 60");
    assert_eq!(repo.json("show --user-config --profile work")["max_bytes"], 60);
    assert_eq!(repo.limit("", 50).stage().json("show --user-config --profile work")["max_bytes"], 50);
    repo.run("show --user-config --profile wrok").exits(2).says("wrok.config.toml");
}

#[test]
fn a_broken_user_config_names_its_line_and_none_of_its_values() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    for (second_line, code) in [
        ("token = sk-SECRET", 2),
        ("key = 'SECRET'", 2),
        ("project_doc_max_bytes = 'SECRET'", 1),
        ("profile = 'SECRET'", 1),
    ] {
        personal(&repo, "config.toml", &format!("key = 'SECRET'\n{second_line}\n"));
        repo.sized(&[("AGENTS.md", 101)]).stage();
        for command in ["show", "check", "doctor"] {
            repo.run(&format!("{command} --user-config")).exits(code).says("config.toml:2").omits("SECRET");
            repo.run(&format!("{command} --user-config --format json")).omits("SECRET");
        }
    }
}

#[test]
fn a_root_marker_begins_a_new_chain_and_removing_it_is_judged() {
    let repo = Repo::with(&[("AGENTS.md", 20_000), ("a/package.json", 2), ("a/b/AGENTS.md", 20_000)]);
    repo.run("doctor").exits(1);
    repo.run("doctor --root-marker .git --root-marker package.json").exits(0);
    repo.write(POLICY, "root-markers = ['.git', 'package.json']").commit().git("rm -q a/package.json");
    repo.run("check").exits(1).says("a/b/AGENTS.md");
}

#[test]
fn other_layers_are_listed_by_size_and_never_by_content() {
    let repo = Repo::new();
    repo.write(CONFIG, "developer_instructions = 'SECRET'\nmodel_instructions_file = '../base.md'");
    repo.write("base.md", "SECRET base").write("AGENTS.md", "rules").commit();
    personal(&repo, "AGENTS.override.md", " \n");
    personal(&repo, "AGENTS.md", "\nSECRET global\n");
    let chain = repo.run("show --user-config --trust trusted --format json").omits("SECRET").json();
    assert_eq!(
        column(&chain["outside_budget"], "kind"),
        json!(["global", "model_instructions_file", "developer_instructions"])
    );
    assert_eq!(column(&chain["outside_budget"], "bytes"), json!([13, 11, 6]));
    assert_eq!(chain["charged_bytes"], 5);
    repo.run("show").omits("global").omits("SECRET").says("base.md");

    repo.git("rm -q base.md");
    repo.run("show").exits(1).says("model_instructions_file names a file that is missing");
    repo.run("hook").passes_in_silence();
}
