//! OpenCode's choice of files. `tests/external/opencode.rs` holds it against the real program.

use serde_json::json;

use crate::support::{POLICY, Repo, column};

fn repository(files: &[(&str, usize)]) -> Repo {
    let repo = Repo::new();
    repo.write(POLICY, "harnesses = ['opencode']").sized(files).commit();
    repo
}

#[test]
fn one_name_serves_the_whole_path_nearest_first_and_nothing_is_cut() {
    let repo = repository(&[("CONTEXT.md", 1), ("a/CLAUDE.md", 200_000), ("a/b/CLAUDE.md", 3), ("a/b/c/AGENTS.md", 0)]);
    for source in ["", "--rev HEAD", "--worktree"] {
        let files = |dir: &str| column(&repo.json(&format!("show {dir} {source}"))["files"], "path");
        assert_eq!(files("."), json!(["CONTEXT.md"]));
        assert_eq!(files("a/b"), json!(["a/b/CLAUDE.md", "a/CLAUDE.md"]));
        assert_eq!(files("a/b/c"), json!(["a/b/c/AGENTS.md"]));
    }
    let chain = repo.json("show a/b");
    assert_eq!(json!([chain["charged_bytes"], chain["lost_bytes"], chain["max_bytes"]]), json!([200_003, 0, null]));
    repo.run("doctor").exits(0);
}

#[test]
fn a_new_agents_file_affects_the_claude_files_below_it() {
    let repo = repository(&[("a/CLAUDE.md", 10), ("b/CLAUDE.md", 10)]);
    repo.sized(&[("AGENTS.md", 5)]).stage();
    assert_eq!(column(&repo.json("diff")["directories"], "cwd"), json!([".", "a", "b"]));
}

#[test]
fn a_config_that_adds_instructions_or_cannot_be_parsed_makes_the_chain_unknown() {
    let harmless =
        "\u{feff}{ // \"instructions\": [\"x\"]\n \"$schema\": \"a://\\\"/*\", \"instructions\": [], /* , */ }";
    for path in ["a/opencode.json", "a/opencode.jsonc", "a/.opencode/opencode.json", "a/.opencode/opencode.jsonc"] {
        let repo = repository(&[("AGENTS.md", 10), ("a/b/code", 1)]);
        repo.write(path, harmless).stage().run("hook").passes_in_silence();
        repo.write(path, "{\"instructions\": [\"docs/*.md\",]}").stage();
        repo.run("check").exits(1).says(path).says("instructions");
        assert_eq!([&repo.json("show a/b")["outcome"], &repo.json("show")["outcome"]], ["unknown", "loads"]);
        repo.write(path, "{\n\noops").stage().run("check").exits(1).says("not valid JSON (line 3)");
    }
}

#[cfg(unix)]
#[test]
fn a_config_behind_a_linked_folder_is_watched() {
    let repo = repository(&[("AGENTS.md", 10)]);
    repo.write("shared/base.json", "{}").link("shared/opencode.json", "base.json").link("a/.opencode", "../shared");
    repo.commit().write("shared/base.json", "{\"instructions\": [\"x.md\"]}").stage();
    repo.run("check").exits(1).says("a/.opencode/opencode.json");
}
