//! A team's own caps are met too, each in its unit.

use super::{guide, section};
use crate::support::{POLICY, Repo};

#[test]
fn caps_on_files_and_chains_are_met_in_every_unit() {
    let list = format!("## List\n\n{}\n", "- x\n".repeat(300));
    let wide = format!("## Wide\n\n{}", "語語語語語語語語語語語語語語語語語語語。\n\n".repeat(200));
    let policy = "[[budget]]\nfiles = ['/AGENTS.md']\nmax-lines = 200\n\
                  [[budget]]\nfiles = ['p/CLAUDE.md']\nmax-chars = 3000\n\
                  [[budget]]\nchains = ['a']\nmax-bytes = 12000\n";
    let repo = Repo::holding(&[
        (POLICY, policy),
        ("AGENTS.md", &(guide(&[("Long lines", 3000)]) + &list)),
        ("p/CLAUDE.md", &(guide(&[]) + &wide)),
        ("a/AGENTS.md", &guide(&[("One", 5000), ("Two", 5000)])),
    ]);
    let report = repo.run("doctor").exits(1).stdout;
    let count = |text| report.matches(text).count();
    assert_eq!([count("[over-budget]"), count("run `git codex-budget fix --write`")], [3, 3], "{report}");
    repo.mend("").run("doctor").exits(0).omits("over-budget");
    assert!(repo.text("AGENTS.md").contains(&section("Long lines", 3000)));
}

#[test]
fn a_change_to_a_file_that_is_over_its_cap_only_has_to_undo_its_growth() {
    let root = guide(&[("One", 8000), ("Small", 800), ("Two", 8000)]);
    let repo =
        Repo::holding(&[(POLICY, "[[budget]]\nfiles = ['AGENTS.md']\nmax-bytes = 5000\n"), ("AGENTS.md", &root)]);
    repo.write("AGENTS.md", root + "One more line.\n").stage();
    repo.run("check").exits(1).says("or run `git codex-budget fix --mode change --write`");
    let before = repo.read("AGENTS.md").len();
    assert!((15..600).contains(&(before - repo.mend("--mode change").read("AGENTS.md").len())));
}

#[test]
fn a_capped_file_that_is_not_markdown_is_an_obstacle() {
    let policy = "[[budget]]\nfiles = ['*.json']\nmax-bytes = 10\n";
    let repo = Repo::holding(&[(POLICY, policy), ("data.json", &"[1]\n\n".repeat(500))]);
    repo.run("fix").exits(1).says("data.json stays 2,490 bytes over").says("is not Markdown");
}

#[test]
fn a_change_that_pushes_a_protected_section_over_the_cut_gets_it_back() {
    let policy = "protect = ['Never']\n";
    let sections = |first, last| guide(&[("One", first), ("Two", 2000), ("Never", 4000), ("Last", last)]);
    let repo = Repo::holding(&[(POLICY, policy), ("AGENTS.md", &sections(26_000, 9000))]);
    repo.write("AGENTS.md", sections(27_600, 8000)).stage().run("check").exits(1).says("protected-section");
    repo.mend("--mode change").run("show --text").says(&section("Never", 4000));
}

#[test]
fn a_file_below_the_root_is_brought_under_max_file_bytes() {
    let big = guide(&[("One", 4000), ("Two", 4000)]);
    let repo = Repo::holding(&[(POLICY, "max-file-bytes = 6000\n"), ("AGENTS.md", &big), ("a/AGENTS.md", &big)]);
    assert_eq!(repo.mend("").staged(), ["a/AGENTS.d/two.md", "a/AGENTS.md"]);
    assert_eq!(repo.text("AGENTS.md"), big);
}
