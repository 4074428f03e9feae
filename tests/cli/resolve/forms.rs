//! The titles, shifted headings, runs and pointers that `fix` writes, and taking a `fix` back.

use super::{branches, edited, fixed, is_left, merging, text};
use crate::support::{Repo, project_text};

const BASE: &str = "# Guide\n\n## Ants\n\nAnts dig.\n\nBees\n----\n\nBees fly.\n\n#### Hives\n\nBuild them so:\n\n\
                    ```sh\nmake hive\n```\n\n## Cats\n\nCats nap.\n\n## Dogs\n\nDogs bark.\n";
const BEES: &str = "AGENTS.d/bees.md";
const RUN: &str = "AGENTS.d/cats.md";
const TO_BEES: &str = "This section is in [`AGENTS.d/bees.md`](AGENTS.d/bees.md). Read all of it before\n\
                       work on this topic. It covers: Hives.\n";
const TO_RUN: &str = "This section and the next ones are in [`AGENTS.d/cats.md`](AGENTS.d/cats.md).\n\
                      Read all of it before work on this topic. It covers: Dogs.\n";

type Edits<'a> = &'a [(&'a str, &'a str)];

fn moved() -> [String; 3] {
    [
        format!("# Guide\n\n## Ants\n\nAnts dig.\n\nBees\n----\n\n{TO_BEES}\n## Cats\n\n{TO_RUN}"),
        "# Bees\n\nBees fly.\n\n## Hives\n\nBuild them so:\n\n```sh\nmake hive\n```\n".to_owned(),
        "# Guide\n\n## Cats\n\nCats nap.\n\n## Dogs\n\nDogs bark.\n".to_owned(),
    ]
}

fn merging_with(edits: Edits<'_>, [kept, bees, run]: &[String; 3]) -> Repo {
    let main = [("AGENTS.md", &**kept), (BEES, bees), (RUN, run)];
    merging(branches(&[("AGENTS.md", BASE)], &[("AGENTS.md", &edited(BASE, edits))], &main))
}

/// Holds the three files to exactly these edits. A deleted one counts as empty.
#[track_caller]
fn resolves(main: &[String; 3], edits: Edits<'_>, expected: [Edits<'_>; 3]) {
    let repo = merging_with(edits, main);
    repo.run("resolve").exits(0);
    for ((path, moved), edits) in ["AGENTS.md", BEES, RUN].into_iter().zip(main).zip(expected) {
        assert_eq!(std::fs::read_to_string(repo.dir.join(path)).unwrap_or_default(), edited(moved, edits), "{path}");
    }
}

#[test]
fn the_branchs_headings_shift_as_those_around_them_did() {
    let edits = [
        ("Bees\n----", "Wild bees\n---------"),
        ("fly.\n", "fly.\n\n#### Wings\n\nTwo pairs.\n"),
        ("hive\n```\n", "hive\n```\n\n##### Wax\n\nMelt it.\n"),
        ("bark.\n", "bark.\n\n### Pups\n\nPups yap.\n"),
    ];
    let bees = [
        ("# Bees", "# Wild bees"),
        ("fly.\n", "fly.\n\n## Wings\n\nTwo pairs.\n"),
        ("hive\n```\n", "hive\n```\n\n### Wax\n\nMelt it.\n"),
    ];
    resolves(&moved(), &edits, [&edits[..1], &bees, &edits[3..]]);
}

#[test]
fn a_new_section_among_those_of_a_run_stays_loaded() {
    let new = "## Eels\n\nEels swim.\n";
    let after_pointer = [(TO_RUN, &*format!("{TO_RUN}\n{new}"))];
    resolves(&moved(), &[("## Dogs", &format!("{new}\n## Dogs"))], [&after_pointer, &[], &[]]);
    resolves(&moved(), &[("bark.\n", &format!("bark.\n\n{new}"))], [&after_pointer, &[], &[]]);

    let cats = "## Cats\n\nCats nap.\n\n";
    let kept = [("## Cats", &*format!("{new}\n## Dogs"))];
    resolves(&moved(), &[(cats, &format!("{new}\n"))], [&kept, &[], &[(cats, "")]]);
}

