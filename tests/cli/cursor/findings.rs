//! Each finding's help is followed to the letter, and must then work.

use serde_json::{Value, json};

use super::{ALWAYS, NOTHING, repository};
use crate::support::{Repo, column, text};

const RULE: &str = ".cursor/rules/r.mdc";

fn only_finding(repo: &Repo) -> Value {
    let findings = repo.stage().json("check")["findings"].take();
    assert_eq!(findings.as_array().unwrap().len(), 1, "{findings}");
    findings[0].clone()
}

/// What the first help has between backticks.
fn spellings(finding: &Value) -> Vec<&str> {
    finding["help"][0].as_str().unwrap().split('`').skip(1).step_by(2).collect()
}

fn is_in_chain(repo: &Repo, dir: &str, path: &str) -> bool {
    column(&repo.stage().json(&format!("show {dir}"))["files"], "path").as_array().unwrap().contains(&json!(path))
}

#[test]
fn a_misread_key_gets_the_line_that_means_it() {
    let repo = repository(&[("x.ts", "")]);
    let globs = ("globs: *.ts,*.js", json!(["*.ts", "*.js"]));
    let (always, description) = (("alwaysApply: true", json!(null)), ("description: about it", json!("about it")));
    for (written, (working, outside)) in [
        ("alwaysApply: True", &always),
        ("alwaysApply: \"true\"", &always),
        ("alwaysApply: yes # why", &always),
        ("\"alwaysApply\": true", &always),
        ("alwaysApply:\n  true", &always),
        ("globs: [\"*.ts\", \"*.js\"]", &globs),
        ("globs: [*.ts, *.js]", &globs),
        ("globs: \"*.ts\", \"*.js\"", &globs),
        ("globs: [\n  '*.ts',\n  '*.js'\n]", &globs),
        ("globs:\n- \"*.ts\"\n- \"*.js\"", &globs),
        ("globs:\n  - *.ts\n\n  - *.js", &globs),
        ("globs: >-\n  *.ts, *.js", &globs),
        ("globs: []", &("globs:", json!(null))),
        ("globs: null", &("globs:", json!(null))),
        ("description: >-\n  about\n  it", &description),
        ("description:\n  about it", &description),
        ("description: about\n  it", &description),
    ] {
        let finding = only_finding(repo.write(RULE, format!("---\nname: x\n{written}\n---\nText.\n")));
        let seen = json!([finding["rule"], finding["severity"], finding["line"], spellings(&finding)]);
        assert_eq!(seen, json!(["misread-front-matter", "warning", 3, [working]]), "{written}");

        repo.write(RULE, format!("---\nname: x\n{working}\n---\nText.\n")).stage().run("hook").passes_in_silence();
        let rule = &repo.json("show")["outside_budget"][0];
        assert_eq!(rule.get("globs").unwrap_or(&rule["description"]), outside, "{written}");
        assert_eq!(is_in_chain(&repo, ".", RULE), *working == always.0, "{written}");
    }
}

#[test]
#[cfg(unix)]
fn a_rule_that_is_shared_by_a_link_stays_valid_yaml() {
    let repo = repository(&[("x.ts", ""), ("shared.md", "---\nglobs: ['*.ts']\n---\nText.\n")]);
    assert_eq!(spellings(&only_finding(repo.link(RULE, "../../shared.md"))), ["globs: \"*.ts\""]);
    assert_eq!(repo.write("shared.md", "---\nglobs: \"*.ts\"\n---\nText.\n").stage().findings("doctor"), NOTHING);
}

#[test]
fn headers_that_work_are_never_reported() {
    let repo = repository(&[("a/x.ts", ""), ("[id]/page.tsx", "")]);
    for (number, header) in [
        "globs: *.ts,*.js",
        "globs: **/*.{ts,tsx}, !**/gen/** # why",
        "globs: {a,b}/*.ts",
        "globs: [a-z]*.ts",
        "globs: [id]/page.tsx, app/[slug]",
        "globs: '*.ts, *.js'",
        "globs:\"*.ts\"",
        "globs: \"\"",
        "globs:\n  - \"*.ts\"\n  # why\n  - *.js",
        "description: \nglobs: \nalwaysApply: false",
        "description: use when: testing # it\n\n# a comment\nalwaysApply: False",
        "alwaysApply:true",
        "metadata:\n  alwaysApply: true",
        "description: a\r\nglobs: *.ts\r",
    ]
    .into_iter()
    .enumerate()
    {
        repo.write(format!(".cursor/rules/{number}.mdc"), format!("---\n{header}\n---\nText {number}.\n"));
    }
    assert_eq!(repo.stage().findings("doctor"), NOTHING);
}

#[test]
fn a_misreading_is_a_note_until_it_matters() {
    let repo = repository(&[]);
    let rule = |always: bool| format!("---\nglobs: [\"*.ts\"]\nalwaysApply: {always}\n---\nText.");
    assert_eq!(only_finding(repo.write(RULE, rule(true)))["severity"], "note");
    assert_eq!(only_finding(repo.commit().write(RULE, rule(false)))["severity"], "warning");
}

