//! `scan`, and the lines of `--lost`.

use std::borrow::Cow;
use std::io::{self, Write};

use bstr::ByteSlice;
use serde::Serialize;

use super::chains::ChainJson;
use super::{Each, object};
use crate::commands::scan::{LostText, Scan};
use crate::load::FileKind;
use crate::text::RepoPath;

#[derive(Serialize)]
struct ScanJson<'a> {
    files: Vec<ListedJson<'a>>,
    directories: Each<'a, ChainJson<'a>>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct ListedJson<'a> {
    harness: &'static str,
    path: &'a RepoPath,
    scope: RepoPath,
    kind: FileKind,
    file_bytes: Option<u64>,
    selected: bool,
    shadowed_by: Option<&'a RepoPath>,
    moved_bytes: u64,
    mark: Option<String>,
}

pub fn scan(out: &mut dyn Write, scan: &Scan) -> io::Result<()> {
    let Scan { inventories, remarks, notes, .. } = scan;
    let mut files = Vec::new();
    for inventory in inventories {
        files.extend(inventory.files.iter().map(|file| ListedJson {
            harness: inventory.harness.name,
            path: &file.path,
            scope: file.path.dir(),
            kind: file.kind,
            file_bytes: file.file_bytes,
            selected: file.is_selected,
            shadowed_by: file.shadowed_by.as_ref(),
            moved_bytes: file.moved_bytes,
            mark: remarks.untracked.get(&file.path).map(ToString::to_string),
        }));
    }
    let mut chains: Vec<_> = scan.chains().collect();
    chains.sort_by_cached_key(|chain| chain.tightness());
    let directories = Each::of(|| chains.iter().map(|chain| ChainJson::of(chain, remarks)));
    object(out, &ScanJson { files, directories, notes })
}

#[derive(Serialize)]
struct LostJson<'a> {
    lines: Each<'a, LineJson<'a>>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct LineJson<'a> {
    path: &'a RepoPath,
    line: usize,
    text: Cow<'a, str>,
}

pub fn lost(out: &mut dyn Write, lost: &LostText) -> io::Result<()> {
    let lines = || {
        lost.files.iter().flat_map(|file| {
            file.lines().map(|(line, text)| LineJson { path: &file.path, line, text: text.to_str_lossy() })
        })
    };
    object(out, &LostJson { lines: Each::of(lines), notes: &lost.notes })
}
