//! Planning a `fix`, in a monorepo whose instruction files have grown until many chains overflow.

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;

use crate::measure::{mebibytes, milliseconds, output, scratch};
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
    assert!(output(&dir, FIX).contains("and every scope fits"));
    dir
}

/// One commit with these files.
fn holding(name: &str, files: impl Iterator<Item = (String, String)>) -> PathBuf {
    let dir = scratch().join(name);
    let _ = fs::remove_dir_all(&dir);
    for (path, text) in files {
        fs::create_dir_all(dir.join(&path).parent().unwrap()).unwrap();
        fs::write(dir.join(path), text).unwrap();
    }
    output(&dir, "git init -q");
    output(&dir, "git add .");
    output(&dir, "git -c user.name=Bench -c user.email=bench@example.invalid commit -qm Begin");
    dir
}

/// A staged change that pushes hundreds of 2,000 protected sections over the cut, in each of 2,000 scopes.
fn many_protected_sections() -> PathBuf {
    let root = |paragraphs| {
        let protected: String = (0..2000).map(|number| format!("## T{number}\n\nxx\n\n")).collect();
        format!("# Guide\n\n## Free\n\n{}{protected}", "Some words here.\n\n".repeat(paragraphs))
    };
    let policy = format!("protect = {:?}\n", Vec::from_iter((0..2000).map(|number| format!("T{number}"))));
    let scopes = (0..2000).map(|number| (format!("d{number}/AGENTS.md"), "Own.\n".to_owned()));
    let dir =
        holding("protected", scopes.chain([(".codex-budget.toml".into(), policy), ("AGENTS.md".into(), root(300))]));
    fs::write(dir.join("AGENTS.md"), root(700)).unwrap();
    output(&dir, "git add .");
    dir
}

/// 5,000 rules for Claude Code above 500 scopes, and a root file that Codex cuts.
fn many_rules() -> PathBuf {
    let rules = (0..5000).map(|number| (format!(".claude/rules/{number}.md"), format!("Follow rule {number}.\n")));
    let scopes = (0..500).map(|number| (format!("d{number}/CLAUDE.md"), "Own.\n".to_owned()));
    let root = [
        (".codex-budget.toml", "harnesses = ['codex', 'claude-code']\n".to_owned()),
        ("AGENTS.md", (0..2000).map(|number| format!("Some words on part {number}.\n\n")).collect()),
        ("CLAUDE.md", "@AGENTS.md\n".to_owned()),
    ];
    holding("rules", rules.chain(scopes).chain(root.map(|(path, text)| (path.to_owned(), text))))
}

/// A file with so many sections, and a plan that sends each to one of a hundred files.
fn long_plan(entries: usize) -> PathBuf {
    let entry = |number| {
        let to = number % 100;
        format!("[[section]]\nfile = 'AGENTS.md'\nanchor = 'part-{number}'\naction = 'move'\nto = 'docs/{to}.md'\n")
    };
    let files = [
        ("AGENTS.md", (0..entries).map(|number| format!("## Part {number}\n\nWords on part {number}.\n\n")).collect()),
        ("plan.toml", (0..entries).map(entry).collect()),
        (".codex-budget.toml", "max-bytes = '2MiB'\n".to_owned()),
    ];
    holding("plan", files.into_iter().map(|(path, text)| (path.to_owned(), text)))
}

pub fn rows() {
    let [large, small] = [(1000, "1,000"), (100, "100")].map(|(scopes, label)| {
        let dir = overflowing(scopes);
        let times = milliseconds(&dir, 11, [FIX, DOCTOR]);
        row(&format!("`fix`, {label} scopes"), "ms", times, "`doctor`", 3.0);
        times[0]
    });
    row("`fix`, ten times the scopes", "ms", [large, small], "itself", 12.0);
    let times =
        [5000, 500].map(|entries| milliseconds(&long_plan(entries), 5, ["git-codex-budget fix --plan plan.toml"])[0]);
    row("`fix --plan`, ten times 500 entries", "ms", times, "itself", 12.0);
    let times = milliseconds(&many_protected_sections(), 3, ["git-codex-budget fix --mode change", DOCTOR]);
    row("`fix --mode change`, 2,000 protected sections above 2,000 scopes", "ms", times, "`doctor`", 5.0);
    let dir = many_rules();
    row("`fix`, 5,000 rules above 500 scopes", "MiB", [FIX, DOCTOR].map(|line| mebibytes(&dir, line)), "`doctor`", 5.0);
}
