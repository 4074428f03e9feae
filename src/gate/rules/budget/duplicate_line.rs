use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::ops::Range;
use std::ptr;

use bstr::ByteSlice;
use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};

use crate::gate::description::Need;
use crate::gate::rule::{Check, Rule, Severity, SnapshotInput, Topic, Violation};
use crate::load::{ChainFile, FileKind, View};
use crate::text::encoding::without_bom;
use crate::text::{RepoPath, lines, markdown, words};

pub const RULE: Rule = Rule {
    name: "duplicate-line",
    severity: Severity::Note,
    topic: Topic::File,
    summary: "A chain pays for one line twice",
    harm: "A rule of 80 bytes in both `AGENTS.md` and `web/AGENTS.md` costs `web` 160. Headings, code blocks, table \
           heads, lost text and lines of under five words are not compared. The hooks leave this note out.",
    remedy: "Delete the later copy. This seldom wins much room.",
    check: Check::Snapshot(check),
};

const FEWEST_WORDS: usize = 5;
/// Only so much of a file is compared, as only so much is parsed for code blocks.
const MOST_COMPARED_BYTES: u64 = markdown::MOST_PARSED_BYTES as u64;

/// The loaded lines of one file, with their hashes.
type Lines = Vec<(u64, Range<usize>)>;

/// The files of one chain, and for each line the file and the offset at which it first stands.
#[derive(Default)]
struct Index<'a> {
    files: Vec<(&'a ChainFile, Lines)>,
    first: HashMap<u64, (usize, usize)>,
}

fn check(input: &SnapshotInput<'_>) -> Vec<Violation> {
    let hasher = RandomState::default();
    // Chains come in the order of their paths, so only the index of the last one is worth keeping.
    let mut index = Index::default();
    let (mut violations, mut reported) = (Vec::new(), HashSet::default());
    for chain in input.chains {
        let mut files = chain.files();
        files.retain(|file| file.charged_bytes > 0);
        let shared = index.files.iter().zip(&files).take_while(|((known, _), file)| ptr::eq(*known, **file)).count();
        index.truncate(shared);
        for &file in &files[shared..] {
            index.push(file, loaded_lines(file, input.view, &hasher));
            let dir = match file.kind {
                FileKind::Import | FileKind::Rule => chain.cwd.clone(),
                _ => input.view.loader.owner_of(&file.path).unwrap_or_else(|| file.path.dir()),
            };
            if let Some(violation) = repeats(input, &index, &dir)
                && reported.insert(file.path.clone())
            {
                violations.push(violation);
            }
        }
    }
    violations
}

impl<'a> Index<'a> {
    fn push(&mut self, file: &'a ChainFile, lines: Lines) {
        for (hash, span) in &lines {
            self.first.entry(*hash).or_insert((self.files.len(), span.start));
        }
        self.files.push((file, lines));
    }

    fn truncate(&mut self, len: usize) {
        for (hash, _) in self.files.drain(len..).flat_map(|(_, lines)| lines) {
            if let Entry::Occupied(first) = self.first.entry(hash)
                && first.get().0 >= len
            {
                first.remove();
            }
        }
    }
}

fn loaded_lines(file: &ChainFile, view: &View, hasher: &RandomState) -> Lines {
    // Imported code repeats itself for good reasons.
    if file.kind == FileKind::Import && !file.path.bytes().ends_with(b".md") {
        return Lines::new();
    }
    let loaded = file.charged_bytes.min(MOST_COMPARED_BYTES);
    let text = file.document.at_least(loaded).unwrap_or_default();
    let mut lines = Vec::new();
    for Range { start, end } in lines::spans(&text[..text.len().min(loaded as usize)]) {
        let line = &text[start..end];
        let words = without_bom(line).trim_ascii();
        let is_whole = line.ends_with(b"\n") || end as u64 == file.file_bytes();
        if is_whole && !words.starts_with(b"#") && words.len() >= FEWEST_WORDS * 2 {
            lines.push((hasher.hash_one(words), start..end));
        }
    }
    if (view.harness.may_omit_lines)(&text) {
        let sent = file.text(view.harness).unwrap_or_default();
        let sent: HashSet<_> = sent.lines().map(|line| hasher.hash_one(line.as_bytes().trim_ascii())).collect();
        lines.retain(|(hash, _)| sent.contains(hash));
    }
    lines
}

/// The lines of the last file that stand earlier in the chain too.
fn repeats(input: &SnapshotInput<'_>, index: &Index<'_>, dir: &RepoPath) -> Option<Violation> {
    let &(file, ref lines) = index.files.last()?;
    let repeated = lines.iter().filter_map(|(hash, span)| {
        let (source, offset) = index.first.get(hash).map(|&(source, offset)| (index.files[source].0, offset))?;
        // Links can put one file on a chain twice. It then has no second copy that could be deleted.
        let is_copy =
            if ptr::eq(source, file) { offset < span.start } else { source.document.path != file.document.path };
        is_copy.then_some((span, source, offset))
    });
    let mut repeated = repeated.peekable();
    repeated.peek()?;
    let text = file.document.at_least(file.charged_bytes).ok()?;
    let is_prose = |span: &Range<usize>| {
        let line = text[span.clone()].trim_ascii_start();
        let words = line.to_str_lossy().split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count();
        words >= FEWEST_WORDS && !file.document.outline().is_verbatim(span.end - line.len())
    };
    let repeated: Vec<_> = repeated.filter(|(span, ..)| is_prose(span)).collect();
    let &(span, source, offset) = repeated.first()?;
    let wasted = repeated.iter().map(|(span, ..)| span.len() as u64).sum();
    let count = words::count(repeated.len(), "line");
    let message = format!("{} repeats {count} of {}'s chain ({})", file.path, input.title(), words::bytes(wasted));
    let line = lines::line_at(&source.document.at_least(offset as u64).ok()?, offset);
    let identities = repeated.iter().map(|(span, ..)| text[(*span).clone()].trim_ascii().to_str_lossy().into_owned());
    let violation = Violation::new(&file.path, dir, message).real_path(file.document.path.clone());
    let violation = violation.pointing_at(&text, span.start, format!("also at {}:{line}", source.path));
    let help = match ptr::eq(source, file) {
        true => "delete the later copy".to_owned(),
        false => format!("delete the later copy, unless an agent loads {} without {}", file.document.path, source.path),
    };
    Some(violation.identities(identities).weight(wasted).by_hand(Need::Writing, help))
}
