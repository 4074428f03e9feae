//! Our files and reports against the schemas and linters of those who read them.

use std::env;

use crate::support::{Repo, code_block, project_path, project_text};

fn validates(repo: &Repo, schema: &str, file: &str) -> bool {
    let run = repo.sh(&format!(
        "check-jsonschema --regex-variant nonunicode --schemafile '{}' '{file}'",
        project_path("").join(schema).display()
    ));
    assert!(run.stdout.contains("validation"), "{}", run.both());
    run.code == 0
}

#[test]
#[ignore = "needs check-jsonschema and SARIF_SCHEMA"]
fn sarif_follows_the_schema() {
    let (repo, schema) =
        (Repo::with(&[("AGENTS.md", 100), ("odd [x] %/AGENTS.md", 30_000)]), env::var("SARIF_SCHEMA").unwrap());
    repo.sized(&[("AGENTS.md", 9000), ("docs/agents.md", 1)]).link("b/AGENTS.md", "/outside").stage();
    for command in ["check --exclude nothing", "doctor", "check HEAD HEAD"] {
        repo.write("../report.json", repo.run(&format!("{command} --format sarif")).stdout);
        assert!(validates(&repo, &schema, "../report.json"), "{command}");
    }
    repo.write("../report.json", repo.run("check --format sarif").stdout.replace("\"error\"", "\"fatal\""));
    assert!(!validates(&repo, &schema, "../report.json"));
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_settings_schema_accepts_every_key_and_no_other() {
    let (repo, schema) = (Repo::plain(), "docs/codex-budget.schema.json");
    assert!(validates(&repo, schema, project_path("fixtures/formats/1/codex-budget.toml").to_str().unwrap()));
    for wrong in ["max_bytes = 1", "harnesses = ['x']", "rules = { nope = 'off' }"] {
        assert!(!validates(repo.write("wrong.toml", wrong), schema, "wrong.toml"), "{wrong}");
    }
}

#[test]
#[ignore = "needs actionlint"]
fn the_documented_workflow_passes_actionlint() {
    let workflow = ["## GitHub", "### One pull request comment"].map(|title| code_block("docs/integrations.md", title));
    let workflow = workflow.concat();
    let repo = Repo::new();
    repo.write(".github/workflows/budget.yml", workflow.replace("OWNER/git-codex-budget@COMMIT", "./action"));
    repo.write("action/action.yml", project_text("action.yml"));
    repo.sh("actionlint; check-jsonschema --builtin-schema vendor.github-actions action/action.yml").exits(0);
}
