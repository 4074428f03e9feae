//! Where the text of a file sends an agent: its links, its `@` imports and the paths that it names.
//! This is the one answer to "does this text point to that file?".

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bstr::ByteSlice;

use crate::load;
use crate::repo::snapshot::{Bytes, File, MAX_DOCUMENT_BYTES, MAX_PATH_BYTES, NameSet, Query, Resolved, Snapshot};
use crate::text::markdown::{self, MARKDOWN_ENDINGS, Structure, Target};
use crate::text::{RepoPath, sort};

/// A place in a file that leads to another Markdown file.
pub struct Pointer {
    pub offset: usize,
    /// The real file.
    pub target: File,
}

/// Follows pointers in one snapshot.
#[derive(Clone, Copy)]
pub struct Pointers<'a> {
    pub snapshot: &'a Snapshot,
    /// The name of the folders that hold moved text. Naming such a folder leads to every file in it.
    pub fix_dir: &'a str,
}

impl Pointers<'_> {
    /// The pointers in `text`, which is that of the real file `path`. Those that lead nowhere are left out.
    pub fn in_text(&self, path: &RepoPath, text: &[u8]) -> Vec<Pointer> {
        let structure = Structure::parse(text);
        let links = structure.links.iter().filter_map(|link| {
            Some((link.written.start, self.look_up(&Target::resolve(path, &link.destination)?.path)?))
        });
        let imports = load::imports(text).into_iter();
        let imports =
            imports.filter_map(|import| Some((import.range.start, self.look_up(&import.target(&path.dir())?)?)));
        let spans = structure.code_spans.iter().map(|span| (span.range.start, span.text.clone()));
        let words = path_words(text).into_iter().map(|word| (word.start, text[word].to_str_lossy().into_owned()));
        let mentions = spans.chain(words).filter_map(|(offset, word)| Some((offset, self.mentioned(path, &word)?)));

        let mut pointers = Vec::new();
        for (offset, found) in links.chain(imports).chain(mentions) {
            let targets = self.markdown_files(found).into_iter().filter(|target| target.path != *path);
            pointers.extend(targets.map(|target| Pointer { offset, target }));
        }
        pointers
    }

    /// The real files that `text`, which is that of the real file `path`, points to.
    pub fn targets(&self, path: &RepoPath, text: &[u8]) -> BTreeSet<RepoPath> {
        self.in_text(path, text).into_iter().map(|pointer| pointer.target.path).collect()
    }

    /// The real files that the real file `path` leads to, directly or by way of moved files, with their sizes.
    fn reached_from(&self, path: &RepoPath) -> BTreeMap<RepoPath, u64> {
        let (mut reached, mut pending) = (BTreeMap::new(), vec![path.clone()]);
        while let Some(source) = pending.pop() {
            for Pointer { target, .. } in self.in_text(&source, &self.snapshot.text_at(&source).unwrap_or_default()) {
                if target.path == *path || reached.contains_key(&target.path) {
                    continue;
                }
                let size = self.snapshot.open(&target, MAX_DOCUMENT_BYTES).map_or(0, |document| document.len);
                if self.is_in_fix_dir(&target.path) {
                    pending.push(target.path.clone());
                }
                reached.insert(target.path, size);
            }
        }
        reached
    }

    /// Those of `reached_from` that are moved text. A file that does not name the folder is not parsed.
    pub fn moved_from(&self, path: &RepoPath) -> BTreeMap<RepoPath, u64> {
        let may_point = |text: Bytes| text.contains_str(plain_part(self.fix_dir.as_bytes()));
        if !self.is_in_fix_dir(path) && !self.snapshot.text_at(path).is_some_and(may_point) {
            return BTreeMap::new();
        }
        let mut reached = self.reached_from(path);
        reached.retain(|path, _| self.is_in_fix_dir(path));
        reached
    }

    /// The one file that `path` leads to and that has the heading `anchor`, which `path` itself lacks.
    pub fn new_home_of(&self, path: &RepoPath, anchor: &str) -> Option<RepoPath> {
        let anchors = |path: &RepoPath| Structure::parse(&self.snapshot.text_at(path).unwrap_or_default()).anchors;
        let has_it = |path: &RepoPath| anchors(path).named(anchor).is_some();
        if has_it(path) {
            return None;
        }
        let (moved, others): (Vec<_>, Vec<_>) =
            self.reached_from(path).into_keys().filter(has_it).partition(|path| self.is_in_fix_dir(path));
        let [only] = <[_; 1]>::try_from(if moved.is_empty() { others } else { moved }).ok()?;
        Some(only)
    }

    /// Every Markdown file in a folder for moved text.
    pub fn moved_files(&self) -> BTreeSet<RepoPath> {
        let names = NameSet::from_iter([self.fix_dir]);
        let folders = self.snapshot.search(&RepoPath::root(), Query::Named(&names)).paths;
        let files = folders.into_iter().flat_map(|folder| self.markdown_files(Resolved::Dir(folder)));
        files.map(|file| file.path).filter(|path| self.is_in_fix_dir(path)).collect()
    }

    pub fn is_in_fix_dir(&self, path: &RepoPath) -> bool {
        is_in_fix_dir(self.fix_dir, path)
    }

    fn look_up(&self, path: &RepoPath) -> Option<Resolved> {
        let found = self.snapshot.resolve(&RepoPath::root(), path.bytes()).ok()?;
        matches!(found, Resolved::File(_) | Resolved::Dir(_)).then_some(found)
    }

    fn mentioned(&self, file: &RepoPath, word: &str) -> Option<Resolved> {
        if !word.contains(self.fix_dir) && !markdown::has_markdown_name(&RepoPath::new(word)) {
            return None;
        }
        readings(file, word).iter().find_map(|target| self.look_up(&target.path))
    }

    fn markdown_files(&self, found: Resolved) -> Vec<File> {
        match found {
            Resolved::File(file) if markdown::has_markdown_name(&file.path) => vec![file],
            Resolved::Dir(dir) if self.is_in_fix_dir(&dir) => {
                let paths = self.snapshot.search(&dir, Query::LinksAndEndings(MARKDOWN_ENDINGS)).paths;
                paths.iter().filter_map(|path| self.snapshot.file_at(path).ok()?).collect()
            }
            _ => Vec::new(),
        }
    }
}

