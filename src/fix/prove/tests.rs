//! The proof must fail for each kind of harm.

use super::facts::Takes;
use super::file_set::FileSet;
use super::proof::first_flaw;
use crate::fix::read::page::Page;
use crate::text::RepoPath;
use crate::text::markdown::{Link, Target};

const POINTER: &str = "More of this section is in [`d/b.md`](d/b.md).";

/// The texts are those of `a.md` and `d/b.md`. An empty one does not exist.
fn flaw(before: [&str; 2], after: [&str; 2]) -> Option<String> {
    let pages = [before, after].map(|texts| {
        let existing = ["a.md", "d/b.md"].into_iter().zip(texts).filter(|(_, text)| !text.is_empty());
        existing
            .map(|(path, text)| Page::new(RepoPath::new(path), text.replace("POINTER", POINTER).as_bytes()))
            .collect()
    });
    let anchored_target = &|file: &RepoPath, link: &Link| {
        let target = Target::resolve(file, &link.destination)?;
        Some((target.path, target.anchor?))
    };
    let [old, new] =
        pages.each_ref().map(|pages: &Vec<Page>| FileSet { pages: pages.iter().collect(), anchored_target });
    let takes = |path: &RepoPath| (path.name() == b"b.md" && !before[1].is_empty()).then_some(Takes::More);
    first_flaw(&old, &new, "d", takes)
}

#[test]
fn a_faithful_move_passes_and_each_kind_of_loss_is_named() {
    let before = ["# A\n\n[up](#a) [out](x.md) [ref]\n\n[ref]: y.md\n", ""];
    let good = "[up](../a.md#a) [out](../x.md) [ref]\n\n[ref]: ../y.md\n";
    let moved = |text: &str| flaw(before, ["# A\n", text]);
    assert_eq!(moved(good), None);
    assert_eq!(moved(&good.replace("out", "in")).unwrap(), "the line at a.md:3 would not survive");
    assert_eq!(moved(&good.replace("../x", "x")).unwrap(), "the link at a.md:3 would not survive");
    assert_eq!(moved(&good.replace("../a.md", "")).unwrap(), "the link at a.md:3 would not survive");
    let parted = ["# A\n\n[ref]: y.md\n", good.lines().next().unwrap()];
    assert_eq!(flaw(before, parted).unwrap(), "the reference at a.md:3 would not survive");
}

#[test]
fn a_pair_of_tags_is_not_split() {
    let flaw = flaw(["<bad>\n\nOne.\n\nTwo.\n\n</bad>\n", ""], ["<bad>\n\nOne.\n\nPOINTER\n", "Two.\n\n</bad>\n"]);
    assert_eq!(flaw.unwrap(), "the pair of tags at a.md:1 would not survive");
}

#[test]
fn text_keeps_its_order_in_a_file_and_around_a_pointer() {
    let before = ["One.\n\nTwo.\n\nThree.\n", ""];
    assert_eq!(flaw(before, ["One.\n\nPOINTER\n", "Two.\n\nThree.\n"]), None);
    assert!(flaw(before, ["One.\n\nPOINTER\n", "Three.\n\nTwo.\n"]).unwrap().contains("a.md:5 would be out of order"));
    assert!(flaw(before, ["POINTER\n\nOne.\n", "Two.\n\nThree.\n"]).unwrap().contains("a.md:3 would be out of order"));

    let before = ["One.\n\nPOINTER\n\nThree.\n", "Two.\n"];
    assert_eq!(flaw(before, ["POINTER\n", "One.\n\nTwo.\n\nThree.\n"]), None);
    assert!(flaw(before, ["POINTER\n", "Two.\n\nOne.\n\nThree.\n"]).unwrap().contains("a.md:1 would be out of order"));
    assert!(flaw(before, ["POINTER\n", "One.\n\nThree.\n\nTwo.\n"]).unwrap().contains("a.md:5 would be out of order"));
}

#[test]
fn an_item_keeps_its_lead_in_and_its_number() {
    let (before, kept) = (["Never run:\n\n1. a\n1. b\n", ""], "Never run:\n\n1. a\n\nPOINTER\n");
    assert_eq!(flaw(before, [kept, "Never run:\n\n2. b\n"]), None);
    for moved in ["2. b\n", "Never run:\n\n1. b\n"] {
        assert_eq!(flaw(before, [kept, moved]).unwrap(), "the item at a.md:4 would lose its lead-in or its number");
    }
}
