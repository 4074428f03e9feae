//! Each command follows imports.

use serde_json::json;

use super::{BOTH, repository};
use crate::support::{POLICY, Repo, column, snapshot, text};

fn importing() -> Repo {
    repository(&[
        ("CLAUDE.md", "@docs/style.md\n@AGENTS.md\n"),
        ("AGENTS.md", "---\nfor: all\n---\n# Rules\nCaf\u{e9} \u{1f600}\n"),
        ("docs/style.md", "See @naming.md.\n"),
        ("docs/naming.md", "Names.\n"),
        (".claude/rules/tests.md", "Test.\n"),
        (".claude/rules/web.md", "---\npaths: web/**\n---\nLater.\n"),
        ("api/CLAUDE.md", "@../docs/api.md\n"),
        ("docs/api.md", "Version it.\n"),
        ("api/code", ""),
        ("web/CLAUDE.md", "Web.\n"),
        ("web/code", ""),
    ])
}

#[test]
fn show_draws_the_import_tree_and_json_names_each_importer() {
    let repo = importing();
    snapshot("show-claude-code", &repo.run("show api").exits(0).stdout);
    let chain = repo.json("show");
    let files = |key| column(&chain["files"], key);
    assert_eq!(files("kind"), json!(["standard", "import", "import", "import", "rule"]));
    assert_eq!(files("imported_by"), json!([null, "CLAUDE.md", "docs/style.md", "CLAUDE.md", null]));
    assert_eq!(files("loaded_chars"), json!([25, 15, 6, 15, 5]));
    assert_eq!(json!([chain["max_bytes"], chain["headroom_bytes"], chain["lost_bytes"]]), json!([null, null, 0]));
}

#[test]
fn without_approval_only_imports_inside_the_working_directory_load() {
    let repo = importing();
    let files = |arguments: &str| column(&repo.json(&format!("show {arguments}"))["files"], "path");
    assert_eq!(files("api --imports unapproved"), json!(["CLAUDE.md", ".claude/rules/tests.md", "api/CLAUDE.md"]));
    assert_eq!(files("--imports unapproved"), files(""));
    repo.write(POLICY, "harnesses = ['claude-code']\nimports = 'unapproved'").stage();
    assert_eq!(files("docs"), json!(["CLAUDE.md", "docs/style.md", "docs/naming.md", ".claude/rules/tests.md"]));
}

#[test]
fn a_rule_that_waits_for_a_path_is_not_shadowed() {
    importing().run("scan").exits(0).says("passed over  .claude/rules/web.md").omits("shadowed");
}

#[test]
fn an_edit_affects_the_chains_that_import_the_file_and_no_other() {
    let repo = importing();
    let affected = |path: &str| {
        repo.write(path, "Edited.\n").stage();
        let directories = column(&repo.json("diff")["directories"], "cwd");
        repo.commit();
        assert_eq!(column(&repo.json("diff HEAD~1 HEAD")["directories"], "cwd"), directories);
        directories
    };
    assert_eq!(affected("docs/api.md"), json!(["api"]));
    assert_eq!(affected("docs/naming.md"), json!([".", "api", "web"]));
    assert_eq!(affected("docs/other.md"), json!([]));
    repo.run("diff HEAD~2 --patch").says("-Names.").says("+Edited.");
    let listed = |dir| repo.run(&format!("log --format json {dir}")).json()["commits"].as_array().unwrap().len();
    assert_eq!([listed(""), listed("-- api"), listed("-- web")], [3, 3, 2]);
}

#[test]
fn an_import_is_followed_from_a_packed_file_of_any_size() {
    let (small, large) = (text("a", 5000), text("b", 1_200_000));
    let importers = [("a/AGENTS.md", &*small), ("b/AGENTS.md", &(small.clone() + "\n@../x.md"))];
    let repo = repository(&[importers[0], importers[1], ("c/AGENTS.md", &(large + "\n@../x.md")), ("x.md", "Old.")]);
    repo.git("repack -qad");
    repo.write("x.md", "New.").stage();
    assert_eq!(column(&repo.json("diff")["directories"], "cwd"), json!(["b", "c"]));
}

#[test]
fn a_budget_counts_what_a_chain_imports() {
    let repo = importing().installed();
    repo.write(POLICY, format!("{BOTH}[[budget]]\nchains = ['api']\nmax-chars = 1000")).commit();
    repo.write("docs/api.md", text("api", 800)).try_commit().exits(0);
    repo.write("docs/naming.md", text("naming", 400)).try_commit().exits(1).says("error[over-budget]");
    assert_eq!(repo.findings("check"), ["error over-budget docs/naming.md"]);
    repo.run("check --harness codex").exits(0);
}

#[test]
fn fix_leaves_every_import_loaded() {
    let section = |title: &str, import: &str| format!("## {title}\n\n{}\n{import}\n\n", text(title, 12_000));
    let guide = [section("One", "@docs/a.md"), section("Two", "- see @docs/b.txt"), section("Three", "@Makefile")];
    let imported = [("docs/a.md", "@c.md"), ("docs/b.txt", "b"), ("docs/c.md", "c"), ("Makefile", "all:")];
    for policy in ["", BOTH] {
        let repo = repository(&imported);
        repo.write("CLAUDE.md", "@AGENTS.md").write("AGENTS.md", guide.concat()).write(POLICY, policy).commit();
        let loaded = || column(&repo.json("show --harness claude-code")["files"], "path");
        let before = loaded();
        assert_eq!(before.as_array().unwrap().len(), 6);
        repo.run("doctor").exits(1);
        repo.run("fix --write").exits(0);
        repo.run("doctor").exits(0);
        assert_eq!(loaded(), before);
    }
}

#[test]
fn the_short_name_suggests_the_full_one_and_codex_can_be_judged_alone() {
    let repo = Repo::with(&[("CLAUDE.md", 50_000)]);
    repo.run("show --harness claude").exits(2).says("a similar value exists: 'claude-code'");
    repo.run("doctor --harness codex").exits(0).omits("oversized-file");
    repo.write(POLICY, "harnesses = ['claude']").stage().run("show").exits(2).says("did you mean `claude-code`?");
}
