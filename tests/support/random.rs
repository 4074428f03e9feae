//! Small random repositories, dense in the things that make chains differ.

use std::fs;

use fastrand::Rng;

use super::Repo;

pub const DIRS: &[&str] = &["", "a", "a/b", "a/b/c", "d"];
const NAMES: &[&str] = &[
    "AGENTS.md",
    "AGENTS.md",
    "AGENTS.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "F.md",
    "G.md",
    "x.md",
    "x.md",
    "package.json",
    ".codex/config.toml",
    ".codex/config.toml",
    "cfg/config.toml",
    ".codex",
    "ld",
];
const STEPS: &[&str] = &["..", "a", "b", "ld", "cfg", "x.md", "x.md", "x.md", "AGENTS.md", "F.md", ".", "gone"];
const PIECES: &[&[u8]] = &[
    b"rule",
    b"text\n",
    b"# Title\n",
    b" ",
    b"\n",
    b"\r\n",
    b"\t",
    "\u{e9}".as_bytes(),
    "\u{8a9e}".as_bytes(),
    "\u{1f600}".as_bytes(),
    "\u{3000}".as_bytes(),
    "\u{a0}".as_bytes(),
    "\u{feff}".as_bytes(),
    b"\xff",
    b"\xe2\x82",
];

pub fn pick<'a, T: ?Sized>(rng: &mut Rng, options: &[&'a T]) -> &'a T {
    options[rng.usize(..options.len())]
}

pub fn content(rng: &mut Rng) -> Vec<u8> {
    match rng.u8(..20) {
        0 => b"long line\n".repeat(rng.usize(1500..3500)),
        1 | 2 => pick(rng, &[" ", "\n", "\u{3000}"]).repeat(rng.usize(..6)).into_bytes(),
        _ => (0..rng.usize(..9)).flat_map(|_| pick(rng, PIECES)).copied().collect(),
    }
}

pub fn config(rng: &mut Rng) -> String {
    let mut text = String::new();
    if rng.u8(..4) > 0 {
        text += &format!("project_doc_max_bytes = {}\n", rng.usize(..50));
    }
    if rng.bool() {
        let names: Vec<_> =
            (0..rng.usize(..4)).map(|_| pick(rng, &["'F.md'", "' G.md '", "'x.md'", "'a/F.md'", "''"])).collect();
        text += &format!("project_doc_fallback_filenames = [{}]\n", names.join(", "));
    }
    match rng.u8(..40) {
        0 => text + "oops\n",
        1 => "project_doc_max_bytes = 'big'\n".to_owned(),
        2 => format!("[tui]\n{text}"),
        3 => format!("\u{feff}{}", text.replace('\n', "\r\n")),
        _ => text,
    }
}

/// Adds, replaces or deletes one path in the worktree, or sometimes moves a directory.
#[cfg(unix)]
pub fn mutate(rng: &mut Rng, repo: &Repo) {
    let name = if rng.u8(..12) == 0 { ".gitattributes" } else { pick(rng, NAMES) };
    let path = repo.dir.join(pick(rng, DIRS)).join(name);
    for above in path.ancestors().skip(1).filter(|above| above.is_symlink()) {
        fs::remove_file(above).unwrap();
    }
    if path.is_dir() && !path.is_symlink() {
        fs::remove_dir_all(&path).unwrap();
    }
    match (rng.u8(..30), name) {
        (0, _) => drop(fs::rename(repo.dir.join("a/b"), repo.dir.join(format!("m{}", rng.u16(..))))),
        (1..=3, _) => drop(fs::remove_file(&path)),
        (_, ".gitattributes") => {
            repo.write(&path, pick(rng, &["*.md eol=crlf", "* text=auto eol=crlf", "x.md -text"]));
        }
        (_, ".codex") => _ = repo.link(&path, pick(rng, &["cfg", "cfg", "gone", "x.md"])),
        (4..=8, _) | (_, "ld") => {
            let steps: Vec<_> = (0..rng.usize(1..3)).map(|_| pick(rng, STEPS)).collect();
            repo.link(&path, &(steps.join("/") + if rng.u8(..20) == 0 { "/" } else { "" }));
        }
        _ if name.ends_with("config.toml") => _ = repo.write(&path, config(rng)),
        _ => _ = repo.write(&path, content(rng)),
    }
}

#[cfg(unix)]
pub fn repository(rng: &mut Rng) -> Repo {
    let repo = Repo::new();
    for dir in DIRS {
        if rng.u8(..4) > 0 {
            repo.write(repo.dir.join(dir).join("AGENTS.md"), content(rng));
        }
    }
    for _ in 0..rng.usize(..18) {
        mutate(rng, &repo);
    }
    repo.write("a/b/c/keep", "").write("d/keep", "").commit();
    repo
}

/// Writes the worktree afresh, so that it is exactly what git checks out.
pub fn check_out_again(repo: &Repo) {
    repo.sh("find . -mindepth 1 -maxdepth 1 ! -name .git -exec rm -rf {} +; git checkout-index -afu").exits(0);
}