pub fn is_in_fix_dir(fix_dir: &str, path: &RepoPath) -> bool {
    path.bytes().split_str("/").any(|name| name == fix_dir.as_bytes())
}

/// The paths that a word or a code span in `file` may mean: one read from the file's directory, then one from the root.
/// A `:line` or `#anchor` after it is passed over.
pub fn readings(file: &RepoPath, word: &str) -> Vec<Target> {
    let path = word.split([':', '#']).next().unwrap_or_default().trim();
    if path.is_empty() || path.len() > MAX_PATH_BYTES || word.contains("://") || word.contains("::") {
        return Vec::new();
    }
    let path = path.replace('%', "%25").replace('?', "%3f");
    let mut targets = Vec::from_iter(Target::resolve(file, &path));
    if !path.starts_with('/') && !file.dir().is_root() {
        targets.extend(Target::resolve(file, &format!("/{path}")));
    }
    targets
}

/// The longest part of a name that a link to it writes without an escape.
pub fn plain_part(name: &[u8]) -> &[u8] {
    let parts = name.split(|&byte| !byte.is_ascii_alphanumeric() && !b"._-".contains(&byte));
    parts.max_by_key(|part| part.len()).unwrap_or_default()
}

/// The words of a text that could be paths. Chinese and Japanese put no space around one, so runs of ASCII count too.
fn path_words(text: &[u8]) -> Vec<Range<usize>> {
    let mut words = Vec::new();
    for is_letter in [char::is_alphanumeric, |c: char| c.is_ascii_alphanumeric()] {
        let mut start = 0;
        for (at, next, c) in text.char_indices().chain([(text.len(), text.len(), ' ')]) {
            if is_letter(c) || "/._-+@".contains(c) {
                continue;
            }
            let word = text[start..at].trim_end_with(|c| c == '.');
            if word.contains(&b'.') || word.contains(&b'/') {
                words.push(start..start + word.len());
            }
            start = next;
        }
    }
    sort::by_key(&mut words, |word| (word.start, word.end));
    words.dedup();
    words
}
