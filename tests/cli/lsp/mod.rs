//! The language server, over stdio. Lines and columns count from 0 here, as in the protocol.

mod client;

use serde_json::json;

use self::client::Editor;
use crate::support::{POLICY, Repo, text};

const ROOT: &str = "AGENTS.md";
const WEB: &str = "web/AGENTS.md";
const NOTHING: [&str; 0] = [];

fn nearly_full() -> Repo {
    Repo::with(&[(ROOT, 20_000), (WEB, 10_000)])
}

#[test]
fn typing_in_the_root_greys_the_tail_of_a_nested_file_and_undoing_clears_it() {
    let repo = nearly_full();
    let mut editor = Editor::start(&repo);
    assert_eq!(editor.open(ROOT).open(WEB).marks(WEB), NOTHING);

    editor.change(ROOT, &text(ROOT, 24_000));
    assert_eq!(editor.marks(ROOT), ["overflow 500:0"]);
    assert_eq!(editor.marks(WEB), ["overflow 219:0", "grey 219:8-249:39"]);
    let message = editor.diagnostics_of(ROOT)[0]["message"].to_string();
    assert!(message.contains("AGENTS.md grew by 4,000 bytes") && message.contains("trim 1,232 bytes"), "{message}");
    assert_eq!(repo.git("status --porcelain"), "");

    editor.change(ROOT, &text(ROOT, 20_000));
    assert_eq!([editor.marks(ROOT), editor.marks(WEB)], [NOTHING; 2]);
}

#[test]
fn each_file_that_is_cut_is_told_even_if_it_is_closed_and_the_edit_only_once() {
    let repo = nearly_full();
    repo.write("caf\u{e9} 1%/AGENTS.md", text("cafe", 12_000)).commit();
    let mut editor = Editor::start(&repo);
    assert_eq!(editor.open_with(ROOT, &text(ROOT, 24_000)).marks(ROOT), ["overflow 500:0"]);
    assert_eq!([editor.marks(WEB), editor.marks("caf\u{e9} 1%/AGENTS.md")], [["overflow 219:0"]; 2]);

    // Closing without saving drops the edit.
    assert_eq!(editor.close(ROOT).marks(ROOT), NOTHING);
    assert!(editor.diagnostics.values().all(Vec::is_empty));
}

#[test]
fn edits_that_are_waiting_are_judged_together() {
    let mut editor = Editor::start(&Repo::with(&[(ROOT, 100)]));
    editor.open(ROOT);
    for length in 1..=200 {
        editor.change(ROOT, &"a".repeat(length));
    }
    assert_eq!(editor.marks(ROOT), NOTHING);
    assert!((1..100).contains(&editor.publications), "{}", editor.publications);
}

#[test]
fn old_loss_is_grey_and_no_finding() {
    let mut editor = Editor::start(&Repo::with(&[(ROOT, 24_000), (WEB, 10_000)]));
    assert_eq!(editor.open(WEB).marks(WEB), ["grey 219:8-249:39"]);
    let message = "Codex does not load this text (1,232 bytes) when it starts in web";
    assert_eq!(editor.diagnostics_of(WEB)[0]["message"], message);
}

#[test]
fn columns_count_utf16_units_after_a_hidden_byte_order_mark() {
    let repo = Repo::new();
    repo.write(POLICY, "max-bytes = 14").write(ROOT, "\u{feff}").commit();
    let mut editor = Editor::start(&repo);
    // The mark and these take 3 + 2 + 4 + 3 bytes, so the limit falls inside the second emoji.
    editor.open_with(ROOT, "\u{e9}\u{1f600}\u{8a9e}\u{1f600}\n\u{1f600}");
    assert_eq!(editor.marks(ROOT).last().unwrap(), "grey 0:4-1:2");
}

#[test]
fn a_lone_cr_ends_a_line() {
    let mut editor = Editor::start(Repo::new().write(POLICY, "max-bytes = 8").write(ROOT, "a\rb\n").commit());
    assert_eq!(editor.open_with(ROOT, "a\rb\nc\r\nde\rfgh\n").marks(ROOT), ["overflow 2:0", "grey 3:1-4:3"]);
}

