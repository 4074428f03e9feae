//! What Cursor's SDK sent, as recorded in `fixtures/cursor.json`.
//!
//! Cursor sends one list for the whole repository. Ours is every chain and all that lies outside its budget.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Repo, project_text};

/// These turn on how the SDK was started, or on a file above the repository.
const NOT_IN_A_COMMIT: [&str; 6] = [
    "select-tree-two-folders",
    "select-ancestors-order",
    "select-no-sources",
    "select-tree-no-git",
    "select-no-git",
    "same-text-above-repository",
];
/// The directories of `text-encodings` whose files are not UTF-8.
const NOT_UTF8: [&str; 4] = ["utf16le", "utf16be", "latin1", "stray"];

fn bytes(spec: &Value) -> Vec<u8> {
    if let Some(parts) = spec["parts"].as_array() {
        parts.iter().flat_map(bytes).collect()
    } else if let Some(hex) = spec["hex"].as_str() {
        (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
    } else if let Some(unit) = spec["repeat"][0].as_str() {
        unit.repeat(spec["repeat"][1].as_u64().unwrap() as usize).into()
    } else {
        spec["text"].as_str().unwrap().into()
    }
}

fn build(case: &Value) -> Repo {
    let repo = Repo::new();
    for (path, spec) in case["files"].as_object().unwrap() {
        match spec["link"].as_str() {
            #[cfg(unix)]
            Some(target) => repo.link(path, target),
            _ => repo.write(path, bytes(spec)),
        };
    }
    for (path, spec) in case["outside"].as_object().into_iter().flatten() {
        repo.write(format!("../{path}"), bytes(spec));
    }
    repo.commit();
    repo
}

fn hash(text: &str) -> Value {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()
}

/// The hash of a value, which a long one is recorded by.
fn recorded_hash(item: &Value, key: &str) -> Value {
    item[key].as_str().map_or_else(|| item[format!("{key}_sha256")].clone(), hash)
}

fn expected(case: &Value) -> BTreeMap<String, Value> {
    let rules = case["expect"].as_array().unwrap().iter().map(|rule| {
        let detail = match rule["kind"].as_str().unwrap() {
            "always" => recorded_hash(rule, "text"),
            "request" => recorded_hash(rule, "description"),
            _ => rule["globs"].clone(),
        };
        (rule, json!([rule["kind"], detail]))
    });
    let skills = case["expect_skills"].as_array().into_iter().flatten();
    let skills = skills.map(|skill| (skill, json!([if skill["error"].is_null() { "skill" } else { "error" }, null])));
    rules.chain(skills).map(|(item, value)| (item["path"].as_str().unwrap().to_owned(), value)).collect()
}

/// What `show` gives in `dir`, in its order. `None` if the chain is unknown.
fn shown(repo: &Repo, dir: &str, flags: &str) -> Option<Vec<(String, Value)>> {
    let show = format!("show ./{dir} {flags}");
    let chain = Some(repo.json(&show)).filter(|chain| chain["outcome"] != "unknown")?;
    let text: Vec<_> = repo.run(&format!("{show} --text")).stdout.encode_utf16().collect();
    let (mut rest, mut items) = (text.as_slice(), Vec::new());
    let mut add = |item: &Value, value| items.push((item["path"].as_str().unwrap().to_owned(), value));
    for file in chain["files"].as_array().unwrap() {
        let (own, after) = rest.split_at(file["loaded_chars"].as_u64().unwrap() as usize);
        if file["file_bytes"] != 0 {
            rest = after.get("\n\n".len()..).unwrap_or_default();
        }
        add(file, json!(["always", hash(&String::from_utf16(own).unwrap())]));
    }
    assert!(rest.is_empty());
    for item in chain["outside_budget"].as_array().unwrap() {
        add(item, json!([item["kind"], item["description"].as_str().map_or(item["globs"].clone(), hash)]));
    }
    for skill in chain["skipped_skills"].as_array().unwrap() {
        if skill["reason"].as_str().unwrap().contains("sent with an error") {
            add(skill, json!(["error", null]));
        }
    }
    Some(items)
}

/// Every scope's items, and the scopes that are unknown.
fn sent(repo: &Repo, flags: &str) -> (BTreeMap<String, Value>, Vec<String>) {
    let (mut all, mut unknown) = (BTreeMap::new(), Vec::new());
    for scope in repo.json(&format!("scan {flags}"))["directories"].as_array().unwrap() {
        let dir = scope["cwd"].as_str().unwrap();
        match shown(repo, dir, flags) {
            Some(items) => all.extend(items),
            None => unknown.push(dir.to_owned()),
        }
    }
    (all, unknown)
}

fn cases() -> Vec<Value> {
    serde_json::from_str(&project_text("fixtures/cursor.json")).unwrap()
}

fn compare_all(source: &str) {
    let (cases, flags) = (cases(), format!("--harness cursor {source}"));
    assert_eq!(cases.len(), 64);
    for mut case in cases {
        let name = case["name"].as_str().unwrap().to_owned();
        let has_links = case["files"].as_object().unwrap().values().any(|spec| spec["link"].is_string());
        let has_case_twins = name == "select-skipped-directories";
        let has_device_name = case["files"].get("nul/AGENTS.md").is_some();
        if NOT_IN_A_COMMIT.contains(&&*name)
            || ((has_links || has_device_name) && !cfg!(unix))
            || (has_case_twins && !cfg!(target_os = "linux"))
        {
            continue;
        }
        let (mut expected, mut expected_unknown) = (expected(&case), Vec::new());
        match &*name {
            // A start in a linked directory is a start in the real one.
            "link-directories" => _ = expected.remove("alias/AGENTS.md").unwrap(),
            "text-encodings" => {
                assert_eq!(shown(&build(&case), "", &flags), None);
                case["files"].as_object_mut().unwrap().remove(".cursor/rules/utf16.mdc");
                expected.retain(|path, _| path == "late-nul/AGENTS.md");
                expected_unknown = NOT_UTF8.to_vec();
                expected_unknown.sort();
            }
            _ => {}
        }
        let repo = build(&case);
        let (ours, unknown) = sent(&repo, &flags);
        assert_eq!(ours, expected, "{name}");
        assert_eq!(unknown, expected_unknown, "{name}");

        // Where Cursor's order is fixed, the root's items come in that order.
        if case["unordered"] != true {
            let root = shown(&repo, "", &flags).unwrap();
            let ours: Vec<_> = root.iter().filter(|(_, value)| value[0] != "error").map(|(path, _)| path).collect();
            let theirs = ["expect", "expect_skills"].into_iter().filter_map(|key| case[key].as_array()).flatten();
            let theirs = theirs.map(|item| item["path"].as_str().unwrap());
            assert_eq!(ours, theirs.filter(|path| ours.iter().any(|own| own == path)).collect::<Vec<_>>(), "{name}");
        }
    }
}

#[test]
fn every_case_from_the_index() {
    compare_all("");
}

#[test]
fn every_case_from_a_tree() {
    compare_all("--rev=HEAD");
}

#[test]
fn every_case_from_the_disk() {
    compare_all("--worktree");
}

/// Without a repository, Cursor takes the directory that it starts in for the root, and reads nothing below that.
#[test]
fn the_cases_without_a_repository_are_the_chain_of_a_project_root() {
    let cases: Vec<_> = cases().into_iter().filter(|case| case["no_git"] == true).collect();
    assert_eq!(cases.len(), 2);
    for case in cases {
        let (repo, dir) = (build(&case), case["cwd"].as_str().unwrap());
        let ours = shown(&repo, dir, &format!("--harness cursor --project-root ./{dir}")).unwrap();
        assert_eq!(BTreeMap::from_iter(ours), expected(&case), "{}", case["name"]);
    }
}