#[test]
fn a_subsection_that_replaces_one_of_a_run_stays_loaded_too() {
    let (cats, eels) = ("### Cats\n\nCats nap.\n\n", "### Eels\n\nEels swim.\n\n");
    let base = format!("# Guide\n\n## Pets\n\nFeed them.\n\n{cats}### Dogs\n\nDogs bark.\n");
    let kept = format!("# Guide\n\n## Pets\n\nFeed them.\n\n### Cats\n\n{TO_RUN}");
    let main = [("AGENTS.md", &*kept), (RUN, "# Pets\n\n## Cats\n\nCats nap.\n\n## Dogs\n\nDogs bark.\n")];
    let repo = merging(branches(&[("AGENTS.md", &base)], &[("AGENTS.md", &edited(&base, &[(cats, eels)]))], &main));
    repo.run("resolve").exits(0);
    assert_eq!(text(&repo, "AGENTS.md"), edited(&kept, &[("### Cats", &format!("{eels}### Dogs"))]));
    assert_eq!(text(&repo, RUN), "# Pets\n\n## Dogs\n\nDogs bark.\n");
}

#[test]
fn a_deleted_topic_takes_its_title_and_its_wrapped_pointer_along() {
    let (main, bees) = (moved(), &BASE[BASE.find("Bees\n").unwrap()..BASE.find("## Cats").unwrap()]);
    resolves(&main, &[(bees, "")], [&[(&format!("Bees\n----\n\n{TO_BEES}\n"), "")], &[(&main[1], "")], &[]]);
    let (run, pointer) = (&BASE[BASE.find("\n## Cats").unwrap()..], format!("\n## Cats\n\n{TO_RUN}"));
    resolves(&main, &[(run, "")], [&[(&pointer, "")], &[], &[(&main[2], "")]]);
}

#[test]
fn a_title_that_was_borrowed_without_its_markup_goes_with_its_file() {
    let (title, mut main) = ("# `@scope/guide`\n", moved());
    (main[0], main[2]) = (format!("{title}\n## Cats\n\n{TO_RUN}"), edited(&main[2], &[("Guide", "scope/guide")]));
    let base = format!("{title}{}", &BASE[BASE.find("\n## Cats").unwrap()..]);
    let main = [("AGENTS.md", &*main[0]), (RUN, &*main[2])];
    let repo = merging(branches(&[("AGENTS.md", &base)], &[("AGENTS.md", title)], &main));
    repo.run("resolve").exits(0);
    assert_eq!([text(&repo, "AGENTS.md"), repo.git("ls-files")], [title, "AGENTS.md"]);
}

#[test]
fn a_plans_title_and_sentence_stay_where_they_are() {
    let mut main = moved();
    let pointer = "## Pets\n\n[`AGENTS.d/cats.md`](AGENTS.d/cats.md): Read it before you\nfeed one.\n";
    main[0] = edited(&main[0], &[(&format!("## Cats\n\n{TO_RUN}"), pointer)]);
    main[2] = edited(&main[2], &[("# Guide", "# Pets")]);

    let edits = [("## Cats", "## Big cats"), ("Dogs bark.", "Dogs howl.")];
    resolves(&main, &edits, [&[], &[], &edits]);
    let new = "## Eels\n\nEels swim.\n\n";
    resolves(&main, &[("## Cats", &format!("{new}## Cats"))], [&[("## Pets", &format!("{new}## Pets"))], &[], &[]]);
    is_left(&merging_with(&[(&BASE[BASE.find("\n## Cats").unwrap()..], "")], &main), "reworded-pointer");
}

