//! What differs on Windows and macOS. `.ci/wine` runs these for Windows.

use std::fs;

use crate::support::{POLICY, Repo};

/// A clean checkout with CRLF. As stored, `web` has a chain of `len` bytes, in lines of 40.
fn crlf_checkout(len: usize) -> Repo {
    let repo = Repo::with(&[("AGENTS.md", 16_000), ("web/AGENTS.md", len - 16_000)]);
    repo.git("config --global core.autocrlf true");
    for path in ["AGENTS.md", "web/AGENTS.md"] {
        fs::remove_file(repo.dir.join(path)).unwrap();
    }
    repo.git("checkout -q .");
    repo
}

#[test]
fn doctor_and_install_say_once_what_crlf_costs() {
    // 810 lines, so 33,210 bytes with CRLF.
    let repo = crlf_checkout(32_400);
    assert_eq!(repo.json("show web --worktree")["lost_bytes"], 442);
    for command in ["doctor", "install"] {
        let said = repo.run(command).exits(0).says("in web Codex loses 442 bytes more").stdout;
        assert_eq!(said.matches("eol = \"crlf\"").count(), 1);
        crlf_checkout(30_000).run(command).exits(0).omits("CRLF");
        Repo::with(&[("AGENTS.md", 32_400)]).run(command).exits(0).omits("CRLF");
    }
    repo.write(POLICY, "eol = 'crlf'\n").commit().run("doctor").exits(1).omits("core.autocrlf");
}

#[test]
fn the_line_ends_of_a_clean_checkout_are_no_change() {
    let repo = crlf_checkout(32_400);
    repo.run("check --worktree").exits(0).omits("overflow");
}

#[test]
fn installing_shows_plain_paths_and_leaves_nothing_behind() {
    let repo = Repo::with(&[("sub/code", 1)]);
    let count = || fs::read_dir(repo.dir.join(".git/hooks")).into_iter().flatten().count();
    let before = count();
    for command in ["install", "uninstall"] {
        let answer = repo.at("sub").json(command);
        let path = answer["hooks"][0]["path"].as_str().unwrap();
        assert!(path.ends_with("/.git/hooks/pre-commit") && !path.contains('?'), "{path}");
    }
    assert_eq!(count(), before);
}

#[test]
fn a_path_may_be_typed_in_any_case_that_the_disk_accepts() {
    let repo = Repo::with(&[("web/ui/AGENTS.md", 100)]);
    let ignores_case = repo.dir.join("WEB").exists();
    for command in ["show WEB/Ui", "show WEB/Ui --worktree"] {
        assert_eq!(repo.run(command).code == 0, ignores_case, "{command}");
    }
    if ignores_case {
        assert_eq!(repo.json("show WEB/Ui")["charged_bytes"], 100);
        repo.run("log -- WEB").exits(0);
        repo.run("fix web/ui/agents.md").exits(0);
    }
}
