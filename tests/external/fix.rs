//! What `fix` writes, as the real Codex, Prettier and markdownlint take it.

use fastrand::Rng;

use crate::agent_hook::{codex_shell, in_codex};
use crate::codex::{OFFLINE, ask_codex};
use crate::mock_api;
use crate::support::{Repo, project_path, text};

#[test]
#[ignore = "needs Codex"]
fn codex_loads_every_byte_after_fix() {
    let repo = Repo::plain();
    repo.sh(&format!("sh '{}' .", project_path("fixtures/demo/make-repo.sh").display())).exits(0);
    repo.write(repo.home().join(".codex/config.toml"), OFFLINE).sh("cat release-steps.md >> AGENTS.md").exits(0);
    let text = |path: &str| String::from_utf8(repo.read(path)).unwrap();
    let whole = |dir: &str| format!("{}\n\n{}", text("AGENTS.md"), text(&format!("{dir}/AGENTS.md")));
    for dir in ["payments", "web"] {
        assert!(ask_codex(&repo.at(dir), &[]).unwrap().len() < whole(dir).len());
    }

    let plan = repo.stage().json("fix --write");
    let loaded = ["payments", "web"].map(|dir| (dir, ask_codex(&repo.at(dir), &[]).unwrap()));
    for (dir, loaded) in &loaded {
        assert_eq!(*loaded, whole(dir));
    }
    for moved in plan["moves"].as_array().unwrap() {
        let pointer = format!("[`{}`]", moved["to"].as_str().unwrap());
        assert!(loaded.iter().any(|(_, loaded)| loaded.contains(&pointer)), "{pointer}");
    }
}

#[test]
#[ignore = "needs Codex"]
fn the_commands_of_the_prompt_work_as_written_in_codexs_sandbox() {
    mock_api::isolated(|api| {
        let repo = Repo::new();
        repo.write(
            "AGENTS.md",
            format!("# Guide\n\n## Rules\n\n{}\n## History\n\n{}", text("rule", 20_000), text("year", 20_000)),
        );
        let prompt = repo.commit().run("fix --prompt").exits(0).stdout;
        let plan = "[[section]]\nfile = 'AGENTS.md'\nanchor = 'history'\naction = 'move'\nto = 'docs/history.md'\n";
        let mut calls = vec![
            codex_shell("git add -A; touch .git/probe"),
            codex_shell(&format!("echo \"{plan}\" > codex-budget-plan.toml")),
        ];
        calls
            .extend(prompt.lines().map(str::trim).filter(|line| line.starts_with("git codex-budget")).map(codex_shell));
        let heard = in_codex(api, &repo, "", calls);
        assert!(heard[0].contains("Read-only file system"), "the sandbox is off:\n{}", heard[0]);
        assert!(heard[2].contains("Move 20,") && heard[3].contains("git add :/docs/history.md"), "{heard:?}");
        repo.stage().run("doctor").exits(0).omits("overflow");
    });
}

/// Markdown that Prettier and markdownlint accept once Prettier has formatted it. Lines are short only with `wraps`.
fn tidy_document(rng: &mut Rng, bytes: usize, wraps: bool) -> String {
    const TITLES: [&str; 6] = ["Setup", "The `run` command", "Why not", "Step 1 - build", "_Old_ notes", "Größe & Maß"];
    let (mut text, mut level) = ("# Guide\n\nWhat this is.\n".to_owned(), 1);
    for number in 0.. {
        let lines = rng.usize(1..9);
        let words =
            |joint: &str| vec![format!("Words of block {number} that tell how the parts work"); lines].join(joint);
        let block = match rng.u8(..9) {
            0 | 1 => {
                level = rng.usize(2..=4.min(level + 1));
                format!("{} {} {number}\n\nText {number}.", "#".repeat(level), TITLES[rng.usize(..TITLES.len())])
            }
            2 => format!("Do these for {number}:\n\n- {}", words("\n- ")),
            3 => format!("```sh\n{}\n```", words("\n")),
            4 => format!("| Name | Use |\n|---|---|\n| a | {} |", words(" |\n| a | ")),
            _ => words(if wraps { "\n" } else { " " }) + ".",
        };
        text += &format!("\n{block}\n");
        if text.len() > bytes {
            break;
        }
    }
    text
}

#[test]
#[ignore = "needs Prettier and markdownlint"]
fn what_fix_writes_passes_prettier_and_markdownlint() {
    let (repo, rng) = (Repo::new(), &mut Rng::with_seed(0));
    let mut plan = String::new();
    for case in 0..9 {
        let (dir, wraps) = (
            format!("{}/package-with-a-long-name-{case}", if case % 3 == 0 { "wide" } else { "wrapped" }),
            case % 3 > 0,
        );
        let bytes = rng.usize(9000..40_000);
        let named = "\n## First\n\nOne.\n\n### Inner\n\nTwo.\n\n## Second\n\nThree.\n\n## Third\n\nFour.\n";
        repo.write(format!("{dir}/AGENTS.md"), tidy_document(rng, bytes, wraps) + named)
            .limit(&dir, rng.usize(1000..8000));
        repo.write(format!("{dir}/notes.md"), "# Notes\n\nOlder text.\n");
        let entry = |anchor, more| {
            format!("[[section]]\nfile = '{dir}/AGENTS.md'\nanchor = '{anchor}'\naction = 'move'\n{more}\n")
        };
        let when = "when = 'Read it before you change the first thing - or the second, 2. and `so on` - in any way.'";
        if case % 2 == 0 {
            plan += &entry("first", format!("through = 'second'\ntitle = 'Both'\n{when}"));
            plan += &entry("third", format!("to = '{dir}/notes.md'"));
        }
    }
    repo.write("wide/.markdownlint.json", "{ \"MD013\": false }\n").write(".git/plan.toml", plan);
    let lint = "prettier --check '**/*.md'; markdownlint-cli2 '**/*.md'";
    repo.sh("prettier --write '**/*.md'; markdownlint-cli2 '**/*.md'").exits(0);
    let moves = repo.commit().run("fix --write --plan .git/plan.toml --format json").exits(0).json()["moves"].clone();
    assert!(moves.as_array().unwrap().len() > 15);
    repo.sh(lint).exits(0);
}
