//! Builds a packed monorepo: about ten files to a directory, 500 to a package, and no chain that overflows.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use fastrand::Rng;

use crate::measure::{command, output};

const AREAS: [&str; 6] = ["apps", "services", "packages", "libs", "tools", "infra"];
const WORDS: [&str; 14] = [
    "api", "auth", "billing", "cache", "client", "core", "data", "events", "model", "search", "server", "store", "ui",
    "util",
];

pub struct Monorepo {
    pub dir: PathBuf,
    pub ordinary_file: String,
}

fn word(rng: &mut Rng) -> &'static str {
    WORDS[rng.usize(..WORDS.len())]
}

fn layout(rng: &mut Rng, count: usize) -> (Vec<String>, Vec<String>) {
    let (mut files, mut dirs) = (Vec::new(), Vec::new());
    while files.len() < count {
        let mut package = vec![format!("{}/{}-{}", AREAS[rng.usize(..AREAS.len())], word(rng), dirs.len())];
        while package.len() < 50 {
            let parent = &package[rng.usize(..package.len())];
            if parent.matches('/').count() < 6 {
                package.push(format!("{parent}/{}{}", word(rng), package.len()));
            }
        }
        for dir in package {
            files.extend(
                (0..rng.usize(1..20)).map(|index| format!("{dir}/{}_{index}.rs", word(rng))).collect::<Vec<_>>(),
            );
            dirs.push(dir);
        }
    }
    (files, dirs)
}

fn instructions(scope: usize, path: &str, revision: usize) -> String {
    let rng = &mut Rng::with_seed(scope as u64);
    let size = rng.usize(1024..if path.matches('/').count() < 3 { 5800 } else { 3700 });
    let mut text = format!("# Working in {path}\n");
    while text.len() < size {
        text += &format!("\n## {}\n\n", word(rng));
        for _ in 0..3 {
            text += &format!("- Check {}.\n", [(); 7].map(|()| word(rng)).join(" "));
        }
    }
    text + &format!("\nRevision {revision}\n")
}

impl Monorepo {
    /// One commit in ten edits an instruction file. The last is an ordinary one.
    pub fn build(dir: &Path, file_count: usize, scopes: usize, commits: usize) -> Self {
        let rng = &mut Rng::with_seed(0);
        let (files, mut dirs) = layout(rng, file_count);
        // Half of the scopes are at or near the top of a package, and the rest at any depth.
        dirs.sort_by_key(|dir| dir.matches('/').count());
        rng.shuffle(&mut dirs[scopes / 2..]);
        let nested = dirs[..scopes - 1].iter().map(|dir| format!("{dir}/AGENTS.md"));
        let guides: Vec<_> = ["AGENTS.md".to_owned()].into_iter().chain(nested).collect();

        let _ = fs::remove_dir_all(dir);
        fs::create_dir_all(dir).unwrap();
        output(dir, "git init -q -b main");
        let mut import =
            command(dir, "git -c fastimport.unpackLimit=0 fast-import --quiet").stdin(Stdio::piped()).spawn().unwrap();
        let mut stream = BufWriter::new(import.stdin.take().unwrap());
        for commit in 0..commits {
            let time = 1_700_000_000 + commit * 600;
            write!(
                stream,
                "commit refs/heads/main\ncommitter Bench <bench@example.invalid> {time} +0000\ndata 6\nChange\n"
            )
            .unwrap();
            let mut put = |path: &str, text: &str| {
                write!(stream, "M 100644 inline {path}\ndata {}\n{text}\n", text.len()).unwrap()
            };
            if commit == 0 {
                files.iter().enumerate().for_each(|(index, path)| put(path, &format!("// module {}\n", index % 1000)));
                guides.iter().enumerate().for_each(|(scope, path)| put(path, &instructions(scope, path, 0)));
                for path in &guides[..4] {
                    put(
                        &path.replace("AGENTS.md", ".codex/config.toml"),
                        "project_doc_fallback_filenames = ['TEAM.md']\n",
                    );
                }
            } else if commit % 10 == 0 && commit + 1 < commits {
                let scope = rng.usize(..scopes);
                put(&guides[scope], &instructions(scope, &guides[scope], commit));
            } else {
                (0..rng.usize(1..6))
                    .for_each(|_| put(&files[rng.usize(..files.len())], &format!("// change {commit}\n")));
            }
        }
        drop(stream);
        assert!(import.wait().unwrap().success());
        output(dir, "git read-tree HEAD");
        Self { dir: dir.to_owned(), ordinary_file: files[files.len() / 2].clone() }
    }

    /// Leaves the index at `HEAD`, but for one line added to `path`.
    pub fn stage(&self, path: &str) {
        let text = output(&self.dir, &format!("git show HEAD:{path}")) + "One more line.\n";
        fs::write(self.dir.join(".git/staged"), text).unwrap();
        let id = output(&self.dir, "git hash-object -w .git/staged");
        output(&self.dir, "git read-tree HEAD");
        output(&self.dir, &format!("git update-index --cacheinfo 100644,{},{path}", id.trim()));
    }
}
