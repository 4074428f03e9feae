//! Cases from public reports, rebuilt from their sizes.

use serde_json::json;

use crate::support::{LIMIT, Repo, column, text};

/// openai/codex#7138
#[test]
fn a_section_appended_past_the_limit_is_blocked_and_named() {
    let repo = Repo::with(&[("AGENTS.md", 40_000)]);
    repo.write("AGENTS.md", text("AGENTS.md", 40_000) + "## Release\n" + &text("new", 289)).stage();
    repo.run("check").exits(1).says("7,232 -> 7,532 bytes lost (+300), now also the section \"Release\"");
    let file = &repo.json("diff")["directories"][0]["files"][0];
    assert_eq!([&file["charged_delta"], &file["lost_delta"]], [0, 300]);
}

/// openai/codex#36371
#[test]
fn files_that_each_fit_overflow_together() {
    let repo = Repo::with(&[("AGENTS.md", 15_000), ("a/AGENTS.md", 15_000), ("a/b/AGENTS.md", 15_000)]);
    let mut findings = repo.findings("doctor");
    findings.retain(|finding| finding.contains(" over"));
    assert_eq!(findings, ["error overflow a/b/AGENTS.md"]);
    assert_eq!(repo.json("show a/b")["lost_bytes"], 12_232);
}

/// openai/codex#13386
#[test]
fn a_cut_at_and_inside_a_character() {
    let repo = Repo::new();
    repo.write("AGENTS.md", "ab").write("pkg/AGENTS.md", "日本語").commit();
    for (limit, lost, loaded, pointer) in [(8, 3, "ab\n\n日本", "  |     ^"), (7, 4, "ab\n\n日\u{fffd}", "  |   ^")]
    {
        assert_eq!(repo.json(&format!("show pkg --max-bytes {limit}"))["lost_bytes"], lost);
        assert_eq!(repo.run(&format!("show pkg --text --max-bytes {limit}")).stdout, loaded);
        repo.run(&format!("doctor --max-bytes {limit}")).says(&format!("1 | 日本語\n{pointer}"));
    }
}

/// openai/codex#37956
#[test]
fn headroom_is_per_directory() {
    let repo = Repo::with(&[("AGENTS.md", 22_519), ("a/b/c/AGENTS.md", 564)]);
    assert_eq!(repo.json("show a/b/c")["headroom_bytes"], 9685);
    assert_eq!(repo.json("scan")["directories"][0]["cwd"], "a/b/c");
}

/// open-mercato/open-mercato#4484
#[test]
fn a_cut_inside_a_word_is_marked_there() {
    let repo = Repo::with(&[("AGENTS.md", 44_393), ("pkg/AGENTS.md", 2000)]);
    let scopes = &repo.json("scan")["directories"];
    assert_eq!(column(scopes, "lost_bytes"), json!([13_625, 11_625]));
    assert_eq!(column(&scopes[0]["files"], "status"), json!(["truncated", "omitted"]));
    repo.run("doctor").says("820 | AGENTS.md rule 820 must always hold.\n    |         ^");
}

/// Mr-DooSun/fastapi-agent-blueprint#413
#[test]
fn comments_in_a_cut_code_block_are_no_sections() {
    let tail = "```sh\n# kept comment\nmake all of the targets now\n# lost comment\n```\n### One\n### Two\n### Three\n## Four\n";
    let repo = Repo::new();
    repo.write("AGENTS.md", text("a", 32_720) + "\n" + tail + &text("b", 34_886 - 32_721 - tail.len())).commit();
    let finding = &repo.json("doctor")["findings"][0];
    assert_eq!(finding["lost_bytes"], 2118);
    assert_eq!(finding["lost_sections"], json!(["One", "Two", "Three", "Four"]));
}

/// simonoppowa/OpenNutriTracker#1029
#[test]
fn moving_text_down_a_chain_passes_but_mends_nothing_there() {
    let repo = Repo::with(&[("AGENTS.md", 34_000), ("lib/features/code.dart", 1)]);
    let advice = repo.run("doctor").stdout;
    assert_eq!(advice.matches("move").count(), advice.matches("move text into linked files").count(), "{advice}");
    let whole = text("AGENTS.md", 34_000);
    repo.write("AGENTS.md", &whole[..31_000]).write("lib/features/AGENTS.md", &whole[31_000..]).stage();
    repo.run("check").exits(0).says("lib/features still loses 1,232 bytes");
}

/// mykpono/ultimate-seo-geo#23
#[test]
fn a_trim_that_just_fits_ends_the_episode() {
    let repo = Repo::new();
    repo.write("AGENTS.md", text("filler", 4512 - 1) + "\n" + &text("rest", 32_720) + "Last.\n").commit();
    repo.write("AGENTS.md", text("rest", 32_720) + "Last.\n").stage();
    repo.run("check").exits(0);
    repo.run("diff --patch").says("\n+Last.\n");
    repo.commit().run("doctor").exits(0).says("warning[low-headroom]: the root has only 42 bytes");
    assert_eq!(column(&repo.json("log")["episodes"], "ended"), json!([repo.git("rev-parse HEAD")]));
}

/// colbymchenry/codegraph#1742
#[test]
fn a_personal_limit_helps_nobody_else() {
    let repo = Repo::with(&[("AGENTS.md", 35_000), ("docs/AGENTS.md", 7000)]);
    repo.write(repo.home().join(".codex/config.toml"), "project_doc_max_bytes = 49152");
    repo.run("doctor")
        .exits(1)
        .says("started in docs, it loses 9,232 bytes of 2 files")
        .says("project_doc_max_bytes = 42000 in .codex/config.toml");
}

/// sebastienros/jint#3391
#[test]
fn overflow_that_returns_is_a_second_episode() {
    let repo = Repo::with(&[("AGENTS.md", 100)]);
    let ids = [LIMIT, 100, 200, LIMIT].map(|len| repo.sized(&[("a/AGENTS.md", len)]).commit().git("rev-parse HEAD"));
    let episodes = &repo.json("log")["episodes"];
    assert_eq!(column(episodes, "began"), json!([ids[0], ids[3]]));
    assert_eq!(column(episodes, "ended"), json!([ids[1], null]));
}

/// open-mercato/open-mercato#5867
#[test]
fn a_small_root_edit_above_many_cut_files_is_one_short_report() {
    let repo = Repo::new();
    for package in 1..=18 {
        repo.sized(&[(&format!("p{package}/AGENTS.md"), 3000 * package)]);
    }
    repo.sized(&[("AGENTS.md", 30_709)]).commit().sized(&[("AGENTS.md", 30_735)]).stage();
    for (format, line) in [("human", 0), ("markdown", 2)] {
        let run = repo.run(&format!("check --format {format}")).exits(1).says("trim 26 bytes from AGENTS.md,");
        let lines: Vec<_> = run.stdout.lines().collect();
        assert!(lines.len() <= 25 && lines[line].contains("AGENTS.md grew by 26 bytes"), "{}", run.stdout);
        assert!(lines[line].ends_with("26 bytes more in each of 18 directories"), "{}", run.stdout);
        assert_eq!(run.stdout.matches("grew by").count(), 1);
    }
    assert_eq!(repo.findings("check").iter().filter(|finding| finding.starts_with("error overflow")).count(), 18);
    repo.run("waive --reason urgent").exits(0);
    repo.installed().try_commit().exits(0).says("26 bytes more in each of 18 directories").says("waived: urgent");
}
