//! `symlinks = false`, against what git writes with `core.symlinks = false`.

use fastrand::Rng;

use crate::support::{POLICY, Repo, random};

/// As reported in atomantic/PortOS#4852.
#[cfg(unix)]
#[test]
fn a_link_to_a_large_file_loads_nine_bytes() {
    let repo = Repo::with(&[("CLAUDE.md", 9000)]);
    repo.link("AGENTS.md", "CLAUDE.md").write(".gitattributes", "AGENTS.md working-tree-encoding=UTF-16").commit();
    assert_eq!(repo.json("show")["charged_bytes"], 9000);
    for source in ["", "--rev HEAD", "--worktree"] {
        assert_eq!(repo.run(&format!("show --text --symlinks false {source}")).stdout, "CLAUDE.md");
        assert_eq!(
            repo.findings(&format!("doctor --harness codex --symlinks false {source}")),
            ["note unexpanded-import AGENTS.md"]
        );
    }
    repo.run("show --symlinks false").says("each link as a text file");
}

#[cfg(unix)]
#[test]
fn a_change_is_judged_by_the_links_text_and_not_by_its_target() {
    let repo = Repo::with(&[("CLAUDE.md", 10)]);
    repo.link("AGENTS.md", "CLAUDE.md").write(POLICY, "symlinks = false\nmax-bytes = 10").commit();
    repo.sized(&[("CLAUDE.md", 40_000)]).stage().run("check").exits(0);
    repo.run("check --worktree").exits(0);
    repo.run("check --symlinks true").exits(1);
    repo.link("AGENTS.md", "./CLAUDE.md").stage().run("check").exits(1).says("1 byte");
    assert_eq!(repo.commit().json("log")["episodes"].as_array().unwrap().len(), 1);
}

#[cfg(unix)]
#[test]
fn random_repositories_load_what_a_clone_without_links_holds() {
    for seed in 0..12 {
        let repo = random::repository(&mut Rng::with_seed(seed));
        repo.git("clone -q -c core.symlinks=false . ../clone");
        for dir in random::DIRS {
            let ours = repo.run(&format!("show ./{dir} --text --symlinks false"));
            let real = repo.at("../clone").run(&format!("show ./{dir} --text --worktree"));
            assert_eq!((ours.code, ours.stdout), (real.code, real.stdout), "seed {seed} in {dir}");
        }
    }
}
