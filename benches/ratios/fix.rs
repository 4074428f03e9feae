//! Planning a `fix`, in a monorepo whose instruction files have grown until many chains overflow.

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;

use crate::measure::{milliseconds, output, scratch};
use crate::monorepo::Monorepo;
use crate::row;

const FIX: &str = "git-codex-budget fix";
const DOCTOR: &str = "git-codex-budget doctor";
const WORDS: [&str; 10] = ["the", "cache", "must", "`client`", "serves", "each", "request", "from", "a", "store"];

fn guide(rng: &mut Rng) -> String {
    let (size, mut text) = (rng.usize(4000..22_000), "# Guide\n\nSee [the notes](NOTES.md).\n".to_owned());
    for section in 0.. {
        text += &format!("\n## Topic {section}\n\n");
        for item in 0..rng.usize(3..16) {
            text += &format!("- **Point {item}**: {}.\n", [(); 24].map(|()| WORDS[rng.usize(..WORDS.len())]).join(" "));
        }
        if text.len() > size {
            break;
        }
    }
    text
}

/// Beside each instruction file is a page that links to one of its headings.
fn overflowing(scopes: usize) -> PathBuf {
    let (dir, rng) =
        (Monorepo::build(&scratch().join("overflowing"), scopes * 200, scopes, 1).dir, &mut Rng::with_seed(0));
    for path in output(&dir, "git ls-files *AGENTS.md").lines().map(|path| dir.join(path)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, guide(rng)).unwrap();
        fs::write(path.with_file_name("NOTES.md"), "# Notes\n\nSee [the guide](AGENTS.md#topic-1).\n").unwrap();
    }
    output(&dir, "git add --ignore-removal .");
    output(&dir, "git -c user.name=Bench -c user.email=bench@example.invalid commit -qm Grow");
    output(&dir, "git repack -adq");
    assert!(output(&dir, FIX).starts_with("Move "));
    dir
}

pub fn rows() {
    let [large, small] = [(1000, "1,000"), (100, "100")].map(|(scopes, label)| {
        let dir = overflowing(scopes);
        let times = milliseconds(&dir, 11, [FIX, DOCTOR]);
        row(&format!("`fix`, {label} scopes"), "ms", times, "`doctor`", 5.0);
        times[0]
    });
    row("`fix`, ten times the scopes", "ms", [large, small], "itself", 12.0);
}
