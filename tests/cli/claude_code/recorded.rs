//! What the real Claude Code did, as recorded in `fixtures/claude-code.json`.
#![cfg_attr(not(target_os = "linux"), allow(unused_imports))]

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

#[cfg(target_os = "linux")]
use crate::conformance::build;
use crate::support::{column, project_text};

#[test]
#[cfg(target_os = "linux")]
fn every_case_gives_what_claude_code_gave_from_the_index_a_tree_and_the_disk() {
    let cases: Vec<Value> = serde_json::from_str(&project_text("fixtures/claude-code.json")).unwrap();
    assert_eq!(cases.len(), 79);
    for case in &cases {
        let (repo, name) = (build(case), case["name"].as_str().unwrap());
        let imports = if case["external_approved"] == true { "approved" } else { "unapproved" };
        for source in ["", "--rev=HEAD", "--worktree"] {
            let show =
                format!("show ./{} --harness claude-code --imports {imports} {source}", case["cwd"].as_str().unwrap());
            let chain = repo.json(&show);
            let mut files = chain["files"].as_array().unwrap().clone();
            files.retain(|file| file["status"] == "loaded");
            let mut expected = case["expect"].as_array().unwrap().clone();
            match name {
                "link-leaves-repository" => {
                    assert_eq!(chain["outcome"], "unknown");
                    continue;
                }
                "select-above-repository" => expected = vec![json!({ "path": "AGENTS.md", "text": "in AGENTS.md" })],
                _ => assert_eq!(chain["complete"], true, "{name} {source}"),
            }
            if case["unordered"] == true {
                expected.sort_by_key(|file| files.iter().position(|ours| ours["path"] == file["path"]));
            }
            assert_eq!(column(&json!(files), "path"), column(&json!(expected), "path"), "{name} {source}");

            let text = repo.run(&format!("{show} --text")).stdout;
            let mut rest = text.as_str();
            for file in &expected {
                let whole = file["text"].as_str();
                let len = whole.map_or_else(|| file["text_bytes"].as_u64().unwrap() as usize, str::len);
                let (ours, after) = rest.split_at_checked(len).unwrap_or((rest, ""));
                match whole {
                    Some(whole) => assert_eq!(ours, whole, "{name} {source} {}", file["path"]),
                    None => {
                        let hash: String = Sha256::digest(ours).iter().map(|byte| format!("{byte:02x}")).collect();
                        assert_eq!(hash, file["text_sha256"], "{name} {source}");
                    }
                }
                rest = after.strip_prefix("\n\n").unwrap_or(after);
            }
            assert_eq!(rest, "", "{name} {source}");
            let units = |file: &Value| {
                file["text"]
                    .as_str()
                    .map_or(file["text_utf16_units"].clone(), |text| json!(text.encode_utf16().count()))
            };
            assert_eq!(column(&json!(files), "loaded_chars"), expected.iter().map(units).collect::<Value>(), "{name}");
        }
    }
}
