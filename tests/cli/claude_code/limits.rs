//! Huge layouts get an answer within 512 MiB of address space.
#![cfg_attr(not(target_os = "linux"), allow(unused_imports))]

use super::repository;
#[cfg(target_os = "linux")]
use crate::limits::capped;
use crate::support::Repo;

/// How many files load in `dir`, once every command has coped with an edit to `path`.
#[cfg(target_os = "linux")]
fn loaded_after_edit(repo: &Repo, path: &str, dir: &str) -> usize {
    repo.commit().write(path, [&repo.read(path)[..], b"\nMore."].concat()).stage();
    for arguments in ["check", "doctor", "diff", "log", "scan", "scan --imports unapproved"] {
        capped(repo, arguments).exits(0);
    }
    capped(repo, &format!("show {dir} --format json")).exits(0).json()["files"].as_array().unwrap().len()
}

#[test]
#[cfg(target_os = "linux")]
fn files_that_all_import_each_other_load_once() {
    let repo = repository(&[("CLAUDE.md", "@0.md")]);
    let all: String = (0..200).map(|name| format!("@{name}.md @CLAUDE.md\n")).collect();
    for name in 0..200 {
        repo.write(format!("{name}.md"), &all);
    }
    assert_eq!(loaded_after_edit(&repo, "199.md", "."), 201);
}

#[test]
#[cfg(target_os = "linux")]
fn thousands_of_rules_above_many_scopes() {
    let repo = repository(&[("shared.md", "Shared.")]);
    for number in 0..3000 {
        repo.write(format!(".claude/rules/{}/{number}.md", number % 30), format!("Rule {number} @../../../shared.md"));
    }
    for number in 0..50 {
        repo.write(format!("p{number}/CLAUDE.md"), "Own.");
    }
    repo.link(".claude/rules/loop", ".");
    assert_eq!(loaded_after_edit(&repo, "shared.md", "p0"), 3002);
}

#[test]
#[cfg(target_os = "linux")]
fn hundreds_of_nested_scopes_that_each_import() {
    let repo = repository(&[]);
    for dir in (0..300).map(|depth| "d/".repeat(depth)) {
        repo.write(format!("{dir}CLAUDE.md"), "@AGENTS.md").write(format!("{dir}AGENTS.md"), dir.len().to_string());
    }
    assert_eq!(loaded_after_edit(&repo, "AGENTS.md", &"d/".repeat(299)), 600);
}

#[test]
#[cfg(target_os = "linux")]
fn different_exclusions_below_many_rules_are_refused_past_a_limit() {
    let repo = repository(&[]);
    for number in 0..5000 {
        repo.write(format!(".claude/rules/{number}.md"), format!("Rule {number}"));
    }
    let exclude = |lists: usize| {
        for dir in 0..200 {
            let settings = format!(r#"{{"claudeMdExcludes": ["**/{}.md"]}}"#, dir % lists);
            repo.write(format!("p{dir}/.claude/settings.json"), settings);
        }
    };
    repo.commit();
    exclude(200);
    for arguments in ["check", "show p7"] {
        capped(repo.stage(), arguments).exits(1).says("one of 200 different lists").says("handles 150,000");
    }
    exclude(2);
    assert_eq!(capped(repo.stage(), "show p7 --format json").json()["files"].as_array().unwrap().len(), 4999);
}