#[test]
fn dashes_inside_the_header_end_it() {
    let repo = repository(&[]);
    let finding = only_finding(repo.write(RULE, "---\ndescription: a --- b\nalwaysApply: true\n---\nText."));
    assert_eq!(json!([finding["rule"], finding["line"]]), json!(["misread-front-matter", 2]));
    assert!(is_in_chain(repo.write(RULE, "---\ndescription: a -- b\nalwaysApply: true\n---\nText."), ".", RULE));
}

#[test]
fn a_misplaced_file_gets_the_path_and_the_header_that_work() {
    for (path, has_header, dir, working) in [
        (".cursor/rules/style.md", true, ".", ".cursor/rules/style.mdc"),
        (".cursor/rules/api/RULE.md", false, ".", ".cursor/rules/api/RULE.mdc"),
        ("a/.cursor/rules/style.MDC", true, "a", "a/.cursor/rules/style.mdc"),
        (".cursor/index.mdc", true, ".", ".cursor/rules/index.mdc"),
        (".cursor/AGENTS.md", true, ".", "AGENTS.md"),
        ("a/.cursorrules", false, "a", "a/.cursor/rules/cursorrules.mdc"),
        (RULE, false, ".", RULE),
    ] {
        let (repo, header) = (repository(&[("a/code", "")]), if has_header { ALWAYS } else { "" });
        let finding = only_finding(repo.write(path, format!("{header}Text.")));
        assert_eq!(json!([finding["rule"], finding["path"]]), json!(["unsent-file", path]));
        assert!(path == working || finding["help"][0].as_str().unwrap().contains(&format!("{path} to {working}")));

        let added: String = spellings(&finding).iter().map(|line| format!("{line}\n")).collect();
        repo.git(&format!("rm -qf {path}"));
        assert!(is_in_chain(repo.write(working, format!("{added}{header}Text.")), dir, working), "{path}");
        assert_eq!(repo.findings("doctor"), NOTHING, "{path}");
    }
}

#[test]
fn an_edit_to_an_ignore_file_is_reported_with_the_line_that_undoes_it() {
    for (file, pattern) in
        [(".gitignore", "*d]/"), ("a/.ignore", "/*"), (".cursorignore", "A/"), ("a/[id]/.cursorignore", "*.md")]
    {
        let repo = repository(&[("a/[id]/AGENTS.md", "Text."), ("a/[id]/code", "")]);
        let finding = only_finding(repo.write(file, format!("# Ours\n{pattern}\n")));
        assert_eq!(finding["path"], "a/[id]/AGENTS.md");
        assert!(finding["message"].as_str().unwrap().contains(&format!("{file}:2")), "{finding}");
        assert_eq!(column(&repo.json("diff")["directories"], "cwd"), json!(["a/[id]"]));

        repo.write(file, format!("{pattern}\n{}\n", spellings(&finding)[0]));
        assert!(is_in_chain(&repo, "a/[id]", "a/[id]/AGENTS.md"), "{file}");
    }
}

#[test]
fn what_was_not_meant_for_cursor_is_not_reported() {
    let skill = "---\ndescription: About it.\n---\nText.";
    let repo = repository(&[
        (".cursorignore", "CLAUDE.md"),
        ("CLAUDE.md", "For another agent."),
        (".cursor/rules/README.md", "About these rules."),
        (".cursor/rules/s/SKILL.md", skill),
        (".cursor/rules/s/notes/more.md", "For the skill."),
        (".cursor/rules/r.md", "The source of the rule."),
        (RULE, ALWAYS),
    ]);
    assert_eq!(repo.findings("doctor"), NOTHING);
    repo.write("AGENTS.md", "Text.").commit().write("build/AGENTS.md", "More.").write("build/code", "").stage();
    repo.run("hook --harness codex").passes_in_silence();
}

#[test]
fn the_trim_that_an_overflow_asks_for_is_exact_whatever_decoding_removes() {
    let crlf = format!("\u{feff}{}", text("pkg", 103_000).replace('\n', "\r\n"));
    for whole in [text("pkg", 103_000), crlf] {
        let repo = repository(&[(".cursorrules", &text("legacy", 200_000)), ("pkg/code", "")]);
        let finding = only_finding(repo.write("pkg/AGENTS.md", &whole));
        assert_eq!(json!([finding["rule"], finding["severity"], finding["line"]]), json!(["overflow", "error", 2561]));
        let kept = whole.len() - finding["lost_bytes"].as_u64().unwrap() as usize;
        repo.run("check").exits(1).says(&format!("trim {} bytes from pkg/AGENTS.md", whole.len() - kept));

        repo.write("pkg/AGENTS.md", &whole[..=kept]).stage().run("hook").exits(1);
        repo.write("pkg/AGENTS.md", &whole[..kept]).stage().run("hook").passes_in_silence();
    }
}

#[test]
fn a_file_that_is_not_utf8_is_never_a_pass() {
    for bytes in [&b"caf\xe9"[..], b"t\0e\0x\0t\0\n\0"] {
        let repo = repository(&[]);
        repo.write("AGENTS.md", bytes).stage().run("check").exits(1).says("error[incomplete]").says("save it as UTF-8");
    }
}