#[test]
fn half_of_a_surrogate_pair_in_a_buffer_is_judged_with_the_rest() {
    let mut editor = Editor::start(&nearly_full());
    assert_eq!(editor.open_with(ROOT, "HALF").marks(ROOT), NOTHING);
    assert_eq!(editor.change(ROOT, &(text(ROOT, 24_000) + "HALF")).marks(ROOT), ["overflow 500:0"]);
}

#[test]
fn an_editor_without_tags_gets_none_and_may_write_a_uri_with_one_slash() {
    let mut editor = Editor::spawn(&Repo::with(&[(ROOT, 40_000)])).initialized(json!({}));
    let uri = editor.uri(ROOT).replace("///", "/");
    editor.notify("textDocument/didOpen", json!({ "textDocument": { "uri": uri, "text": text(ROOT, 40_000) } }));
    editor.marks(ROOT);
    let [cut] = &editor.diagnostics[&uri][..] else { panic!("{:?}", editor.diagnostics) };
    assert_eq!((&cut["severity"], cut.get("tags")), (&json!(4), None));
}

#[test]
fn another_programs_edit_to_a_config_is_noticed_without_a_keystroke() {
    let repo = nearly_full();
    let mut editor = Editor::start(repo.limit("", 40_000).commit());
    assert_eq!(editor.open(WEB).marks(WEB), NOTHING);
    repo.limit("", 29_000);
    editor.wait_for(WEB, 2);
    repo.limit("", 100_000);
    editor.wait_for(WEB, 0);
}

#[test]
fn crlf_counts_only_where_git_would_store_it() {
    let repo = Repo::with(&[(ROOT, 20_000), (WEB, 12_720)]);
    let crlf = |len| text(ROOT, len).replace('\n', "\r\n");
    let mut editor = Editor::start(&repo.with_autocrlf());
    assert_eq!(editor.open(ROOT).open(WEB).marks(WEB), NOTHING);
    assert_eq!(editor.change(ROOT, &crlf(20_080)).marks(WEB), ["overflow 317:0", "grey 317:8-317:39"]);

    let mut editor = Editor::start(&repo);
    assert_eq!(editor.open_with(ROOT, &crlf(20_000)).open(WEB).marks(WEB), ["overflow 306:0", "grey 306:28-317:39"]);
}

#[test]
fn a_commit_or_an_edit_outside_the_editor_is_noticed_without_a_keystroke() {
    let repo = nearly_full();
    let mut editor = Editor::start(&repo);
    assert_eq!(editor.open(WEB).marks(WEB), NOTHING);
    repo.sized(&[(ROOT, 24_000)]);
    editor.wait_for(WEB, 2);
    repo.commit();
    editor.wait_for(WEB, 1);
    assert_eq!([editor.marks(WEB), editor.marks(ROOT)], [vec!["grey 219:8-249:39"], vec![]]);
}

#[test]
fn a_file_that_was_never_saved_counts_and_one_that_git_ignores_does_not() {
    let repo = nearly_full();
    let mut editor = Editor::start(repo.write(".gitignore", "build").commit());
    editor.open_with("api/v1/AGENTS.md", &text("api", 13_000)).open_with("build/AGENTS.md", &text("build", 13_000));
    assert_eq!(editor.marks("api/v1/AGENTS.md"), ["overflow 0:0", "empty-scope 0:0", "grey 319:8-324:39"]);
    assert_eq!(editor.marks("build/AGENTS.md"), NOTHING);
}

#[test]
fn an_unsaved_config_or_policy_counts_and_a_broken_policy_is_reported() {
    let mut editor = Editor::start(&nearly_full());
    editor.open(WEB).open_with(".codex/config.toml", "project_doc_max_bytes = 29960\n");
    assert_eq!(editor.marks(WEB), ["overflow 249:0", "grey 249:0-249:39"]);
    assert_eq!(editor.open_with(POLICY, "exclude = ['web']\n").marks(WEB), NOTHING);
    let broken = editor.change(POLICY, "exclude = [").diagnostics_of(POLICY);
    assert!(broken[0]["message"].to_string().contains(".codex-budget.toml:1"), "{broken:?}");
    assert_eq!(editor.change(POLICY, "").marks(WEB).len(), 2);
}

