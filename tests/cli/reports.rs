//! The formats for CI.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::json;

use crate::support::{Repo, column, snapshot, text};

const HOSTILE: &str = "a|b <img> `c` 5%0A,::d\n::error::[e](f) *g* @team \\|";

/// A root edit on line 501, through a link, that cuts the file in `dir`.
#[cfg(unix)]
fn cut_in(dir: &str) -> Repo {
    let repo = Repo::new();
    let heading = format!("\n# `` {} ``\n", dir.replace('\n', " "));
    repo.write(format!("{dir}/AGENTS.md"), text("leaf", 9000) + &heading).write(format!("{dir}/code"), "");
    repo.sized(&[("docs/root.md", 20_000)]).link("AGENTS.md", "docs/root.md").commit();
    repo.sized(&[("docs/root.md", 24_000)]).stage();
    repo
}

#[cfg(unix)]
#[test]
fn each_format_keeps_its_shape_and_the_verdict() {
    let repo = cut_in("pay");
    for format in ["markdown", "github", "gitlab"] {
        snapshot(&format!("format-{format}"), &repo.run(&format!("check --format {format}")).exits(1).stdout);
    }
    repo.run("diff --format markdown --patch").exits(0).says("| pay | Codex | 29,013 | 32,768 |").says("```diff");
    assert_eq!(repo.run("check HEAD HEAD --format gitlab").exits(0).json(), json!([]));
}

#[cfg(unix)]
#[test]
fn sarif_points_at_the_edit_and_relates_the_lost_text() {
    let sarif = cut_in("a b").run("check --format sarif").exits(1).json();
    let result = &sarif["runs"][0]["results"][0];
    let place = |location: &serde_json::Value| {
        json!([
            location["physicalLocation"]["artifactLocation"]["uri"],
            location["physicalLocation"]["region"]["startLine"]
        ])
    };
    assert_eq!(place(&result["locations"][0]), json!(["docs/root.md", 501]));
    assert_eq!(place(&result["relatedLocations"][0]), json!(["a%20b/AGENTS.md", 220]));
}

#[test]
fn fingerprints_are_unique_and_survive_edits() {
    let repo = Repo::with(&[("a/AGENTS.md", 40_000), ("b/AGENTS.md", 39_000)]);
    let fingerprints = || column(&repo.run("doctor --format gitlab").json(), "fingerprint");
    let before = fingerprints();
    assert_ne!(before[0], before[1]);
    repo.sized(&[("AGENTS.md", 500)]).stage();
    assert_eq!(fingerprints(), before);
}

#[cfg(unix)]
#[test]
fn hostile_names_stay_text_in_markdown() {
    let markdown = cut_in(HOSTILE).run("check --format markdown").omits("@team").stdout;
    let is_ours = |code: &str| ["overflow", "fix"].contains(&code) || code.starts_with("git codex-budget ");
    let (mut cells, mut visible) = (0, String::new());
    for event in Parser::new_ext(&markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Start(Tag::TableCell) => cells += 1,
            Event::Text(text) => visible += &text.replace('\u{200b}', ""),
            Event::Code(code) => assert!(is_ours(&code), "{code} in {markdown}"),
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Emphasis) => {
                panic!("{event:?} in {markdown}")
            }
            _ => {}
        }
    }
    assert_eq!(cells, 3 * 8);
    assert!(visible.contains(&format!("{}Codex29,", HOSTILE.replace('\n', "\\n"))), "{visible}");
}

#[cfg(unix)]
#[test]
fn hostile_names_stay_text_in_workflow_commands() {
    let repo = cut_in(HOSTILE);
    let commands = repo.run("doctor --format github").stdout;
    assert_eq!(commands.lines().count(), 1, "{commands}");
    assert!(
        commands.starts_with("::error file=a|b <img> `c` 5%250A%2C%3A%3Ad%0A%3A%3Aerror%3A%3A[e](f)"),
        "{commands}"
    );
    assert_eq!(repo.run("doctor --format gitlab").json()[0]["location"]["path"], format!("{HOSTILE}/AGENTS.md"));
    repo.run("doctor --format sarif").says(r"\\[e\\](f)");
}

#[cfg(unix)]
#[test]
fn json_strings_escape_every_control_and_keep_their_value() {
    let dir = "a\u{9b}31m\u{202e}b\u{7f}é";
    let repo = cut_in(dir);
    for arguments in ["check --format json", "scan --format json", "doctor --format gitlab"] {
        let run = repo.run(arguments).says(r"a\u009b31m\u202eb\u007fé");
        assert!(!run.stdout.contains(['\u{9b}', '\u{202e}', '\u{7f}']), "{arguments}");
    }
    assert_eq!(repo.json("doctor")["findings"][0]["path"], format!("{dir}/AGENTS.md"));
    assert!(!repo.run("check --format sarif").stdout.contains(['\u{9b}', '\u{202e}', '\u{7f}']));
}
