//! `log` where each `AGENTS.md` is a link to the `CLAUDE.md` beside it, at two sizes.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::Stdio;

use fastrand::Rng;

use crate::measure::{command, milliseconds, output, scratch};

const COMMITS_PER_SCOPE: usize = 10;

/// At most fifty entries to a directory, since git itself reads every entry of each tree that a commit changes.
fn scope(index: usize) -> String {
    if index == 0 { String::new() } else { format!("area{}/package{index}/", index / 50) }
}

/// Every commit after the first edits the `CLAUDE.md` of one scope.
fn linked(scopes: usize) -> PathBuf {
    let (dir, rng) = (scratch().join(format!("linked-{scopes}")), &mut Rng::with_seed(0));
    let _ = fs::remove_dir_all(&dir);
    fs::create_dir_all(&dir).unwrap();
    output(&dir, "git init -q -b main");
    let mut import = command(&dir, "git fast-import --quiet").stdin(Stdio::piped()).spawn().unwrap();
    let mut stream = BufWriter::new(import.stdin.take().unwrap());
    for commit in 0..scopes * COMMITS_PER_SCOPE {
        let time = 1_700_000_000 + commit * 600;
        writeln!(stream, "commit refs/heads/main\ncommitter Bench <bench@example.invalid> {time} +0000\ndata 0")
            .unwrap();
        let edited = if commit == 0 { (0..scopes).collect() } else { vec![rng.usize(..scopes)] };
        for dir in edited.into_iter().map(scope) {
            let text = format!("# Working in {dir}\n\n{}Revision {commit}\n", "- Check the tests.\n".repeat(100));
            writeln!(stream, "M 100644 inline {dir}CLAUDE.md\ndata {}\n{text}", text.len()).unwrap();
            writeln!(stream, "M 120000 inline {dir}AGENTS.md\ndata 9\nCLAUDE.md").unwrap();
        }
    }
    drop(stream);
    assert!(import.wait().unwrap().success());
    dir
}

pub fn rows() {
    let [large, small] = [2000, 200].map(linked);
    for (work, line) in [("`log`", "git-codex-budget log"), ("`log -- DIR`", "git-codex-budget log -- area0/package1")]
    {
        let times = [&large, &small].map(|dir| milliseconds(dir, 7, [line])[0]);
        crate::row(&format!("{work}, 2,000 linked scopes and 20,000 commits"), "ms", times, "a tenth of each", 12.0);
    }
}