#[test]
fn an_unsaved_first_claude_md_brings_in_claude_code() {
    let mut editor = Editor::start(&Repo::with(&[(ROOT, 100)]));
    let is_hidden = |editor: &mut Editor| editor.marks(ROOT).iter().any(|mark| mark.starts_with("hidden-agents-md"));
    assert!(is_hidden(editor.open_with("CLAUDE.md", "Be brief.\n")));
    assert!(!is_hidden(editor.change("CLAUDE.md", "@AGENTS.md\n")));
}

#[test]
fn a_copy_is_compared_as_the_disk_has_it() {
    let (repo, rules) = (Repo::new(), text("rule", 400));
    let mut editor = Editor::start(repo.write(ROOT, &rules).write("GEMINI.md", &rules).commit());
    let longer = rules + "One more rule.\n";
    editor.open_with(ROOT, &longer).marks(ROOT);
    assert!(json!(editor.diagnostics).to_string().contains("diverged-copy"));
    repo.write("GEMINI.md", &longer);
    editor.change(ROOT, &longer).marks(ROOT);
    assert!(editor.diagnostics.values().all(Vec::is_empty), "{:?}", editor.diagnostics);
}

#[cfg(unix)]
#[test]
fn a_file_that_is_opened_through_a_link_gets_its_diagnostics_there() {
    let repo = Repo::new();
    repo.write("docs/rules.md", text("rules", 100));
    let mut editor = Editor::start(repo.link(WEB, "../docs/rules.md").commit());
    let marks = editor.open_with(WEB, &text("rules", 32_800)).marks(WEB);
    assert_eq!(marks, ["overflow 2:0", "grey 819:8-819:39"]);
}

#[cfg(unix)]
#[test]
fn an_open_link_has_its_own_diagnostics_beside_those_of_its_target() {
    let repo = Repo::new();
    repo.write("docs/rules.md", text("rules", 100)).link(WEB, "../docs/rules.md").commit();
    let mut editor = Editor::start(repo.link("api/agents.md", "../docs/rules.md").stage());
    let marks = editor.open_with("api/agents.md", &text("rules", 32_800)).marks("api/agents.md");
    assert_eq!(marks, ["wrong-case 0:0", "overflow 2:0", "grey 819:8-819:39"]);
}

#[test]
fn each_repository_is_judged_alone_and_a_file_outside_any_is_left_alone() {
    let repo = nearly_full();
    repo.git("init -q nested");
    let mut editor = Editor::start(&repo);
    editor.open_with("../AGENTS.md", &text("outside", 40_000)).open_with(".git/AGENTS.md", &text("git", 40_000));
    editor.open_with("nested/AGENTS.md", &text("nested", 20_000)).open(WEB);
    editor.notify("textDocument/didOpen", json!({ "textDocument": { "uri": "untitled:1", "text": "a" } }));
    editor.notify("textDocument/didChange", json!(["nonsense"]));
    assert_eq!(editor.marks(WEB), NOTHING);
    assert!(editor.diagnostics.values().all(Vec::is_empty), "{:?}", editor.diagnostics);
    assert_eq!(editor.change("nested/AGENTS.md", &text("nested", 32_800)).marks("nested/AGENTS.md").len(), 2);
}

#[test]
fn the_exit_code_says_how_the_session_ended() {
    let repo = Repo::plain();
    let mut editor = Editor::start(&repo);
    assert_eq!(editor.request("shutdown", json!(null)), json!({ "jsonrpc": "2.0", "id": 1, "result": null }));
    assert_eq!(editor.request("shutdown", json!(null))["error"]["code"], -32600);
    editor.notify("exit", json!(null));
    assert_eq!(editor.exit_code(), Some(0));

    let mut editor = Editor::spawn(&repo);
    assert_eq!(editor.request("shutdown", json!(null))["error"]["code"], -32002);
    editor.notify("exit", json!(null));
    assert_eq!(editor.exit_code(), Some(1));

    assert_eq!(Editor::start(&repo).exit_code(), Some(1));

    let mut editor = Editor::start(&repo);
    editor.send_raw("Content-Length: 3\r\n\r\n{{{");
    assert_eq!(editor.exit_code(), Some(2));
}
