//! What earlier releases of `fix` stored still opens.

use super::prose;
use crate::support::{Repo, Run, project_path};

/// The trees that each format left. Between them they have a pointer to a whole section, to several sections, to a part and
/// to untitled text, one with an addition, one with an import, one that is wrapped, and one with the maintainer's words.
fn fixed_trees() -> [Repo; 3] {
    [2, 3, 4].map(|format| {
        let (repo, patch) = (Repo::new(), project_path(&format!("fixtures/formats/{format}/fixed-tree.patch")));
        Run::of(repo.command("git").args(["apply", "--whitespace=nowarn"]).arg(patch)).exits(0);
        repo.commit();
        repo
    })
}

#[test]
fn a_tree_that_was_fixed_is_clean_and_its_pointers_are_watched() {
    for repo in fixed_trees() {
        assert_eq!(repo.findings("doctor"), [""; 0]);
        repo.run("fix").exits(0).says("Nothing to move");
        for moved in repo.git("ls-files *AGENTS.d/*").lines() {
            repo.git(&format!("rm -q {moved}"));
            repo.run("check").exits(1).says("dead-pointer");
            repo.git("reset -q --hard");
        }
    }
}

#[test]
fn new_text_joins_the_file_behind_each_kind_of_pointer() {
    for repo in fixed_trees() {
        for moved in repo.git("ls-files *AGENTS.d/*").lines() {
            let (dir, name) = moved.split_once("AGENTS.d/").unwrap();
            let (path, old_moved) = (format!("{dir}AGENTS.md"), repo.text(moved));
            let text = repo.text(&path) + "\n";
            let link = text.find(&format!("(AGENTS.d/{name})")).unwrap();
            let (before, after) = text.split_at(link + text[link..].find("\n\n").unwrap() + 2);
            let added = prose("what is new", 200).replace("Note 0", &"Long ".repeat(1300));
            repo.write(&path, format!("{before}{added}{after}")).stage();

            let new_moved = repo.mend(&path).text(moved);
            assert!(new_moved.contains(added.trim_end()), "{moved}");
            assert!(old_moved.lines().all(|line| new_moved.contains(line)));
            assert_eq!(repo.text(&path).matches(&format!("(AGENTS.d/{name})")).count(), 1);
            repo.git("reset -q --hard");
        }
    }
}
