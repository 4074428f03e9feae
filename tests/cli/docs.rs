//! The documentation says what the tool does. `SNAPSHOTS=overwrite` rewrites the generated parts.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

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

/// Whether `name` is in `text` as a whole, so that `--policy-rev` does not count for `--policy`.
fn mentions(text: &str, name: &str) -> bool {
    let continues = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    text.match_indices(name)
        .any(|(at, _)| !text[..at].ends_with(continues) && !text[at + name.len()..].starts_with(continues))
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
        flags.chain(commands).chain(keys).filter(|name| !mentions(&reference, name) && name != "`help").collect();
    assert_eq!(missing, [] as [String; 0]);
}

#[test]
fn the_example_settings_are_valid() {
    let (example, repo) = (code_block("docs/settings.md", "# Settings"), Repo::new());
    repo.write(crate::support::POLICY, example).stage().run("explain").exits(0).says("off");
}

#[derive(Default)]
struct Page {
    anchors: BTreeSet<String>,
    links: Vec<String>,
}

/// Anchors are made as GitHub makes them.
fn read_page(path: &Path) -> Page {
    let (text, mut page, mut title) = (fs::read_to_string(path).unwrap(), Page::default(), String::new());
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => page.links.push(dest_url.into()),
            Event::Start(Tag::Heading { .. }) => title.clear(),
            Event::Text(text) | Event::Code(text) => title += &text,
            Event::End(TagEnd::Heading(_)) => {
                let is_dropped = |c: char| !c.is_alphanumeric() && !"-_ ".contains(c);
                let plain = title.to_lowercase().replace(is_dropped, "").replace(' ', "-");
                let mut choices = [plain.clone()].into_iter().chain((1..).map(|n| format!("{plain}-{n}")));
                page.anchors.insert(choices.find(|anchor| !page.anchors.contains(anchor)).unwrap());
            }
            _ => {}
        }
    }
    page
}

fn dead_links(path: &Path) -> Vec<String> {
    let is_alive = |link: &str| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { path.to_owned() } else { path.with_file_name(file) };
        target.exists() && (anchor.is_empty() || read_page(&target).anchors.contains(anchor))
    };
    read_page(path).links.into_iter().filter(|link| !link.contains("://") && !is_alive(link)).collect()
}

#[test]
fn every_link_and_anchor_leads_somewhere() {
    let sample = Repo::plain();
    sample.write("b.md", "# The `fix` plan's form\n\n```\n# Code\n```\n\n## Twice\n\n## Twice\n");
    sample.write("a.md", "[1](b.md#the-fix-plans-form) [2](b.md#twice-1) [3](b.md#code) [4](#twice) ![5](c.svg)");
    assert_eq!(dead_links(&sample.dir.join("a.md")), ["b.md#code", "#twice", "c.svg"]);

    let files = ["", "docs"].into_iter().flat_map(|dir| fs::read_dir(project_path(dir)).unwrap());
    let pages: Vec<PathBuf> =
        files.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref())).collect();
    let dead: Vec<_> = pages.iter().map(|page| (page, dead_links(page))).filter(|(_, dead)| !dead.is_empty()).collect();
    assert!(pages.len() > 10 && dead.is_empty(), "{dead:#?}");
}
