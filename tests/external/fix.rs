//! The real Codex loads all of a mended repository, pointers included.

use crate::codex::{OFFLINE, ask_codex};
use crate::support::{Repo, project_path};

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