#[test]
fn the_lead_in_of_a_code_block_changes_in_every_copy() {
    let base = "# T\n\nNever run these:\n\n```\nmake a\n```\n\n```\nmake b\n```\n";
    let main = [
        ("AGENTS.md", "# T\n\nNever run these:\n\n```\nmake a\n```\n\n[More](AGENTS.d/t.md)\n"),
        ("AGENTS.d/t.md", "# T\n\nNever run these:\n\n```\nmake b\n```\n"),
    ];
    let edits = [("Never run", "Never, ever run"), ("make b", "make c")];
    let repo = merging(branches(&[("AGENTS.md", base)], &[("AGENTS.md", &edited(base, &edits))], &main));
    repo.run("resolve").exits(0);
    assert_eq!(main.map(|(path, _)| text(&repo, path)), [edited(main[0].1, &edits[..1]), edited(main[1].1, &edits)]);
}

#[test]
fn each_pointer_of_the_first_release_is_known_as_fixs_own() {
    let samples = project_text("fixtures/formats/2/fixed-tree.patch");
    let pointer = samples.lines().find(|line| line.contains("[`AGENTS.d/key-conventions.md`]")).unwrap();
    let section = "## Key conventions\n\n### Naming\n\nBe brief.\n\n### Errors\n\nBe clear.\n";
    let kept = format!("# T\n\n## Key conventions\n\n{}\nAlso: Be clear.\n", &pointer[1..]);
    let main = [("AGENTS.md", &*kept), ("AGENTS.d/key-conventions.md", section)];
    let repo = merging(branches(&[("AGENTS.md", &format!("# T\n\n{section}"))], &[("AGENTS.md", "# T\n")], &main));
    repo.run("resolve").exits(0);
    assert_eq!([text(&repo, "AGENTS.md"), repo.git("ls-files")], ["# T\n", "AGENTS.md"]);
}

#[test]
fn a_revert_brings_back_a_section_that_was_added_to_a_run() {
    let [kept, bees, run] = moved();
    let repo = Repo::new();
    repo.write("AGENTS.md", BASE).commit().write("AGENTS.md", kept).write(BEES, bees).write(RUN, &run).commit();
    let new = "\n## Eels\n\nEels swim.\n";
    repo.write(RUN, run + new).commit().try_git("revert HEAD^").exits(1);
    repo.run("resolve").exits(0);
    assert_eq!([text(&repo, "AGENTS.md"), repo.git("ls-files")], [format!("{BASE}{new}"), "AGENTS.md".into()]);
}

#[test]
fn a_revert_takes_a_fix_back_with_the_edits_that_were_made_since() {
    let base =
        edited(BASE, &[("Bees\n----", "## Bees"), ("#### Hives", "### Hives"), ("fly.", "fly, see [ants](#ants).")]);
    let repo = fixed("AGENTS.md", &base, &base, "--move AGENTS.md#Bees --move AGENTS.md#Dogs");
    let moved = text(&repo, BEES);
    let marks = moved.lines().find_map(|line| line.strip_suffix(" Hives")).unwrap();
    let wax = |marks: &str, up: &str| format!("hive\n```\n\n{marks} Wax\n\nSee [the notes]({up}docs/wax.md).\n");
    repo.write(BEES, edited(&moved, &[("Bees fly", "Bees sting"), ("hive\n```\n", &wax(marks, "../"))]));
    repo.write("AGENTS.md", edited(&text(&repo, "AGENTS.md"), &[("# Guide", "# Guide\n\nRead this.")])).commit();

    repo.try_git("revert HEAD^").exits(1);
    repo.run("resolve").exits(0).says("git revert --continue");
    repo.git("revert --continue");
    let edits = [("Bees fly", "Bees sting"), ("hive\n```\n", &wax("###", "")), ("# Guide", "# Guide\n\nRead this.")];
    assert_eq!([text(&repo, "AGENTS.md"), repo.git("ls-files")], [edited(&base, &edits), "AGENTS.md".into()]);
}
