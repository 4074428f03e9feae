//! Changes that take a whole file from the agent without deleting it on purpose.
#![cfg(target_os = "linux")]

use crate::rules::follow;
use crate::support::{CONFIG, POLICY, Repo};

/// The change is blocked with the bytes, and each remedy gets it through. Once it is in, it blocks nothing more.
#[track_caller]
fn assert_unloads(repo: &Repo, rule: &str, bytes: &str) {
    repo.stage().run("check").exits(1).says(&format!("error[{rule}]")).says(&format!("would stop loading {bytes}"));
    assert_ne!(follow::remedies(repo, "check", &[rule], 1), [""; 0]);
    repo.commit().run("doctor").exits(0).says(&format!("warning[{rule}]"));
}

fn linked() -> Repo {
    let repo = Repo::with(&[("docs/rules.md", 6000), ("web/code", 1), ("api/AGENTS.md", 500), ("api/code", 1)]);
    repo.link("docs/latest.md", "rules.md").link("web/AGENTS.md", "../docs/latest.md").commit();
    repo
}

#[test]
fn every_way_to_break_a_link_that_loaded_is_an_error() {
    for script in [
        "rm docs/rules.md",
        "rm docs/latest.md",
        "mv docs manual",
        "ln -sf ../docs/typo.md web/AGENTS.md",
        "ln -sf ../docs web/AGENTS.md",
        "rm web/AGENTS.md; ln -s typo.md web/AGENTS.override.md",
        "mkdir apps; mv web apps",
    ] {
        let repo = linked();
        repo.sh(script).exits(0);
        assert_unloads(&repo, "dangling-link", "6,000 bytes");
    }
    assert_unloads(linked().link("api/AGENTS.md", "gone.md"), "dangling-link", "500 bytes");
}

#[test]
fn a_link_of_another_agent_counts_with_what_it_imports() {
    let repo = Repo::with(&[("docs/more.md", 400)]);
    repo.write(POLICY, "harnesses = ['claude-code']").write("docs/rules.md", "@more.md\n");
    repo.link("CLAUDE.md", "docs/rules.md").commit().git("rm -q docs/rules.md");
    assert_unloads(&repo, "dangling-link", "409 bytes");
}

#[test]
fn every_way_to_hide_loaded_text_behind_a_blank_file_is_an_error() {
    assert_unloads(linked().write("api/AGENTS.override.md", "\n"), "empty-override", "500 bytes");
    assert_unloads(linked().write("blank", "").link("web/AGENTS.override.md", "../blank"), "empty-override", "6,000");
    let repo = linked();
    repo.sized(&[("api/AGENTS.override.md", 80)]).commit().write("api/AGENTS.override.md", "");
    assert_unloads(&repo, "empty-override", "80 bytes");
    let repo = Repo::with(&[("TEAM.md", 200)]);
    repo.write(CONFIG, "project_doc_fallback_filenames = ['TEAM.md']").commit().write("AGENTS.md", "");
    assert_unloads(&repo, "empty-override", "200 bytes");
    let repo = linked();
    repo.sh("mv api backend; touch backend/AGENTS.override.md").exits(0);
    assert_unloads(&repo, "empty-override", "500 bytes");
}

#[test]
fn a_change_that_takes_no_text_away_by_accident_passes() {
    for script in [
        "ln -s gone.md docs/AGENTS.md",
        "rm web/AGENTS.md docs/rules.md",
        "mv docs/rules.md web/AGENTS.override.md",
        "echo Other. > web/AGENTS.override.md; rm docs/rules.md",
        "ln -s gone.md api/AGENTS.override.md",
        "mkdir new; echo Text. > new/AGENTS.md; touch new/AGENTS.override.md",
        "rm docs/rules.md; echo 'rules.dangling-link = \"warning\"' > .codex-budget.toml",
    ] {
        let repo = linked();
        repo.sh(&format!("{script}; git add -A; git codex-budget check")).exits(0).omits("error");
    }
}

#[test]
fn a_line_break_in_the_target_of_a_link_is_shown() {
    let repo = Repo::with(&[("AGENTS.md", 400)]);
    repo.link("CLAUDE.md", "AGENTS.md\n").stage();
    repo.run("check --harness claude-code").says(r#"CLAUDE.md links to "AGENTS.md\n", which leads to no file"#);
    let followed = follow::remedies(&repo, "check --harness claude-code", &["dangling-link"], 1);
    assert_eq!(followed[0], "make CLAUDE.md a link to AGENTS.md");
}
