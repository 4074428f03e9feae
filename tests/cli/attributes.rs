//! A file counts as git checks it out.

use crate::support::{Repo, random};

#[cfg(unix)]
#[test]
fn the_text_equals_the_file_that_git_writes() {
    let contents = ["one\ntwo $Id$\n", "mixed\r\nends\n", "nul\0\n", "caf\u{e9}\n", ""];
    let attributes = [
        "",
        "text",
        "-text",
        "binary eol=crlf",
        "text=auto",
        "eol=crlf",
        "eol=lf",
        "text=auto eol=crlf",
        "crlf=input",
        "windows",
        "ident",
        "working-tree-encoding=UTF-16",
        "working-tree-encoding=UTF-16LE-BOM eol=crlf",
        "working-tree-encoding=UTF-32BE",
        "working-tree-encoding=ISO-8859-1",
    ];
    let repo = Repo::new();
    let dirs: Vec<_> =
        attributes.iter().enumerate().flat_map(|(a, _)| (0..contents.len()).map(move |c| (a, c))).collect();
    for &(a, c) in &dirs {
        repo.write(format!("{a}/{c}/AGENTS.md"), contents[c]);
    }
    repo.stage().write(".gitattributes", "[attr]windows text eol=crlf\n");
    for (a, attribute) in attributes.iter().enumerate() {
        repo.write(format!("{a}/.gitattributes"), format!("*.md {attribute}\n"));
    }
    repo.git("add .gitattributes */.gitattributes");
    for (eol, autocrlf) in [("lf", false), ("crlf", true)] {
        repo.git(&format!("config core.autocrlf {autocrlf}"));
        random::check_out_again(&repo);
        for &(a, c) in &dirs {
            let written = repo.read(&format!("{a}/{c}/AGENTS.md"));
            let label = format!("{:?} with {:?} and {eol}", contents[c], attributes[a]);
            assert_eq!(repo.json(&format!("show {a}/{c} --eol {eol}"))["charged_bytes"], written.len(), "{label}");
            assert_eq!(
                repo.run(&format!("show {a}/{c} --eol {eol} --text")).stdout,
                String::from_utf8_lossy(&written),
                "{label}"
            );
        }
    }
}

#[cfg(unix)]
#[test]
fn odd_attribute_files_and_stale_ids_give_what_git_writes() {
    let padded = |len: usize, end: &str| format!("*{:>1$}{end}", "eol=crlf", len - 1);
    let mut cases = vec![
        ("\u{feff}* eol=crlf\n".to_owned(), "a\n"),
        ("\u{feff}# note\n* eol=crlf\n".to_owned(), "a\n"),
        ("#\0\n* eol=crlf\n".to_owned(), "a\n"),
        (padded(2047, "\n"), "a\n"),
        (padded(2047, "\r\n"), "a\n"),
        (padded(2048, "\n"), "a\n"),
        (padded(5000, "\n*.md ident"), "$Id$\n"),
    ];
    for stored in [
        "$Id: old $\n",
        "a $Id:old$ b $Id$ c $Id:$ d $Id: $",
        "$Id: file.c,v 1.2 kept $ $Id$\n",
        "$Id: open\nline $ $Id$ $Id: never closed",
        "$Identity$ $id$ $Id",
    ] {
        // Git has one routine for a file that it streams, and another for one that it holds whole.
        cases.extend(["*.md ident", "*.md ident text=auto eol=crlf"].map(|rule| (rule.to_owned(), stored)));
    }
    let repo = Repo::new();
    for (index, (_, stored)) in cases.iter().enumerate() {
        repo.write(format!("{index}/AGENTS.md"), stored);
    }
    repo.stage();
    for (index, (attributes, _)) in cases.iter().enumerate() {
        repo.write(format!("{index}/.gitattributes"), attributes);
    }
    repo.git("add */.gitattributes");
    random::check_out_again(&repo);
    for (index, (_, stored)) in cases.iter().enumerate() {
        let written = String::from_utf8(repo.read(&format!("{index}/AGENTS.md"))).unwrap();
        assert_eq!(repo.run(&format!("show {index} --text")).stdout, written, "case {index}: {stored:?}");
    }
}

#[test]
fn only_the_snapshots_attributes_count_and_no_filter_is_run() {
    let repo = Repo::new();
    repo.write("AGENTS.md", "a\nb\n").write(".gitattributes", "*.md filter=spy").commit();
    repo.sh("git config core.autocrlf true; git config filter.spy.smudge 'touch ran'; git config filter.spy.clean 'touch ran'").exits(0);
    repo.write(".git/info/attributes", "* eol=crlf").write(".gitattributes", "* eol=crlf");
    assert_eq!(repo.json("show")["charged_bytes"], 4);
    assert!(!repo.dir.join("ran").exists());
}

#[test]
fn an_encoding_that_cannot_be_applied_is_incomplete() {
    let repo = Repo::with(&[("AGENTS.md", 10)]);
    repo.write(".gitattributes", "*.md working-tree-encoding=no-such-thing").git("add .gitattributes");
    repo.run("check").exits(1).says("error[incomplete]").says("no-such-thing");
}
