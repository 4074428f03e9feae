//! Which edits the hook sees.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::{after_script, assert_has, context, event, nearly_full, shell};
use crate::support::{POLICY, Repo, text};

#[test]
fn an_edit_that_keeps_the_size_is_seen_once_the_index_is_older_than_a_second() {
    let repo = nearly_full();
    repo.limit("", 90_000).commit();
    let config = File::options().write(true).open(repo.dir.join(".codex/config.toml")).unwrap();
    config.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    drop(config);
    assert_eq!(after_script(repo.stage()), "");
    fs::write(repo.dir.join(".codex/config.toml"), "project_doc_max_bytes = 29000\n").unwrap();
    assert_has(&after_script(&repo), "the limit fell from 90,000 to 29,000");
}

#[test]
fn a_deleted_override_and_a_deleted_config_are_seen() {
    let repo = Repo::with(&[("AGENTS.md", 40_000), ("AGENTS.override.md", 10)]);
    fs::remove_file(repo.dir.join("AGENTS.override.md")).unwrap();
    assert_has(&after_script(&repo), "AGENTS.override.md is gone");

    repo.limit("", 50_000).commit();
    fs::remove_dir_all(repo.dir.join(".codex")).unwrap();
    assert_has(&after_script(&repo), "the limit fell from 50,000 to 32,768");
}

#[test]
fn the_disk_counts_and_not_what_is_staged() {
    let repo = nearly_full();
    repo.sized(&[("AGENTS.md", 24_000)]).write(POLICY, "broken =").stage();
    assert_eq!(after_script(repo.sized(&[("AGENTS.md", 21_000)]).write(POLICY, "")), "");
}

