//! What earlier releases of `fix` stored still opens.

use super::prose;
use crate::support::{Repo, project_path};

/// The tree that the second release left: a pointer to a whole section, to one that always applies, to several
/// sections, to a part, to untitled text, one with an addition, and one with no topics.
fn fixed_by_format_2() -> Repo {
    let repo = Repo::new();
    let applied = repo
        .command("git")
        .args(["apply", "--whitespace=nowarn"])
        .arg(project_path("fixtures/formats/2/fixed-tree.patch"))
        .status();
    assert!(applied.unwrap().success());
    repo.commit();
    repo
}

#[test]
fn a_tree_that_format_2_fixed_is_clean_and_its_pointers_are_watched() {
    let repo = fixed_by_format_2();
    assert_eq!(repo.findings("doctor"), [""; 0]);
    repo.run("fix").exits(0).says("Nothing to move");
    for moved in repo.git("ls-files *AGENTS.d/*").lines() {
        repo.git(&format!("rm -q {moved}"));
        repo.run("check").exits(1).says("dead-pointer");
        repo.git("reset -q --hard");
    }
}

#[test]
fn new_text_joins_the_file_behind_each_kind_of_format_2_pointer() {
    let repo = fixed_by_format_2();
    for moved in repo.git("ls-files *AGENTS.d/*").lines() {
        let (dir, name) = moved.split_once("AGENTS.d/").unwrap();
        let (path, old_moved) = (format!("{dir}AGENTS.md"), repo.text(moved));
        let text = repo.text(&path) + "\n";
        let link = text.find(&format!("(AGENTS.d/{name})")).unwrap();
        let (before, after) = text.split_at(link + text[link..].find("\n\n").unwrap() + 2);
        let added = prose("what is new", 200).replace("Note 0", &"Long ".repeat(1300));
        repo.write(&path, format!("{before}{added}{after}")).stage();

        assert!(repo.destinations(&path).as_array().unwrap().contains(&moved.into()), "{moved}");
        let new_moved = repo.mend(&path).text(moved);
        assert!(new_moved.contains(added.trim_end()) && old_moved.lines().all(|line| new_moved.contains(line)));
        assert_eq!(repo.text(&path).matches(&format!("(AGENTS.d/{name})")).count(), 1);
        repo.git("reset -q --hard");
    }
}
