//! The documentation says what the tool does. `SNAPSHOTS=overwrite` rewrites the generated parts.

use crate::support::{Repo, code_block, matches_file, project_path, project_text};

/// The page with the output of each `$` command in its `console` blocks made afresh, in the demo repository.
fn rerun(page: &str) -> String {
    let repo = Repo::plain();
    repo.sh(&format!("sh '{}' .", project_path("fixtures/demo/make-repo.sh").display())).exits(0);
    let (mut fresh, mut in_console, mut commands) = (String::new(), false, 0);
    for line in project_text(page).lines() {
        match line.strip_prefix("$ ").filter(|_| in_console) {
            Some(command) => {
                let output = repo.sh(&format!("exec 2>&1; {command}")).stdout;
                fresh += &format!("{line}\n{}", output.replace(repo.home().to_str().unwrap(), "~"));
                commands += 1;
            }
            None if in_console && line != "```" => {}
            None => {
                in_console = line == "```console";
                fresh += &format!("{line}\n");
            }
        }
    }
    assert!(commands > 0, "{page} has no examples");
    fresh
}

#[test]
fn the_examples_show_real_output() {
    for page in ["README.md", "docs/guide.md"] {
        matches_file(page, &rerun(page));
    }
}

#[test]
fn the_rules_page_says_what_explain_says() {
    let (page, rules) = (project_text("docs/rules.md"), Repo::plain().json("explain"));
    let mut fresh = page.split("\n## ").next().unwrap().to_owned();
    for rule in rules["rules"].as_array().unwrap() {
        let [name, severity, summary, harm, remedy] =
            ["rule", "severity", "summary", "harm", "remedy"].map(|key| rule[key].as_str().unwrap());
        fresh += &format!("\n## {name}\n\n**{summary}.** Default severity: {severity}.\n\n{harm}\n\n{remedy}\n");
    }
    matches_file("docs/rules.md", &fresh);
}

#[test]
fn the_reference_names_every_command_flag_and_key() {
    let reference = project_text("docs/commands.md") + &project_text("docs/settings.md");
    let page = Repo::plain().run("man").stdout.replace(r"\-", "-");
    let flags = page.split(r"\fB--").skip(1).map(|rest| format!("--{}", rest.split('\\').next().unwrap()));
    let help = Repo::plain().run("-h").stdout;
    let listed = help.split_once("Commands:\n").unwrap().1.lines().take_while(|line| !line.is_empty());
    let commands = listed
        .filter(|line| !line.starts_with("   "))
        .map(|line| format!("`{}", line.split_whitespace().next().unwrap()));
    let schema: serde_json::Value = serde_json::from_str(&project_text("docs/codex-budget.schema.json")).unwrap();
    let keys = schema["properties"].as_object().unwrap().keys().cloned();
    let missing: Vec<_> =
        flags.chain(commands).chain(keys).filter(|name| !reference.contains(name) && name != "`help").collect();
    assert_eq!(missing, [] as [String; 0]);
}

#[test]
fn the_example_settings_are_valid() {
    let (example, repo) = (code_block("docs/settings.md", "# Settings"), Repo::new());
    repo.write(crate::support::POLICY, example).stage().run("explain").exits(0).says("off");
}