#[test]
fn a_new_file_counts_once_a_tool_has_named_it() {
    let inputs = [
        ("Write", json!({ "file_path": "my api/AGENTS.md", "content": "" })),
        ("apply_patch", json!({ "command": "*** Begin Patch\n*** Add File: my api/AGENTS.md\n+a\n*** End Patch" })),
        ("apply_patch", json!({ "command": "*** Update File: old.md\n*** Move to: my api/AGENTS.md\n" })),
        ("Bash", json!({ "command": "cat a b >'my api/AGENTS.md'; ls" })),
        ("Bash", json!({ "command": r"cp rules.txt web/../my\ api/AGENTS.md" })),
        ("Bash", json!({ "command": "(cd web && ls); cd \"my api\" && cat >AGENTS.md <<EOF\nDon't.\nEOF" })),
        ("Bash", json!({ "command": r#"python3 -c "open('my api/AGENTS.md', 'w')""# })),
    ];
    for (tool, input) in inputs {
        let repo = nearly_full();
        assert_eq!(after_script(repo.sized(&[("my api/AGENTS.md", 13_000)])), "");
        assert_has(&context(&repo, &event(&repo, tool, input)), "my api/AGENTS.md is new (13,000 bytes)");
    }
}

#[test]
fn the_first_claude_md_brings_in_claude_code_and_what_it_imports() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    let written = event(repo.write("CLAUDE.md", "Be brief.\n"), "Write", json!({ "file_path": "CLAUDE.md" }));
    assert_has(&context(&repo, &written), "error[hidden-agents-md]");
    assert_eq!(after_script(repo.write("CLAUDE.md", "@more.md\n").write("more.md", "@AGENTS.md\n")), "");

    // The first conversation has had this message.
    let later = |session: &str| context(&repo, &json!({ "session_id": session }));
    repo.commit().write("more.md", "Nothing.\n");
    assert_has(&later("second"), "error[hidden-agents-md]");
    repo.write(POLICY, "harnesses = ['codex']");
    assert_eq!(later("third"), "");
}

#[test]
fn a_name_in_the_middle_of_a_long_command_is_found() {
    let (repo, words) = (nearly_full(), (0..20_000).map(|word| format!("w{word} ")).collect::<String>());
    let command = format!("cd web; cat <<END\n{words}\nEND\ncd 'app/(shop)'&&cp x ./AGENTS.md; echo {words}");
    repo.sized(&[("web/app/(shop)/AGENTS.md", 3000)]);
    assert_has(&context(&repo, &shell(&repo, &command)), "web/app/(shop)/AGENTS.md is new");
}

#[test]
fn a_file_that_git_is_told_to_add_later_counts() {
    let repo = nearly_full();
    repo.sized(&[("api/AGENTS.md", 13_000)]).git("add -N api");
    assert_has(&after_script(&repo), "api/AGENTS.md is new");
}

#[test]
fn a_new_file_is_remembered_for_the_conversation() {
    let repo = nearly_full();
    repo.sized(&[("api/AGENTS.md", 12_000)]);
    assert_eq!(context(&repo, &event(&repo, "Write", json!({ "file_path": repo.dir.join("api/AGENTS.md") }))), "");
    assert_has(&after_script(repo.sized(&[("AGENTS.md", 21_000)])), "api/AGENTS.md");
    fs::remove_dir_all(repo.dir.join("api")).unwrap();
    assert_eq!(after_script(&repo), "");
}

#[test]
fn a_file_that_git_would_not_add_does_not_count() {
    let repo = nearly_full();
    repo.write(".gitignore", "build/").commit().git("init -q nested");
    repo.write(repo.home().join(".config/git/ignore"), "AGENTS.override.md");
    let paths = ["build/AGENTS.md", "AGENTS.override.md", "nested/AGENTS.md", ".git/AGENTS.md", "../AGENTS.md"];
    repo.sized(&paths.map(|path| (path, 40_000)));
    assert_eq!(context(&repo, &shell(&repo, &format!("touch {}", paths.join(" ")))), "");
}

#[test]
fn a_start_in_a_subdirectory_or_a_call_from_outside_judges_the_whole_worktree() {
    let repo = nearly_full();
    let web = repo.sized(&[("web/app/AGENTS.md", 3000)]).at("web");
    assert_has(&context(&web, &shell(&web, "touch app/AGENTS.md")), "web/app/AGENTS.md is new");
    repo.sized(&[("AGENTS.md", 30_000)]);
    assert_has(&context(&repo, &shell(&repo.at(".."), "make")), "AGENTS.md grew by 10,000 bytes");
}

#[test]
fn the_first_commit_and_a_linked_worktree_are_judged() {
    let fresh = Repo::new();
    assert_has(&context(&fresh, &shell(fresh.sized(&[("AGENTS.md", 40_000)]), "touch AGENTS.md")), "7,232 bytes");

    let repo = nearly_full();
    repo.git("worktree add -q ../linked");
    assert_has(&after_script(repo.at("../linked").sized(&[("AGENTS.md", 24_000)])), "1,232 bytes");
    assert_eq!(after_script(&repo), "");
}

#[test]
fn a_scope_that_is_not_checked_out_still_counts() {
    for options in ["", "--sparse-index"] {
        let repo = nearly_full();
        repo.git(&format!("sparse-checkout set {options} other"));
        assert_eq!(after_script(&repo), "");
        assert_has(&after_script(repo.sized(&[("AGENTS.md", 24_000)])), "web/AGENTS.md");
    }
}

#[test]
fn imports_and_fallbacks_are_followed() {
    let repo = nearly_full();
    repo.write(".codex/config.toml", "project_doc_fallback_filenames = ['TEAM.md']").write("api/TEAM.md", "a").commit();
    assert_has(&after_script(repo.sized(&[("api/TEAM.md", 13_000)])), "api/TEAM.md grew");

    let policy = "harnesses = ['claude-code']\n[[budget]]\nchains = ['**']\nmax-bytes = 500";
    let repo = Repo::with(&[("docs/a.md", 100)]);
    repo.write(POLICY, policy).write("CLAUDE.md", "@docs/a.md").commit();
    assert_has(&after_script(repo.sized(&[("docs/a.md", 600)])), "error[over-budget]");
}

#[cfg(unix)]
#[test]
fn the_target_of_a_link_is_seen_also_when_both_are_new() {
    let repo = Repo::with(&[("docs/rules.md", 100)]);
    repo.link("AGENTS.md", "docs/rules.md").commit();
    assert_has(&after_script(repo.sized(&[("docs/rules.md", 40_000)])), "trim 7,232 bytes from docs/rules.md");
    repo.sized(&[("new/rules.md", 50_000)]).link("AGENTS.md", "new/rules.md");
    assert_has(&after_script(&repo), "trim 17,232 bytes from new/rules.md");
}

#[test]
fn a_file_that_only_the_policy_cares_about_is_seen() {
    for pattern in ["*.rs", "/src"] {
        let repo = Repo::with(&[("AGENTS.md", 10), ("src/deep/main.rs", 10)]);
        repo.write(POLICY, format!("[[budget]]\nfiles = ['{pattern}']\nmax-bytes = 100")).commit();
        assert_has(&after_script(repo.sized(&[("src/deep/main.rs", 130)])), "trim 30 bytes from src/deep/main.rs");
    }
    let repo = Repo::with(&[("docs/setup.txt", 10)]);
    repo.write(POLICY, "[rules]\ndead-pointer = 'error'").write("AGENTS.md", "See [setup](docs/setup.txt).").commit();
    fs::remove_file(repo.dir.join("docs/setup.txt")).unwrap();
    assert_has(&after_script(&repo), "error[dead-pointer]");
}

#[test]
fn moved_text_may_be_untracked_and_may_not_be_deleted() {
    let repo = nearly_full();
    repo.write("AGENTS.md", "Read [the steps](AGENTS.d/steps.md).\n").write("AGENTS.d/steps.md", "Steps.\n");
    assert_eq!(after_script(&repo), "");
    fs::remove_file(repo.commit().dir.join("AGENTS.d/steps.md")).unwrap();
    assert_has(&after_script(&repo), "error[dead-pointer]");
}

#[test]
fn line_ends_count_only_where_git_would_store_them() {
    let repo = Repo::with(&[("AGENTS.md", 20_000), ("web/AGENTS.md", 12_720)]);
    let crlf = |len| text("AGENTS.md", len).replace('\n', "\r\n");
    repo.write("AGENTS.md", crlf(20_000)).write(repo.home().join(".gitconfig"), "[core]\nautocrlf = true\n");
    assert_eq!(after_script(&repo), "");
    assert_has(&after_script(repo.write("AGENTS.md", crlf(20_080))), "AGENTS.md grew by 80 bytes");

    repo.write("AGENTS.md", crlf(20_000)).write(repo.home().join(".gitconfig"), "");
    assert_has(&after_script(&repo), "AGENTS.md grew by 500 bytes");
}
