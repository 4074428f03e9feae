//! `show --lost` and `scan --lost`.

use serde_json::json;

use crate::support::{CONFIG, Repo};

fn repo() -> Repo {
    let repo = Repo::new();
    repo.limit("", 14).write("AGENTS.md", "root\n").write("a/AGENTS.md", "kept\r\nNever push\r\n\r\n\tlast \x1b[0m");
    repo.write("a/b/AGENTS.md", "deep\n").write("a/c/AGENTS.md", "other\n").write("fits/AGENTS.md", "fits\n").stage();
    repo
}

const OF_A: &str = "a/AGENTS.md:2:Never push\na/AGENTS.md:3:\na/AGENTS.md:4:\tlast \\x1b[0m\n";

#[test]
fn show_prints_each_line_that_is_not_loaded_whole() {
    let repo = repo();
    assert_eq!(repo.run("show a/b --lost").exits(0).both(), format!("{OF_A}a/b/AGENTS.md:1:deep\n"));
    repo.run("show fits --lost").passes_in_silence();
    repo.run("show fits --lost --max-bytes 9").passes_in_silence();
    assert_eq!(repo.run("show fits --lost --max-bytes 8").stdout, "fits/AGENTS.md:1:fits\n");
    assert_eq!(repo.json("show a --lost")["lines"][0], json!({"path": "a/AGENTS.md", "line": 2, "text": "Never push"}));
    repo.run("show --lost --text").exits(2);
}

#[cfg(unix)]
#[test]
fn scan_prints_a_line_once_however_many_scopes_and_links_lose_it() {
    let repo = repo();
    let below = "a/b/AGENTS.md:1:deep\na/c/AGENTS.md:1:other\n";
    assert_eq!(repo.run("scan --lost").exits(0).stdout, format!("{OF_A}{below}"));
    repo.link("fits/d/AGENTS.md", "../../a/AGENTS.md").write("fits/AGENTS.md", "fits now\n").stage();
    assert_eq!(repo.run("scan --lost").stdout, format!("a/AGENTS.md:1:kept\n{OF_A}{below}"));
}

#[test]
fn a_chain_that_cannot_be_read_is_named_on_stderr() {
    let repo = repo();
    repo.write(format!("a/{CONFIG}"), "oops").stage();
    for (arguments, code) in [("show a --lost", 1), ("scan --lost", 0)] {
        let run = repo.run(arguments).exits(code);
        assert!(run.stdout.is_empty() && run.stderr.contains(CONFIG), "{}", run.both());
    }
}
