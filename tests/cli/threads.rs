//! Repositories large enough that reading them is shared between threads, and split into batches.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::{LIMIT, Repo, column};

/// A thread takes at least 20,000 entries and 2 MiB of the index.
const DIRECTORIES: usize = 6000;
const FILES_PER_DIRECTORY: usize = 10;

/// `log` reads this many commits at a time.
const BATCH: usize = 1000;

#[test]
fn every_scope_of_a_large_index_is_found_once() {
    let repo = Repo::with(&[("AGENTS.md", 100), ("small", 40), ("large", LIMIT - 150)]);
    let [small, large] = ["small", "large"].map(|name| repo.git(&format!("rev-parse :{name}")));
    // Every directory around the middle is a scope, as that is where two threads meet.
    let is_scope = |dir: &usize| dir % 100 == 99 || *dir == 0 || dir.abs_diff(DIRECTORIES / 2) < 10;
    let tight = [0, DIRECTORIES / 2 - 1, DIRECTORIES / 2, DIRECTORIES - 1];
    let name = |dir: usize| format!("package-{dir:04}");
    let mut entries = String::new();
    for dir in 0..DIRECTORIES {
        for file in 0..FILES_PER_DIRECTORY {
            writeln!(entries, "100644 {small}\t{}/source-file-{file}", name(dir)).unwrap();
        }
        if is_scope(&dir) {
            let blob = if tight.contains(&dir) { &large } else { &small };
            writeln!(entries, "100644 {blob}\t{}/AGENTS.md", name(dir)).unwrap();
        }
    }
    repo.write("../entries", entries).sh("git update-index --index-info < ../entries").exits(0);
    assert!(repo.read(".git/index").len() > 4 << 20);

    let sorted = |mut list: Value| {
        list.as_array_mut().unwrap().sort_by_key(|name| name.as_str().unwrap().to_owned());
        list
    };
    let scopes: Value = [".".to_owned()].into_iter().chain((0..DIRECTORIES).filter(is_scope).map(name)).collect();
    assert_eq!(sorted(column(&repo.json("scan")["directories"], "cwd")), scopes);

    // With these extensions, decoding is shared as well.
    repo.git("-c index.threads=2 commit -q -m large");
    repo.sized(&[("AGENTS.md", 151)]).git("-c index.threads=2 add AGENTS.md");
    assert_eq!(sorted(column(&repo.json("scan")["directories"], "cwd")), scopes);
    let report = repo.run("check --format json").exits(1).json();
    let errors = report["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
    let blocked = errors.flat_map(|finding| finding["directories"].as_array().unwrap().clone());
    assert_eq!(sorted(blocked.collect()), json!(tight.map(name)));
}

#[test]
fn log_drops_and_repeats_no_commit_between_threads_or_batches() {
    const COMMITS: usize = BATCH + 200;
    const BUDGET: usize = 300;
    // Each commit changes the size. The episodes lie where threads and batches meet, counted from either end.
    let episodes = [195..205, BATCH / 2 - 5..BATCH / 2 + 5, BATCH - 5..BATCH + 5];
    let size =
        |commit| 1 + commit % 200 + if episodes.iter().any(|range| range.contains(&commit)) { BUDGET } else { 0 };
    let mut stream = String::new();
    for commit in 0..COMMITS {
        let (date, len) = (1_700_000_000 + commit, size(commit));
        writeln!(stream, "commit refs/heads/main\ncommitter Test <test@example.invalid> {date} +0000\ndata 1\nx")
            .unwrap();
        writeln!(stream, "M 100644 inline a/AGENTS.md\ndata {len}\n{}", "x".repeat(len)).unwrap();
    }
    let repo = Repo::new();
    repo.write("../stream", stream).sh("git fast-import --quiet < ../stream").exits(0);
    let ids = repo.git("rev-list --reverse main");
    let ids: Vec<_> = ids.lines().collect();

    let log = repo.json(&format!("log --max-bytes {BUDGET}"));
    let commits = log["commits"].as_array().unwrap();
    assert_eq!(commits.len(), COMMITS);
    for (index, commit) in commits.iter().enumerate() {
        let expected = json!([ids[index], size(index).saturating_sub(BUDGET), BUDGET.saturating_sub(size(index))]);
        assert_eq!(json!([commit["id"], commit["lost_bytes"], commit["headroom_bytes"]]), expected, "commit {index}");
    }
    assert_eq!(column(&log["episodes"], "began"), json!(episodes.clone().map(|range| ids[range.start])));
    assert_eq!(column(&log["episodes"], "ended"), json!(episodes.map(|range| ids[range.end])));
}
