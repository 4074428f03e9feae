//! What a newcomer sees first.

use crate::support::{Repo, snapshot};

fn troubled() -> Repo {
    let files =
        [("AGENTS.md", 13_779), ("api/AGENTS.md", 23_092), ("api/pay/AGENTS.md", 30_000), ("web/AGENTS.md", 900)];
    let repo = Repo::with(&[&files[..], &[("api/db/AGENTS.md", 15_000), (".cursor/rules/style.md", 80)]].concat());
    repo.write("CLAUDE.md", "@AGENTS.md\n@docs/gone.md\n").commit();
    repo
}

#[test]
fn no_command_doctor_and_install_all_give_it() {
    let repo = troubled();
    let bare = repo.run("").exits(0).stdout;
    snapshot("overview", &bare);
    let table = &bare[..bare.find("Start with").unwrap()];
    assert!(repo.run("doctor").exits(1).stdout.starts_with(table));
    repo.run("install").exits(0).says(table).says("git codex-budget fix").says("block-on = \"new\"");
}

#[test]
fn it_never_takes_the_place_of_a_verdict() {
    let repo = troubled();
    repo.run("check").exits(0).omits("Never arrives");
    repo.run("--block-on any").exits(1).says("Never arrives").says("error[overflow]");
    assert_eq!(repo.json("")["passed"], true);
    repo.sized(&[("AGENTS.md", 13_800)]).stage().run("").exits(1).omits("Never arrives");
}

#[test]
fn a_root_that_fits_is_named_if_it_fills_every_chain() {
    let repo =
        Repo::with(&[("AGENTS.md", 30_709), ("a/AGENTS.md", 100_000), ("b/AGENTS.md", 9_000), ("c/AGENTS.md", 40_000)]);
    repo.sized(&[("d/AGENTS.md", 35_000)])
        .commit()
        .run("")
        .says("Start with AGENTS.md, which is on 4 of those chains.");
}

#[cfg(unix)]
#[test]
fn a_file_that_one_chain_loads_twice_is_on_one_chain() {
    let repo = Repo::with(&[("AGENTS.md", 20_000), ("a/code", 1), ("b/AGENTS.md", 20_000)]);
    repo.link("a/AGENTS.md", "../AGENTS.md").commit().run("").says("AGENTS.md, which is on 2 of those chains.");
}

#[test]
fn a_lone_claude_md_is_an_instruction_file() {
    let repo = Repo::with(&[("CLAUDE.md", 144_000)]);
    repo.run("install")
        .says("Claude Code  144,000 bytes")
        .says("CLAUDE.md (oversized-file")
        .omits("no instruction files");
    assert!(repo.findings("doctor").contains(&"warning oversized-file CLAUDE.md".to_owned()));
}

#[test]
fn a_healthy_repository_is_told_how_much_room_is_left() {
    Repo::with(&[("code", 1)]).run("").says("no instruction files yet");
    Repo::with(&[("AGENTS.md", 768)]).run("").says("Nothing is lost.").says("32,000 bytes left");
}

#[cfg(unix)]
#[test]
fn a_checkout_without_links_is_told_what_it_loses() {
    let repo = Repo::with(&[("CLAUDE.md", 6_000)]);
    repo.link("AGENTS.md", "CLAUDE.md").commit().run("doctor").omits("core.symlinks");
    repo.git("config core.symlinks false");
    for command in ["", "install", "doctor"] {
        repo.run(command).says("(core.symlinks)").says("Codex gets 9 bytes, and not the 6,000");
    }
}
