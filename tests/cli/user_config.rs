//! `--user-config`, root markers, and what lies outside the budget.

use serde_json::json;

use crate::support::{CONFIG, POLICY, Repo, column};

fn personal(repo: &Repo, name: &str, text: &str) {
    repo.write(repo.home().join(".codex").join(name), text.replace("ROOT", repo.dir.to_str().unwrap()));
}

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
    repo.run("show --user-config").says(".codex/config.toml:2");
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
